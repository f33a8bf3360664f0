#pragma once

// Lets Eigen's own types stand as the arguments of our functions.

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/interop/eigen_views.hpp>

namespace quadsparse::detail {

template <class T>
inline constexpr bool is_eigen_triangle = false;
template <class Sparse, unsigned Part>
inline constexpr bool is_eigen_triangle<Eigen::SparseSelfAdjointView<Sparse, Part>> = true;

/// A sparse matrix, a map of one, or an expression.
template <class T>
concept eigen_sparse =
    is_eigen_triangle<T> ||
    (std::derived_from<T, Eigen::SparseMatrixBase<eigen_kind<T>>> && T::IsVectorAtCompileTime == 0);

template <eigen_sparse Sparse>
struct foreign_sparse<Sparse> {
    using index_type = typename Sparse::StorageIndex;
    using value_type = typename Sparse::Scalar;

    /// Only what is not compressed, or does not start at the first entry of its arrays, is copied.
    template <class Use>
    static auto with_view(const Sparse& A, const Use& use) {
        if constexpr (eigen_compressed<Sparse>) {
            if (A.isCompressed() && (A.outerSize() == 0 || A.outerIndexPtr()[0] == 0)) {
                return use(eigen_lines(A, unchecked));
            }
        }
        owner copy;
        copy = A;
        copy.makeCompressed();
        return use(eigen_lines(copy, unchecked));
    }

    template <class Use>
    static auto with_rows(const Sparse& A, const Use& use) {
        return with_sorted_rows(A, use);
    }

    static value_type at(const Sparse& A, std::size_t row, std::size_t col) {
        if constexpr (is_eigen_triangle<Sparse>) {
            return with_rows(A, [&](const auto& rows) { return element(rows, row, col); });
        } else {
            using evaluator = Eigen::internal::evaluator<eigen_kind<Sparse>>;
            const auto line = static_cast<Eigen::Index>(by_rows ? row : col);
            const auto place = static_cast<Eigen::Index>(by_rows ? col : row);
            const evaluator entries(A.derived());
            for (typename evaluator::InnerIterator entry(entries, line); entry; ++entry) {
                if (entry.index() == place) {
                    return entry.value();
                }
            }
            return {};
        }
    }

    static std::span<const value_type> values([[maybe_unused]] const Sparse& A) {
        if constexpr (eigen_compressed<Sparse>) {
            if (A.outerSize() > 0) {
                return {A.valuePtr() + A.outerIndexPtr()[0], A.valuePtr() + A.outerIndexPtr()[A.outerSize()]};
            }
        }
        return {};
    }

private:
    static constexpr bool by_rows =
        (Eigen::internal::traits<eigen_kind<Sparse>>::Flags & Eigen::RowMajorBit) != 0;
    using owner = Eigen::SparseMatrix<value_type, by_rows ? Eigen::RowMajor : Eigen::ColMajor, index_type>;
};

/// A dense matrix or vector, a map of one, or an expression.
template <class T>
concept eigen_dense_expression = std::derived_from<T, Eigen::DenseBase<eigen_kind<T>>>;

template <eigen_dense_expression Dense>
struct foreign_dense<Dense> {
    static constexpr bool is_foreign = true;
    static constexpr bool is_vector = Dense::IsVectorAtCompileTime != 0;
    static constexpr bool has_no_gaps = [] {
        if constexpr (eigen_dense<Dense>) {
            return Dense::InnerStrideAtCompileTime == 1;
        } else {
            return false;
        }
    }();
    static constexpr bool can_grow = std::derived_from<Dense, Eigen::PlainObjectBase<eigen_kind<Dense>>> &&
                                     Dense::MaxSizeAtCompileTime == Eigen::Dynamic;

    template <eigen_borrowable Self>
        requires(eigen_dense<Dense> && !is_vector)
    static auto view(Self&& X) {
        return view_of(std::forward<Self>(X));
    }

    static auto evaluate(const Dense& X)
        requires(!has_no_gaps)
    {
        return typename Dense::PlainObject(X);
    }

    /// For any other vector, the result is a std::vector.
    template <number Value>
        requires(!is_vector || (can_grow && std::same_as<Value, typename Dense::Scalar>))
    static auto result(std::size_t rows, [[maybe_unused]] std::size_t cols) {
        if constexpr (is_vector) {
            return eigen_kind<Dense>(static_cast<Eigen::Index>(rows));
        } else {
            using general = Eigen::Matrix<Value, Eigen::Dynamic, Eigen::Dynamic,
                                          Dense::IsRowMajor != 0 ? Eigen::RowMajor : Eigen::ColMajor>;
            constexpr bool fits = can_grow && Dense::RowsAtCompileTime == Eigen::Dynamic &&
                                  std::same_as<Value, typename Dense::Scalar>;
            return std::conditional_t<fits, eigen_kind<Dense>, general>(static_cast<Eigen::Index>(rows),
                                                                        static_cast<Eigen::Index>(cols));
        }
    }
};

template <eigen_dense Vector>
    requires(Vector::IsVectorAtCompileTime != 0 && Vector::InnerStrideAtCompileTime == 1)
inline constexpr bool is_foreign_array<Vector> = true;

} // namespace quadsparse::detail
