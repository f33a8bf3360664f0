#pragma once

// Solvers take one right-hand side, or several as the columns of a dense view.

#include <quadsparse/product/dense_operands.hpp>
#include <quadsparse/solvers/square_rows.hpp>

namespace quadsparse::detail {

template <field Value>
using column_action = function_ref<void(const Value*, Value*)>;

template <class Element>
dense_view<Element> as_columns(std::span<Element> v) {
    return {v.data(), v.size(), 1, col_major};
}

template <class Element>
dense_view<Element> as_columns(dense_view<Element> X) {
    return X;
}

/// Checks a right-hand side and a result for a matrix of `rows` rows. With `may_be_same`, they may be one
/// array.
template <field Value>
void check_columns(const char* caller, std::size_t rows, dense_view<const Value> B, dense_view<Value> X,
                   bool may_be_same) {
    if (B.rows() != rows || X.rows() != rows || B.cols() != X.cols()) {
        fail<std::invalid_argument>(caller, ": the right-hand side is ", B.rows(), " x ", B.cols(),
                                    " and the result is ", X.rows(), " x ", X.cols(), ", but A is ", rows,
                                    " x ", rows);
    }
    const bool same = B.data() == X.data() && B.order() == X.order() && B.stride() == X.stride();
    if (!(same && may_be_same) && overlap(B, X)) {
        fail<std::invalid_argument>(caller, ": the right-hand side and the result overlap");
    }
}

/// Calls act(b, x) for each column, through a copy where its elements do not lie side by side.
template <field Value>
void for_each_column(dense_view<const Value> B, dense_view<Value> X, column_action<Value> act) {
    panel_room<Value> room;
    for (std::size_t col = 0; col < B.cols(); ++col) {
        panel<const Value> b(B, {col, col + 1}, room.x);
        panel<Value> x(X, {col, col + 1}, room.y);
        b.read(Value{1}, B, 0, b.is_copy() ? B.rows() : 0);
        x.read(Value{1}, X, 0, x.is_copy() ? X.rows() : 0);
        act(b.data, x.data);
        x.write_back(0, x.is_copy() ? X.rows() : 0);
    }
}

} // namespace quadsparse::detail
