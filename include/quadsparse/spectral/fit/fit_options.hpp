#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>
#include <optional>

namespace quadsparse {

/// For least_squares().
struct least_squares_options {
    /// For the report's `gradient`. By default it is 1e-10, and 1e-5 in float.
    std::optional<double> tolerance = {};
    /// Adds damping^2 |x|^2 to what is made least.
    double damping = 0;
    /// For each right-hand side. A step is a product with A and one with its adjoint.
    detail::size_option max_steps = 100'000;
    /// Gets the steps so far and an estimate of the gradient, also during a factorisation. Returning false
    /// stops the fit.
    std::function<bool(int step, double gradient)> progress = nullptr;
    /// No larger factor is started. With 0, that is half of the memory that the process may use.
    detail::size_option max_bytes = 0;
};

/// How a fit went. For several right-hand sides it has the most steps and the largest errors.
struct [[nodiscard]] least_squares_report {
    /// Whether the gradient meets the tolerance.
    bool converged = true;
    /// The steps taken.
    int steps = 0;
    /// |b - A x| / |b|, which need not be small.
    double residual = 0;
    /// The largest cosine between a column of A and the residual, which is 0 at the solution. It is computed
    /// afresh. A residual so small that it is mostly rounding counts as larger.
    double gradient = 0;
    /// "cholesky", "jacobi" or "none".
    std::string_view preconditioner = "none";
};

} // namespace quadsparse
