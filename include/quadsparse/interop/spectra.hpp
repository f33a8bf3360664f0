#pragma once

#include <quadsparse/algorithms/multiply.hpp>

namespace quadsparse {

/// Any of our matrices, for Spectra's SymEigsSolver and GenEigsSolver. It borrows the matrix, and a solver in
/// turn borrows the operator. Unlike Spectra's symmetric operator, it uses both triangles.
template <matrix Matrix, execution_policy Policy = serial<>>
class spectra_operator {
public:
    /// The type of the values.
    using Scalar = detail::value_of<Matrix>;

    /// Throws std::invalid_argument unless A is square.
    template <detail::borrowable Given>
    spectra_operator(const Policy& policy, Given&& A) : policy_(policy), matrix_(A) {
        static_assert(std::same_as<std::remove_cvref_t<Given>, Matrix>);
        detail::check_square("spectra_operator", A);
    }
    /// Borrows A.
    template <detail::borrowable Given>
    explicit spectra_operator(Given&& A) : spectra_operator(Policy{}, A) {}

    /// The number of rows.
    [[nodiscard]] std::ptrdiff_t rows() const { return static_cast<std::ptrdiff_t>(matrix_.get().rows()); }
    /// The number of columns.
    [[nodiscard]] std::ptrdiff_t cols() const { return rows(); }

    /// y = A x.
    void perform_op(const Scalar* x, Scalar* y) const {
        const std::size_t size = detail::as_size(rows());
        multiply(policy_, matrix_.get(), std::span(x, size), std::span(y, size));
    }

private:
    Policy policy_;
    detail::borrowed<Matrix> matrix_;
};

/// Takes its types from its arguments.
template <matrix Matrix>
spectra_operator(Matrix&&) -> spectra_operator<std::remove_cvref_t<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
spectra_operator(const Policy&, Matrix&&) -> spectra_operator<std::remove_cvref_t<Matrix>, Policy>;

} // namespace quadsparse
