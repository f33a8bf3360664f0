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

    /// X may be B.
    void solve(int threads, const strip_kernels<Value>& kernels, const kept_scratch<Value>& scratch,
               dense_view<const Value> B, dense_view<Value> X) const {
        for (std::size_t first = 0; first < B.cols(); first += together) {
            const interval cols{first, std::min<>(first + together, B.cols())};
            cols.size() == 1 ? solve_block<1>(threads, kernels, scratch, B, X, cols)
                             : solve_block<strip_height>(threads, kernels, scratch, B, X, cols);
        }
    }

    /// More vectors would push each other out of the cache.
    static constexpr std::size_t together = 4 * strip_height;

private:
    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_block(int threads, const strip_kernels<Value>& kernels,
                                         const kept_scratch<Value>& scratch, dense_view<const Value> B,
                                         dense_view<Value> X, interval cols) const {
        const std::size_t blocks = divide_up(cols.size(), Lanes);
        const substitution<Value, Lanes> with_factor(lower_layout, lower, kernels, threads, blocks);
        // Calls move(own, element of the view, step to the next vector, count) for each row of each block.
        const auto for_each_row = [&](Value* x, const node_index* matrix_rows, auto view, const auto& move) {
            const std::size_t down = view.order() == row_major ? view.stride() : 1;
            const std::size_t across = view.order() == row_major ? 1 : view.stride();
            for (std::size_t b = 0; b < blocks; ++b) {
                const std::size_t count = Lanes == 1 ? 1 : std::min<>(Lanes, cols.size() - b * Lanes);
                for_each_range(
                    threads, B.rows(),
                    [=, own = x + b * with_factor.block_size(),
                     given = &view(0, cols.first + b * Lanes)](std::size_t first, std::size_t last) {
                        for (std::size_t row = first; row < last; ++row) {
                            move(own + row * Lanes, given + as_size(matrix_rows[row]) * down, across, count);
                        }
                    });
            }
        };
        scratch.lend(blocks * with_factor.block_size(), [&](Value* x) {
            for_each_row(x, lower_layout.matrix_rows.data(), B,
                         [](Value* own, const Value* given, std::size_t across, std::size_t count) {
                             unrolled<Lanes>(
                                 [&](std::size_t j) { own[j] = j < count ? given[j * across] : Value{}; });
                         });
            with_factor.forward(x);
            for (std::size_t b = 0; divide && b < blocks; ++b) {
                divide(x + b * with_factor.block_size(), Lanes);
            }
            substitution<Value, Lanes>(upper_layout, upper, kernels, threads, blocks,
                                       with_factor.block_size())
                .backward(x);
            for_each_row(x, upper_layout.matrix_rows.data(), X,
                         [](const Value* own, Value* given, std::size_t across, std::size_t count) {
                             for (std::size_t j = 0; j < count; ++j) {
                                 given[j * across] = own[j];
                             }
                         });
        });
    }
};

} // namespace quadsparse::detail
