#pragma once

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/solvers/lu.hpp>
#include <quadsparse/system/whole_rows.hpp>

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
        : policy_(policy), matrix_(A), mirrored_(detail::mirrored_copy("spectra_operator", A, symmetry)) {
        static_assert(std::same_as<std::remove_cvref_t<Given>, Matrix>);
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

/// The inverse of A - sigma I by our LU, for Spectra's SymEigsShiftSolver and GenEigsRealShiftSolver. It owns
/// a copy of A.
template <detail::field Value, execution_policy Policy = serial<>>
class spectra_shift_solver {
public:
    /// The type of the values.
    using Scalar = Value;

    /// `symmetry` and the errors are as for spectra_operator.
    template <detail::matrix_for<Value> Matrix>
    spectra_shift_solver(const Policy& policy, const Matrix& A, std::optional<matrix_symmetry> symmetry = {})
        : policy_(policy) {
        const auto keep = [&](const detail::rows_view<Value>& rows) { A_ = to_csr<std::int64_t>(rows); };
        detail::with_whole_rows<Value>("spectra_shift_solver", policy.threads(), A, symmetry, keep);
    }
    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit spectra_shift_solver(const Matrix& A, std::optional<matrix_symmetry> symmetry = {})
        : spectra_shift_solver(Policy{}, A, symmetry) {}

    /// The number of rows.
    [[nodiscard]] std::ptrdiff_t rows() const { return A_.rows(); }
    /// The number of columns.
    [[nodiscard]] std::ptrdiff_t cols() const { return rows(); }

    /// Factors A - sigma I. Throws factor_error if sigma is an eigenvalue, to the precision of the type.
    void set_shift(detail::real_of<Value> sigma) {
        const direct_options options{.shift = -static_cast<double>(sigma)};
        if (factor_.rows() == 0) {
            factor_ = lu<Value>(policy_, A_, options);
        } else {
            factor_.update_values(A_, options);
        }
    }

    /// y = (A - sigma I)^-1 x, after set_shift().
    void perform_op(const Scalar* x, Scalar* y) const {
        if (factor_.rows() != rows()) {
            detail::fail<std::invalid_argument>("spectra_shift_solver: call set_shift before perform_op");
        }
        factor_.solve(std::span(x, detail::as_size(rows())), std::span(y, detail::as_size(rows())));
    }

private:
    Policy policy_;
    csr_matrix<Value, std::int32_t, std::int64_t> A_;
    lu<Value> factor_;
};

/// Takes its types from its arguments.
template <detail::any_matrix Matrix>
spectra_shift_solver(const Matrix&, std::optional<matrix_symmetry> = {})
    -> spectra_shift_solver<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, detail::any_matrix Matrix>
spectra_shift_solver(const Policy&, const Matrix&, std::optional<matrix_symmetry> = {})
    -> spectra_shift_solver<detail::value_of<Matrix>, Policy>;

} // namespace quadsparse
