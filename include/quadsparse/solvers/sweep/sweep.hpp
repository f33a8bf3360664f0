#pragma once

#include <quadsparse/solvers/sweep/analysis.hpp>
#include <quadsparse/solvers/sweep/kernels.hpp>
#include <quadsparse/solvers/vector_passes.hpp>

namespace quadsparse::detail {

template <field Value>
struct strict_triangle {
    triangle_pattern pattern;
    buffer<Value> values;

    [[nodiscard]] rows_view<Value> view() const {
        return {pattern.rows(), pattern.rows(), pattern.offsets, pattern.columns, values, unchecked};
    }
};

template <field Value>
strict_triangle<Value> strict_triangle_of(int threads, const rows_view<Value>& A, triangle side) {
    const std::size_t rows = as_size(A.rows());
    const bool lower = side == triangle::lower;
    strict_triangle<Value> T{{side, buffer<std::int64_t>(rows + 1), {}}, {}};
    buffer<std::int64_t>& offsets = T.pattern.offsets;
    for_each_range(threads, rows, work_before_row(A), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const interval entries = entries_of(A, row);
            const std::size_t cut = first_from(A.col_indices().data(), entries, lower ? row : row + 1);
            offsets[row + 1] = static_cast<std::int64_t>(lower ? cut - entries.first : entries.last - cut);
        }
    });
    offsets[0] = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        offsets[row + 1] += offsets[row];
    }
    T.pattern.columns.resize(as_size(offsets[rows]));
    T.values.resize(as_size(offsets[rows]));
    for_each_range(threads, rows, work_before_row(A), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const interval own = T.pattern.entries(row);
            const std::size_t from = lower ? entries_of(A, row).first : entries_of(A, row).last - own.size();
            std::copy_n(A.col_indices().data() + from, own.size(), T.pattern.columns.data() + own.first);
            std::copy_n(A.values().data() + from, own.size(), T.values.data() + own.first);
        }
    });
    return T;
}

inline void check_same_pattern(const triangle_pattern& kept, const triangle_pattern& given) {
    check_same_pattern(kept.offsets, kept.columns, given.offsets, given.columns);
}

/// What a sweep needs beside its layout, to solve (I + T) x = factors * b.
template <field Value>
struct sweep_values {
    /// Empty for ones.
    buffer<Value> factors;
    /// -T, in the order of the layout. One of the two is empty.
    buffer<Value> exact;
    buffer<single_of<Value>> single;
};

template <field Stored, field Value>
buffer<Stored> in_sweep_order(int threads, const sweep_layout& layout, const buffer<Value>& values) {
    buffer<Stored> ordered(values.size());
    for_each_window_range(threads, layout, [&](std::size_t first, std::size_t last) {
        for (std::size_t w = first; w < last; ++w) {
            const interval entries = layout.windows[w].entries;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                ordered[k] = static_cast<Stored>(-values[entries.first + layout.sources[k]]);
            }
        }
    });
    return ordered;
}

/// x may be b. Only with `MaySingle` are the kernels for single precision compiled.
template <architecture Arch, bool MaySingle, field Value>
void run_sweep(int threads, const sweep_layout& layout, const sweep_values<Value>& values, const Value* b,
               Value* x) {
    const auto run_window = [&](const sweep_window& window) {
        if (!values.factors.empty()) {
            sum_over<Arch, Value, 0>(
                window.rows.first, window.rows.last,
                [b, x, factors = values.factors.data()]<class Pack>(std::size_t i, Pack*) {
                    (Pack::load(factors + i) * Pack::load(b + i)).store(x + i);
                });
        } else if (b != x) {
            std::copy_n(b + window.rows.first, window.rows.size(), x + window.rows.first);
        }
        const auto run_tiles = [&](const auto& stored) {
            sweep_tiles<Arch>(window.short_words, stored.data() + window.entries.first, x + window.base,
                              layout.pattern.lower());
            sweep_tiles<Arch>(window.long_words, stored.data() + window.entries.first, x + window.base,
                              layout.pattern.lower());
        };
        if constexpr (MaySingle) {
            if (!values.single.empty()) {
                return run_tiles(values.single);
            }
        }
        run_tiles(values.exact);
    };
    const bool staged = threads > 1 && !layout.staged.empty();
    const std::size_t mean_work =
        divide_up(layout.pattern.columns.size() + layout.pattern.rows(), layout.windows.size() + 1);
    for (std::size_t stage = 0; stage < (staged ? layout.stage_starts.size() - 1 : 1); ++stage) {
        const interval windows = staged ? interval{layout.stage_starts[stage], layout.stage_starts[stage + 1]}
                                        : interval{0, layout.windows.size()};
        for_each_range(
            staged ? threads : 1, windows.size(), [=](std::size_t w) { return w * mean_work; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t w = windows.first + first; w < windows.first + last; ++w) {
                    run_window(layout.windows[staged ? layout.staged[w] : w]);
                }
            });
    }
}

} // namespace quadsparse::detail
