#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/precondition/triangular/tiler.hpp>

namespace quadsparse::detail {

/// A row that needs nothing recent, such as the first of a grid's plane, starts a window: the windows of one
/// plane then wait only for their own counterparts in the plane before.
inline void cut_windows(sweep_layout& layout) {
    constexpr std::size_t max_rows = 2048;
    constexpr std::size_t min_rows = max_rows / 4;
    constexpr std::size_t max_entries = std::size_t{1} << 17;
    const triangle_pattern& T = layout.pattern;
    bool after_full = false;
    for (std::size_t first = 0, last = 0; first < T.rows(); first = last) {
        std::size_t entries = T.entries(T.flip(last++)).size();
        for (; last < T.rows() && last - first < max_rows && entries < max_entries; ++last) {
            const interval own = T.entries(T.flip(last));
            if ((after_full || last - first >= min_rows) && own.size() > 0 &&
                T.flip(T.near_col(own, 0)) + max_rows < last) {
                break;
            }
            entries += own.size();
        }
        after_full = last - first == max_rows;
        sweep_window& window = layout.windows.emplace_back();
        window.rows = T.lower() ? interval{first, last} : interval{T.rows() - last, T.rows() - first};
        window.entries = {T.entries(window.rows.first).first, T.entries(window.rows.last - 1).last};
    }
}

inline void find_stages(sweep_layout& layout) {
    const triangle_pattern& T = layout.pattern;
    const std::size_t count = layout.windows.size();
    // For each row, one more than the stage of its window; 0 before that is known.
    buffer<std::uint32_t> after(T.rows(), 0);
    counting_sort<std::size_t> by_stage(count);
    std::uint32_t stages = 0;
    for (const sweep_window& window : layout.windows) {
        std::uint32_t stage = 0;
        for (std::size_t k = 0; k < window.entries.size() && stage < stages; ++k) {
            stage = std::max<>(
                stage, after[as_size(
                           T.columns[T.lower() ? window.entries.first + k : window.entries.last - 1 - k])]);
        }
        std::fill_n(&after[window.rows.first], window.rows.size(), stage + 1);
        stages = std::max<>(stages, stage + 1);
        by_stage.count(stage);
    }
    if (2 * count >= 3 * std::size_t{stages}) {
        layout.staged.resize(by_stage.start_placing());
        for (std::size_t w = 0; w < count; ++w) {
            layout.staged[by_stage.place(after[layout.windows[w].rows.first] - 1)] = w;
        }
        layout.stage_starts = by_stage.take_offsets();
        layout.stage_starts.resize(std::size_t{stages} + 1);
    }
}

/// Calls body(first, last) for ranges of windows, in no order.
inline void for_each_window_range(int threads, const sweep_layout& layout, range_action body) {
    const std::size_t total = layout.pattern.columns.size();
    const auto work_before = [&](std::size_t w) {
        return w == 0                   ? 0
               : layout.pattern.lower() ? layout.windows[w - 1].entries.last
                                        : total - layout.windows[w - 1].entries.first;
    };
    for_each_range(threads, layout.windows.size(), work_before, body);
}

QUADSPARSE_NOINLINE inline sweep_layout analyse_sweep(int threads, triangle_pattern pattern) {
    sweep_layout layout;
    layout.pattern = std::move(pattern);
    layout.sources.resize(layout.pattern.columns.size());
    cut_windows(layout);
    for_each_window_range(threads, layout, [&](std::size_t first, std::size_t last) {
        window_tiler tiler(layout.pattern);
        for (std::size_t w = first; w < last; ++w) {
            tiler.write(layout.windows[w], layout.sources.data() + layout.windows[w].entries.first);
        }
    });
    find_stages(layout);
    return layout;
}

} // namespace quadsparse::detail
