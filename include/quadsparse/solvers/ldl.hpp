#pragma once

#include <quadsparse/factor/pivoted/ldl_engine.hpp>
#include <quadsparse/factor/symmetric_shell.hpp>

namespace quadsparse {

/// The factorisation L D L^H of a Hermitian matrix, or L D L^T of a complex symmetric one, with 1 x 1 and 2 x
/// 2 pivots. It takes the whole matrix, or either triangle alone. It bears a singular matrix: the unknowns of
/// zero pivots are 0. A solve is backward stable, or throws factor_error.
template <detail::field Value>
class ldl : public detail::symmetric_shell<detail::ldl_engine<Value>> {
public:
    using detail::symmetric_shell<detail::ldl_engine<Value>>::symmetric_shell;

    /// Throws std::invalid_argument for a complex symmetric matrix, whose eigenvalues have no signs.
    [[nodiscard]] matrix_inertia inertia() const {
        if (this->rows() == 0) {
            return {};
        }
        if (!this->factored().A.conjugates) {
            detail::fail<std::invalid_argument>(
                "inertia: the matrix is complex symmetric, and not Hermitian");
        }
        return this->factored().findings.inertia;
    }

    /// The factor D of permuted(A, order()), with blocks of one or two rows.
    [[nodiscard]] csr_matrix<Value> block_diagonal() const { return this->matrix(/*is_lower=*/false); }

    /// With `pivot_signs`: how many pivots had the wrong sign or were lost in rounding, and so were replaced.
    [[nodiscard]] std::int64_t replaced_pivots() const {
        return this->rows() == 0 ? 0 : this->factored().replaced_pivots();
    }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = direct_options>
ldl(const First&, const Second& = {}, const direct_options& = {}) -> ldl<detail::value_among<First, Second>>;

} // namespace quadsparse
