#pragma once

#include <quadsparse/product/misuse.hpp>
#include <quadsparse/spectral/parts/fit_sequence.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value>
struct least_squares_job {
    /// An operator's products have its own precision.
    static least_squares_report run_operator(int threads, const operand<Value>& A, dense_view<const Value> B,
                                             dense_view<Value> X, const least_squares_options& options) {
        check_adjoint("least_squares", A.products);
        check(A, B, X, options);
        return fit_sequence<Arch, Value>(threads, A, options, epsilon_of<Value>, B.cols()).solve(B, X);
    }

    /// It computes in double.
    static least_squares_report run_matrix(int threads, const rows_view<Value>& A, dense_view<const Value> B,
                                           dense_view<Value> X, const least_squares_options& options) {
        using wide = double_of<Value>;
        check({&A}, B, X, options);
        buffer<wide> room;
        const rows_view<wide> entries = widened_rows(A, room);
        return solve_widened(B, X, [&](dense_view<const wide> right, dense_view<wide> unknowns) {
            return fit_sequence<Arch, wide>(threads, {&entries}, options, epsilon_of<Value>, B.cols())
                .solve(right, unknowns);
        });
    }

private:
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

} // namespace detail

/// Sets x to make |A x - b|^2 + damping^2 |x|^2 least, for a matrix or a matrix_free operator of any shape
/// and rank. Among several such x, it finds the shortest. b and x are two vectors or two dense views. A
/// failure to converge is reported, not thrown. Throws std::invalid_argument if a size or an option is wrong,
/// or A or b is not finite.
template <execution_policy Policy, detail::spectral_operand Operand, class B, class X,
          class Value = detail::element_or_void<X>>
    requires detail::field<Value> && detail::dense_pair<B, X, Value> &&
             detail::holds<Value, typename Operand::value_type>
least_squares_report least_squares(const Policy& policy, const Operand& A, const B& b, X&& x,
                                   const least_squares_options& options = {}) {
    const dense_view<Value> unknowns = detail::as_columns(detail::as_dense<Value>(x));
    if constexpr (matrix<Operand>) {
        detail::check_apart("least_squares", "x", unknowns, A);
    }
    least_squares_report report;
    detail::with_operand<Value>("least_squares", policy.threads(), A, [&](const detail::operand<Value>& own) {
        using job = detail::least_squares_job<typename Policy::arch_type, Value>;
        const dense_view<const Value> right = detail::as_columns(detail::as_dense<const Value>(b));
        if constexpr (matrix<Operand>) {
            report = job::run_matrix(policy.threads(), *own.entries, right, unknowns, options);
        } else {
            report = job::run_operator(policy.threads(), own, right, unknowns, options);
        }
    });
    return report;
}

/// The same on one thread.
template <detail::spectral_operand Operand, class B, class X, class Value = detail::element_or_void<X>>
    requires detail::field<Value> && detail::dense_pair<B, X, Value> &&
             detail::holds<Value, typename Operand::value_type>
least_squares_report least_squares(const Operand& A, const B& b, X&& x,
                                   const least_squares_options& options = {}) {
    return least_squares(serial<>{}, A, b, std::forward<X>(x), options);
}

} // namespace quadsparse
