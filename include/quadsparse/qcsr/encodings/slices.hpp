#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/qcsr/encodings/lane_runs.hpp>
#include <quadsparse/qcsr/encodings/row_runs.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Rows of exactly equal length lie side by side, one row a lane: no padding, no horizontal sum, and loop
/// lengths that only rise, which the branch predictor learns.
struct slices {
    static constexpr const char* name = "slices";
    static constexpr const char* colour = "#0072b2";
    /// Rows that fill no slice run alone.
    static constexpr std::array shapes{run_shape{.height = tile_height, .lanes = true, .rows_once = true},
                                       run_shape{.rows_once = true}};

    template <number Value>
    static void take(turn now, bool /*forced*/, leaf_draft<Value>& leaf, run_draft* drafts) {
        if (now == turn::rest) {
            write(leaf.pending, drafts[0], drafts[1]);
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        std::conditional_t<Height == 1, row_run, lane_run<false>>::template walk<Height>(words, entries,
                                                                                         values, visit);
    }

private:
    QUADSPARSE_NOINLINE static void write(pending_entries& pending, run_draft& run, run_draft& lone_rows) {
        const buffer<pending_entries::row> rows = sorted_by_length(pending.rows);
        for (std::size_t first = 0; first < rows.size();) {
            if (first + tile_height <= rows.size() &&
                rows[first].length == rows[first + tile_height - 1].length) {
                write_tile(pending, &rows[first], run);
                first += tile_height;
            } else {
                const pending_entries::row& row = rows[first++];
                row_run::add_tile(lone_rows, row.index, pending.cols_of(row), 1, &pending.sources[row.first],
                                  0);
            }
        }
        pending.rows.clear();
    }

    /// Stable, so that the rows of a slice stay near each other and read nearby parts of x.
    static buffer<pending_entries::row> sorted_by_length(const buffer<pending_entries::row>& rows) {
        std::uint32_t longest = 0;
        for (const pending_entries::row& row : rows) {
            longest = std::max(longest, row.length);
        }
        counting_sort<std::size_t> by_length(std::size_t{longest} + 1);
        for (const pending_entries::row& row : rows) {
            by_length.count(row.length);
        }
        buffer<pending_entries::row> sorted(by_length.start_placing());
        for (const pending_entries::row& row : rows) {
            sorted[by_length.place(row.length)] = row;
        }
        return sorted;
    }

    static void write_tile(const pending_entries& pending, const pending_entries::row* rows, run_draft& run) {
        const std::size_t length = rows[0].length;
        const lane_run<false>::tile_draft tile = lane_run<false>::add_tile(run, length);
        for (std::size_t i = 0; i < tile_height; ++i) {
            const std::size_t first = rows[i].first;
            tile.rows[i] = static_cast<local_index>(rows[i].index);
            for (std::size_t k = 0; k < length; ++k) {
                tile.cols[k * tile_height + i] = pending.cols[first + k];
                tile.sources[k * tile_height + i] = pending.sources[first + k];
            }
        }
    }
};

} // namespace quadsparse::detail
