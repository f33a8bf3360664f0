#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/graph/pattern.hpp>

namespace quadsparse::detail {

/// The transpose of a square pattern, with sorted rows.
template <integer Index, integer Offset>
pattern<Index> transposed_pattern(std::size_t rows, const Offset* offsets, const Index* columns) {
    counting_sort<std::int64_t> by_column(rows);
    for (std::size_t k = 0; k < as_size(offsets[rows]); ++k) {
        by_column.count(as_size(columns[k]));
    }
    buffer<Index> sorted(by_column.start_placing());
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t k = as_size(offsets[row]), end = as_size(offsets[row + 1]); k < end; ++k) {
            sorted[by_column.place(as_size(columns[k]))] = static_cast<Index>(row);
        }
    }
    return {by_column.take_offsets(), std::move(sorted)};
}

/// For sorted rows. On its way it calls visit(k, image) with the places of each entry above the diagonal and
/// of its mirror image.
template <integer Index, integer Offset, callable<Offset, Offset> Visit>
bool is_symmetric_pattern(std::size_t rows, const Offset* offsets, const Index* columns, const Visit& visit) {
    // Each row's first entry below the diagonal that no earlier row has mirrored.
    buffer<Offset> next;
    next.append(offsets, rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (Offset k = next[row]; k < offsets[row + 1]; ++k) {
            const std::size_t col = as_size(columns[k]);
            const Offset image = next[col]++;
            if (col < row || image == offsets[col + 1] || as_size(columns[image]) != row) {
                return false;
            }
            if (col > row) {
                visit(k, image);
            }
        }
    }
    return true;
}

/// The pattern of A + A^T without its diagonal, for a square A. Both have sorted rows.
template <integer Index, integer Offset>
pattern<Index> undirected_graph(std::size_t rows, const Offset* offsets, const Index* columns) {
    const pattern<Index> transpose = transposed_pattern(rows, offsets, columns);
    pattern<Index> G;
    G.columns.reserve(2 * transpose.columns.size());
    G.end_row();
    for (std::size_t row = 0; row < rows; ++row) {
        const array_ref<Index> mirrored = transpose.row(row);
        Index* const first = G.columns.end();
        Index* const last = std::set_union(columns + offsets[row], columns + offsets[row + 1],
                                           mirrored.begin(), mirrored.end(), first);
        G.columns.extend(as_size(std::remove(first, last, static_cast<Index>(row)) - first));
        G.end_row();
    }
    return G;
}

} // namespace quadsparse::detail
