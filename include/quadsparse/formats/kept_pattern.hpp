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
    void keep(const csr_view<Value, Index, Offset>& A) {
        offsets.resize(A.row_offsets().size());
        for (std::size_t row = 0; row < offsets.size(); ++row) {
            offsets[row] = as_size(A.row_offsets()[row]);
        }
        columns.append(A.col_indices());
    }

    /// For a matrix with as many rows.
    template <number Value, integer Offset>
    [[nodiscard]] bool matches(int threads, const csr_view<Value, Index, Offset>& A) const {
        const std::size_t rows = offsets.size() - 1;
        const std::size_t parts = as_size(threads_for(rows + columns.size(), threads));
        buffer<bool> same(parts);
        const auto work_before = [&](std::size_t row) { return offsets[row] + row; };
        for_each_task(threads, parts, [&](std::size_t part) {
            const std::size_t first = part_start(part, parts, rows, work_before);
            const std::size_t last = part_start(part + 1, parts, rows, work_before);
            same[part] = std::equal(&offsets[first], &offsets[last] + 1, &A.row_offsets()[first],
                                    [](std::size_t a, Offset b) { return a == as_size(b); }) &&
                         std::equal(columns.data() + offsets[first], columns.data() + offsets[last],
                                    A.col_indices().data() + offsets[first]);
        });
        return std::find(same.begin(), same.end(), false) == same.end();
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
