#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>
#include <vector>

namespace quadsparse {
namespace detail {

/// A double that knows whether the caller has set it.
class tolerance_option {
public:
    tolerance_option() = default;
    tolerance_option(double value) : value_(value), is_given_(true) {}
    operator double() const noexcept { return value_; }
    [[nodiscard]] bool is_given() const noexcept { return is_given_; }

private:
    double value_ = 1e-8;
    bool is_given_ = false;
};

} // namespace detail

/// For solve() and for each Krylov method.
struct solve_options {
    /// The largest |b - A x| / |b| that counts as converged, both as it is and with each row divided by its
    /// largest entry. A number that you give is held strictly. Otherwise it is 1e-8 or as near as rounding
    /// allows, and for a matrix an estimate of the error must also show that no part of x is far off.
    detail::tolerance_option tolerance = {};
    /// For each right-hand side. A step is one product with A, and in BiCGSTAB two.
    detail::size_option max_steps = 10'000;
    /// GMRES starts again after this many steps, and keeps as many vectors.
    detail::size_option restart = 30;
    /// Gets each step's number and the method's estimate of |b - A x| / |b|. Returning false stops the solve.
    std::function<bool(int step, double residual)> progress = nullptr;
    /// Gets the share that is done of a factorisation that solve() has chosen. Returning false stops the
    /// solve.
    std::function<bool(double share)> factor_progress = nullptr;
    /// solve() starts no larger factor. With 0, that is a solver's own limit, or half of the memory that the
    /// process may use.
    detail::size_option max_bytes = 0;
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
    /// solve() could build no preconditioner and no factor, and did not converge without one.
    zero_diagonal,
    /// Only for an attempt: another way was foreseen to take less work.
    too_slow,
    /// Only for an attempt: the factor would not fit in memory.
    too_large
};

/// The reason as it is spelled in the enumeration, with a space for the underscore.
[[nodiscard]] constexpr const char* name_of(solve_reason reason) noexcept {
    constexpr const char* names[] = {"converged",     "step limit", "stopped",   "not finite",
                                     "indefinite",    "singular",   "breakdown", "stagnation",
                                     "zero diagonal", "too slow",   "too large"};
    return names[static_cast<std::size_t>(reason)];
}

/// One thing that solve() tried.
struct solve_attempt {
    /// As in solve_report.
    std::string_view method;
    /// As in solve_report.
    std::string_view preconditioner;
    /// Its own steps.
    int steps = 0;
    /// That of the best x after it.
    double residual = 0;
    /// Why it ended.
    solve_reason reason = solve_reason::converged;
    /// What a factorisation found, such as a row that depends on others. It is mostly empty.
    std::string remark = {};
};

/// How a solve went. For several right-hand sides it has the most steps, the largest errors and the first
/// failure.
struct [[nodiscard]] solve_report {
    /// Whether x meets the tolerance, as solve_options describes it.
    bool converged = false;
    /// The steps taken.
    int steps = 0;
    /// |b - A x| / |b| for the x that is returned, computed afresh from A. For a zero b it is 0.
    double residual = 0;
    /// Why it ended.
    solve_reason reason = solve_reason::converged;
    /// The last method that ran, such as "gmres" or "cholesky".
    std::string_view method;
    /// Its preconditioner, such as "multigrid"; or "none", or "custom".
    std::string_view preconditioner;
    /// What it multiplied by: "coo", "csr", "qcsr" or "custom".
    std::string_view format;
    /// The largest |b - A x| / (|A| |x| + |b|) over the rows, for the x that is returned.
    double backward_error = 0;
    /// What solve() tried, in order. It is empty for a method that you have called yourself.
    std::vector<solve_attempt> attempts = {};
};

} // namespace quadsparse
