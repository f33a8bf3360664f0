#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/mistake.hpp>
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
concept mask = std::ranges::sized_range<List> && std::same_as<std::ranges::range_value_t<List>, bool>;

/// It could be a mask as well as indices.
template <class List>
concept byte_array = array_range<List> && !mask<List> && sizeof(std::ranges::range_value_t<List>) == 1;

/// What a braced list becomes.
struct braced_selection {
    index_list indices;
    std::initializer_list<bool> chosen;

    braced_selection() = default;
    braced_selection(index_list given) : indices(given) {}
    template <std::same_as<bool> Bool>
    braced_selection(std::initializer_list<Bool> given) : chosen(given) {}
};

template <class List>
concept selection =
    (index_array<List> && !byte_array<List>) || mask<List> || one_of<List, all_t, braced_selection>;

QUADSPARSE_MISTAKE(indices_of_one_byte, "Pass a mask of bool, or indices of a wider type.");

/// The checked indices of a selection.
struct picked {
    std::size_t size;
    /// Empty for all.
    buffer<std::size_t> indices;

    picked(all_t /*all*/, std::size_t side, const char* /*what*/) : size(side) {}

    template <index_array List>
    picked(const List& list, std::size_t side, const char* what) : size(size_of(list)), indices(size) {
        for (std::size_t i = 0; i < size; ++i) {
            if (!within(std::data(list)[i], side)) {
                fail<std::out_of_range>("select: there is no ", what, " ", std::data(list)[i],
                                        " in a matrix of ", side, " ", what, "s");
            }
            indices[i] = as_size(std::data(list)[i]);
        }
    }

    template <mask List>
    picked(const List& list, std::size_t side, const char* what) : size(0) {
        if (size_of(list) != side) {
            fail<std::invalid_argument>("select: the mask has ", size_of(list),
                                        " elements, but the matrix has ", side, " ", what, "s");
        }
        std::size_t index = 0;
        for (const bool chosen : list) {
            indices.resize(chosen ? ++size : size, index++);
        }
    }

    picked(const braced_selection& list, std::size_t side, const char* what)
        : picked(list.chosen.size() > 0 ? picked(list.chosen, side, what)
                                        : picked(list.indices, side, what)) {}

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
                const std::size_t coming = as_size(offsets[rows[std::min<>(row + step, last - 1)]]);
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

/// Reading a long row again each time that it is picked could take far longer than the result is large.
template <integer Result, number Value, integer Index, integer Offset>
csr_draft<Value, Index, Result> selected_once(int threads, const csr_view<Value, Index, Offset>& A,
                                              picked rows, const picked& cols) {
    std::size_t entries = 0;
    for (const std::size_t row : rows.indices) {
        entries += A.row(row).columns.size();
    }
    if (entries <= 2 * (as_size(A.nnz()) + as_size(A.rows()))) {
        return selected<Result>(threads, A, rows, cols);
    }
    picked distinct(all, 0, "row");
    buffer<std::size_t> places(as_size(A.rows()), SIZE_MAX);
    for (std::size_t& row : rows.indices) {
        if (places[row] == SIZE_MAX) {
            places[row] = distinct.size++;
            distinct.indices.push_back(row);
        }
        row = places[row];
    }
    const csr_draft<Value, Index, Result> S = selected<Result>(threads, A, distinct, cols);
    return whole_rows<Result>(
        threads, csr_view(distinct.size, cols.size, S.offsets, S.columns, S.values, unchecked), rows);
}

} // namespace detail

namespace operations {

/// S(i, j) = A(rows[i], cols[j]). Each is a list of indices in any order, which may repeat, a mask of bool,
/// or `all`. Throws std::out_of_range for an index outside A, std::invalid_argument for a mask of another
/// length, and std::overflow_error if S outgrows A's index or offset type.
template <execution_policy Policy, detail::any_matrix Matrix,
          detail::selection Rows = detail::braced_selection,
          detail::selection Cols = detail::braced_selection>
[[nodiscard]] detail::csr_for<Matrix> select(const Policy& policy, const Matrix& A, const Rows& rows,
                                             const Cols& cols) {
    using Offset = detail::offset_of<Matrix>;
    detail::picked down(rows, detail::as_size(A.rows()), "row");
    const detail::picked across(cols, detail::as_size(A.cols()), "column");
    const detail::shape<detail::index_of<Matrix>> size(down.size, across.size);
    return {size.rows, size.cols, detail::with_sorted_rows(policy, A, [&](const auto& sorted) {
                if constexpr (std::same_as<Cols, all_t>) {
                    return detail::whole_rows<Offset>(policy.threads(), sorted, down);
                } else {
                    return detail::selected_once<Offset>(policy.threads(), sorted, std::move(down), across);
                }
            })};
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::selection Rows = detail::braced_selection,
          detail::selection Cols = detail::braced_selection>
[[nodiscard]] detail::csr_for<Matrix> select(const Matrix& A, const Rows& rows, const Cols& cols) {
    return select(serial<>{}, A, rows, cols);
}

} // namespace operations

namespace by_name {

/// Names the mistake in a call with indices of one byte.
template <class... Arguments>
    requires(detail::byte_array<Arguments> || ...)
detail::indices_of_one_byte select(const Arguments&... arguments);

} // namespace by_name
} // namespace quadsparse
