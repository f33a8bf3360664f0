#pragma once

#include <quadsparse/spectral/fit/fit_sequence.hpp>
#include <quadsparse/system/misuse.hpp>
#include <quadsparse/system/solve_error.hpp>
#include <quadsparse/system/widened.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value, bool HasEntries>
struct least_squares_job : job<spectral_unit, precompiled_for<Arch, Value>> {
    static least_squares_report run(int threads, const operand<Value>& A, dense_view<const Value> B,
                                    dense_view<Value> X, const least_squares_options& options) {
        if constexpr (HasEntries) {
            return run_matrix(threads, *A.entries, B, X, options);
        } else {
            return run_operator(threads, A, B, X, options);
        }
    }

private:
    /// An operator's products have its own precision.
    static least_squares_report run_operator(int threads, const operand<Value>& A, dense_view<const Value> B,
                                             dense_view<Value> X, const least_squares_options& options) {
        check_adjoint("least_squares", A.products);
        check(A, B, X, options);
        return fit_sequence<Arch, Value>(threads, A, options, epsilon_of<Value>, B.cols()).solve(B, X);
    }

    /// It computes in double.
    static least_squares_report run_matrix(int threads, const prepared_matrix<Value>& A,
                                           dense_view<const Value> B, dense_view<Value> X,
                                           const least_squares_options& options) {
        using wide = double_of<Value>;
        check({&A}, B, X, options);

        return solve_widened(B, X, [&](dense_view<const wide> right, dense_view<wide> unknowns) {
            return fit_sequence<Arch, wide>(threads, {&A.wide()}, options, epsilon_of<Value>, B.cols())
                .solve(right, unknowns);
        });
    }

    static void check(const operand<Value>& A, dense_view<const Value> B, dense_view<Value> X,
                      const least_squares_options& options) {
        using std::invalid_argument;
        check_tolerance("least_squares", options.tolerance.value_or(0));
        if (!(options.damping >= 0 && std::isfinite(options.damping))) {
            fail<invalid_argument>("least_squares: the damping is negative or not finite");
        }
        if (B.rows() != A.rows() || X.rows() != A.cols() || B.cols() != X.cols()) {
            fail<invalid_argument>("least_squares: b is ", B.rows(), " x ", B.cols(), " and x is ", X.rows(),
                                   " x ", X.cols(), ", but A is ", A.rows(), " x ", A.cols());
        }
        if (overlap(B, X)) {
            fail<invalid_argument>("least_squares: b and x overlap");
        }
        if (const std::size_t row = first_row_not_finite(B); row < B.rows()) {
            fail<invalid_argument>("least_squares: row ", row, " of b holds NaN or infinity");
        }
    }
};

[[noreturn]] inline void throw_failed_fit(const least_squares_report& fit,
                                          const least_squares_options& options, bool was_stopped,
                                          const char* format) {
    const bool is_at_limit = fit.steps >= options.max_steps;
    const solve_reason reason = was_stopped   ? solve_reason::stopped
                                : is_at_limit ? solve_reason::step_limit
                                              : solve_reason::stagnation;
    const solve_report report{false,           fit.steps,          fit.residual, reason,
                              "least_squares", fit.preconditioner, format,       fit.gradient};
    const char* const advice = was_stopped   ? "To keep the best x so far, pass x as an argument."
                               : is_at_limit ? "Raise max_steps."
                                             : "Give a larger tolerance, or some damping.";
    throw solve_error(
        join(sentence_for({report.method, report.preconditioner, fit.steps, fit.residual, reason}),
             "Not solved: the gradient is ", two_digits(fit.gradient), ". ", advice, "\n"),
        report);
}

template <class B, class Operand>
concept fit_argument = dense_argument<B> && spectral_operand<Operand> &&
                       holds<solution_element<B, typename types_of<Operand>::value_type>,
                             typename types_of<Operand>::value_type>;

} // namespace detail

namespace operations {

/// Sets x to make |A x - b|^2 + damping^2 |x|^2 least, for a matrix or a matrix_free operator of any shape
/// and rank. Among several such x, it finds the shortest. b and x are two vectors or two dense views. A
/// failure to converge is reported, not thrown. Throws std::invalid_argument if a size or an option is wrong,
/// or A or b is not finite.
template <execution_policy Policy, detail::spectral_operand Operand, class B, class X,
          class Value = detail::element_or_void<X>>
    requires detail::field<Value> && detail::dense_pair<B, X, Value> &&
             detail::holds<Value, typename detail::types_of<Operand>::value_type>
least_squares_report least_squares(const Policy& policy, const Operand& A, const B& b, X&& x,
                                   const least_squares_options& options = {}) {
    const dense_view<Value> unknowns = detail::as_columns(detail::as_dense<Value>(x));
    if constexpr (detail::any_matrix<Operand>) {
        detail::check_apart("least_squares", "x", unknowns, A);
    }
    least_squares_report report;
    detail::with_operand<Value>("least_squares", policy.threads(), A, [&](const detail::operand<Value>& own) {
        using job = detail::least_squares_job<typename Policy::arch_type, Value, detail::any_matrix<Operand>>;
        report = detail::function_of<job>()(
            policy.threads(), own, detail::as_columns(detail::as_dense<const Value>(b)), unknowns, options);
    });
    return report;
}

/// The same on one thread.
template <detail::spectral_operand Operand, class B, class X, class Value = detail::element_or_void<X>>
    requires detail::field<Value> && detail::dense_pair<B, X, Value> &&
             detail::holds<Value, typename detail::types_of<Operand>::value_type>
least_squares_report least_squares(const Operand& A, const B& b, X&& x,
                                   const least_squares_options& options = {}) {
    return operations::least_squares(serial<>{}, A, b, std::forward<X>(x), options);
}

} // namespace operations

namespace by_name {

/// Returns x, as qs::solve(A, b) does. Throws solve_error unless it converges. In that report,
/// `backward_error` is the gradient.
template <execution_policy Policy, detail::spectral_operand Operand, detail::fit_argument<Operand> B>
[[nodiscard]] auto least_squares(const Policy& policy, const Operand& A, const B& b,
                                 const least_squares_options& options = {}) {
    bool was_stopped = false;
    least_squares_options watched = options;
    if (options.progress) {
        watched.progress = [&](int step, double gradient) {
            was_stopped = !options.progress(step, gradient);
            return !was_stopped;
        };
    }
    return detail::returned<detail::solution_element<B, typename detail::types_of<Operand>::value_type>>(
        b, detail::unknowns_of(A), [&](auto right, auto x) {
            if (const least_squares_report fit = operations::least_squares(policy, A, right, x, watched);
                !fit.converged) {
                detail::throw_failed_fit(fit, options, was_stopped,
                                         detail::any_matrix<Operand> ? "csr" : "custom");
            }
        });
}

/// The same on one thread.
template <detail::spectral_operand Operand, detail::fit_argument<Operand> B>
[[nodiscard]] auto least_squares(const Operand& A, const B& b, const least_squares_options& options = {}) {
    return by_name::least_squares(serial<>{}, A, b, options);
}

QUADSPARSE_NAME_MISTAKES(least_squares, detail::solve_misuse, least_squares_options);

} // namespace by_name
} // namespace quadsparse
