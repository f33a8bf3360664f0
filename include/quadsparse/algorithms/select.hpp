#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse {

/// The type of `all`.
struct all_t {
    explicit all_t() = default;
};

/// In select(): every row, or every column, in order.
inline constexpr all_t all{};

namespace detail {

template <class List>
concept selection = index_array<List> || std::same_as<List, all_t>;

/// The checked indices of a selection.
struct picked {
    std::size_t size;
    /// Empty for all.
    buffer<std::size_t> indices;

    picked(all_t /*all*/, std::size_t side, const char* /*what*/) : size(side) {}

    template <index_array List>
    picked(const List& list, std::size_t side, const char* what) : size(std::size(list)), indices(size) {
        for (std::size_t i = 0; i < size; ++i) {
            if (!within(std::data(list)[i], side)) {
                fail<std::out_of_range>("select: there is no ", what, " ", std::data(list)[i],
                                        " in a matrix of ", side, " ", what, "s");
            }
            indices[i] = as_size(std::data(list)[i]);
        }
    }

    [[nodiscard]] std::size_t operator[](std::size_t i) const { return indices.empty() ? i : indices[i]; }
};

template <integer Result, number Value, integer Index, integer Offset>
csr_draft<Value, Index, Result> whole_rows(int threads, const csr_view<Value, Index, Offset>& A,
                                           const picked& rows) {
    const Offset* const offsets = A.row_offsets().data();
    const auto length_of = [&](std::size_t row) {
        return as_size(offsets[rows[row] + 1] - offsets[rows[row]]);
    };
    return build_sized_rows<Value, Index, Result>(
        threads, rows.size, length_of,
        [&](std::size_t first, std::size_t last, csr_draft<Value, Index, Result>& S) {
            // A short row is copied as this many entries, with no loop to mispredict. The next row overwrites
            // the excess.
            constexpr std::size_t step = 8;
            const std::size_t end = as_size(S.offsets[last]);
            for (std::size_t row = first; row < last; ++row) {
                const std::size_t from = as_size(offsets[rows[row]]);
                const std::size_t to = as_size(S.offsets[row]);
                const std::size_t length = as_size(S.offsets[row + 1]) - to;
                const std::size_t coming = as_size(offsets[rows[std::min(row + step, last - 1)]]);
                prefetch(A.col_indices().data() + coming);
                prefetch(A.values().data() + coming);
                const auto copy = [&](std::size_t count) QUADSPARSE_INLINE_LAMBDA {
                    std::memcpy(S.columns.data() + to, A.col_indices().data() + from, count * sizeof(Index));
                    std::memcpy(static_cast<void*>(S.values.data() + to), A.values().data() + from,
                                count * sizeof(Value));
                };
                if (length <= step && to + step <= end && from + step <= A.values().size()) {
                    copy(step);
                } else if (length > 0) {
                    copy(length);
                }
            }
        });
}

template <integer Result, number Value, integer Index, integer Offset>
csr_draft<Value, Index, Result> selected(int threads, const csr_view<Value, Index, Offset>& A,
                                         const picked& rows, const picked& cols) {
    // For each of A's columns, the new columns that repeat it.
    counting_sort<std::size_t> by_source(as_size(A.cols()));
    for (const std::size_t col : cols.indices) {
        by_source.count(col);
    }
    buffer<Index> targets(by_source.start_placing());
    for (std::size_t j = 0; j < cols.size; ++j) {
        targets[by_source.place(cols[j])] = static_cast<Index>(j);
    }
    const buffer<std::size_t> starts = by_source.take_offsets();
    const bool in_order = std::is_sorted(cols.indices.begin(), cols.indices.end());
    buffer<std::size_t> lengths(rows.size, 0);
    for_each_range(threads, rows.size, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            for (const Index col : A.row(rows[row]).columns) {
                lengths[row] += starts[as_size(col) + 1] - starts[as_size(col)];
            }
        }
    });
    return build_sized_rows<Value, Index, Result>(
        threads, rows.size, [&](std::size_t row) { return lengths[row]; },
        [&](std::size_t first, std::size_t last, csr_draft<Value, Index, Result>& S) {
            row_sorter<Value, Index> sorter;
            for (std::size_t row = first, next = as_size(S.offsets[first]); row < last; ++row) {
                const auto [columns, values] = A.row(rows[row]);
                for (std::size_t k = 0; k < columns.size(); ++k) {
                    for (std::size_t t = starts[as_size(columns[k])]; t < starts[as_size(columns[k]) + 1];
                         ++t, ++next) {
                        S.columns[next] = targets[t];
                        S.values[next] = values[k];
                    }
                }
                if (!in_order) {
                    sorter.sort(S.columns.data() + S.offsets[row], S.values.data() + S.offsets[row],
                                lengths[row]);
                }
            }
        });
}

} // namespace detail

/// S(i, j) = A(rows[i], cols[j]). Each is a list of indices in any order, which may repeat, or `all`.
/// Throws std::out_of_range for an index outside A, and std::overflow_error if S outgrows A's index or offset
/// type.
template <execution_policy Policy, matrix Matrix, detail::selection Rows = detail::index_list,
          detail::selection Cols = detail::index_list>
[[nodiscard]] detail::csr_for<Matrix> select(const Policy& policy, const Matrix& A, const Rows& rows,
                                             const Cols& cols) {
    using Offset = detail::offset_of<Matrix>;
    const detail::picked down(rows, detail::as_size(A.rows()), "row");
    const detail::picked across(cols, detail::as_size(A.cols()), "column");
    const detail::shape<detail::index_of<Matrix>> size(down.size, across.size);
    return {size.rows, size.cols, detail::with_sorted_rows(policy, A, [&](const auto& sorted) {
                if constexpr (std::same_as<Cols, all_t>) {
                    return detail::whole_rows<Offset>(policy.threads(), sorted, down);
                } else {
                    return detail::selected<Offset>(policy.threads(), sorted, down, across);
                }
            })};
}

/// The same on one thread.
template <matrix Matrix, detail::selection Rows = detail::index_list,
          detail::selection Cols = detail::index_list>
[[nodiscard]] detail::csr_for<Matrix> select(const Matrix& A, const Rows& rows, const Cols& cols) {
    return select(serial<>{}, A, rows, cols);
}

} // namespace quadsparse
