#pragma once

// float is how data are stored. Where it could lose the answer, solvers compute on copies in double.

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/matrix.hpp>

namespace quadsparse::detail {

template <field From, field To>
void copy_columns(dense_view<const From> from, dense_view<To> to) {
    for (std::size_t col = 0; col < from.cols(); ++col) {
        for (std::size_t row = 0; row < from.rows(); ++row) {
            to(row, col) = static_cast<To>(from(row, col));
        }
    }
}

/// Returns solve(B, X), which gets views in double. It does not read X.
template <field Value, callable<dense_view<const double_of<Value>>, dense_view<double_of<Value>>> Solve>
auto solve_widened(dense_view<const Value> B, dense_view<Value> X, const Solve& solve) {
    using wide = double_of<Value>;
    if constexpr (std::same_as<Value, wide>) {
        return solve(B, X);
    } else {
        dense_matrix<wide> right(B.rows(), B.cols());
        dense_matrix<wide> unknowns(X.rows(), X.cols());
        copy_columns(B, right.view());
        auto result = solve(right.view(), unknowns.view());
        copy_columns<wide>(unknowns.view(), X);
        return result;
    }
}

} // namespace quadsparse::detail
