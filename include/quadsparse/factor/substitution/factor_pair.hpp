#pragma once

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/factor/substitution/substitution.hpp>
#include <quadsparse/system/columns.hpp>

namespace quadsparse::detail {

/// The factors of P A Q = L D U^H, for a solve. The layouts' matrix_rows are P and Q.
template <field Value>
struct factor_pair {
    const factor_layout& lower_layout;
    const factor_values<Value>& lower;
    const factor_layout& upper_layout;
    const factor_values<Value>& upper;
    /// Divides by D an array with so many vectors side by side. Empty for the identity.
    function_ref<void(Value*, std::size_t)> divide = {};

    solve_scales<Value> scales = {};

    /// X may be B.
    void solve(int threads, const strip_kernels<Value>& kernels, const kept_scratch<Value>& scratch,
               dense_view<const Value> B, dense_view<Value> X) const {
        for (std::size_t first = 0; first < B.cols(); first += vectors_together) {
            const dense_view<const Value> right = columns_from(B, first, vectors_together);
            const dense_view<Value> result = columns_from(X, first, vectors_together);
            right.cols() == 1 ? solve_block<1>(threads, kernels, scratch, right, result)
                              : solve_block<strip_height>(threads, kernels, scratch, right, result);
        }
    }

private:
    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_block(int threads, const strip_kernels<Value>& kernels,
                                         const kept_scratch<Value>& scratch, dense_view<const Value> B,
                                         dense_view<Value> X) const {
        const std::size_t blocks = divide_up(B.cols(), Lanes);
        const substitution<Value, Lanes> with_factor(lower_layout, lower, kernels, threads, blocks);
        const std::size_t size = with_factor.block_size();
        const row_mapping<Value> rows{lower_layout.matrix_rows.data(), scales.before};
        const row_mapping<Value> cols{upper_layout.matrix_rows.data(), scales.after};
        scratch.lend(blocks * size, [&](Value* x) {
            for (std::size_t b = 0; b < blocks; ++b) {
                rows.template copy_in<Lanes>(threads, columns_from(B, b * Lanes, Lanes), x + b * size);
            }
            with_factor.forward(x);
            for (std::size_t b = 0; divide && b < blocks; ++b) {
                divide(x + b * size, Lanes);
            }
            substitution<Value, Lanes>(upper_layout, upper, kernels, threads, blocks, size).backward(x);
            for (std::size_t b = 0; b < blocks; ++b) {
                cols.template copy_out<Lanes>(threads, x + b * size, columns_from(X, b * Lanes, Lanes));
            }
        });
    }
};

} // namespace quadsparse::detail
