#pragma once

#include <quadsparse/interop/eigen_preconditioners.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

namespace quadsparse {

/// One of our factorisations, such as qs::cholesky<double>, with the interface of Eigen's sparse direct
/// solvers. Where our own would throw factor_error, info() is NumericalIssue.
template <class Factor>
class eigen_direct_solver {
public:
    /// The type of the values.
    using Scalar = typename Factor::value_type;

    eigen_direct_solver() = default;

    /// Calls compute().
    template <class Matrix>
    explicit eigen_direct_solver(const Eigen::SparseMatrixBase<Matrix>& A) {
        compute(A);
    }

    /// Sets what analyzePattern() and factorize() pass on.
    template <execution_policy Policy>
    void configure(const Policy& policy, const direct_options& options = {}) {
        analyse_ = [=](const rows_type& A) {
            return detail::factor_access::analysed<Factor>(policy, A, options);
        };
        shift_ = options.shift;
    }

    /// Adds this to the diagonal in each later factorize().
    eigen_direct_solver& setShift(double shift) {
        shift_ = shift;
        return *this;
    }

    /// Orders and analyses the pattern of this matrix.
    template <class Matrix>
    eigen_direct_solver& analyzePattern(const Eigen::SparseMatrixBase<Matrix>& A) {
        with_rows(A, [&](const rows_type& given) { analyse(given); });
        return *this;
    }

    /// Factors a matrix with that pattern. Throws std::invalid_argument for another.
    template <class Matrix>
    eigen_direct_solver& factorize(const Eigen::SparseMatrixBase<Matrix>& A) {
        with_rows(A, [&](const rows_type& given) { factor(given); });
        return *this;
    }

    /// Both of those.
    template <class Matrix>
    eigen_direct_solver& compute(const Eigen::SparseMatrixBase<Matrix>& A) {
        with_rows(A, [&](const rows_type& given) {
            analyse(given);
            factor(given);
        });
        return *this;
    }

    /// NumericalIssue if the last factorize() has refused the values.
    [[nodiscard]] Eigen::ComputationInfo info() const { return info_; }
    /// The number of rows.
    [[nodiscard]] Eigen::Index rows() const { return factor_.rows(); }
    /// The same.
    [[nodiscard]] Eigen::Index cols() const { return factor_.rows(); }
    /// Ours.
    [[nodiscard]] const Factor& get() const { return factor_; }
    /// It may overflow; get().log_determinant() does not.
    [[nodiscard]] Scalar determinant() const {
        return factor_.determinant_sign() *
               static_cast<detail::real_of<Scalar>>(std::exp(factor_.log_determinant()));
    }

    /// Solves for each column. Throws factor_error, with the cause, unless factorize() has succeeded.
    template <class Right>
    [[nodiscard]] Eigen::Matrix<Scalar, Eigen::Dynamic, Right::ColsAtCompileTime>
    solve(const Eigen::MatrixBase<Right>& B) const {
        Eigen::Matrix<Scalar, Eigen::Dynamic, Right::ColsAtCompileTime> X = B;
        const dense_view<Scalar> columns(X.data(), X.rows(), X.cols(), col_major);
        factor_.solve(columns, columns);
        return X;
    }

    /// The same for sparse columns, a few at a time.
    template <class Right>
    [[nodiscard]] Eigen::SparseMatrix<Scalar> solve(const Eigen::SparseMatrixBase<Right>& B) const {
        constexpr Eigen::Index together = 32;
        const Eigen::SparseMatrix<Scalar> given = B;
        Eigen::SparseMatrix<Scalar> X(B.rows(), B.cols());
        for (Eigen::Index first = 0; first < B.cols(); first += together) {
            const Eigen::Index count = std::min(together, B.cols() - first);
            X.middleCols(first, count) =
                solve(Eigen::MatrixX<Scalar>(given.middleCols(first, count))).sparseView();
        }
        return X;
    }

private:
    using rows_type = detail::rows_view<Scalar>;

    template <class Matrix>
    static void with_rows(const Eigen::SparseMatrixBase<Matrix>& A,
                          detail::function_ref<void(const rows_type&)> use) {
        detail::with_solver_matrix(A.derived(), [&](const auto& own) {
            detail::with_square_rows<Scalar>("eigen_direct_solver", 1, own, use);
        });
    }

    void analyse(const rows_type& A) {
        factor_ = analyse_ ? analyse_(A) : detail::factor_access::analysed<Factor>(serial<>{}, A, {});
        info_ = Eigen::Success;
    }

    void factor(const rows_type& A) {
        info_ = factor_.try_update_values(A, {.shift = shift_}) ? Eigen::Success : Eigen::NumericalIssue;
    }

    /// Empty for the defaults.
    std::function<Factor(const rows_type&)> analyse_;
    double shift_ = 0;
    Factor factor_;
    Eigen::ComputationInfo info_ = Eigen::Success;
};

} // namespace quadsparse
