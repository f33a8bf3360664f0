#pragma once

// Left-looking Cholesky: a supernode gathers the updates of those before it, always in the same order. So no
// bit depends on the threads.

#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/execution/task_queue.hpp>
#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/factor/analysis/progress_meter.hpp>

namespace quadsparse::detail {

/// The rows of a supernode that are summed up together: few enough for the second-level cache. Threads share
/// a supernode by these.
struct row_blocks {
    std::size_t height;
    std::size_t first_size;
    std::size_t size;

    row_blocks(const factor_layout& layout, const supernode& s, int threads)
        : height(layout.padded(s.height)) {
        constexpr std::size_t min_rows = 64;
        const std::size_t own = layout.padded(as_size(s.width));
        const std::size_t most = std::clamp<std::size_t>(
            threads == 1 ? height : layout.padded(height / as_size(2 * threads)), min_rows, max_rows);
        size = layout.padded(divide_up(height, divide_up(height, most)));
        first_size = std::max<>(own, size);
    }

    static constexpr std::size_t max_rows = 384;

    [[nodiscard]] std::size_t count() const { return 1 + divide_up(height - first_size, size); }
    [[nodiscard]] interval operator[](std::size_t b) const {
        return {b == 0 ? 0 : first_size + (b - 1) * size, std::min<>(first_size + b * size, height)};
    }
};

template <field Value>
class cholesky_factoriser {
public:
    using real = real_of<Value>;

    cholesky_factoriser(const factor_layout& layout, const entry_places& places,
                        const strip_kernels<Value>& kernels, const Value* given, real shift,
                        factor_values<Value>& L)
        : layout_(layout), places_(places), kernels_(kernels), given_(given), shift_(shift), L_(L),
          failed_(layout.size()) {}

    /// Returns the first column whose pivot is not positive and finite, or else their number.
    QUADSPARSE_NOINLINE std::size_t run(int allowed, const std::function<void(double)>& progress) {
        progress_meter meter(layout_, progress);
        const bool shares_top = allowed > 1 && has_tall_top();
        const int threads =
            shares_top ? allowed
                       : static_cast<int>(std::clamp<std::size_t>(layout_.groups(), 1, as_size(allowed)));
        const object_array<workspace> spaces(as_size(threads));
        for (std::size_t t = 0; t < as_size(threads); ++t) {
            spaces[t].values.resize(layout_.is_scalar
                                        ? layout_.size()
                                        : (row_blocks::max_rows + strip_height) * max_supernode_width);
            spaces[t].places.resize(layout_.is_scalar ? 0 : layout_.size() + 1);
        }
        take_in_turn(threads, layout_.groups(), [&](std::size_t thread, std::size_t g) {
            factor_all(layout_.group(g), spaces[thread]);
            meter.pass(thread, layout_.group(g).last);
        });
        if (!shares_top) {
            for (interval top = layout_.top(); top.size() > 0; meter.pass(0, ++top.first)) {
                factor_all({top.first, top.first + 1}, spaces[0]);
            }
        } else {
            share_top(threads, spaces, meter);
        }
        meter.pass(0, layout_.supernodes.size());
        return failed_;
    }

private:
    struct workspace {
        buffer<Value> values;
        node_list places;
    };

    /// Of a supernode in the top.
    struct waits {
        countdown own_rows;
        countdown blocks;
    };

    /// In a chain of small supernodes, threads would mostly wait for each other.
    [[nodiscard]] bool has_tall_top() const {
        constexpr std::size_t min_mean_height = 64;
        std::size_t rows = 0;
        for (interval s = layout_.top(); s.size() > 0; ++s.first) {
            rows += layout_.supernodes[s.first].height;
        }
        return !layout_.is_scalar && rows > min_mean_height * layout_.top().size();
    }

    /// What follows a failure would be thrown away.
    [[nodiscard]] bool is_wanted(const supernode& s) const {
        return as_size(s.first_col) < failed_.load(std::memory_order_relaxed);
    }

    void check_pivots(const supernode& s) {
        for (std::size_t col = as_size(s.first_col); col < as_size(s.first_col + s.width); ++col) {
            for (std::size_t known = SIZE_MAX;
                 !(L_.inverses[col] > 0) && col < known && !failed_.compare_exchange_weak(known, col);) {
            }
        }
    }

    void factor_all(interval range, workspace& space) {
        for (std::size_t s = range.first; s < range.last && is_wanted(layout_.supernodes[s]); ++s) {
            if (layout_.is_scalar) {
                factor_column(s, space.values.data());
                continue;
            }
            const row_blocks blocks(layout_, layout_.supernodes[s], 1);
            for (std::size_t b = 0, count = blocks.count(); b < count; ++b) {
                factor_rows(s, blocks[b], space, nullptr);
            }
        }
    }

    /// A task waits only for earlier ones, which some thread has then taken.
    void share_top(int threads, const object_array<workspace>& spaces, progress_meter& meter) {
        struct task {
            std::size_t s;
            interval rows;
        };
        const interval top = layout_.top();
        const object_array<waits> states(top.size());
        buffer<task> tasks;
        for (std::size_t s = top.first; s < top.last; ++s) {
            const row_blocks blocks(layout_, layout_.supernodes[s], threads);
            states[s - top.first].own_rows.start(1);
            states[s - top.first].blocks.start(blocks.count());
            for (std::size_t b = 0; b < blocks.count(); ++b) {
                tasks.push_back({s, blocks[b]});
            }
        }
        take_in_turn(threads, tasks.size(), [&](std::size_t thread, std::size_t t) {
            const auto [s, rows] = tasks[t];
            factor_rows(s, rows, spaces[thread], &states[0]);
            if (rows.first == 0) {
                states[s - top.first].own_rows.count_down();
            }
            states[s - top.first].blocks.count_down();
            meter.pass(thread, s);
        });
    }

    /// `states` is null where all that it needs is known to be done.
    QUADSPARSE_NOINLINE void factor_rows(std::size_t s, interval block, workspace& space, waits* states) {
        const supernode& own = layout_.supernodes[s];
        const node_index* const rows = layout_.rows_of(own);
        const std::size_t first_top = layout_.top().first;
        const panel<Value> target{space.values.data(), block.size() + strip_height, space.places.data(),
                                  own.first_col};
        const interval reach{as_size(rows[block.first]),
                             as_size(rows[std::min<>(block.last, own.height) - 1]) + 1};
        for (std::size_t k = block.first; k < block.last; ++k) {
            space.places[as_size(rows[k])] = static_cast<node_index>(k - block.first);
        }
        load_entries(own, reach, target);
        for (const auto [from, first] : layout_.updates_of(s)) {
            if (states != nullptr && as_size(from) >= first_top) {
                states[as_size(from) - first_top].blocks.wait();
            }
            const supernode_view<Value> source = L_.view(layout_, as_size(from));
            interval part{as_size(first), source.height};
            const interval cols{
                part.first,
                first_from(source.rows, {part.first, std::min<>(part.last, part.first + as_size(own.width))},
                           as_size(own.first_col + own.width))};
            part.first = block.first > 0 ? first_from(source.rows, part, reach.first) : part.first;
            part.last = block.last < own.height ? first_from(source.rows, part, reach.last) : part.last;
            if (part.size() > 0 && is_wanted(own)) {
                kernels_.update_panel(source, part, cols, target);
            }
        }
        if (states != nullptr && block.first > 0) {
            states[s - first_top].own_rows.wait();
        }
        if (is_wanted(own)) {
            kernels_.factor_panel(L_.view(layout_, s), block, target, L_.entries.data() + own.first_value,
                                  L_.inverses.data() + own.first_col);
            if (block.first == 0) {
                check_pivots(own);
            }
        }
    }

    /// The panel has the matrix's rows in `reach`.
    void load_entries(const supernode& own, interval reach, const panel<Value>& target) const {
        std::memset(static_cast<void*>(target.values), 0, target.stride * as_size(own.width) * sizeof(Value));
        for (std::size_t j = 0; j < as_size(own.width); ++j) {
            Value* const column = target.values + j * target.stride;
            for (interval k = places_.by_column.entries(as_size(own.first_col) + j); k.size() > 0;
                 ++k.first) {
                if (const std::size_t row = as_size(places_.by_column.columns[k.first]);
                    row - reach.first < reach.size()) {
                    column[target.places[row]] = places_.value(k.first, given_);
                }
            }
            if (reach.first == as_size(own.first_col)) {
                column[j] += shift_;
            }
        }
    }

    /// `sums` has an element for each row.
    void factor_column(std::size_t col, Value* sums) {
        const supernode& own = layout_.supernodes[col];
        const node_index* const rows = layout_.rows_of(own);
        for (std::size_t k = 0; k < own.height; ++k) {
            sums[rows[k]] = Value{};
        }
        for (interval k = places_.by_column.entries(col); k.size() > 0; ++k.first) {
            sums[places_.by_column.columns[k.first]] = places_.value(k.first, given_);
        }
        sums[col] += shift_;
        for (const auto [from, first] : layout_.updates_of(col)) {
            const supernode_view<Value> source = L_.view(layout_, as_size(from));
            const Value factor = conjugated(source.values[first]);
            for (std::size_t k = as_size(first); k < source.height; ++k) {
                sums[source.rows[k]] -= times(source.values[k], factor);
            }
        }
        const real pivot = std::real(sums[col]);
        const real inverse = L_.inverses[col] = pivot > 0 ? 1 / std::sqrt(pivot) : 0;
        for (std::size_t k = 0; k < own.height; ++k) {
            L_.entries[own.first_value + k] = sums[rows[k]] * inverse;
        }
        check_pivots(own);
    }

    const factor_layout& layout_;
    const entry_places& places_;
    const strip_kernels<Value>& kernels_;
    const Value* given_;
    real shift_;
    factor_values<Value>& L_;
    std::atomic<std::size_t> failed_;
};

} // namespace quadsparse::detail
