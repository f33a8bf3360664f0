#pragma once

#include <quadsparse/product/misuse.hpp>
#include <quadsparse/spectral/parts/fit.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value>
struct least_squares_job {
    static least_squares_report run(int threads, const operand<Value>& A, dense_view<const Value> B,
                                    dense_view<Value> X, const least_squares_options& options) {
        const linear_map<Value> products = A.template map<Arch, map_needs{.adjoint = true}>(threads);
        check(products, B, X, options);
        least_squares_fit<baseline_of<Arch>, Value> fit(
            threads, dense_kernels_for<front_kernels_job, Arch, Value>(), A, products, options, B.cols());
        least_squares_report worst;
        for_each_column<Value>(B, X, [&](const Value* b, Value* x) {
            const least_squares_report own = fit.solve(b, x);
            worst = {worst.converged && own.converged, std::max(worst.steps, own.steps),
                     std::max(worst.residual, own.residual), std::max(worst.gradient, own.gradient),
                     own.preconditioner};
        });
        return worst;
    }

private:
    static void check(const linear_map<Value>& A, dense_view<const Value> B, dense_view<Value> X,
                      const least_squares_options& options) {
        using std::invalid_argument;
        check_tolerance("least_squares", options.tolerance.value_or(0));
        check_adjoint("least_squares", A);
        if (!(options.damping >= 0 && std::isfinite(options.damping))) {
            fail<invalid_argument>("least_squares: the damping is negative or not finite");
        }
        if (B.rows() != A.rows || X.rows() != A.cols || B.cols() != X.cols()) {
            fail<invalid_argument>("least_squares: b is ", B.rows(), " x ", B.cols(), " and x is ", X.rows(),
                                   " x ", X.cols(), ", but A is ", A.rows, " x ", A.cols);
        }
        if (overlap(B, X)) {
            fail<invalid_argument>("least_squares: b and x overlap");
        }
        for (std::size_t col = 0; col < B.cols(); ++col) {
            for (std::size_t row = 0; row < B.rows(); ++row) {
                if (!is_finite(B(row, col))) {
                    fail<invalid_argument>("least_squares: row ", row, " of b holds NaN or infinity");
                }
            }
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
        report = detail::least_squares_job<typename Policy::arch_type, Value>::run(
            policy.threads(), own, detail::as_columns(detail::as_dense<const Value>(b)), unknowns, options);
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
