#pragma once

// Solves with L and its adjoint. A task sums apart what it adds to the rows of later tasks, and those add
// the sums in order. So no bit depends on the threads.

#include <quadsparse/dense/strip_kernels.hpp>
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
          threads_(layout.threads_among(threads_for(layout.values * blocks / 16, allowed))),
          top_rows_(layout.size() + 1 - as_size(layout.first_col_of(layout.groups))),
          first_sum_(layout.size() + 1 + as_size(threads_) * top_rows_),
          stride_(stride > 0 ? stride : (first_sum_ + layout.outer_places.size()) * Lanes) {}

    /// The elements of one array: the matrix's rows and a spare one, a copy of the top's rows for each
    /// thread, and the sums of each task.
    [[nodiscard]] std::size_t block_size() const { return stride_; }

    QUADSPARSE_NOINLINE void forward(Value* x) const {
        layout_.for_each_task(threads_, [&](const task_thread& thread, std::size_t task) {
            const std::size_t shift = (thread.index + 1) * top_rows_;
            for_each_block(x, [&](Value* own) { start_sums(task, own, shift); });
            forward_over(thread, task, {x, layout_.first_col_of(task + 1), shift});
            for_each_block(x, [&](Value* own) {
                for (interval k = layout_.outer_rows.entries(task); k.size() > 0; ++k.first) {
                    row_pack::load(own + (as_size(layout_.outer_rows.columns[k.first]) + shift) * Lanes)
                        .store(own + (first_sum_ + k.first) * Lanes);
                }
            });
        });
    }

    QUADSPARSE_NOINLINE void backward(Value* x) const {
        for_each_block(x, [&](Value* own) { clear(own, layout_.size()); });

        layout_.for_each_task(
            threads_, [&](const task_thread& thread, std::size_t task) { backward_over(thread, task, x); },
            /*backwards=*/true);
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

    /// Adds the sums of earlier tasks to this one's rows, and clears its own sums.
    void start_sums(std::size_t task, Value* x, std::size_t shift) const {
        const node_list& rows = layout_.sorted_outer_rows;
        const node_index end = layout_.first_col_of(task + 1);
        for (std::size_t k = first_from(rows.data(), {0, rows.size()}, as_size(layout_.first_col_of(task)));
             k < rows.size() && rows[k] < end; ++k) {
            Value* const row = x + as_size(rows[k]) * Lanes;
            (row_pack::load(row) + row_pack::load(x + (first_sum_ + layout_.outer_places[k]) * Lanes))
                .store(row);
        }
        clear(x, layout_.size() + shift);
        for (const node_index row : layout_.outer_rows.row(task)) {
            clear(x, as_size(row) + shift);
        }
    }

    /// How many threads a supernode's rows below its own are worth.
    [[nodiscard]] std::size_t parts_for(const supernode_view<Value>& L, const task_thread& thread) const {
        return thread.team == 1
                   ? 1
                   : as_size(threads_for((L.height - L.width) * L.width * blocks_ / 4, thread.team));
    }

    QUADSPARSE_NOINLINE void forward_over(const task_thread& thread, std::size_t task,
                                          solve_target<Value> target) const {
        const interval range = layout_.supernodes_of(task);
        const supernode_reader<Value> supernodes = L_.reader(layout_, task);
        for (std::size_t s = range.first; s < range.last; ++s) {
            const supernode_view<Value> L = supernodes[s];
            const auto solve = [&](interval rows) {
                for_each_block(target.x, [&](Value* x) {
                    kernels_.forward(L, rows, {x, target.first_shifted, target.shift});
                });
            };
            const std::size_t parts = parts_for(L, thread);
            const std::size_t own =
                parts == 1 ? L.height : std::min<>(factor_layout::padded(L.width), L.height);
            solve({0, own});
            if (parts > 1) {
                const std::size_t step = factor_layout::padded(divide_up(L.height - own, parts));
                thread.share(parts, [&](std::size_t /*thread*/, std::size_t part) {
                    solve({own + part * step, std::min<>(own + (part + 1) * step, L.height)});
                });
            }
        }
    }

    QUADSPARSE_NOINLINE void backward_over(const task_thread& thread, std::size_t task, Value* x) const {
        const interval range = layout_.supernodes_of(task);
        const supernode_reader<Value> supernodes = L_.reader(layout_, task);
        for (std::size_t s = range.last; s-- > range.first;) {
            const supernode_view<Value> L = supernodes[s];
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
            if (const std::size_t parts = parts_for(L, thread); parts > 1) {
                thread.share(parts, [&](std::size_t /*thread*/, std::size_t part) {
                    subtract({L.width * part / parts, L.width * (part + 1) / parts});
                });
            } else {
                subtract({0, L.width});
            }
            for_each_block(x, [&](Value* own) { kernels_.backward_own(L, own); });
        }
    }

    const factor_layout& layout_;
    const factor_values<Value>& L_;
    const typename strip_kernels<Value>::solves& kernels_;
    std::size_t blocks_;
    int threads_;

    std::size_t top_rows_;
    std::size_t first_sum_;
    std::size_t stride_;
};

} // namespace quadsparse::detail
