#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/shape.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/formats/sorted_rows.hpp>

#include <quadsparse/core/lookup.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace quadsparse {
namespace detail {

/// CSR arrays that the library is still writing.
template <number Value, integer Index, integer Offset>
struct csr_draft {
    buffer<Offset> offsets;
    buffer<Index> columns;
    buffer<Value> values;

    /// Keeps the first `entries`, and gives the memory back if much is left over.
    void truncate(std::size_t entries) {
        const bool wasteful = entries < values.size() / 2;
        columns.resize(entries);
        values.resize(entries);
        if (wasteful) {
            *this = csr_draft(*this);
        }
    }

    void sort(duplicates rule) {
        truncate(sort_rows(std::span(offsets.data(), offsets.size()), columns.data(), values.data(), rule));
    }
};

/// Throws std::overflow_error unless `Offset` can count so many entries.
template <integer Offset>
void check_offsets_hold(std::size_t entries) {
    checked_size<Offset>(entries,
                         "CSR needs wider offsets, as from to_csr<std::int64_t>: the number of entries");
}

/// The array itself if it has that type, and else a copy in `room`.
template <number To, number From>
std::span<const To> as_array_of(std::span<const From> given, [[maybe_unused]] buffer<To>& room) {
    if constexpr (std::same_as<To, From>) {
        return given;
    } else {
        room.resize(given.size());
        for (std::size_t k = 0; k < given.size(); ++k) {
            room[k] = widened<To>(given[k]);
        }
        return {room.data(), room.size()};
    }
}

/// A user's vector, taken without a copy, or a buffer that the library has filled without clearing it first.
template <class T>
struct owned_array {
    std::vector<T> given;
    buffer<T> built;

    [[nodiscard]] std::span<T> span() {
        return {given.empty() ? built.data() : given.data(), given.size() + built.size()};
    }
    [[nodiscard]] std::span<const T> span() const {
        return {given.empty() ? built.data() : given.data(), given.size() + built.size()};
    }
};

} // namespace detail

/// Owns CSR arrays. The columns of each row strictly rise. The pattern is fixed; the values are writable.
template <detail::number Value, detail::integer Index = std::int32_t, detail::integer Offset = Index>
class csr_matrix : operations::found_by_argument {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of row and column numbers.
    using index_type = Index;
    /// The type that counts entries.
    using offset_type = Offset;

    csr_matrix() = default;

    /// A matrix with no entries.
    template <detail::integer Rows, detail::integer Cols>
    csr_matrix(Rows rows, Cols cols) : own_({{rows, cols}, {}, {}, {}}) {
        own_.row_offsets.built.resize(detail::as_size(own_.shape.rows) + 1, 0);
    }

    /// Checks only the arrays' lengths. The caller vouches for their contents, sorted rows included.
    template <detail::integer Rows, detail::integer Cols>
    csr_matrix(Rows rows, Cols cols, std::vector<Offset> row_offsets, std::vector<Index> col_indices,
               std::vector<Value> values, unchecked_t /*tag*/)
        : own_({{rows, cols},
                {std::move(row_offsets), {}},
                {std::move(col_indices), {}},
                {std::move(values), {}}}) {
        static_cast<void>(view());
    }

    /// Checks every offset and column, sorts each row, and sums duplicates.
    template <detail::integer Rows, detail::integer Cols>
    csr_matrix(Rows rows, Cols cols, std::vector<Offset> row_offsets, std::vector<Index> col_indices,
               std::vector<Value> values)
        : csr_matrix(rows, cols, std::move(row_offsets), std::move(col_indices), std::move(values),
                     unchecked) {
        if (!detail::has_sorted_rows(
                view_type(rows, cols, own_.row_offsets.given, own_.col_indices.given, own_.values.given))) {
            const std::size_t kept = detail::sort_rows(own_.row_offsets.span(), own_.col_indices.given.data(),
                                                       own_.values.given.data(), duplicates::sum);
            own_.col_indices.given.resize(kept);
            own_.values.given.resize(kept);
        }
    }

    /// For the library's own results, whose rows are sorted. Throws if their entries outgrow `Offset`.
    template <detail::integer Rows, detail::integer Cols, detail::integer Wide>
    csr_matrix(Rows rows, Cols cols, detail::csr_draft<Value, Index, Wide> draft)
        : own_({{rows, cols}, {}, {{}, std::move(draft.columns)}, {{}, std::move(draft.values)}}) {
        detail::check_offsets_hold<Offset>(own_.values.built.size());
        if constexpr (std::same_as<Offset, Wide>) {
            own_.row_offsets.built = std::move(draft.offsets);
        } else {
            std::transform(draft.offsets.begin(), draft.offsets.end(),
                           own_.row_offsets.built.extend(draft.offsets.size()),
                           [](Wide offset) { return static_cast<Offset>(offset); });
        }
    }

    /// The number of rows.
    [[nodiscard]] Index rows() const noexcept { return own_.shape.rows; }
    /// The number of columns.
    [[nodiscard]] Index cols() const noexcept { return own_.shape.cols; }
    /// The number of stored entries.
    [[nodiscard]] std::int64_t nnz() const noexcept { return std::ssize(own_.values.span()); }
    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return detail::bytes_of(own_.row_offsets.span(), own_.col_indices.span(), own_.values.span());
    }

    /// Where each row's entries start, and then their number.
    [[nodiscard]] std::span<const Offset> row_offsets() const& noexcept {
        return own_.row_offsets.span().empty() ? view_type().row_offsets() : own_.row_offsets.span();
    }
    /// Each entry's column.
    [[nodiscard]] std::span<const Index> col_indices() const& noexcept { return own_.col_indices.span(); }
    /// Each entry's value.
    [[nodiscard]] std::span<const Value> values() const& noexcept { return own_.values.span(); }
    /// The same, writable.
    [[nodiscard]] std::span<Value> values() & noexcept { return own_.values.span(); }
    /// A view that borrows the same arrays.
    [[nodiscard]] csr_view<Value, Index, Offset> view() const& {
        return {own_.shape.rows, own_.shape.cols, own_.row_offsets.span(),
                col_indices(),   values(),        unchecked};
    }

    /// Throws std::out_of_range if there is no such row.
    template <detail::integer Row>
    [[nodiscard]] sparse_row<const Value, Index> row(Row i) const& {
        return detail::row_of(row_offsets(), col_indices(), values(), i);
    }
    /// The same with writable values.
    template <detail::integer Row>
    [[nodiscard]] sparse_row<Value, Index> row(Row i) & {
        return detail::row_of(row_offsets(), col_indices(), values(), i);
    }

    void row_offsets() const&& = delete;
    void col_indices() const&& = delete;
    void values() const&& = delete;
    void view() const&& = delete;
    template <detail::integer Row>
    void row(Row) const&& = delete;

private:
    using view_type = csr_view<Value, Index, Offset>;

    struct members {
        detail::shape<Index> shape;
        detail::owned_array<Offset> row_offsets;
        detail::owned_array<Index> col_indices;
        detail::owned_array<Value> values;
    };

    detail::all_or_nothing<members> own_;
};

namespace detail {

template <number Value, integer Index, integer Offset>
inline constexpr bool is_matrix<csr_matrix<Value, Index, Offset>> = true;
template <number Value, integer Index, integer Offset>
inline constexpr bool is_listed<csr_matrix<Value, Index, Offset>> = precompiled_arrays<Value, Index, Offset>;

template <csr_like View>
struct sorted_copy_job : job<conversion_unit, precompiled_for<View>> {
    using draft_type = csr_draft<value_of<View>, index_of<View>, typename View::offset_type>;

    static draft_type run(const View& A, duplicates rule) {
        draft_type draft;
        draft.offsets.append(A.row_offsets());
        draft.columns.append(A.col_indices());
        draft.values.append(A.values());
        if (!has_sorted_rows(A)) {
            draft.sort(rule);
        }
        return draft;
    }
};

template <integer Offset, csr_like View>
csr_matrix<value_of<View>, index_of<View>, Offset> sorted_copy(const View& A,
                                                               duplicates rule = duplicates::sum) {
    return {A.rows(), A.cols(), function_of<sorted_copy_job<View>>()(A, rule)};
}

} // namespace detail
} // namespace quadsparse
