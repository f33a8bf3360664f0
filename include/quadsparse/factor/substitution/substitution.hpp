#pragma once

// Solves with L and its adjoint. A group of subtrees sums what it adds to the top's rows apart, and those
// sums are added in order. So no bit depends on the threads.

#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/execution/task_queue.hpp>
#include <quadsparse/factor/analysis/factor_layout.hpp>
#include <quadsparse/factor/substitution/lanes.hpp>

namespace quadsparse::detail {

/// For `blocks` arrays, each with `Lanes` vectors side by side.
template <field Value, std::size_t Lanes>
class substitution {
public:
    substitution(const factor_layout& layout, const factor_values<Value>& L,
                 const strip_kernels<Value>& kernels, int allowed, std::size_t blocks, std::size_t stride = 0)
        : layout_(layout), L_(L), kernels_(Lanes == 1 ? kernels.one : kernels.eight), blocks_(blocks),
          threads_(threads_for(layout.values * blocks / 16, allowed)), first_top_(layout.first_top_col()),
          top_rows_(layout.size() + 1 - as_size(first_top_)),
          first_kept_(layout.size() + 1 + std::min<>(as_size(threads_), layout.groups()) * top_rows_),
          stride_(stride > 0 ? stride : (first_kept_ + layout.group_rows.columns.size()) * Lanes) {}

    /// The elements of one array: the matrix's rows and a spare one, a copy of the top's rows for each
    /// thread, and the sums of each group.
    [[nodiscard]] std::size_t block_size() const { return stride_; }

    QUADSPARSE_NOINLINE void forward(Value* x) const {
        const pattern<>& reached = layout_.group_rows;
        take_in_turn(threads_, layout_.groups(), [&](std::size_t thread, std::size_t g) {
            const std::size_t shift = (thread + 1) * top_rows_;
            for_each_block(x, [&](Value* own) {
                clear(own, layout_.size() + shift);
                for (const node_index row : reached.row(g)) {
                    clear(own, as_size(row) + shift);
                }
            });
            forward_over(layout_.group(g), {x, first_top_, shift}, 1);
            for_each_block(x, [&](Value* own) {
                for (interval k = reached.entries(g); k.size() > 0; ++k.first) {
                    row_pack::load(own + (as_size(reached.columns[k.first]) + shift) * Lanes)
                        .store(own + (first_kept_ + k.first) * Lanes);
                }
            });
        });
        for_each_block(x, [&](Value* own) {
            clear(own, layout_.size());
            for (std::size_t k = 0; k < reached.columns.size(); ++k) {
                Value* const row = own + as_size(reached.columns[k]) * Lanes;
                (row_pack::load(row) + row_pack::load(own + (first_kept_ + k) * Lanes)).store(row);
            }
        });
        forward_over(layout_.top(), {x, 0, 0}, threads_);
    }

    QUADSPARSE_NOINLINE void backward(Value* x) const {
        for_each_block(x, [&](Value* own) { clear(own, layout_.size()); });
        backward_over(layout_.top(), x, threads_);
        take_in_turn(threads_, layout_.groups(), [&](std::size_t, std::size_t g) {
            backward_over(layout_.group(layout_.groups() - 1 - g), x, 1);
        });
    }

private:
    using row_pack = lane_pack<Value, Lanes>;

    static void clear(Value* x, std::size_t row) { row_pack::broadcast(Value{}).store(x + row * Lanes); }

    template <callable<Value*> Visit>
    QUADSPARSE_INLINE void for_each_block(Value* x, const Visit& visit) const {
        for (std::size_t b = 0; b < (Lanes == 1 ? 1 : blocks_); ++b) {
            visit(x + b * block_size());
        }
    }

    /// How many threads a supernode's rows below its own are worth.
    [[nodiscard]] std::size_t parts_for(const supernode_view<Value>& L, int threads) const {
        return threads == 1 ? 1 : as_size(threads_for((L.height - L.width) * L.width * blocks_ / 4, threads));
    }

    QUADSPARSE_NOINLINE void forward_over(interval range, solve_target<Value> target, int threads) const {
        if (layout_.is_scalar) {
            return for_each_block(
                target.x, [&](Value* x) { forward_columns(range, {x, target.first_shifted, target.shift}); });
        }
        for (std::size_t s = range.first; s < range.last; ++s) {
            const supernode_view<Value> L = L_.view(layout_, s);
            const auto solve = [&](interval rows) {
                for_each_block(target.x, [&](Value* x) {
                    kernels_.forward(L, rows, {x, target.first_shifted, target.shift});
                });
            };
            const std::size_t parts = parts_for(L, threads);
            const std::size_t own = parts == 1 ? L.height : std::min<>(layout_.padded(L.width), L.height);
            solve({0, own});
            if (parts > 1) {
                const std::size_t step = layout_.padded(divide_up(L.height - own, parts));
                for_each_task(threads, parts, [&](std::size_t part) {
                    solve({own + part * step, std::min<>(own + (part + 1) * step, L.height)});
                });
            }
        }
    }

    QUADSPARSE_NOINLINE void backward_over(interval range, Value* x, int threads) const {
        if (layout_.is_scalar) {
            return for_each_block(x, [&](Value* own) { backward_columns(range, own); });
        }
        for (std::size_t s = range.last; s-- > range.first;) {
            const supernode_view<Value> L = L_.view(layout_, s);
            // The processor's own prefetcher does not follow these steps back.
            constexpr std::size_t ahead = 8192;
            for (std::size_t byte = 0; byte < std::min<>(L.width * L.height * sizeof(Value), ahead);
                 byte += cache_line) {
                prefetch(L.values, byte - ahead);
            }
            const auto subtract = [&](interval cols) {
                for_each_block(
                    x, [&](Value* own) { kernels_.backward_rows(L, {L.width, L.height}, cols, own); });
            };
            if (const std::size_t parts = parts_for(L, threads); parts > 1) {
                for_each_task(threads, parts, [&](std::size_t part) {
                    subtract({L.width * part / parts, L.width * (part + 1) / parts});
                });
            } else {
                subtract({0, L.width});
            }
            for_each_block(x, [&](Value* own) { kernels_.backward_own(L, own); });
        }
    }

    QUADSPARSE_NOINLINE void forward_columns(interval cols, solve_target<Value> target) const {
        for (std::size_t col = cols.first; col < cols.last; ++col) {
            const supernode_view<Value> L = L_.view(layout_, col);
            const row_pack solved = times_real(row_pack::load(target.x + col * Lanes), L_.inverses[col]);
            solved.store(target.x + col * Lanes);
            for (std::size_t k = 1; k < L.height; ++k) {
                subtract_from(target.x + target.place_of(L.rows[k]) * Lanes,
                              solved * row_pack::broadcast(L.values[k]));
            }
        }
    }

    QUADSPARSE_NOINLINE void backward_columns(interval cols, Value* x) const {
        for (std::size_t col = cols.last; col-- > cols.first;) {
            const supernode_view<Value> L = L_.view(layout_, col);
            row_pack rest = row_pack::load(x + col * Lanes);
            // The row that was solved last comes last.
            for (std::size_t k = L.height; k-- > 1;) {
                rest = minus(rest, row_pack::load(x + as_size(L.rows[k]) * Lanes) *
                                       row_pack::broadcast(conjugated(L.values[k])));
            }
            times_real(rest, L_.inverses[col]).store(x + col * Lanes);
        }
    }

    const factor_layout& layout_;
    const factor_values<Value>& L_;
    const typename strip_kernels<Value>::solves& kernels_;
    std::size_t blocks_;
    int threads_;
    node_index first_top_;
    std::size_t top_rows_;
    std::size_t first_kept_;
    std::size_t stride_;
};

} // namespace quadsparse::detail
