#pragma once

// Solvers take one right-hand side, or several as the columns of a dense view.

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/dense/operands.hpp>

namespace quadsparse::detail {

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

} // namespace quadsparse::detail
