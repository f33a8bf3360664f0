#pragma once

#include <quadsparse/qcsr/encodings/lane_runs.hpp>
#include <quadsparse/qcsr/encodings/row_runs.hpp>

namespace quadsparse::detail {

/// Rows of exactly equal length lie side by side, one row a lane: no padding, no horizontal sum, and loop
/// lengths that only rise, which the branch predictor learns.
struct slices {
    static constexpr const char* name = "slices";
    static constexpr const char* colour = "#0072b2";
    /// Rows that fill no slice run alone.
    static constexpr std::array shapes{run_shape{.height = tile_height, .lanes = true}, run_shape{}};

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
        write_equal_lanes(pending, pending.rows, 1, run);
        for (const pending_entries::row& row : pending.rows) {
            row_run::add_tile(lone_rows, row.index, pending.cols_of(row), 1, &pending.sources[row.first], 0);
        }
        pending.rows.clear();
    }
};

} // namespace quadsparse::detail
