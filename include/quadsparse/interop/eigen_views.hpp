#pragma once

// Eigen's matrices and vectors as ours, and ours as Eigen's. Nothing here copies.

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/transposed.hpp>
#include <quadsparse/formats/csr_view.hpp>

#include <Eigen/SparseCore>

namespace quadsparse {
namespace detail {

/// The type that Eigen knows an expression by: a segment, for one, is a Block.
template <class T>
using eigen_kind = std::remove_cvref_t<decltype(std::declval<T&>().derived())>;

template <class T>
concept eigen_dense =
    std::derived_from<T, Eigen::DenseBase<eigen_kind<T>>> && (T::Flags & Eigen::DirectAccessBit) != 0;

template <class T>
concept eigen_compressed =
    std::derived_from<T, Eigen::SparseCompressedBase<eigen_kind<T>>> && T::IsVectorAtCompileTime == 0;

template <class T>
inline constexpr bool is_eigen_window = false;
template <class Plain, int Options, class Stride>
inline constexpr bool is_eigen_window<Eigen::Map<Plain, Options, Stride>> = true;
template <class Whole, int Rows, int Cols, bool Panel>
inline constexpr bool is_eigen_window<Eigen::Block<Whole, Rows, Cols, Panel>> = true;

template <class Whole>
inline constexpr bool is_eigen_window<Eigen::Transpose<Whole>> = true;

/// Not a temporary owner. A Ref may be one.
template <class T>
concept eigen_borrowable = std::is_lvalue_reference_v<T> || is_eigen_window<eigen_kind<T>>;

template <int Order, number Value, integer Index>
auto eigen_map(const csr_view<Value, Index, Index>& lines) {
    static_assert(std::is_signed_v<Index>, "Eigen's indices are signed");
    if (!has_sorted_rows(lines)) {
        fail<std::invalid_argument>(
            "eigen_view_of: Eigen needs sorted rows with no duplicates; use to_csr first");
    }
    constexpr bool by_rows = Order == Eigen::RowMajor;
    return Eigen::Map<const Eigen::SparseMatrix<Value, Order, Index>>(
        by_rows ? lines.rows() : lines.cols(), by_rows ? lines.cols() : lines.rows(), lines.nnz(),
        lines.row_offsets().data(), lines.col_indices().data(), lines.values().data());
}

/// The arrays of a compressed matrix that starts at their first entry. The tag may be `unchecked`.
template <eigen_compressed Sparse, std::same_as<unchecked_t>... Tag>
auto eigen_lines(const Sparse& A, Tag... tag) {
    const std::size_t lines = as_size(A.outerSize());
    const std::size_t entries = lines == 0 ? 0 : as_size(A.outerIndexPtr()[lines]);
    const csr_view view(lines, A.innerSize(), std::span(A.outerIndexPtr(), lines == 0 ? 0 : lines + 1),
                        std::span(A.innerIndexPtr(), entries), std::span(A.valuePtr(), entries), tag...);
    if constexpr (Sparse::IsRowMajor != 0) {
        return view;
    } else {
        return transposed(view);
    }
}

template <class Matrix>
concept one_index_type =
    csr_like<Matrix> && std::same_as<index_of<Matrix>, typename std::remove_cvref_t<Matrix>::offset_type>;

} // namespace detail

/// A csr_view of a row-major Eigen matrix. Of a column-major one, it is the transpose of a csr_view.
/// Throws std::invalid_argument if the matrix is not compressed.
template <class Sparse>
    requires detail::eigen_compressed<std::remove_cvref_t<Sparse>> && detail::eigen_borrowable<Sparse>
[[nodiscard]] auto view_of(Sparse&& A) {
    if (!A.isCompressed()) {
        detail::fail<std::invalid_argument>("view_of: this Eigen matrix of ", A.rows(), " x ", A.cols(),
                                            " is not compressed; call makeCompressed() first");
    }
    if (A.outerSize() > 0 && A.outerIndexPtr()[0] != 0) {
        detail::fail<std::invalid_argument>(
            "view_of: this block starts at entry ", A.outerIndexPtr()[0],
            " of its matrix; only a leading block can be viewed, so copy it first");
    }
    return detail::eigen_lines(A);
}

/// A dense_view of an Eigen matrix, or of a block of one. It is writable if its source is.
template <class Dense>
    requires detail::eigen_dense<std::remove_cvref_t<Dense>> && detail::eigen_borrowable<Dense>
[[nodiscard]] auto view_of(Dense&& X) {
    using Plain = std::remove_cvref_t<Dense>;
    constexpr bool by_rows = Plain::IsRowMajor != 0;
    if constexpr (Plain::IsVectorAtCompileTime != 0) {
        // Each element is a line of its own, so a vector may have any stride.
        return dense_view(X.data(), X.rows(), X.cols(), by_rows ? col_major : row_major, X.innerStride());
    } else {
        if (X.innerStride() != 1) {
            detail::fail<std::invalid_argument>("view_of: the inner stride is ", X.innerStride(),
                                                ", but must be 1");
        }
        return dense_view(X.data(), X.rows(), X.cols(), by_rows ? row_major : col_major, X.outerStride());
    }
}

/// A read-only, row-major Eigen::Map of a CSR matrix or view whose offsets have its index type.
/// Throws std::invalid_argument if a view's rows are not sorted.
template <detail::borrowable Csr>
    requires detail::one_index_type<Csr>
[[nodiscard]] auto eigen_view_of(Csr&& A) {
    return detail::eigen_map<Eigen::RowMajor>(A.view());
}

/// The same for a transpose, which is column-major.
template <detail::one_index_type Csr>
[[nodiscard]] auto eigen_view_of(const detail::transposed_view<Csr, false>& A) {
    return detail::eigen_map<Eigen::ColMajor>(A.source().view());
}

/// Lets Eigen's vectors, and their segments, columns and maps, stand for x and y.
template <detail::eigen_dense Vector>
    requires(Vector::IsVectorAtCompileTime != 0)
struct vector_adapter<Vector> {
    /// An Eigen vector's elements.
    template <class Self>
    static auto span_of(Self& v) {
        if (v.size() > 1 && v.innerStride() != 1) {
            detail::fail<std::invalid_argument>(
                "the elements of this Eigen vector lie ", v.innerStride(),
                " apart; copy it, or pass x and y as columns through view_of");
        }
        return std::span(v.data(), detail::as_size(v.size()));
    }
};

} // namespace quadsparse
