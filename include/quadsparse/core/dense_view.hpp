#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/vector_adapter.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace quadsparse {

/// Which neighbours in a dense matrix lie side by side.
enum class dense_order : std::uint8_t { row_major, col_major };
/// The elements of a row lie side by side.
inline constexpr dense_order row_major = dense_order::row_major;
/// The elements of a column lie side by side.
inline constexpr dense_order col_major = dense_order::col_major;

namespace detail {

/// An adapter specialises this for another library's dense types. It has those of these that apply:
///
///   view(X)                     a dense_view of a matrix
///   evaluate(X)                 an owner of the elements of an expression
///   result<Value>(rows, cols)   what a call returns for an argument of this type; it need not be cleared
template <class T>
struct foreign_dense {};

template <class Dense>
using foreign_view = decltype(foreign_dense<std::remove_cvref_t<Dense>>::view(std::declval<Dense>()));

} // namespace detail

/// Borrows a dense matrix, such as a block of vectors. `Element` is const for a read-only view.
template <class Element>
    requires detail::number<std::remove_const_t<Element>>
class dense_view {
public:
    /// The type of the values.
    using value_type = std::remove_const_t<Element>;

    /// `stride` counts the elements from one row to the next, or from one column to the next in col_major.
    template <detail::integer Rows, detail::integer Cols, detail::integer Stride>
    dense_view(Element* data, Rows rows, Cols cols, dense_order order, Stride stride)
        : data_(data), rows_(detail::checked_size<std::size_t>(rows, "dense_view: the number of rows")),
          cols_(detail::checked_size<std::size_t>(cols, "dense_view: the number of columns")),
          stride_(detail::checked_size<std::size_t>(stride, "dense_view: the stride")), order_(order) {
        const std::size_t lines = order == row_major ? rows_ : cols_;
        const std::size_t length = order == row_major ? cols_ : rows_;
        if (stride_ < length) {
            detail::fail<std::invalid_argument>("dense_view: the stride is ", stride_, ", but a ",
                                                order == row_major ? "row" : "column", " has ", length,
                                                " elements");
        }
        if (stride_ > 0 && lines > PTRDIFF_MAX / sizeof(Element) / stride_) {
            detail::fail<std::overflow_error>("dense_view: ", lines, " strides of ", stride_,
                                              " outgrow memory");
        }
        if (data == nullptr && lines > 0 && length > 0) {
            detail::fail<std::invalid_argument>("dense_view: a null pointer for ", rows_, " x ", cols_,
                                                " elements");
        }
    }

    /// The same with no gaps between the lines.
    template <detail::integer Rows, detail::integer Cols>
    dense_view(Element* data, Rows rows, Cols cols, dense_order order)
        : dense_view(data, rows, cols, order,
                     order == row_major ? static_cast<std::size_t>(cols) : static_cast<std::size_t>(rows)) {}

    /// A read-only view of a writable one.
    template <std::same_as<value_type> Writable>
        requires std::is_const_v<Element>
    dense_view(const dense_view<Writable>& other)
        : dense_view(other.data(), other.rows(), other.cols(), other.order(), other.stride()) {}

    /// A view of another library's matrix, where its adapter is included.
    template <class Dense>
        requires std::convertible_to<decltype(std::declval<detail::foreign_view<Dense>>().data()), Element*>
    dense_view(Dense&& X) // NOLINT(bugprone-forwarding-reference-overload): no dense_view is foreign
        : dense_view(detail::foreign_dense<std::remove_cvref_t<Dense>>::view(std::forward<Dense>(X))) {}

    /// The first element.
    [[nodiscard]] Element* data() const noexcept { return data_; }
    /// The number of rows.
    [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
    /// The number of columns.
    [[nodiscard]] std::size_t cols() const noexcept { return cols_; }
    /// The elements from one row to the next, or in col_major from one column to the next.
    [[nodiscard]] std::size_t stride() const noexcept { return stride_; }
    /// Whether it is row_major or col_major.
    [[nodiscard]] dense_order order() const noexcept { return order_; }

    /// Unchecked, like a span's subscript.
    [[nodiscard]] Element& operator()(std::size_t row, std::size_t col) const noexcept {
        return data_[order_ == row_major ? row * stride_ + col : col * stride_ + row];
    }

private:
    Element* data_;
    std::size_t rows_;
    std::size_t cols_;
    std::size_t stride_;
    dense_order order_;
};

namespace detail {

template <class Element>
dense_view<Element> transpose_of(dense_view<Element> X) {
    return {X.data(), X.cols(), X.rows(), X.order() == row_major ? col_major : row_major, X.stride()};
}

/// The rows of a row-major view, or the columns of a column-major one.
template <class Element>
std::size_t line_count(dense_view<Element> X) {
    return X.rows() == 0 || X.cols() == 0 ? 0 : X.order() == row_major ? X.rows() : X.cols();
}

template <class Element>
std::span<Element> line_of(dense_view<Element> X, std::size_t i) {
    return {X.data() + i * X.stride(), X.order() == row_major ? X.cols() : X.rows()};
}

/// From the first element to the last, gaps included.
template <class Element>
std::span<Element> extent_of(dense_view<Element> X) {
    return {X.data(), line_count(X) == 0 ? X.data() : &X(X.rows() - 1, X.cols() - 1) + 1};
}

/// Exact: an array may lie in a gap between two lines.
template <class Left, class Right>
bool overlap(dense_view<Left> a, std::span<Right> b) {
    for (std::size_t i = overlap(extent_of(a), b) ? line_count(a) : 0; i-- > 0;) {
        if (overlap(line_of(a, i), b)) {
            return true;
        }
    }
    return false;
}

/// Exact: two blocks of one array may interleave without sharing an element.
template <class Left, class Right>
bool overlap(dense_view<Left> a, dense_view<Right> b) {
    if (!overlap(extent_of(a), extent_of(b))) {
        return false;
    }
    for (std::size_t i = 0, j = 0; i < line_count(a) && j < line_count(b);) {
        if (overlap(line_of(a, i), line_of(b, j))) {
            return true;
        }
        ++(line_of(a, i).data() < line_of(b, j).data() ? i : j);
    }
    return false;
}

} // namespace detail
} // namespace quadsparse
