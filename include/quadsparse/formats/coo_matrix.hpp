#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/concepts.hpp>
#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/core/shape.hpp>

#include <quadsparse/core/lookup.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace quadsparse {

/// A list of (row, column, value) entries in any order. Entries for one place add up.
template <detail::number Value, detail::integer Index = std::int32_t>
class coo_matrix : operations::found_by_argument {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of row and column numbers.
    using index_type = Index;

    coo_matrix() = default;

    /// A matrix with no entries.
    template <detail::integer Rows, detail::integer Cols>
    coo_matrix(Rows rows, Cols cols) : own_({{rows, cols}, {}, {}, {}}) {}

    /// Takes three arrays of equal length, and checks every index.
    template <detail::integer Rows, detail::integer Cols>
    coo_matrix(Rows rows, Cols cols, std::vector<Index> row_indices, std::vector<Index> col_indices,
               std::vector<Value> values)
        : own_({{rows, cols}, std::move(row_indices), std::move(col_indices), std::move(values)}) {
        if (own_.row_indices.size() != own_.values.size() || own_.col_indices.size() != own_.values.size()) {
            detail::fail<std::invalid_argument>("coo_matrix: ", own_.row_indices.size(), " row indices, ",
                                                own_.col_indices.size(), " column indices and ",
                                                own_.values.size(), " values");
        }
        for (std::size_t k = 0; k < own_.values.size(); ++k) {
            own_.shape.check_contains(own_.row_indices[k], own_.col_indices[k], "coo_matrix");
        }
        own_.sorted_by_row = std::ranges::is_sorted(own_.row_indices);
    }

    /// Appends an entry. Throws std::out_of_range for a place outside the matrix.
    template <detail::integer Row, detail::integer Col>
    void add(Row row, Col col, Value value) {
        own_.shape.check_contains(row, col, "coo_matrix::add");
        // All three arrays grow before any is written, so that running out of memory changes nothing.
        if (own_.values.size() ==
            std::min<>({own_.row_indices.capacity(), own_.col_indices.capacity(), own_.values.capacity()})) {
            reserve(2 * own_.values.size() + 8);
        }
        own_.sorted_by_row =
            own_.values.empty() || (own_.sorted_by_row && std::cmp_less_equal(own_.row_indices.back(), row));
        own_.row_indices.push_back(static_cast<Index>(row));
        own_.col_indices.push_back(static_cast<Index>(col));
        own_.values.push_back(value);
    }

    /// Removes the entries, and keeps the shape and the memory.
    void clear() noexcept {
        own_.row_indices.clear();
        own_.col_indices.clear();
        own_.values.clear();
        own_.sorted_by_row = true;
    }

    /// Makes room for so many entries.
    template <detail::integer Count>
    void reserve(Count entries) {
        const auto count = detail::checked_size<std::size_t>(entries, "coo_matrix::reserve: the count");
        own_.row_indices.reserve(count);
        own_.col_indices.reserve(count);
        own_.values.reserve(count);
    }

    /// The number of rows.
    [[nodiscard]] Index rows() const noexcept { return own_.shape.rows; }
    /// The number of columns.
    [[nodiscard]] Index cols() const noexcept { return own_.shape.cols; }
    /// Counts duplicates separately.
    [[nodiscard]] std::int64_t nnz() const noexcept { return std::ssize(own_.values); }
    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return detail::bytes_of(own_.row_indices, own_.col_indices, own_.values);
    }
    /// Whether row indices never fall. Only then can a product use threads.
    [[nodiscard]] bool sorted_by_row() const noexcept { return own_.sorted_by_row; }

    /// Each entry's row.
    [[nodiscard]] std::span<const Index> row_indices() const& noexcept { return own_.row_indices; }
    /// Each entry's column.
    [[nodiscard]] std::span<const Index> col_indices() const& noexcept { return own_.col_indices; }
    /// Each entry's value.
    [[nodiscard]] std::span<const Value> values() const& noexcept { return own_.values; }
    /// The same, writable.
    [[nodiscard]] std::span<Value> values() & noexcept { return own_.values; }
    void row_indices() const&& = delete;
    void col_indices() const&& = delete;
    void values() const&& = delete;

private:
    struct members {
        detail::shape<Index> shape;
        std::vector<Index> row_indices;
        std::vector<Index> col_indices;
        std::vector<Value> values;
        bool sorted_by_row = true;
    };

    detail::all_or_nothing<members> own_;
};

namespace detail {

template <number Value, integer Index>
inline constexpr bool is_matrix<coo_matrix<Value, Index>> = true;
template <number Value, integer Index>
inline constexpr bool is_listed<coo_matrix<Value, Index>> = precompiled_arrays<Value, Index>;

} // namespace detail
} // namespace quadsparse
