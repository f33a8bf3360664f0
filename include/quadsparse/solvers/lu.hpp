#pragma once

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/factor/factor_shell.hpp>
#include <quadsparse/factor/pivoted/lu_engine.hpp>

namespace quadsparse {

/// The factorisation L U of any square matrix that is not singular, with scaling and pivoting. A solve is
/// backward stable, or throws factor_error.
template <detail::field Value>
class lu : public detail::factor_shell<detail::lu_engine<Value>> {
public:
    using detail::factor_shell<detail::lu_engine<Value>>::factor_shell;

    /// Solves A^H x = b, as solve() does A x = b.
    template <class B, class X>
        requires detail::columns_for<B, X, Value>
    void solve_adjoint(const B& b, X&& x) const {
        solve_mirrored(this->built_with(), b, x, /*conjugates=*/true);
    }

    /// The same with a policy.
    template <execution_policy Policy, class B, class X>
        requires detail::columns_for<B, X, Value>
    void solve_adjoint(const Policy& policy, const B& b, X&& x) const {
        solve_mirrored(this->means_of(policy), b, x, /*conjugates=*/true);
    }

    /// Solves A^T x = b.
    template <class B, class X>
        requires detail::columns_for<B, X, Value>
    void solve_transposed(const B& b, X&& x) const {
        solve_mirrored(this->built_with(), b, x, /*conjugates=*/false);
    }

    /// The same with a policy.
    template <execution_policy Policy, class B, class X>
        requires detail::columns_for<B, X, Value>
    void solve_transposed(const Policy& policy, const B& b, X&& x) const {
        solve_mirrored(this->means_of(policy), b, x, /*conjugates=*/false);
    }

private:
    template <class B, class X>
    void solve_mirrored(const typename lu::means& with, const B& b, X& x, bool conjugates) const {
        if constexpr (detail::complex_number<Value>) {
            if (!conjugates) {
                return solve_conjugated(with, detail::as_columns(detail::as_dense<const Value>(b)),
                                        detail::as_columns(detail::as_dense<Value>(x)));
            }
        }
        this->solve_with(with, b, x, /*adjoint=*/true);
    }

    /// A^T x = b is A^H conj(x) = conj(b).
    void solve_conjugated(const typename lu::means& with, dense_view<const Value> right,
                          dense_view<Value> result) const {
        const auto conjugate = [](dense_view<const Value> from, dense_view<Value> to) {
            for (std::size_t col = 0; col < from.cols(); ++col) {
                for (std::size_t row = 0; row < from.rows(); ++row) {
                    to(row, col) = detail::conjugated(from(row, col));
                }
            }
        };
        detail::dense_matrix<Value> copy(right.rows(), right.cols());
        conjugate(right, copy.view());
        this->solve_with(with, copy.view(), result, /*adjoint=*/true);
        conjugate(result, result);
    }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = direct_options>
lu(const First&, const Second& = {}, const direct_options& = {}) -> lu<detail::value_among<First, Second>>;

} // namespace quadsparse
