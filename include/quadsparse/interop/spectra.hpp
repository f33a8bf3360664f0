#pragma once

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/mirror.hpp>

#include <memory>
#include <optional>

namespace quadsparse {

/// Any of our matrices, for Spectra's SymEigsSolver and GenEigsSolver. It borrows the matrix, and a solver in
/// turn borrows the operator.
template <detail::any_matrix Matrix, execution_policy Policy = serial<>>
class spectra_operator {
public:
    /// The type of the values.
    using Scalar = detail::value_of<Matrix>;

    /// With a symmetry other than `general`, it keeps a copy of the lower triangle and its mirror image, or
    /// of the upper one if only that is stored. Throws std::invalid_argument if A is not square, or is
    /// triangular and no symmetry is given.
    template <detail::borrowable Given>
    spectra_operator(const Policy& policy, Given&& A, std::optional<matrix_symmetry> symmetry = {})
        : policy_(policy), matrix_(A) {
        static_assert(std::same_as<std::remove_cvref_t<Given>, Matrix>);
        detail::check_square("spectra_operator", A);
        if (symmetry != matrix_symmetry::general) {
            read_triangle(symmetry);
        }
    }
    /// The same on one thread.
    template <detail::borrowable Given>
        requires detail::any_matrix<Given>
    explicit spectra_operator(Given&& A, std::optional<matrix_symmetry> symmetry = {})
        : spectra_operator(Policy{}, A, symmetry) {}

    /// The number of rows.
    [[nodiscard]] std::ptrdiff_t rows() const { return static_cast<std::ptrdiff_t>(matrix_.get().rows()); }
    /// The number of columns.
    [[nodiscard]] std::ptrdiff_t cols() const { return rows(); }

    /// y = A x.
    void perform_op(const Scalar* x, Scalar* y) const {
        const std::size_t size = detail::as_size(rows());
        if (mirrored_) {
            multiply(policy_, *mirrored_, std::span(x, size), std::span(y, size));
        } else {
            multiply(policy_, matrix_.get(), std::span(x, size), std::span(y, size));
        }
    }

private:
    using index = detail::index_of<Matrix>;

    void read_triangle(std::optional<matrix_symmetry> symmetry) {
        const auto& A = matrix_.get();
        bool has_lower = false;
        bool has_upper = false;
        detail::for_each_stored(A, [&](std::size_t row, std::size_t col, Scalar value) {
            has_lower = has_lower || (col < row && value != Scalar{});
            has_upper = has_upper || (col > row && value != Scalar{});
        });
        if (!symmetry && has_lower != has_upper) {
            detail::fail<std::invalid_argument>(
                "spectra_operator: only the ", has_lower ? "lower" : "upper",
                " triangle is stored; pass matrix_symmetry::symmetric if it stands for a symmetric matrix, "
                "or matrix_symmetry::general if the matrix is triangular");
        }
        if (!symmetry) {
            return;
        }
        coo_matrix<Scalar, index> whole(A.rows(), A.cols());
        detail::for_each_stored(A, [&](std::size_t row, std::size_t col, Scalar value) {
            if (row == col) {
                whole.add(row, col, value);
            } else if ((col < row) == has_lower) {
                whole.add(row, col, value);
                whole.add(col, row, detail::mirror_image(value, *symmetry));
            }
        });
        mirrored_ = std::make_shared<csr_matrix<Scalar, index, std::int64_t>>(to_csr<std::int64_t>(whole));
    }

    Policy policy_;
    detail::borrowed<Matrix> matrix_;
    std::shared_ptr<const csr_matrix<Scalar, index, std::int64_t>> mirrored_;
};

/// Takes its types from its arguments.
template <detail::any_matrix Matrix>
spectra_operator(Matrix&&, std::optional<matrix_symmetry> = {})
    -> spectra_operator<std::remove_cvref_t<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, detail::any_matrix Matrix>
spectra_operator(const Policy&, Matrix&&, std::optional<matrix_symmetry> = {})
    -> spectra_operator<std::remove_cvref_t<Matrix>, Policy>;

} // namespace quadsparse
