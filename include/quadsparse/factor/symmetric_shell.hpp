#pragma once

#include <quadsparse/factor/cholesky/symmetric_parts.hpp>
#include <quadsparse/factor/factor_shell.hpp>

namespace quadsparse::detail {

/// What the public interfaces of Cholesky and LDL add. P takes a vector into order().
template <class Engine>
class symmetric_shell : public factor_shell<Engine> {
public:
    using factor_shell<Engine>::factor_shell;
    using typename factor_shell<Engine>::value_type;

    /// The factor L of permuted(A, order()), without its zeros.
    [[nodiscard]] csr_matrix<value_type> lower() const { return matrix(/*is_lower=*/true); }

    /// y = L^-1 P b, for two vectors or two dense views. y may be b. Throws factor_error if b is not finite.
    template <execution_policy Policy, class B, class Y>
        requires columns_for<B, Y, value_type>
    void solve_lower(const Policy& policy, const B& b, Y&& y) const {
        solve_half(this->means_of(policy), factor_half::lower, b, y);
    }
    template <class B, class Y>
        requires columns_for<B, Y, value_type>
    void solve_lower(const B& b, Y&& y) const {
        solve_half(this->built_with(), factor_half::lower, b, y);
    }

    /// x = P^T L^-H y, likewise. For a complex symmetric matrix, it has L^-T.
    template <execution_policy Policy, class Y, class X>
        requires columns_for<Y, X, value_type>
    void solve_upper(const Policy& policy, const Y& y, X&& x) const {
        solve_half(this->means_of(policy), factor_half::upper, y, x);
    }
    template <class Y, class X>
        requires columns_for<Y, X, value_type>
    void solve_upper(const Y& y, X&& x) const {
        solve_half(this->built_with(), factor_half::upper, y, x);
    }

protected:
    [[nodiscard]] csr_matrix<value_type> matrix(bool is_lower) const {
        return this->rows() == 0
                   ? csr_matrix<value_type>()
                   : function_of<factor_matrix_job<value_type>>()(this->accurate().parts(), is_lower);
    }

private:
    template <class B, class X>
    void solve_half(const factor_means<value_type>& with, factor_half half, const B& b, X& x) const {
        this->with_right_side(b, x, /*refuses_nan=*/true,
                              [&](dense_view<const value_type> right, dense_view<value_type> result) {
                                  function_of<half_solve_job<value_type>>()(
                                      this->accurate().parts(), with.threads, *with.kernels.strips, half,
                                      right, result);
                              });
    }
};

} // namespace quadsparse::detail
