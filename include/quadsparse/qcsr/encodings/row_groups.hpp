#pragma once

#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/qcsr/encodings/lane_runs.hpp>
#include <quadsparse/qcsr/encodings/row_runs.hpp>

#include <algorithm>

namespace quadsparse::detail {

inline constexpr std::size_t max_group_height = max_planes;

/// The height of the next group when `rows` equal rows remain: four make two pairs, so that none is left
/// alone.
constexpr std::size_t next_group_height(std::size_t rows) {
    return rows == 4 ? 2 : std::min<>(rows, max_group_height);
}

/// Neighbouring rows share one list of columns, so x is loaded once for all of them. Short groups of one size
/// lie side by side, column by column, one group a lane: they need no horizontal sum, and have no tail.
struct row_groups {
    static constexpr const char* name = "row groups";
    static constexpr const char* colour = "#009e73";
    static constexpr std::array shapes{run_shape{.height = 2}, run_shape{.height = max_group_height},
                                       run_shape{.height = 2 * tile_height, .lanes = true, .plain = true},
                                       run_shape{.height = 3 * tile_height, .lanes = true, .plain = true}};

    template <number Value>
    static void take(turn now, bool /*forced*/, leaf_draft<Value>& leaf, run_draft* drafts) {
        if (now == turn::equal_rows) {
            // Groups side by side have plain values, so one that repeats the group before is left to the
            // codings.
            pending_entries::row before{};
            const auto admit_to_lanes = [&](const pending_entries::row& row) {
                const array_ref<source_index> own = leaf.pending.sources_of(row);
                const array_ref<source_index> last = leaf.pending.sources_of(std::exchange(before, row));
                return row.length <= max_lane_length && !leaf.mirrored && !leaf.needs_coding &&
                       !(leaf.may_be_coded && last.size() > 0 && leaf.same_value(own[0], last[0]) &&
                         leaf.same_value(own[own.size() - 1], last[last.size() - 1]));
            };
            write_equal_rows(leaf.pending, admit_to_lanes, drafts);
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        std::conditional_t<Height <= max_group_height, row_run, lane_run<false>>::template walk<Height>(
            words, entries, values, visit);
    }

private:
    /// Below this length, sharing a column list saves less than the horizontal sums cost.
    static constexpr std::size_t min_group_length = 8;
    /// A longer group is as fast alone, and takes fewer bytes there.
    static constexpr std::size_t max_lane_length = 40;
    /// With fewer loads of x saved, diagonals are the better choice for a group that runs alone.
    static constexpr std::size_t min_saved = 24;

    /// Positions in `shapes`.
    static constexpr std::size_t shape_alone(std::size_t height) { return height - 2; }
    static constexpr std::size_t shape_in_lanes(std::size_t height) {
        return shape_alone(max_group_height) + height - 1;
    }

    /// Takes neighbouring rows whose columns are all the same. It must come first, while rows lie end to end.
    QUADSPARSE_NOINLINE static void
    write_equal_rows(pending_entries& pending, function_ref<bool(const pending_entries::row&)> admit_to_lanes,
                     run_draft* drafts) {
        // By their height less two.
        std::array<buffer<pending_entries::row>, 2> short_groups;
        bool found = false;
        for (std::size_t first = 0; first < pending.rows.size();) {
            std::size_t equal = 1;
            while (pending.adjacent(first, equal + 1) &&
                   pending.same_cols(pending.rows[first], pending.rows[first + equal])) {
                ++equal;
            }
            for (std::size_t height = 0; equal > 1; first += height, equal -= height) {
                height = next_group_height(equal);
                found = true;
                if (admit_to_lanes(pending.rows[first])) {
                    short_groups[height - 2].push_back(pending.rows[first]);
                    pending.set_lengths(first, height, 0);
                } else {
                    write_alone(pending, first, height, drafts);
                }
            }
            first += equal;
        }
        for (const std::size_t height : {2U, 3U}) {
            write_equal_lanes(pending, short_groups[height - 2], height, drafts[shape_in_lanes(height)]);
            // Groups that fill no tile get their entries back.
            for (const pending_entries::row& group : short_groups[height - 2]) {
                const std::size_t first = pending.place_of(group.index);
                pending.set_lengths(first, height, group.length);
                write_alone(pending, first, height, drafts);
            }
        }
        if (found) {
            pending.drop_empty_rows();
        }
    }

    /// Takes `height` equal rows as a tile of their own, if that pays.
    QUADSPARSE_NOINLINE static void write_alone(pending_entries& pending, std::size_t first,
                                                std::size_t height, run_draft* drafts) {
        const pending_entries::row row = pending.rows[first];
        if (row.length >= min_group_length && (height - 1) * row.length >= min_saved) {
            row_run::add_tile(drafts[shape_alone(height)], row.index, pending.cols_of(row), height,
                              &pending.sources[row.first], row.length);
            pending.set_lengths(first, height, 0);
        }
    }
};

} // namespace quadsparse::detail
