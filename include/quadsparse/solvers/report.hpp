#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>

namespace quadsparse {

/// For solve() and for each Krylov method.
struct solve_options {
    /// The largest |b - A x| / |b| that counts as converged.
    double tolerance = 1e-8;
    /// For each right-hand side. A step is one product with A, and in BiCGSTAB two.
    detail::size_option max_steps = 10'000;
    /// GMRES starts again after this many steps, and keeps as many vectors.
    detail::size_option restart = 30;
    /// Gets each step's number and the method's estimate of |b - A x| / |b|. Returning false stops the solve.
    std::function<bool(int step, double residual)> progress = nullptr;
};

/// Why a solve ended.
enum class solve_reason : std::uint8_t {
    converged,
    /// It took max_steps.
    step_limit,
    /// The progress function returned false.
    stopped,
    /// A, b or x holds NaN or infinity, or a value overflowed.
    not_finite,
    /// Conjugate gradients found that A or the preconditioner is not definite.
    indefinite,
    /// A is singular to the precision of its type, and b is not in its range.
    singular,
    /// The method would have divided by zero, and starting again did not help.
    breakdown,
    /// The residual no longer falls.
    stagnation,
    /// solve() could build no preconditioner, and did not converge without one.
    zero_diagonal
};

/// The reason as it is spelled in the enumeration, with a space for the underscore.
[[nodiscard]] constexpr const char* name_of(solve_reason reason) noexcept {
    constexpr const char* names[] = {"converged", "step limit", "stopped",    "not finite",   "indefinite",
                                     "singular",  "breakdown",  "stagnation", "zero diagonal"};
    return names[static_cast<std::size_t>(reason)];
}

/// How a solve went. For several right-hand sides it has the most steps, the largest residual and the first
/// failure.
struct solve_report {
    /// Whether `residual` meets the tolerance.
    bool converged = false;
    /// The steps taken.
    int steps = 0;
    /// |b - A x| / |b| for the x that is returned, computed afresh from A. For a zero b it is 0.
    double residual = 0;
    /// Why it ended.
    solve_reason reason = solve_reason::converged;
    /// The last method that ran, such as "gmres".
    std::string_view method;
    /// Its preconditioner, such as "multigrid"; or "none", or "custom".
    std::string_view preconditioner;
    /// What it multiplied by: "coo", "csr", "qcsr" or "custom".
    std::string_view format;
};

} // namespace quadsparse
