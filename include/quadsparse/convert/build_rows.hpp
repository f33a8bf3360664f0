#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/csr_matrix.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Builds CSR arrays in one pass, where a bound on each row's length is known beforehand.
/// room_before(row) sums those bounds. write(row, columns, values) writes one row and returns its length.
template <number Value, integer Index, callable<std::size_t> Room,
          callable<std::size_t, Index*, Value*> Write>
csr_draft<Value, Index, std::size_t> build_rows(int allowed, std::size_t rows, const Room& room_before,
                                                const Write& write) {
    csr_draft<Value, Index, std::size_t> draft{
        buffer<std::size_t>(rows + 1), buffer<Index>(room_before(rows)), buffer<Value>(room_before(rows))};
    const auto work_before = [&](std::size_t row) { return room_before(row) + 2 * row; };
    const int threads = threads_for(work_before(rows), allowed);
    const auto first_row = [&](std::size_t part) {
        return part_start(part, as_size(threads), rows, work_before);
    };
    for_each_task(threads, as_size(threads), [&](std::size_t part) {
        std::size_t end = room_before(first_row(part));
        for (std::size_t row = first_row(part), last = first_row(part + 1); row < last; ++row) {
            end += write(row, draft.columns.data() + end, draft.values.data() + end);
            draft.offsets[row + 1] = end;
        }
    });
    // Each part started at its bound, so all but the first may have to close a gap.
    draft.offsets[0] = 0;
    for (std::size_t part = 1; part < as_size(threads); ++part) {
        const std::size_t first = first_row(part);
        const std::size_t last = first_row(part + 1);
        const std::size_t gap = room_before(first) - draft.offsets[first];
        if (gap > 0 && first < last) {
            std::copy(draft.columns.data() + room_before(first), draft.columns.data() + draft.offsets[last],
                      draft.columns.data() + draft.offsets[first]);
            std::copy(draft.values.data() + room_before(first), draft.values.data() + draft.offsets[last],
                      draft.values.data() + draft.offsets[first]);
            std::for_each(&draft.offsets[first + 1], &draft.offsets[last] + 1,
                          [=](std::size_t& offset) { offset -= gap; });
        }
    }
    draft.truncate(draft.offsets[rows]);
    return draft;
}

} // namespace quadsparse::detail
