#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/csr_matrix.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Calls make(part, draft) on a thread for each part, and joins the drafts one below the other. They may hold
/// several values for each column.
template <number Value, integer Index, integer Offset>
csr_draft<Value, Index, Offset>
joined_parts(std::size_t parts, function_ref<void(std::size_t, csr_draft<Value, Index, Offset>&)> make) {
    struct place {
        std::size_t row;
        std::size_t column;
        std::size_t value;
    };
    const object_array<csr_draft<Value, Index, Offset>> drafts(parts);
    for_each_task(static_cast<int>(parts), parts, [&](std::size_t part) { make(part, drafts[part]); });
    if (parts == 1) {
        return std::move(drafts[0]);
    }
    buffer<place> places(1, {0, 0, 0});
    for (std::size_t part = 0; part < parts; ++part) {
        const place at = places.back();
        places.push_back({at.row + drafts[part].offsets.size() - 1, at.column + drafts[part].columns.size(),
                          at.value + drafts[part].values.size()});
    }
    csr_draft<Value, Index, Offset> all{buffer<Offset>(places.back().row + 1),
                                        buffer<Index>(places.back().column),
                                        buffer<Value>(places.back().value)};
    all.offsets[0] = 0;
    for_each_task(static_cast<int>(parts), parts, [&](std::size_t part) {
        const place at = places[part];
        csr_draft<Value, Index, Offset> own = std::move(drafts[part]);
        for (std::size_t row = 1; row < own.offsets.size(); ++row) {
            all.offsets[at.row + row] = static_cast<Offset>(as_size(own.offsets[row]) + at.column);
        }
        own.columns.drain_to(all.columns.data() + at.column);
        own.values.drain_to(all.values.data() + at.value);
    });
    return all;
}

/// Builds CSR arrays in one pass, where a bound on each row's length is known beforehand. room_before(row)
/// sums those bounds. writer_for(rows) gives each thread a write(row, columns, values), which writes one row
/// and returns its length.
template <number Value, integer Index, callable<std::size_t> Room, callable<interval> Writers>
csr_draft<Value, Index, std::size_t> build_rows_with(int allowed, std::size_t rows, const Room& room_before,
                                                     cumulative_work work_before, const Writers& writer_for) {
    using draft_type = csr_draft<Value, Index, std::size_t>;
    const std::size_t parts = as_size(threads_for(work_before(rows), allowed));
    return joined_parts<Value, Index, std::size_t>(parts, [&](std::size_t part, draft_type& draft) {
        const interval own{part_start(part, parts, rows, work_before),
                           part_start(part + 1, parts, rows, work_before)};
        const std::size_t room = room_before(own.last) - room_before(own.first);
        draft = {buffer<std::size_t>(own.size() + 1), buffer<Index>(room), buffer<Value>(room)};
        auto write = writer_for(own);
        std::size_t end = draft.offsets[0] = 0;
        for (std::size_t row = own.first; row < own.last; ++row) {
            end += write(row, draft.columns.data() + end, draft.values.data() + end);
            draft.offsets[row + 1 - own.first] = end;
        }
        if (parts == 1) {
            return draft.truncate(end);
        }
        draft.columns.resize(end);
        draft.values.resize(end);
    });
}

/// The same where the room stands for the work, and one `write` serves all threads.
template <number Value, integer Index, callable<std::size_t> Room,
          callable<std::size_t, Index*, Value*> Write>
csr_draft<Value, Index, std::size_t> build_rows(int allowed, std::size_t rows, const Room& room_before,
                                                const Write& write) {
    return build_rows_with<Value, Index>(
        allowed, rows, room_before, [&](std::size_t row) { return room_before(row) + 2 * row; },
        [&](interval) { return write; });
}

/// Where each row's length is known exactly. length_of is called once for each row, in order, on the calling
/// thread. write(first, last, draft) fills the columns and values of those rows.
template <number Value, integer Index, integer Offset, callable<std::size_t> Length>
csr_draft<Value, Index, Offset>
build_sized_rows(int threads, std::size_t rows, const Length& length_of,
                 function_ref<void(std::size_t, std::size_t, csr_draft<Value, Index, Offset>&)> write) {
    csr_draft<Value, Index, Offset> draft{buffer<Offset>(rows + 1), {}, {}};
    std::size_t total = 0;
    draft.offsets[0] = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        total += length_of(row);
        draft.offsets[row + 1] = static_cast<Offset>(total);
    }
    check_offsets_hold<Offset>(total);
    draft.columns.resize(total);
    draft.values.resize(total);
    for_each_range(
        threads, rows, [&](std::size_t row) { return as_size(draft.offsets[row]) + row; },
        [&](std::size_t first, std::size_t last) { write(first, last, draft); });
    return draft;
}

} // namespace quadsparse::detail
