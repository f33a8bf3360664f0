#pragma once

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/execution/policy.hpp>

#include <numeric>

namespace quadsparse {
namespace detail {

template <matrix Matrix>
struct default_offset {
    using type = index_of<Matrix>;
};
template <csr_like Csr>
struct default_offset<Csr> {
    using type = typename Csr::offset_type;
};
template <matrix Matrix, bool Conjugate>
struct default_offset<transposed_view<Matrix, Conjugate>> : default_offset<Matrix> {};

/// A's own offset type, or else its index type.
template <matrix Matrix>
using offset_of = typename default_offset<Matrix>::type;

template <matrix Matrix>
using csr_for = csr_matrix<value_of<Matrix>, index_of<Matrix>, offset_of<Matrix>>;

template <class T>
inline constexpr bool is_transposed_csr_matrix = false;
template <number Value, integer Index, integer Offset, bool Conjugate>
inline constexpr bool is_transposed_csr_matrix<transposed_view<csr_matrix<Value, Index, Offset>, Conjugate>> =
    true;

template <integer Count, integer Index>
QUADSPARSE_NOINLINE counting_sort<Count> count_lines(std::span<const Index> lines, Index line_count) {
    counting_sort<Count> by_line(as_size(line_count));
    for (std::size_t k = 0; k < lines.size(); ++k) {
        by_line.count(as_size(lines[k]));
    }
    return by_line;
}

/// for_each(visit) lists the entries that `by_row` has counted, and each row keeps them in that order.
template <number Value, integer Index, integer Count, class ForEach>
csr_draft<Value, Index, Count> fill_rows(counting_sort<Count> by_row, const ForEach& for_each) {
    const std::size_t entries = by_row.start_placing();
    csr_draft<Value, Index, Count> draft{{}, buffer<Index>(entries), buffer<Value>(entries)};
    for_each([&, columns = draft.columns.data(), values = draft.values.data()](std::size_t row,
                                                                               std::size_t col, Value value) {
        const std::size_t place = by_row.place(row);
        columns[place] = static_cast<Index>(col);
        values[place] = value;
    });
    draft.offsets = by_row.take_offsets();
    return draft;
}

/// Groups entries by row. `Count` must hold their number.
template <integer Count, matrix Matrix>
QUADSPARSE_NOINLINE csr_draft<value_of<Matrix>, index_of<Matrix>, Count> sort_by_row(const Matrix& A) {
    counting_sort<Count> by_row;
    if constexpr (is_transposed_csr_matrix<Matrix>) {
        by_row = count_lines<Count>(A.source().col_indices(), A.rows());
    } else {
        by_row.restart(as_size(A.rows()));
        for_each_stored(A, [&](std::size_t row, std::size_t, value_of<Matrix>) { by_row.count(row); });
    }
    return fill_rows<value_of<Matrix>, index_of<Matrix>>(
        std::move(by_row), [&](const auto& visit) { for_each_stored(A, visit); });
}

/// Entries in no order are first grouped by column, which
/// leaves every row sorted and is faster than sorting each.
template <integer Count, number Value, integer Index>
QUADSPARSE_NOINLINE csr_draft<Value, Index, Count> sort_by_row(const coo_matrix<Value, Index>& A) {
    const std::span<const Index> rows = A.row_indices();
    const std::span<const Index> cols = A.col_indices();
    std::size_t ordered = 1;
    while (ordered < cols.size() && (cols[ordered - 1] <= cols[ordered] ||
                                     (A.sorted_by_row() && rows[ordered - 1] != rows[ordered]))) {
        ++ordered;
    }
    if (ordered >= cols.size() || as_size(A.cols()) / 4 > cols.size()) {
        return fill_rows<Value, Index>(count_lines<Count>(rows, A.rows()),
                                       [&](const auto& visit) { for_each_stored(A, visit); });
    }
    // Side by side, so that an entry's random place is one cache line and not two.
    struct column_entry {
        Value value;
        Index row;
    };
    buffer<column_entry> entries(cols.size());
    counting_sort<Count> by_column = count_lines<Count>(cols, A.cols());
    by_column.start_placing();
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        entries[by_column.place(col)] = {value, static_cast<Index>(row)};
    });
    const buffer<Count> ends = by_column.take_offsets();
    return fill_rows<Value, Index>(count_lines<Count>(rows, A.rows()), [&](const auto& visit) {
        const column_entry* entry = entries.data();
        for (std::size_t col = 0; col < as_size(A.cols()); ++col) {
            for (const column_entry* const last = entries.data() + ends[col + 1]; entry != last; ++entry) {
                visit(as_size(entry->row), col, entry->value);
            }
        }
    });
}

} // namespace detail

/// A CSR copy of any matrix, or of its transpose, with sorted rows and no duplicates.
/// Throws std::overflow_error if the entries outgrow `Offset`.
template <detail::integer Offset, matrix Matrix>
[[nodiscard]] csr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>, Offset>
to_csr(const Matrix& A, duplicates rule = duplicates::sum) {
    if constexpr (detail::csr_like<Matrix>) {
        return detail::sorted_copy<Offset>(A.view(), rule);
    } else if constexpr (detail::is_transposed_csr_matrix<Matrix>) {
        return {A.rows(), A.cols(), detail::sort_by_row<detail::offset_of<Matrix>>(A)};
    } else {
        auto draft = detail::sort_by_row<std::int64_t>(A);
        if (!detail::has_sorted_rows(
                csr_view(A.rows(), A.cols(), draft.offsets, draft.columns, draft.values, unchecked))) {
            draft.sort(rule);
        }
        return {A.rows(), A.cols(), std::move(draft)};
    }
}

/// The same, with A's own offset type, or else its index type.
template <matrix Matrix>
[[nodiscard]] detail::csr_for<Matrix> to_csr(const Matrix& A, duplicates rule = duplicates::sum) {
    return to_csr<detail::offset_of<Matrix>>(A, rule);
}

/// A policy is accepted. The conversion runs on one thread.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] detail::csr_for<Matrix> to_csr(const Policy& /*policy*/, const Matrix& A,
                                             duplicates rule = duplicates::sum) {
    return to_csr(A, rule);
}

template <detail::integer Offset, execution_policy Policy, matrix Matrix>
[[nodiscard]] csr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>, Offset>
to_csr(const Policy& /*policy*/, const Matrix& A, duplicates rule = duplicates::sum) {
    return to_csr<Offset>(A, rule);
}

namespace detail {

/// Returns use(view) for a view of A with sorted rows: of A's own arrays if it has such, and else of a copy.
template <matrix Matrix, class Use>
auto with_sorted_rows(const Matrix& A, const Use& use) {
    if constexpr (!csr_like<Matrix>) {
        const auto copy = to_csr<std::int64_t>(A);
        return use(copy.view());
    } else {
        if constexpr (is_view<Matrix>) {
            if (!has_sorted_rows(A)) {
                const auto copy = to_csr(A);
                return use(copy.view());
            }
        }
        return use(A.view());
    }
}

} // namespace detail
} // namespace quadsparse
