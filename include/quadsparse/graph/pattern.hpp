#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/csr_view.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// A pattern in someone else's arrays.
template <integer Index, integer Offset>
struct pattern_view {
    std::size_t count;
    const Offset* offsets;
    const Index* columns;

    [[nodiscard]] std::size_t rows() const { return count; }
    [[nodiscard]] interval entries(std::size_t row) const {
        return {as_size(offsets[row]), as_size(offsets[row + 1])};
    }
    [[nodiscard]] array_ref<Index> row(std::size_t i) const {
        return {columns + offsets[i], entries(i).size()};
    }
};

template <integer Index, integer Offset>
pattern_view(std::size_t, const Offset*, const Index*) -> pattern_view<Index, Offset>;

/// The places of a matrix's entries, by rows, with no values. It is also a graph, with each node's neighbours
/// in its row.
template <integer Index = std::int32_t>
struct pattern {
    buffer<std::int64_t> offsets;
    buffer<Index> columns;

    [[nodiscard]] std::size_t rows() const { return offsets.empty() ? 0 : offsets.size() - 1; }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(offsets, columns); }
    [[nodiscard]] interval entries(std::size_t row) const {
        return {as_size(offsets[row]), as_size(offsets[row + 1])};
    }
    [[nodiscard]] array_ref<Index> row(std::size_t i) const {
        return {columns.data() + offsets[i], entries(i).size()};
    }

    [[nodiscard]] pattern_view<Index, std::int64_t> view() const {
        return {rows(), offsets.data(), columns.data()};
    }

    /// Ends a row after the columns so far. The first call starts the first row.
    void end_row() { offsets.push_back(static_cast<std::int64_t>(columns.size())); }

    /// A square matrix with these values.
    template <number Value>
    [[nodiscard]] csr_view<Value, Index, std::int64_t> with_values(const buffer<Value>& values) const {
        return {rows(), rows(), offsets, columns, values, unchecked};
    }

    /// For another pattern with as many rows. Returns their number if all agree.
    template <integer Offset>
    [[nodiscard]] std::size_t first_differing_row(int threads, const Offset* other_offsets,
                                                  const Index* other_columns) const {
        const auto agree = [&](std::size_t first, std::size_t last) {
            return std::equal(&offsets[first], &offsets[last] + 1, other_offsets + first,
                              [](std::int64_t a, Offset b) { return std::cmp_equal(a, b); }) &&
                   std::equal(columns.data() + offsets[first], columns.data() + offsets[last],
                              other_columns + offsets[first]);
        };
        if (rows() == 0 ||
            all_ranges(
                threads, rows(), [&](std::size_t row) { return as_size(offsets[row]) + row; }, agree)) {
            return rows();
        }
        std::size_t row = 0;
        while (agree(row, row + 1)) {
            ++row;
        }
        return row;
    }

    template <csr_like Csr>
    [[nodiscard]] std::size_t first_differing_row(int threads, const Csr& A) const {
        return first_differing_row(threads, A.row_offsets().data(), A.col_indices().data());
    }
};

template <number Value, integer Index, integer Offset>
pattern<Index> pattern_of(int threads, const csr_view<Value, Index, Offset>& A) {
    pattern<Index> P{buffer<std::int64_t>(A.row_offsets().size()), buffer<Index>(A.col_indices().size())};
    P.offsets[0] = 0;
    for_each_range(threads, P.rows(), work_before_row(A), [&](std::size_t first, std::size_t last) {
        std::copy(A.row_offsets().data() + first + 1, A.row_offsets().data() + last + 1,
                  &P.offsets[first + 1]);
        std::copy(A.col_indices().data() + A.row_offsets()[first],
                  A.col_indices().data() + A.row_offsets()[last], P.columns.data() + A.row_offsets()[first]);
    });
    return P;
}

} // namespace quadsparse::detail
