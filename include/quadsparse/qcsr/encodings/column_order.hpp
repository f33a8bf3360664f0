#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// Single entries sorted by column, for the sparse leaves of a large matrix: x streams past while the band's
/// part of y stays in cache. Index words: every entry's row, then every entry's column.
struct column_order {
    static constexpr const char* name = "column order";
    static constexpr const char* colour = "#cc79a7";
    static constexpr std::array shapes{
        run_shape{.single_entries = true, .work_per_word = 3, .work_per_entry = 0}};

    template <number Value>
    static void take(turn now, bool forced, leaf_draft<Value>& leaf, run_draft* drafts) {
        // Longer rows gain more from summing in registers than they lose by reading x out of order.
        constexpr std::size_t max_length = 24;
        if (now == turn::whole_leaf &&
            (forced ||
             (leaf.scattered && leaf.pending.cols.size() < max_length * leaf.pending.rows.size()))) {
            write(leaf.pending, drafts[0]);
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        visit(entry_tile<local_index, Values>{words, words + entries, entries, values});
    }

private:
    struct entry {
        local_index row;
        local_index col;
        source_index source;
    };

    /// A radix sort on the two bytes of the column.
    QUADSPARSE_NOINLINE static void write(pending_entries& pending, run_draft& run) {
        counting_sort<std::size_t> by_low_byte(256);
        counting_sort<std::size_t> by_high_byte(256);
        for (const pending_entries::row& row : pending.rows) {
            for (const std::size_t col : pending.cols_of(row)) {
                by_low_byte.count(col % 256);
                by_high_byte.count(col / 256);
            }
        }
        buffer<entry> entries(by_low_byte.start_placing());
        for (const pending_entries::row& row : pending.rows) {
            for (std::size_t k = row.first; k < row.first + row.length; ++k) {
                const local_index col = pending.cols[k];
                entries[by_low_byte.place(col % 256U)] = {static_cast<local_index>(row.index), col,
                                                          pending.sources[k]};
            }
        }
        const std::size_t count = by_high_byte.start_placing();
        local_index* const words = run.indices.extend(2 * count);
        source_index* const sources = run.planes[0].extend(count);
        for (const entry& e : entries) {
            const std::size_t place = by_high_byte.place(e.col / 256U);
            words[place] = e.row;
            words[count + place] = e.col;
            sources[place] = e.source;
        }
        pending.rows.clear();
    }
};

} // namespace quadsparse::detail
