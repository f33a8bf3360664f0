#pragma once

// A permutation lists, for each new position, the old one: permuted(x, p)[i] is x[p[i]].

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/execution/policy.hpp>

#include <vector>

namespace quadsparse {
namespace detail {

/// The new position of each old one. Throws unless `order` is a permutation of `size` positions.
template <integer Index, index_array Order>
std::vector<Index> checked_inverse(const Order& order, std::size_t size) {
    if (size_of(order) != size) {
        fail<std::invalid_argument>("the permutation has ", size_of(order), " elements, but must have ",
                                    size);
    }
    const auto unset = checked_size<Index>(size, "the size of the permutation");
    std::vector<Index> inverse(size, unset);
    for (std::size_t i = 0; i < size; ++i) {
        const auto old = std::data(order)[i];
        if (!within(old, size)) {
            fail<std::out_of_range>("element ", i, " of a permutation of ", size, " is ", old);
        }
        if (std::exchange(inverse[as_size(old)], static_cast<Index>(i)) != unset) {
            fail<std::invalid_argument>("the permutation lists ", old, " twice");
        }
    }
    return inverse;
}

} // namespace detail

/// The order that undoes this one.
template <detail::index_array Order>
[[nodiscard]] std::vector<std::ranges::range_value_t<Order>> inverse_permutation(const Order& order) {
    return detail::checked_inverse<std::ranges::range_value_t<Order>>(order, detail::size_of(order));
}

/// The vector whose element i is x[order[i]].
template <class Vector, detail::index_array Order>
    requires requires(const Vector& x) { detail::span_of(x); }
[[nodiscard]] auto permuted(const Vector& x, const Order& order) {
    const auto old = detail::span_of(x);
    static_cast<void>(detail::checked_inverse<std::size_t>(order, old.size()));
    std::vector<typename decltype(old)::value_type> result;
    result.reserve(old.size());
    for (const auto position : order) {
        result.push_back(old[detail::as_size(position)]);
    }
    return result;
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, class Vector, detail::index_array Order>
    requires requires(const Vector& x) { detail::span_of(x); }
[[nodiscard]] auto permuted(const Policy& /*policy*/, const Vector& x, const Order& order) {
    return permuted(x, order);
}

/// The matrix whose element (i, j) is A(row_order[i], col_order[j]).
template <detail::any_matrix Matrix, detail::index_array RowOrder, detail::index_array ColOrder>
[[nodiscard]] detail::csr_for<Matrix> permuted(const Matrix& A, const RowOrder& row_order,
                                               const ColOrder& col_order) {
    using detail::as_size;
    using Value = detail::value_of<Matrix>;
    using Index = detail::index_of<Matrix>;
    const std::vector<Index> new_rows = detail::checked_inverse<Index>(row_order, as_size(A.rows()));
    const std::vector<Index> new_cols = detail::checked_inverse<Index>(col_order, as_size(A.cols()));
    coo_matrix<Value, Index> moved(A.rows(), A.cols());
    moved.reserve(detail::nnz_of(A));
    detail::for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        moved.add(new_rows[row], new_cols[col], value);
    });
    return to_csr<detail::offset_of<Matrix>>(moved);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix, detail::index_array RowOrder,
          detail::index_array ColOrder>
[[nodiscard]] detail::csr_for<Matrix> permuted(const Policy& /*policy*/, const Matrix& A,
                                               const RowOrder& row_order, const ColOrder& col_order) {
    return permuted(A, row_order, col_order);
}

/// Rows and columns alike, which keeps any symmetry.
template <detail::any_matrix Matrix, detail::index_array Order = detail::index_list>
[[nodiscard]] detail::csr_for<Matrix> permuted(const Matrix& A, const Order& order) {
    return permuted(A, order, order);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix, detail::index_array Order = detail::index_list>
[[nodiscard]] detail::csr_for<Matrix> permuted(const Policy& /*policy*/, const Matrix& A,
                                               const Order& order) {
    return permuted(A, order);
}

/// The greatest distance of an entry from the diagonal.
template <detail::any_matrix Matrix>
[[nodiscard]] detail::index_of<Matrix> bandwidth(const Matrix& A) {
    std::size_t widest = 0;
    detail::for_each_stored(A, [&](std::size_t row, std::size_t col, detail::value_of<Matrix>) {
        widest = std::max<>(widest, row > col ? row - col : col - row);
    });
    return static_cast<detail::index_of<Matrix>>(widest);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] detail::index_of<Matrix> bandwidth(const Policy& /*policy*/, const Matrix& A) {
    return bandwidth(A);
}

} // namespace quadsparse
