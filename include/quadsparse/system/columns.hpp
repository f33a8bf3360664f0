#pragma once

// Solvers take one right-hand side, or several as the columns of a dense view.

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/returned.hpp>
#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

/// A real factor or solver takes complex vectors too.
template <class Element, class Value>
concept solved_by = field<Value> && one_of<Element, Value, std::complex<real_of<Value>>>;

template <class B, class X, class Value>
concept columns_for = solved_by<element_or_void<X>, Value> && dense_pair<B, X, element_or_void<X>>;

/// For a solve that returns x.
template <class B, class Value>
concept right_side_for = dense_argument<B> && solved_by<result_element<B, Value>, Value>;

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

/// Each complex column as two real ones.
template <field Real>
dense_matrix<Real> split_parts(dense_view<const std::complex<Real>> Z) {
    dense_matrix<Real> parts(Z.rows(), 2 * Z.cols());
    for (std::size_t col = 0; col < Z.cols(); ++col) {
        for (std::size_t row = 0; row < Z.rows(); ++row) {
            parts(row, 2 * col) = Z(row, col).real();
            parts(row, 2 * col + 1) = Z(row, col).imag();
        }
    }
    return parts;
}

template <field Real>
void merge_parts(dense_view<const Real> parts, dense_view<std::complex<Real>> Z) {
    for (std::size_t col = 0; col < Z.cols(); ++col) {
        for (std::size_t row = 0; row < Z.rows(); ++row) {
            Z(row, col) = {parts(row, 2 * col), parts(row, 2 * col + 1)};
        }
    }
}

/// Checks a caller's b and x, and calls solve(B, X) on columns of `Value`.
template <field Value, class B, class X>
void with_columns(const char* caller, std::size_t rows, const B& b, X& x, bool may_be_same,
                  function_ref<void(dense_view<const Value>, dense_view<Value>)> solve) {
    using Element = element_or_void<X>;
    const dense_view<const Element> right = as_columns(as_dense<const Element>(b));
    const dense_view<Element> unknowns = as_columns(as_dense<Element>(x));
    check_columns(caller, rows, right, unknowns, may_be_same);
    if constexpr (std::same_as<Element, Value>) {
        solve(right, unknowns);
    } else {
        dense_matrix<Value> right_parts = split_parts<Value>(right);
        dense_matrix<Value> parts = split_parts<Value>(unknowns);
        solve(right_parts.view(), parts.view());
        merge_parts<Value>(parts.view(), unknowns);
    }
}

template <field Value>
struct finiteness_job : job<factor_unit, precompiled_for<Value>> {
    QUADSPARSE_NOINLINE static std::size_t run(dense_view<const Value> B) {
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
};

/// Returns the number of rows if all elements are finite.
template <field Value>
std::size_t first_row_not_finite(dense_view<const Value> B) {
    return function_of<finiteness_job<Value>>()(B);
}

} // namespace quadsparse::detail
