#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/symmetric_shell.hpp>

namespace quadsparse {
namespace detail {

template <field Value>
struct selected_inverse_job : job<factor_unit, precompiled_for<Value>> {
    static csr_matrix<Value> run(const cholesky_engine<Value>& engine, const strip_kernels<Value>& kernels) {
        return engine.selected_inverse(kernels);
    }
};

} // namespace detail

/// The factorisation L L^H of a Hermitian positive definite matrix, in an order that keeps L sparse. It takes
/// the whole matrix, or either triangle alone, and owns its data.
template <detail::field Value>
class cholesky : public detail::symmetric_shell<detail::cholesky_engine<Value>> {
public:
    using detail::symmetric_shell<detail::cholesky_engine<Value>>::symmetric_shell;

    /// The entries of the inverse on A's pattern, such as marginal covariances. It takes as much memory again
    /// as the factor, and runs on one thread.
    [[nodiscard]] csr_matrix<Value> selected_inverse() const {
        return this->rows() == 0 ? csr_matrix<Value>()
                                 : detail::function_of<detail::selected_inverse_job<Value>>()(
                                       this->factored(), *this->built_with().kernels.strips);
    }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = direct_options>
cholesky(const First&, const Second& = {}, const direct_options& = {})
    -> cholesky<detail::value_among<First, Second>>;

} // namespace quadsparse
