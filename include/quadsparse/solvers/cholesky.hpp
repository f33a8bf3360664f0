#pragma once

#include <quadsparse/solvers/direct/cholesky_engine.hpp>
#include <quadsparse/solvers/direct/factor_shell.hpp>

namespace quadsparse {

/// The factorisation L L^H of a Hermitian positive definite matrix, in an order that keeps L sparse. It takes
/// the whole matrix, or either triangle alone, and owns its data.
template <detail::field Value>
class cholesky : public detail::factor_shell<detail::cholesky_engine<Value>> {
public:
    using detail::factor_shell<detail::cholesky_engine<Value>>::factor_shell;

    /// The entries of the inverse on A's pattern, such as marginal covariances. It takes as much memory again
    /// as the factor, and runs on one thread.
    [[nodiscard]] csr_matrix<Value> selected_inverse() const {
        return this->rows() == 0 ? csr_matrix<Value>()
                                 : this->factored().selected_inverse(*this->built_with().kernels);
    }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = direct_options>
cholesky(const First&, const Second& = {}, const direct_options& = {})
    -> cholesky<detail::value_among<First, Second>>;

} // namespace quadsparse
