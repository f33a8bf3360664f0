#pragma once

// Solvers take one right-hand side, or several as the columns of a dense view.

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/dense/operands.hpp>
#include <quadsparse/dense/vector_passes.hpp>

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

/// Returns the number of rows if all elements are finite.
template <field Value>
QUADSPARSE_NOINLINE std::size_t first_row_not_finite(dense_view<const Value> B) {
    for (std::size_t i = 0; i < line_count(B); ++i) {
        const std::span<const Value> line = line_of(B, i);
        // The sum of squares is quick, and finite unless an element is not or is huge.
        if (is_finite(inner_over<default_arch>(0, line.size(), line.data(), line.data()))) {
            continue;
        }
        if (const std::size_t k = first_not_finite(line.data(), line.size()); k < line.size()) {
            return B.order() == row_major ? i : k;
        }
    }
    return B.rows();
}

} // namespace quadsparse::detail
