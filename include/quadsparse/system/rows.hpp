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

/// As a caller gets a square matrix. `what` names its entries, for an overflow.
template <field Value>
csr_matrix<Value> owned_square(rows_draft<Value> A, const char* what) {
    checked_size<std::int32_t>(A.values.size(), what);
    csr_draft<Value, std::int32_t, std::int32_t> result{{}, std::move(A.columns), std::move(A.values)};
    for (const std::int64_t offset : A.offsets) {
        result.offsets.push_back(static_cast<std::int32_t>(offset));
    }
    return {A.offsets.size() - 1, A.offsets.size() - 1, std::move(result)};
}

/// A's values, each times the scale of its row and any of its column.
template <field Value>
QUADSPARSE_NOINLINE buffer<Value> values_times(const rows_view<Value>& A, const buffer<real_of<Value>>& rows,
                                               const buffer<real_of<Value>>& cols = {},
                                               buffer<Value> scaled = {}) {
    scaled.resize(A.values().size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
            scaled[k.first] = A.values()[k.first] * rows[row] *
                              (cols.empty() ? 1 : cols[as_size(A.col_indices()[k.first])]);
        }
    }
    return scaled;
}

} // namespace quadsparse::detail
