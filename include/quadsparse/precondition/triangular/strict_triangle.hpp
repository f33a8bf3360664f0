#pragma once

#include <quadsparse/core/selectors.hpp>
#include <quadsparse/system/rows.hpp>

#include <numeric>

namespace quadsparse::detail {

/// The pattern of a strict triangle, with sorted rows.
struct triangle_pattern : pattern<> {
    triangle side = triangle::lower;

    [[nodiscard]] bool lower() const { return side == triangle::lower; }

    /// Turns a row into its place in the sweep, and back.
    [[nodiscard]] std::size_t flip(std::size_t row) const { return lower() ? row : rows() - 1 - row; }

    /// The column of a row's k-th entry, counted from the diagonal.
    [[nodiscard]] std::size_t near_col(interval row_entries, std::size_t k) const {
        return static_cast<std::size_t>(columns[lower() ? row_entries.last - 1 - k : row_entries.first + k]);
    }
};

/// The elements of a whole matrix's array that lie in T.
template <class Element>
QUADSPARSE_NOINLINE buffer<Element> triangle_part(int threads, const triangle_pattern& T,
                                                  const std::int64_t* offsets, const Element* whole) {
    buffer<Element> part(as_size(T.offsets.back()));
    const auto work_before = [&](std::size_t row) { return as_size(offsets[row]) + 2 * row; };
    for_each_range(threads, T.rows(), work_before, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const interval own = T.entries(row);
            std::copy_n(T.lower() ? whole + offsets[row] : whole + offsets[row + 1] - own.size(), own.size(),
                        part.data() + own.first);
        }
    });
    return part;
}

QUADSPARSE_NOINLINE inline triangle_pattern strict_triangle_of(int threads,
                                                               std::span<const std::int64_t> offsets,
                                                               const std::int32_t* columns, triangle side) {
    triangle_pattern T{{buffer<std::int64_t>(offsets.size()), {}}, side};
    const auto work_before = [&](std::size_t row) { return as_size(offsets[row]) + 2 * row; };
    for_each_range(threads, T.rows(), work_before, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const interval entries{as_size(offsets[row]), as_size(offsets[row + 1])};
            const std::size_t cut = first_from(columns, entries, T.lower() ? row : row + 1);
            T.offsets[row + 1] =
                static_cast<std::int64_t>(T.lower() ? cut - entries.first : entries.last - cut);
        }
    });
    T.offsets[0] = 0;
    std::partial_sum(T.offsets.begin(), T.offsets.end(), T.offsets.begin());
    T.columns = triangle_part(threads, T, offsets.data(), columns);
    return T;
}

template <field Value>
triangle_pattern strict_triangle_of(int threads, const rows_view<Value>& A, triangle side) {
    return strict_triangle_of(threads, A.row_offsets(), A.col_indices().data(), side);
}

/// A has T's pattern on that side.
template <field Value>
buffer<Value> values_on(int threads, const triangle_pattern& T, const rows_view<Value>& A) {
    return triangle_part(threads, T, A.row_offsets().data(), A.values().data());
}

/// Compares T with the same triangle of A.
template <field Value>
std::size_t first_differing_row(int threads, const triangle_pattern& T, const rows_view<Value>& A) {
    const triangle_pattern given = strict_triangle_of(threads, A, T.side);
    return T.first_differing_row(threads, given.offsets.data(), given.columns.data());
}

} // namespace quadsparse::detail
