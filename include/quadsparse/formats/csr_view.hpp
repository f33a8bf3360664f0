#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/concepts.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/core/shape.hpp>
#include <quadsparse/execution/partition.hpp>

#include <quadsparse/core/lookup.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace quadsparse {

/// The type of `unchecked`.
struct unchecked_t {
    explicit unchecked_t() = default;
};

/// As a constructor's last argument: the caller vouches for the contents of the arrays.
inline constexpr unchecked_t unchecked{};

/// The entries of one CSR row. `Element` is const unless they are writable.
template <class Element, detail::integer Index>
struct sparse_row {
    /// Each entry's column.
    std::span<const Index> columns;
    /// Each entry's value.
    std::span<Element> values;
};

namespace detail {

template <class Element, integer Index, integer Offset, integer Row>
QUADSPARSE_INLINE sparse_row<Element, Index>
row_of(std::span<const Offset> offsets, std::span<const Index> columns, std::span<Element> values, Row row) {
    if (!within(row, offsets.size() - 1)) {
        fail<std::out_of_range>("row: there is no row ", row, " in a matrix of ", offsets.size() - 1,
                                " rows");
    }
    const std::size_t first = as_size(offsets[as_size(row)]);
    const std::size_t length = as_size(offsets[as_size(row) + 1]) - first;
    return {columns.subspan(first, length), values.subspan(first, length)};
}

template <number Value, integer Index, integer Offset>
class row_range_view;

} // namespace detail

/// Borrows CSR arrays that count from 0. Within a row, columns may be in any order and may repeat.
template <detail::number Value, detail::integer Index = std::int32_t, detail::integer Offset = Index>
class csr_view : operations::found_by_argument {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of row and column numbers.
    using index_type = Index;
    /// The type that counts entries.
    using offset_type = Offset;

    csr_view() = default;

    /// Checks only the arrays' lengths, in constant time.
    template <detail::integer Rows, detail::integer Cols, detail::borrowed_array_of<Offset> Offsets,
              detail::borrowed_array_of<Index> Columns, detail::borrowed_array_of<Value> Values>
    csr_view(Rows rows, Cols cols, Offsets&& row_offsets, Columns&& col_indices, Values&& values,
             unchecked_t /*tag*/)
        : row_offsets_(detail::elements_of(row_offsets)), col_indices_(detail::elements_of(col_indices)),
          values_(detail::elements_of(values)) {
        const detail::shape<Index> shape(rows, cols);
        rows_ = shape.rows;
        cols_ = shape.cols;
        if (rows_ == 0 && row_offsets_.empty()) {
            row_offsets_ = no_rows;
        }
        check_lengths();
    }

    /// Checks every offset and column, once.
    template <detail::integer Rows, detail::integer Cols, detail::borrowed_array_of<Offset> Offsets,
              detail::borrowed_array_of<Index> Columns, detail::borrowed_array_of<Value> Values>
    csr_view(Rows rows, Cols cols, Offsets&& row_offsets, Columns&& col_indices, Values&& values)
        : csr_view(rows, cols, row_offsets, col_indices, values, unchecked) {
        check_contents();
    }

    /// The number of rows.
    [[nodiscard]] Index rows() const noexcept { return rows_; }
    /// The number of columns.
    [[nodiscard]] Index cols() const noexcept { return cols_; }
    /// The number of stored entries.
    [[nodiscard]] std::int64_t nnz() const noexcept { return std::ssize(values_); }
    /// The size of the borrowed arrays.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return detail::bytes_of(row_offsets_, col_indices_, values_);
    }

    /// Where each row's entries start, and then their number.
    [[nodiscard]] std::span<const Offset> row_offsets() const noexcept { return row_offsets_; }
    /// Each entry's column.
    [[nodiscard]] std::span<const Index> col_indices() const noexcept { return col_indices_; }
    /// Each entry's value.
    [[nodiscard]] std::span<const Value> values() const noexcept { return values_; }
    /// A view that borrows the same arrays.
    [[nodiscard]] csr_view view() const noexcept { return *this; }

    /// Throws std::out_of_range if there is no such row.
    template <detail::integer Row>
    [[nodiscard]] sparse_row<const Value, Index> row(Row i) const {
        return detail::row_of(row_offsets_, col_indices_, values_, i);
    }

private:
    template <detail::number, detail::integer, detail::integer>
    friend class detail::row_range_view;

    void check_lengths() const {
        using std::invalid_argument;
        if (row_offsets_.empty() || row_offsets_.size() - 1 != detail::as_size(rows_)) {
            detail::fail<invalid_argument>("CSR: ", row_offsets_.size(), " row offsets for ", rows_,
                                           " rows; there must be one more than rows");
        }
        if (col_indices_.size() != values_.size()) {
            detail::fail<invalid_argument>("CSR: ", col_indices_.size(), " column indices but ",
                                           values_.size(), " values");
        }
        detail::checked_size<Offset>(values_.size(), "CSR: the number of entries");
        if (row_offsets_.front() != 0) {
            detail::fail<invalid_argument>("CSR: the first row offset is ", row_offsets_.front(),
                                           ", but must be 0");
        }
        if (std::cmp_not_equal(row_offsets_.back(), values_.size())) {
            detail::fail<invalid_argument>("CSR: the last row offset is ", row_offsets_.back(),
                                           ", but there are ", values_.size(), " entries");
        }
    }

    void check_contents() const {
        for (std::size_t i = 0; i < detail::as_size(rows_); ++i) {
            if (row_offsets_[i + 1] < row_offsets_[i]) {
                detail::fail<std::invalid_argument>("CSR: row ", i, " starts at offset ", row_offsets_[i],
                                                    " but ends at ", row_offsets_[i + 1]);
            }
        }
        for (std::size_t k = 0; k < col_indices_.size(); ++k) {
            if (!detail::within(col_indices_[k], cols_)) {
                detail::fail<std::out_of_range>("CSR: entry ", k, " is in column ", col_indices_[k],
                                                ", outside a matrix of ", rows_, " x ", cols_);
            }
        }
    }

    static constexpr std::array<Offset, 1> no_rows{};

    Index rows_ = 0;
    Index cols_ = 0;
    std::span<const Offset> row_offsets_ = no_rows;
    std::span<const Index> col_indices_;
    std::span<const Value> values_;
};

/// Takes its types from its arguments.
template <detail::integer Rows, detail::integer Cols, detail::array_range Offsets,
          detail::array_range Columns, detail::array_range Values, std::same_as<unchecked_t>... Tag>
csr_view(Rows, Cols, Offsets&&, Columns&&, Values&&, Tag...)
    -> csr_view<std::ranges::range_value_t<Values>, std::ranges::range_value_t<Columns>,
                std::ranges::range_value_t<Offsets>>;

namespace detail {

template <number Value, integer Index, integer Offset>
inline constexpr bool is_matrix<csr_view<Value, Index, Offset>> = true;
template <number Value, integer Index, integer Offset>
inline constexpr bool is_listed<csr_view<Value, Index, Offset>> = precompiled_arrays<Value, Index, Offset>;
template <number Value, integer Index, integer Offset>
inline constexpr bool is_view<csr_view<Value, Index, Offset>> = true;

/// A csr_matrix or a csr_view.
template <class Matrix>
concept csr_like = any_matrix<Matrix> && requires { typename std::remove_cvref_t<Matrix>::offset_type; };

/// All of them, unless it stands for a range of rows.
template <number Value, integer Index, integer Offset>
interval stored_entries(const csr_view<Value, Index, Offset>& A) {
    return {as_size(A.row_offsets().front()), as_size(A.row_offsets().back())};
}

/// The first of a sorted row's entries whose column is `col` or more.
template <integer Index>
QUADSPARSE_INLINE std::size_t first_from(const Index* columns, interval entries, std::size_t col) {
    std::size_t place = entries.first;
    // With no branch on a column, it mispredicts only where rows differ in length.
    for (std::size_t left = entries.size(); left > 0; left /= 2) {
        place += as_size(columns[place + left / 2]) < col ? left - left / 2 : 0;
    }
    return place;
}

/// The work of the rows before a given one: a row costs about as much as two entries.
template <number Value, integer Index, integer Offset>
auto work_before_row(const csr_view<Value, Index, Offset>& A) {
    return [offsets = A.row_offsets().data()](std::size_t row) {
        return as_size(offsets[row] - offsets[0]) + 2 * row;
    };
}

/// Whether the columns of every row strictly rise, as a csr_matrix's do.
template <number Value, integer Index, integer Offset>
bool has_sorted_rows(const csr_view<Value, Index, Offset>& A, int threads = 1) {
    const Offset* const offsets = A.row_offsets().data();
    const Index* const columns = A.col_indices().data();
    return all_ranges(
        threads, as_size(A.rows()), work_before_row(A), [=](std::size_t first, std::size_t last) {
            // Counting needs no branch per entry: columns may fall only where a row starts.
            std::size_t falls = 0;
            for (std::size_t k = as_size(offsets[first]) + 1, end = as_size(offsets[last]); k < end; ++k) {
                falls += columns[k] <= columns[k - 1] ? 1U : 0U;
            }
            for (std::size_t row = first + 1; row < last; ++row) {
                if (offsets[row] > offsets[first] && offsets[row] < offsets[row + 1]) {
                    falls -= columns[offsets[row]] <= columns[offsets[row] - 1] ? 1U : 0U;
                }
            }
            return falls == 0;
        });
}

} // namespace detail
} // namespace quadsparse
