#pragma once

#include <quadsparse/interop/eigen_preconditioners.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

namespace quadsparse {

/// One of our factorisations, such as qs::cholesky<double>, with the interface of Eigen's sparse direct
/// solvers. With Eigen::Lower or Eigen::Upper, it reads only that triangle. Otherwise it reads what is
/// stored.
template <class Factor, int UpLo = Eigen::Lower | Eigen::Upper>
class eigen_direct_solver {
public:
    /// The type of the values.
    using Scalar = typename Factor::value_type;
    /// The type of their magnitudes.
    using RealScalar = detail::real_of<Scalar>;
    /// Any other sparse type of Eigen's is accepted too.
    using MatrixType = Eigen::SparseMatrix<Scalar>;
    /// That of MatrixType.
    using StorageIndex = typename MatrixType::StorageIndex;

    eigen_direct_solver() = default;

    /// Calls compute().
    template <class Matrix>
    explicit eigen_direct_solver(const Eigen::SparseMatrixBase<Matrix>& A) {
        compute(A);
    }

    /// Sets what analyzePattern() and factorize() pass on. A shift of 0 leaves that of setShift().
    template <execution_policy Policy>
    void configure(const Policy& policy, const direct_options& options = {}) {
        analyse_ = [=](const rows_type& A) {
            return detail::factor_access::analysed<Factor>(policy, A, options);
        };
        update_ = {.shift = options.shift != 0 ? options.shift : update_.shift,
                   .max_bytes = options.max_bytes,
                   .progress = options.progress,
                   .symmetry = options.symmetry,
                   .shifts = options.shifts};
    }

    /// Each later factorize() takes offset + scale * d for a diagonal entry d.
    eigen_direct_solver& setShift(double offset, double scale = 1) {
        update_.shift = offset;
        diagonal_scale_ = scale;
        return *this;
    }

    /// Orders and analyses the pattern of this matrix.
    template <class Matrix>
    eigen_direct_solver& analyzePattern(const Eigen::SparseMatrixBase<Matrix>& A) {
        with_rows(A, [&](const rows_type& given) { analyse(given); });
        return *this;
    }

    /// Factors a matrix with that pattern, or a part of it. Throws std::invalid_argument for another.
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

    /// NumericalIssue if the matrix is singular, its values were refused, or the last step has thrown.
    [[nodiscard]] Eigen::ComputationInfo info() const {
        return error_.empty() ? Eigen::Success : Eigen::NumericalIssue;
    }
    /// The cause of that.
    [[nodiscard]] std::string lastErrorMessage() const { return error_; }
    /// The number of rows.
    [[nodiscard]] Eigen::Index rows() const { return factor_.rows(); }
    /// The same.
    [[nodiscard]] Eigen::Index cols() const { return factor_.rows(); }
    /// Ours.
    [[nodiscard]] const Factor& get() const { return factor_; }
    /// The logarithm of the determinant's absolute value.
    [[nodiscard]] RealScalar logAbsDeterminant() const {
        return static_cast<RealScalar>(factored().log_determinant());
    }
    /// The determinant over its absolute value, or 0.
    [[nodiscard]] Scalar signDeterminant() const { return factored().determinant_sign(); }
    /// It may overflow.
    [[nodiscard]] RealScalar absDeterminant() const {
        return static_cast<RealScalar>(std::exp(factored().log_determinant()));
    }
    /// It may overflow.
    [[nodiscard]] Scalar determinant() const { return signDeterminant() * absDeterminant(); }

    /// For cholesky and ldl: L in P A P^-1 = L L^H, or L D L^H. It lasts until the next factorisation.
    [[nodiscard]] auto matrixL() const { return lower().template triangularView<Eigen::Lower>(); }
    /// Its adjoint.
    [[nodiscard]] auto matrixU() const { return lower().adjoint().template triangularView<Eigen::Upper>(); }

    /// For ldl: the diagonal of D. Throws std::invalid_argument if D has a 2 x 2 block.
    [[nodiscard]] Eigen::VectorX<Scalar> vectorD() const
        requires std::same_as<Factor, ldl<Scalar>>
    {
        const csr_matrix<Scalar> D = factored().block_diagonal();
        if (D.nnz() > D.rows()) {
            detail::fail<std::invalid_argument>("vectorD: D has a 2 x 2 pivot, and so is no vector: call "
                                                "get().block_diagonal(), or give pivot_signs");
        }
        return Eigen::Map<const Eigen::VectorX<Scalar>>(D.values().data(), D.rows());
    }

    /// For cholesky and ldl: the inverse of P.
    [[nodiscard]] Eigen::PermutationMatrix<Eigen::Dynamic> permutationPinv() const
        requires(!std::same_as<Factor, lu<Scalar>>)
    {
        const std::vector<std::int32_t> order = factored().order();
        return Eigen::PermutationMatrix<Eigen::Dynamic>(
            Eigen::Map<const Eigen::VectorXi>(order.data(), rows()));
    }
    /// P itself.
    [[nodiscard]] Eigen::PermutationMatrix<Eigen::Dynamic> permutationP() const {
        return permutationPinv().inverse();
    }

    /// Solves for each column. Throws factor_error, with the cause, if there is no factor.
    template <class Right>
    [[nodiscard]] auto solve(const Eigen::MatrixBase<Right>& B) const {
        return solved(B, [&](dense_view<Scalar> X) { factored().apply(X, X); });
    }

    /// For lu: transpose().solve(B) solves with the transpose.
    [[nodiscard]] auto transpose() const { return mirror{*this, /*conjugates=*/false}; }
    /// For lu: adjoint().solve(B) solves with the conjugate transpose.
    [[nodiscard]] auto adjoint() const { return mirror{*this, /*conjugates=*/true}; }

    /// Solves for sparse columns, a few at a time.
    template <class Right>
    [[nodiscard]] Eigen::SparseMatrix<Scalar> solve(const Eigen::SparseMatrixBase<Right>& B) const {
        constexpr Eigen::Index together = 32;
        const Eigen::SparseMatrix<Scalar> given = B;
        Eigen::SparseMatrix<Scalar> X(B.rows(), B.cols());
        for (Eigen::Index first = 0; first < B.cols(); first += together) {
            const Eigen::Index count = std::min<>(together, B.cols() - first);
            X.middleCols(first, count) =
                solve(Eigen::MatrixX<Scalar>(given.middleCols(first, count))).sparseView();
        }
        return X;
    }

private:
    using rows_type = detail::rows_view<Scalar>;

    static constexpr const char* interrupted = "the last step has ended with an exception";
    static constexpr bool reads_all = UpLo == (Eigen::Lower | Eigen::Upper);
    static_assert(reads_all || !std::same_as<Factor, lu<Scalar>>, "lu reads the whole matrix");

    struct mirror {
        const eigen_direct_solver& solver;
        bool conjugates;

        template <class Right>
        [[nodiscard]] auto solve(const Eigen::MatrixBase<Right>& B) const {
            return solved(B, [&](dense_view<Scalar> X) {
                conjugates ? solver.factored().solve_adjoint(X, X) : solver.factored().solve_transposed(X, X);
            });
        }
    };

    template <class Right>
    static Eigen::Matrix<Scalar, Eigen::Dynamic, Right::ColsAtCompileTime>
    solved(const Eigen::MatrixBase<Right>& B, detail::function_ref<void(dense_view<Scalar>)> in_place) {
        Eigen::Matrix<Scalar, Eigen::Dynamic, Right::ColsAtCompileTime> X = B;
        in_place(dense_view<Scalar>(X.data(), X.rows(), X.cols(), col_major));
        return X;
    }

    [[nodiscard]] const Factor& factored() const {
        if (!has_factor_) {
            throw factor_error("eigen_direct_solver: there is no factor, since " +
                                   (error_.empty() ? "factorize() has not been called" : error_),
                               0);
        }
        return factor_;
    }

    /// A copy of L, which is made when it is first asked for.
    struct shown_factor {
        std::mutex mutex;
        std::optional<MatrixType> L;
    };

    [[nodiscard]] const MatrixType& lower() const {
        const Factor& F = factored();
        const std::scoped_lock lock(shown_->mutex);
        if (!shown_->L) {
            const csr_matrix<Scalar> L = F.lower();
            shown_->L.emplace(eigen_view_of(L));
        }
        return *shown_->L;
    }

    /// Every step starts here, so one that throws leaves no factor.
    template <class Matrix>
    void with_rows(const Eigen::SparseMatrixBase<Matrix>& A,
                   detail::function_ref<void(const rows_type&)> use) {
        has_factor_ = false;
        error_ = interrupted;
        Eigen::SparseMatrix<Scalar, Eigen::RowMajor, typename Matrix::StorageIndex> own = A.derived();
        if constexpr (!reads_all) {
            own.prune([](Eigen::Index row, Eigen::Index col, const Scalar& /*value*/) {
                return UpLo == Eigen::Lower ? col <= row : col >= row;
            });
        }
        for (Eigen::Index row = 0; diagonal_scale_ != 1 && row < own.rows(); ++row) {
            for (typename decltype(own)::InnerIterator entry(own, row); entry; ++entry) {
                entry.valueRef() *= static_cast<RealScalar>(entry.col() == row ? diagonal_scale_ : 1);
            }
        }
        own.makeCompressed();
        detail::with_square_rows<Scalar>("eigen_direct_solver", 1, view_of(own), use);
    }

    void analyse(const rows_type& A) {
        factor_ = analyse_ ? analyse_(A) : detail::factor_access::analysed<Factor>(serial<>{}, A, {});
        error_.clear();
    }

    void factor(const rows_type& A) {
        error_ = interrupted;
        direct_options options = update_;
        if constexpr (detail::complex_number<Scalar>) {
            // To Eigen, one triangle stands for a Hermitian matrix.
            if (const detail::prepared_matrix<Scalar> given(1, A);
                options.symmetry == matrix_symmetry::general && given.part() != detail::stored_part::both &&
                given.first_not_real() == given.size()) {
                options.symmetry = matrix_symmetry::hermitian;
            }
        }
        try {
            factor_.update_values(A, options);
            shown_ = std::make_shared<shown_factor>();
            has_factor_ = true;
            error_ = detail::factor_access::is_singular(factor_) ? "the matrix is singular" : "";
        } catch (const factor_error& error) {
            error_ = error.what();
        }
    }

    /// Empty for the defaults.
    std::function<Factor(const rows_type&)> analyse_;
    direct_options update_;
    double diagonal_scale_ = 1;
    Factor factor_;
    std::shared_ptr<shown_factor> shown_;
    bool has_factor_ = false;
    std::string error_;
};

} // namespace quadsparse
