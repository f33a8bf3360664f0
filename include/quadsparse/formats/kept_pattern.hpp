#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/csr_view.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// A copy of a CSR pattern, to check that a later matrix has the same.
template <integer Index>
struct kept_pattern {
    buffer<std::size_t> offsets;
    buffer<Index> columns;

    /// For an empty one.
    template <number Value, integer Offset>
    void keep(int threads, const csr_view<Value, Index, Offset>& A) {
        offsets.resize(A.row_offsets().size());
        columns.resize(A.col_indices().size());
        offsets[0] = 0;
        for_each_range(threads, as_size(A.rows()), work_before_row(A),
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t row = first; row < last; ++row) {
                               offsets[row + 1] = as_size(A.row_offsets()[row + 1]);
                           }
                           std::copy(A.col_indices().data() + A.row_offsets()[first],
                                     A.col_indices().data() + A.row_offsets()[last],
                                     columns.data() + A.row_offsets()[first]);
                       });
    }

    /// For a matrix with as many rows.
    template <number Value, integer Offset>
    [[nodiscard]] bool matches(int threads, const csr_view<Value, Index, Offset>& A) const {
        const std::size_t rows = offsets.size() - 1;
        const auto work_before = [&](std::size_t row) { return offsets[row] + row; };
        return all_ranges(threads, rows, work_before, [&](std::size_t first, std::size_t last) {
            return std::equal(&offsets[first], &offsets[last] + 1, &A.row_offsets()[first],
                              [](std::size_t a, Offset b) { return a == as_size(b); }) &&
                   std::equal(columns.data() + offsets[first], columns.data() + offsets[last],
                              A.col_indices().data() + offsets[first]);
        });
    }

    /// For a matrix with as many rows. Returns their number if all agree.
    template <number Value, integer Offset>
    [[nodiscard]] std::size_t first_differing_row(const csr_view<Value, Index, Offset>& A) const {
        const auto same_end = [](std::size_t a, Offset b) { return a == as_size(b); };
        const std::size_t* const ends =
            std::mismatch(offsets.begin(), offsets.end(), A.row_offsets().data(), same_end).first;
        const std::size_t rows = as_size(ends - offsets.begin()) - 1;
        const Index* const last = columns.begin() + offsets[rows];
        if (std::equal(columns.begin(), last, A.col_indices().data())) {
            return rows;
        }
        const std::size_t entry =
            as_size(std::mismatch(columns.begin(), last, A.col_indices().data()).first - columns.begin());
        return as_size(std::upper_bound(offsets.begin(), offsets.end(), entry) - offsets.begin()) - 1;
    }
};

} // namespace quadsparse::detail
