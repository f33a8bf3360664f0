#pragma once

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/factor/substitution/substitution.hpp>

namespace quadsparse::detail {

enum class factor_half : std::uint8_t { both, lower, upper };

/// The factors of P A Q = L D U^H, for a solve.
template <field Value>
struct factor_pair {
    const factor_layout& lower_layout;
    const factor_values<Value>& lower;
    const factor_layout& upper_layout;
    const factor_values<Value>& upper;
    /// For b on its way in, and for x on its way out.
    row_mapping<Value> rows;
    row_mapping<Value> cols;
    /// Divides by D an array with so many vectors side by side. Empty for the identity.
    function_ref<void(Value*, std::size_t)> divide = {};
    factor_half half = factor_half::both;

    /// x may be b.
    void solve(int threads, const strip_kernels<Value>& kernels, const kept_scratch<Value>& scratch,
               lane_vectors<const Value> b, lane_vectors<Value> x) const {
        x.cols == 1 ? solve_lanes<1>(threads, kernels, scratch, b, x)
                    : solve_lanes<strip_height>(threads, kernels, scratch, b, x);
    }

private:
    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_lanes(int threads, const strip_kernels<Value>& kernels,
                                         const kept_scratch<Value>& scratch, lane_vectors<const Value> b,
                                         lane_vectors<Value> x) const {
        const substitution<Value, Lanes> with_lower(lower_layout, lower, kernels, threads, x.blocks());
        const std::size_t size = with_lower.block_size();
        scratch.lend(x.blocks() * size, [&](Value* y) {
            for (std::size_t k = 0; k < x.blocks(); ++k) {
                rows.template copy_in<Lanes>(threads, b.block(k), y + k * size);
            }
            if (half != factor_half::upper) {
                with_lower.forward(y);
            }
            for (std::size_t k = 0; divide && k < x.blocks(); ++k) {
                divide(y + k * size, Lanes);
            }
            if (half != factor_half::lower) {
                substitution<Value, Lanes>(upper_layout, upper, kernels, threads, x.blocks(), size)
                    .backward(y);
            }
            for (std::size_t k = 0; k < x.blocks(); ++k) {
                cols.template copy_out<Lanes>(threads, y + k * size, x.block(k));
            }
        });
    }
};

} // namespace quadsparse::detail
