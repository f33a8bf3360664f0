#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/factor/interface/factorisation.hpp>

namespace quadsparse::detail {

/// A solve that refinement leaves above this is refused.
template <field Value>
inline constexpr real_of<Value> max_backward_error =
    (std::same_as<real_of<Value>, float> ? 256 : 2048) * std::numeric_limits<real_of<Value>>::epsilon();

/// A x = b or A^H x = b, with a factorisation. All but substitute() need the values of its kept matrix. It
/// borrows both.
template <field Value>
struct factored_system {
    using real = real_of<Value>;

    const factorisation<Value>& F;
    const factor_means<Value>& with;
    bool is_adjoint = false;

    [[nodiscard]] std::size_t rows() const { return F.rows(); }
    [[nodiscard]] factored_system adjoint() const { return {F, with, !is_adjoint}; }
    [[nodiscard]] const buffer<real>& row_scales() const {
        return is_adjoint ? F.scales.cols : F.scales.rows;
    }
    [[nodiscard]] const buffer<real>& col_scales() const {
        return is_adjoint ? F.scales.rows : F.scales.cols;
    }

    /// In place.
    void substitute(Value* x, std::size_t lanes = 1) const {
        const auto own = lane_vectors<Value>::packed(x, rows(), lanes);
        F.substitute(with, own, own, is_adjoint);
    }

    template <callable<std::size_t, std::size_t, Value> Visit>
    QUADSPARSE_INLINE void for_each_entry(const Visit& visit) const {
        for_each_stored(F.A.view(), [&](std::size_t row, std::size_t col, Value value) {
            visit(is_adjoint ? col : row, is_adjoint ? row : col, is_adjoint ? conjugated(value) : value);
        });
    }

    /// |A| |x|
    template <field Element>
    [[nodiscard]] QUADSPARSE_NOINLINE buffer<real> terms_of(const Element* x) const {
        buffer<real> terms(rows(), 0);
        for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            terms[row] += rough_size(value) * rough_size(x[col]);
        });
        return terms;
    }

    /// r = b - A x, where cancellation loses nothing. r may be b.
    QUADSPARSE_NOINLINE void accurate_residual(const Value* b, const Value* x, Value* r) const {
        const rows_view<Value> A = F.A.view();
        is_adjoint ? detail::accurate_residual(1, quadsparse::adjoint(A), b, x, r)
                   : detail::accurate_residual(with.threads, A, b, x, r);
    }

    /// In the units of the scaled matrix.
    [[nodiscard]] real largest_unknown(const Value* x) const {
        real largest = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max<>(largest, rough_size(x[row]) / col_scales()[row]);
        }
        return largest;
    }
};

} // namespace quadsparse::detail
