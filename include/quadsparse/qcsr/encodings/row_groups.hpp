#pragma once

#include <quadsparse/qcsr/encodings/row_runs.hpp>

#include <algorithm>

namespace quadsparse::detail {

inline constexpr std::size_t max_group_height = max_planes;

/// The height of the next group when `rows` equal rows remain: six make two threes, not a four and a two.
constexpr std::size_t next_group_height(std::size_t rows) {
    return rows % 3 == 0 || rows == 5 ? 3 : std::min(rows, max_group_height);
}

/// Neighbouring rows share one list of columns, so x is loaded once for all of them.
struct row_groups : row_run {
    static constexpr const char* name = "row groups";
    static constexpr const char* colour = "#009e73";
    static constexpr std::array shapes{run_shape{.height = 2}, run_shape{.height = 3},
                                       run_shape{.height = max_group_height}};

    template <number Value>
    static void take(turn now, bool /*forced*/, leaf_draft<Value>& leaf, run_draft* drafts) {
        if (now == turn::equal_rows) {
            write_equal_rows(leaf.pending, drafts);
        } else if (now == turn::similar_rows) {
            write_similar_rows(leaf.pending, leaf.shared, drafts);
        }
    }

private:
    /// Below this length, sharing a column list saves less than the horizontal sums cost.
    static constexpr std::size_t min_group_length = 8;

    /// Takes long neighbouring rows whose columns are all the same.
    /// It must come first, while rows lie end to end.
    QUADSPARSE_NOINLINE static void write_equal_rows(pending_entries& pending, run_draft* drafts) {
        // With fewer loads of x saved, diagonals are the better choice where the rows have them.
        constexpr std::size_t min_saved = 24;
        for (std::size_t first = 0; first < pending.rows.size();) {
            const array_ref<local_index> cols = pending.cols_of(pending.rows[first]);
            std::size_t equal = 1;
            while (cols.size() >= min_group_length && pending.adjacent(first, equal + 1) &&
                   pending.same_cols(pending.rows[first], pending.rows[first + equal])) {
                ++equal;
            }
            while (equal > 1 && (equal - 1) * cols.size() >= min_saved) {
                const std::size_t height = next_group_height(equal);
                const pending_entries::row& row = pending.rows[first];
                add_tile(drafts[height - 2], row.index, cols, height, &pending.sources[row.first],
                         cols.size());
                for (const std::size_t last = first + height; first < last; ++first) {
                    pending.rows[first].length = 0;
                }
                equal -= height;
            }
            first += equal;
        }
        pending.drop_empty_rows();
    }

    /// Takes what neighbouring rows have in common. A group grows while that saves more loads of x.
    QUADSPARSE_NOINLINE static void write_similar_rows(pending_entries& pending, shared_columns& shared,
                                                       run_draft* drafts) {
        // What is left of each row costs a tile of its own, so a shared part must be longer than a whole row.
        constexpr std::size_t min_part_length = 2 * min_group_length;
        for (std::size_t first = 0; first < pending.rows.size();) {
            std::size_t height = 1;
            std::size_t length = pending.rows[first].length;
            if (length >= min_group_length) {
                shared.start(pending, first, 0);
                for (; height < max_group_height && pending.adjacent(first, height + 1); ++height) {
                    const std::size_t common = shared.add(pending, height);
                    const bool whole =
                        common == pending.rows[first].length && common == pending.rows[first + height].length;
                    if ((common < min_part_length && !whole) || 2 * common < length ||
                        height * common <= (height - 1) * length) {
                        break;
                    }
                    length = common;
                }
            }
            if (height > 1) {
                shared.take(pending, height, length);
                add_tile(drafts[height - 2], pending.rows[first].index, shared.cols(), height,
                         shared.sources(0).data(), length);
            }
            first += height;
        }
        pending.drop_empty_rows();
    }
};

} // namespace quadsparse::detail
