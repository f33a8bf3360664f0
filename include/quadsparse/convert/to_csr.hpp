#pragma once

#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/convert/entries.hpp>
#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/simd/prefetch.hpp>

#include <numeric>

namespace quadsparse {
namespace detail {

template <any_matrix Matrix>
struct default_offset {
    using type = index_of<Matrix>;
};
template <csr_like Csr>
struct default_offset<Csr> {
    using type = typename Csr::offset_type;
};
template <number Value, integer Index, integer Offset>
struct default_offset<row_range_view<Value, Index, Offset>> : std::type_identity<Offset> {};
template <any_matrix Matrix, bool Conjugate>
struct default_offset<transposed_view<Matrix, Conjugate>> : default_offset<Matrix> {};

/// A's own offset type, or else its index type.
template <any_matrix Matrix>
using offset_of = typename default_offset<Matrix>::type;

template <any_matrix Matrix>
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
        // The processor follows only a few streams by itself, and each row is two.
        prefetch(values + place, cache_line);
        prefetch(columns + place, cache_line / 2);
    });
    draft.offsets = by_row.take_offsets();
    return draft;
}

/// Groups entries by row. `Count` must hold their number.
template <integer Count, any_matrix Matrix>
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

/// Deals the entries out to ranges of rows, in their order, so that duplicates sum as on one thread.
template <number Value, integer Index>
csr_draft<Value, Index, std::int64_t> summed_on_threads(int threads, const coo_matrix<Value, Index>& A) {
    // Rows are counted in cells, and a range is some cells.
    const std::size_t parts = as_size(threads);
    const int shift = static_cast<int>(std::bit_width(as_size(A.rows()) / 1024));
    const std::size_t cells = (as_size(A.rows()) >> shift) + 1;
    const std::span<const Index> rows = A.row_indices();
    const auto given_to = [&](std::size_t part) {
        return interval{rows.size() / parts * part,
                        part + 1 == parts ? rows.size() : rows.size() / parts * (part + 1)};
    };
    buffer<std::size_t> places(parts * cells, 0);
    for_each_task(threads, parts, [&](std::size_t part) {
        for (interval k = given_to(part); k.size() > 0; ++k.first) {
            ++places[part * cells + (as_size(rows[k.first]) >> shift)];
        }
    });
    buffer<std::size_t> before_cell(cells + 1, 0);
    for (std::size_t cell = 0, total = 0; cell < cells; before_cell[++cell] = total) {
        for (std::size_t part = 0; part < parts; ++part) {
            total += std::exchange(places[part * cells + cell], total);
        }
    }
    buffer<Index> dealt_rows(rows.size());
    buffer<Index> dealt_cols(rows.size());
    buffer<Value> dealt_values(rows.size());
    for_each_task(threads, parts, [&](std::size_t part) {
        for (interval k = given_to(part); k.size() > 0; ++k.first) {
            const std::size_t place = places[part * cells + (as_size(rows[k.first]) >> shift)]++;
            dealt_rows[place] = rows[k.first];
            dealt_cols[place] = A.col_indices()[k.first];
            dealt_values[place] = A.values()[k.first];
        }
    });
    return joined_parts<Value, Index, std::int64_t>(
        parts, [&](std::size_t part, csr_draft<Value, Index, std::int64_t>& draft) {
            const auto cell_of = [&](std::size_t p) {
                return part_start(p, parts, cells, [&](std::size_t cell) { return before_cell[cell]; });
            };
            const interval entries{before_cell[cell_of(part)], before_cell[cell_of(part + 1)]};
            const interval own{std::min<>(cell_of(part) << shift, as_size(A.rows())),
                               std::min<>(cell_of(part + 1) << shift, as_size(A.rows()))};
            counting_sort<std::int64_t> by_row(own.size());
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                by_row.count(as_size(dealt_rows[k]) - own.first);
            }
            draft = fill_rows<Value, Index>(std::move(by_row), [&](const auto& visit) {
                for (std::size_t k = entries.first; k < entries.last; ++k) {
                    visit(as_size(dealt_rows[k]) - own.first, as_size(dealt_cols[k]), dealt_values[k]);
                }
            });
            draft.sort(duplicates::sum);
        });
}

template <any_matrix Matrix>
struct sorting_job : job<conversion_unit, precompiled_for<Matrix>> {
    using count = std::conditional_t<is_transposed_csr_matrix<Matrix>, offset_of<Matrix>, std::int64_t>;
    using draft_type = csr_draft<value_of<Matrix>, index_of<Matrix>, count>;

    static draft_type run(const Matrix& A, [[maybe_unused]] duplicates rule) {
        draft_type draft = sort_by_row<count>(A);
        // The columns of a csr_matrix come in order, and once each.
        if constexpr (!is_transposed_csr_matrix<Matrix>) {
            if (!has_sorted_rows(
                    csr_view(A.rows(), A.cols(), draft.offsets, draft.columns, draft.values, unchecked))) {
                draft.sort(rule);
            }
        }
        return draft;
    }
};

template <matrix Coo>
struct threaded_sorting_job : job<conversion_unit, precompiled_for<Coo>> {
    static csr_draft<value_of<Coo>, index_of<Coo>, std::int64_t> run(int threads, const Coo& A) {
        return summed_on_threads(threads, A);
    }
};

/// Whether a view has sorted rows, and has the bits of its transpose.
template <csr_like View>
struct self_transpose_job : job<conversion_unit, precompiled_for<View>> {
    static bool run([[maybe_unused]] int threads, [[maybe_unused]] const View& A) {
        using Value = value_of<View>;
        if constexpr (bitwise_comparable<Value>) {
            return is_mirrored(
                       A, [](Value a, Value b) { return same_bits(a, b); }, threads) &&
                   has_sorted_rows(A, threads);
        } else {
            return false;
        }
    }
};

template <class T>
inline constexpr bool is_transposed_csr = false;
template <csr_like Csr>
inline constexpr bool is_transposed_csr<transposed_view<Csr, false>> = true;

} // namespace detail

/// A CSR copy of any matrix, or of its transpose, with sorted rows and no duplicates.
/// Throws std::overflow_error if the entries outgrow `Offset`.
template <detail::integer Offset, detail::any_matrix Matrix>
[[nodiscard]] csr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>, Offset>
to_csr(const Matrix& A, duplicates rule = duplicates::sum) {
    if constexpr (detail::csr_like<Matrix>) {
        return detail::sorted_copy<Offset>(A.view(), rule);
    } else if constexpr (detail::foreign_matrix<Matrix>) {
        return detail::adapter_of<Matrix>::with_view(
            A, [&](const auto& view) { return to_csr<Offset>(view, rule); });
    } else {
        return {A.rows(), A.cols(), detail::function_of<detail::sorting_job<Matrix>>()(A, rule)};
    }
}

/// The same, with A's own offset type, or else its index type.
template <detail::any_matrix Matrix>
[[nodiscard]] detail::csr_for<Matrix> to_csr(const Matrix& A, duplicates rule = duplicates::sum) {
    return to_csr<detail::offset_of<Matrix>>(A, rule);
}

/// Threads share the conversion of a COO matrix whose duplicates are summed. Any other runs on one.
template <detail::integer Offset, execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] csr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>, Offset>
to_csr([[maybe_unused]] const Policy& policy, const Matrix& A, duplicates rule = duplicates::sum) {
    if constexpr (detail::may_take_threads<Policy> && requires { A.row_indices(); }) {
        if (const int threads = detail::threads_for(detail::as_size(A.nnz()) / 8, policy.threads());
            threads > 1 && rule == duplicates::sum) {
            return {A.rows(), A.cols(),
                    detail::function_of<detail::threaded_sorting_job<Matrix>>()(threads, A)};
        }
    }
    return to_csr<Offset>(A, rule);
}

/// The same, with A's own offset type, or else its index type.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] detail::csr_for<Matrix> to_csr(const Policy& policy, const Matrix& A,
                                             duplicates rule = duplicates::sum) {
    return to_csr<detail::offset_of<Matrix>>(policy, A, rule);
}

namespace detail {

/// Returns use(view) for a view of A with sorted rows: of A's own arrays if it has such, and else of a copy.
template <execution_policy Policy, any_matrix Matrix, class Use>
auto with_sorted_rows([[maybe_unused]] const Policy& policy, const Matrix& A, const Use& use) {
    if constexpr (foreign_matrix<Matrix>) {
        return adapter_of<Matrix>::with_view(
            A, [&](const auto& view) { return with_sorted_rows(policy, view, use); });
    } else if constexpr (is_transposed_csr<Matrix>) {
        auto source = A.source().view();
        if (function_of<self_transpose_job<decltype(source)>>()(policy.threads(), source)) {
            return use(source);
        }
        const auto copy = to_csr(A);
        return use(copy.view());
    } else if constexpr (!csr_like<Matrix>) {
        const auto copy = to_csr<std::int64_t>(policy, A);
        return use(copy.view());
    } else {
        if constexpr (is_view<Matrix>) {
            if (!has_sorted_rows(A, policy.threads())) {
                const auto copy = to_csr(A);
                return use(copy.view());
            }
        }
        return use(A.view());
    }
}

template <any_matrix Matrix, class Use>
auto with_sorted_rows(const Matrix& A, const Use& use) {
    return with_sorted_rows(serial<>{}, A, use);
}

} // namespace detail
} // namespace quadsparse
