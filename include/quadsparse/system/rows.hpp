#pragma once

// The one form in which the solvers' set-up sees a matrix, so that it is compiled once for each value type.

#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/graph/pattern.hpp>

namespace quadsparse::detail {

template <field Value>
using rows_view = csr_view<Value, std::int32_t, std::int64_t>;
template <field Value>
using rows_draft = csr_draft<Value, std::int32_t, std::int64_t>;

template <field Value>
QUADSPARSE_INLINE interval entries_of(const rows_view<Value>& A, std::size_t row) {
    return {as_size(A.row_offsets()[row]), as_size(A.row_offsets()[row + 1])};
}

template <field Value>
rows_view<Value> view_of_draft(const rows_draft<Value>& A, std::size_t cols) {
    return {A.offsets.size() - 1, cols, A.offsets, A.columns, A.values, unchecked};
}

/// Builds rows whose lengths are not known beforehand. append(first, last, draft) adds the rows of those
/// items to a draft that starts with none.
template <field Value>
rows_draft<Value> rows_in_parts(int allowed, std::size_t items, cumulative_work work_before,
                                function_ref<void(std::size_t, std::size_t, rows_draft<Value>&)> append) {
    const std::size_t parts = as_size(threads_for(work_before(items), allowed));
    return joined_parts<Value, std::int32_t, std::int64_t>(
        parts, [&](std::size_t part, rows_draft<Value>& draft) {
            draft.offsets.push_back(0);
            append(part_start(part, parts, items, work_before),
                   part_start(part + 1, parts, items, work_before), draft);
        });
}

template <field Value>
QUADSPARSE_INLINE interval entries_of(const rows_draft<Value>& A, std::size_t row) {
    return {as_size(A.offsets[row]), as_size(A.offsets[row + 1])};
}

template <field Value>
void end_row(rows_draft<Value>& A) {
    A.offsets.push_back(static_cast<std::int64_t>(A.columns.size()));
}

template <field Value>
struct diagonal_entries {
    /// Zero where none is stored.
    buffer<Value> values;
    /// Each row's first entry that is not in the strict lower triangle.
    buffer<std::int64_t> places;

    diagonal_entries() = default;

    QUADSPARSE_NOINLINE diagonal_entries(int threads, const rows_view<Value>& A, bool with_places = true)
        : values(as_size(A.rows())), places(with_places ? values.size() : 0) {
        for_each_range(threads, values.size(), work_before_row(A), [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                const interval entries = entries_of(A, row);
                const std::size_t k = first_from(A.col_indices().data(), entries, row);
                values[row] =
                    k < entries.last && as_size(A.col_indices()[k]) == row ? A.values()[k] : Value{};
                if (with_places) {
                    places[row] = static_cast<std::int64_t>(k);
                }
            }
        });
    }
};

template <field Value>
buffer<Value> diagonal_of(int threads, const rows_view<Value>& A) {
    return diagonal_entries<Value>(threads, A, /*with_places=*/false).values;
}

} // namespace quadsparse::detail
