#pragma once

#include <quadsparse/qcsr/encodings/encoding.hpp>

#include <cstdint>

namespace quadsparse::detail {

/// The paper's leaf: a CSR matrix of its own.
/// Index words: the number of rows less one, a 32-bit end offset for every row, then the columns.
struct local_csr {
    static constexpr const char* name = "csr";
    static constexpr const char* colour = "#56b4e9";
    static constexpr std::array shapes{run_shape{.plain = true}};

    template <number Value>
    static void take(turn now, bool forced, leaf_draft<Value>& leaf, run_draft* drafts) {
        // A leaf with more rows than this for each entry lists its rows instead, or memory would not follow
        // nnz.
        constexpr std::size_t max_rows_per_entry = 16;
        if (now == turn::whole_leaf && forced && !leaf.mirrored &&
            leaf.pending.leaf_rows <= max_rows_per_entry * leaf.pending.cols.size()) {
            write(leaf.pending, drafts[0]);
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t /*entries*/, Values values,
                                            const Visit& visit) {
        const std::size_t rows = tile_length(words);
        const local_index* const cols = words + 1 + 2 * rows;
        std::size_t first = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            const std::size_t end = load_count(words + 1 + 2 * row);
            if (end > first) {
                visit(row_tile<1, local_index, Values>{row, cols + first, end - first, values.after(first)});
            }
            first = end;
        }
    }

private:
    QUADSPARSE_NOINLINE static void write(pending_entries& pending, run_draft& run) {
        local_index* const offsets = run.add_tile(pending.leaf_rows, 2 * pending.leaf_rows);
        std::uint32_t end = 0;
        for (std::size_t row = 0, next = 0; row < pending.leaf_rows; ++row) {
            if (next < pending.rows.size() && pending.rows[next].index == row) {
                end += pending.rows[next++].length;
            }
            store_count(offsets + 2 * row, end);
        }
        for (const pending_entries::row& row : pending.rows) {
            run.add_rows(row.index, 1);
            run.indices.append(pending.cols_of(row));
            run.planes[0].append(pending.sources_of(row));
        }
        pending.rows.clear();
    }
};

} // namespace quadsparse::detail
