#pragma once

// Each operator computes at once, on one thread, and returns an owner.
//
// A user may have written the same operator. Theirs must win, so the parameters here are const references or
// values of any type, which tie with theirs. Only a sum binds to a temporary, to reuse it.

#include <quadsparse/algorithms/algebra/combine.hpp>
#include <quadsparse/algorithms/algebra/sparse_product.hpp>
#include <quadsparse/algorithms/multiply.hpp>

namespace quadsparse {
namespace detail {

/// A scalar whose product with the matrix loses no fraction and no imaginary part.
template <class Scalar, class Matrix>
concept scalar_for =
    matrix<Matrix> && factor_for<Scalar, value_of<Matrix>> && (integer<Scalar> || !integer<value_of<Matrix>>);

template <class Scalar, class Matrix>
concept divisor_for = scalar_for<Scalar, Matrix> && !integer<value_of<Matrix>>;

/// Any of our matrices that must be copied to CSR to be changed.
template <class Matrix>
concept other_format = matrix<Matrix> && !csr_owner<Matrix>;

/// An operator on another library's types alone is that library's.
template <class Right, class Left>
concept operand_beside = alike_matrices<Left, Right> && (matrix<Left> || matrix<Right>);

template <class Right, class Left>
concept reusable_beside = operand_beside<Right, Left> && (csr_owner<Left> || csr_owner<Right>);

/// Like some_matrix.
struct some_scalar {
    template <number Scalar>
    some_scalar(Scalar /*value*/);
};
struct some_dense {
    template <dense_argument Dense>
    some_dense(const Dense& /*x*/);
};

// clang-format off
QUADSPARSE_MISTAKE(lossy_scalar, "The matrix cannot hold a fraction or an imaginary part of this result: convert it with to_value_type first.");
QUADSPARSE_MISTAKE(dense_times_sparse, "The sparse matrix comes first: write transposed(A) * x, or for a dense matrix multiply(X, A, Y).");
// clang-format on

} // namespace detail

namespace operations {

/// The product with a vector or a dense matrix, as multiply(A, x) returns it.
template <matrix Matrix, detail::argument_for<Matrix> X>
[[nodiscard]] auto operator*(const Matrix& A, const X& x) {
    return by_name::multiply(A, x);
}

/// The sparse product, in CSR.
template <detail::any_matrix Left, detail::operand_beside<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> operator*(const Left& A, const Right& B) {
    return operations::multiply(A, B);
}

/// Multiplies each stored value.
template <detail::csr_owner Csr, detail::scalar_for<Csr> Scalar>
Csr& operator*=(Csr& C, Scalar factor) {
    detail::scale_values(C, detail::scaling::times, factor);
    return C;
}

/// Divides each stored value.
template <detail::csr_owner Csr, detail::divisor_for<Csr> Scalar>
Csr& operator/=(Csr& C, Scalar divisor) {
    detail::scale_values(C, detail::scaling::over, divisor);
    return C;
}

/// Widens C's pattern where it must. That ends the life of its views.
template <detail::csr_owner Csr, detail::alike_matrices<Csr> Right>
Csr& operator+=(Csr& C, const Right& B) {
    detail::check_same_shape(C, "B", B);
    detail::accumulate(C, 1, B, 1);
    return C;
}

/// Likewise.
template <detail::csr_owner Csr, detail::alike_matrices<Csr> Right>
Csr& operator-=(Csr& C, const Right& B) {
    detail::check_same_shape(C, "B", B);
    detail::accumulate(C, 1, B, detail::widened<detail::value_of<Csr>>(-1));
    return C;
}

/// A multiple, in the storage of a temporary or of a copy.
template <detail::csr_owner Csr, detail::scalar_for<Csr> Scalar>
[[nodiscard]] Csr operator*(Scalar factor, Csr A) {
    detail::scale_values(A, detail::scaling::times, factor);
    return A;
}

/// The same.
template <detail::csr_owner Csr, detail::scalar_for<Csr> Scalar>
[[nodiscard]] Csr operator*(Csr A, Scalar factor) {
    return factor * std::move(A);
}

/// Likewise.
template <detail::csr_owner Csr, detail::divisor_for<Csr> Scalar>
[[nodiscard]] Csr operator/(Csr A, Scalar divisor) {
    detail::scale_values(A, detail::scaling::over, divisor);
    return A;
}

/// Likewise.
template <detail::csr_owner Csr>
[[nodiscard]] Csr operator-(Csr A) {
    return detail::widened<detail::value_of<Csr>>(-1) * std::move(A);
}

/// A multiple of any other format, in CSR.
template <detail::other_format Matrix, detail::scalar_for<Matrix> Scalar>
[[nodiscard]] detail::csr_for<Matrix> operator*(Scalar factor, const Matrix& A) {
    return factor * quadsparse::to_csr(A);
}

/// The same.
template <detail::other_format Matrix, detail::scalar_for<Matrix> Scalar>
[[nodiscard]] detail::csr_for<Matrix> operator*(const Matrix& A, Scalar factor) {
    return factor * quadsparse::to_csr(A);
}

/// Likewise.
template <detail::other_format Matrix, detail::divisor_for<Matrix> Scalar>
[[nodiscard]] detail::csr_for<Matrix> operator/(const Matrix& A, Scalar divisor) {
    return quadsparse::to_csr(A) / divisor;
}

/// Likewise.
template <detail::other_format Matrix>
[[nodiscard]] detail::csr_for<Matrix> operator-(const Matrix& A) {
    return -quadsparse::to_csr(A);
}

/// The sum, in CSR, on the union of the patterns.
template <detail::any_matrix Left, detail::operand_beside<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> operator+(const Left& A, const Right& B) {
    return detail::signed_sum(A, 1, B);
}

/// The difference, likewise.
template <detail::any_matrix Left, detail::operand_beside<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> operator-(const Left& A, const Right& B) {
    return detail::signed_sum(A, -1, B);
}

/// The sum in the storage of a temporary, if its pattern holds the other.
template <detail::any_matrix Left, detail::reusable_beside<Left> Right>
[[nodiscard]] auto operator+(Left&& A, Right&& B) {
    return detail::signed_sum(std::forward<Left>(A), 1, std::forward<Right>(B));
}

/// The difference, likewise.
template <detail::any_matrix Left, detail::reusable_beside<Left> Right>
[[nodiscard]] auto operator-(Left&& A, Right&& B) {
    return detail::signed_sum(std::forward<Left>(A), -1, std::forward<Right>(B));
}

/// @cond
detail::lossy_scalar operator*(detail::some_scalar, detail::some_matrix);
detail::lossy_scalar operator*(detail::some_matrix, detail::some_scalar);
detail::lossy_scalar operator/(detail::some_matrix, detail::some_scalar);
detail::dense_times_sparse operator*(detail::some_dense, detail::some_matrix);
detail::unlike_matrices operator*(detail::some_matrix, detail::some_matrix);
detail::unlike_matrices operator+(detail::some_matrix, detail::some_matrix);
detail::unlike_matrices operator-(detail::some_matrix, detail::some_matrix);
/// @endcond

} // namespace operations
} // namespace quadsparse
