#pragma once

// Preconditioners across the border, in both directions.

#include <quadsparse/interop/eigen_operator.hpp>
#include <quadsparse/system/square_rows.hpp>

#include <functional>

#include <optional>

namespace quadsparse {
namespace detail {

/// Calls use(A) with our own form of what an Eigen solver holds.
template <class Given, class Use>
void with_solver_matrix(const Given& given, const Use& use) {
    if constexpr (requires { given.squared_column_norms(); }) {
        const auto factor = eigen_operator_access::factor(given);
        if (factor == decltype(factor){1}) {
            use(eigen_operator_access::source(given));
        } else {
            auto scaled = to_csr<std::int64_t>(eigen_operator_access::source(given));
            std::ranges::transform(scaled.values(), scaled.values().begin(),
                                   [&](auto value) { return factor * value; });
            use(scaled);
        }
    } else {
        const Eigen::SparseMatrix<typename Given::Scalar, Eigen::RowMajor, typename Given::StorageIndex>
            by_rows = given;
        use(view_of(by_rows));
    }
}

/// IncompleteCholesky names its scalar type only through that of its vectors.
template <class EigenPreconditioner>
struct scalar_holder : std::type_identity<EigenPreconditioner> {};
template <class EigenPreconditioner>
    requires requires { typename EigenPreconditioner::VectorSx; }
struct scalar_holder<EigenPreconditioner> : std::type_identity<typename EigenPreconditioner::VectorSx> {};

} // namespace detail

/// One of our preconditioners, such as qs::multigrid<double>, for Eigen's iterative solvers, on their own
/// matrices or on an eigen_operator. It reads the triangle that the solver reads. Where our constructor would
/// throw, info() is NumericalIssue.
template <class Preconditioner>
class eigen_preconditioner {
public:
    /// The type of the values.
    using Scalar = typename Preconditioner::value_type;

    /// Sets the arguments that compute() passes on: any policy, and any options.
    template <execution_policy Policy, class... Options>
    void configure(const Policy& policy, const Options&... options) {
        build_ = [=](const rows& A) { return Preconditioner(policy, A, options...); };
    }

    /// Takes the pattern of this matrix, where that can be analysed alone.
    template <class Matrix>
    eigen_preconditioner& analyzePattern(const Matrix& /*A*/) {
        return *this;
    }

    /// Takes the values of this matrix.
    template <class Matrix>
    eigen_preconditioner& factorize(const Matrix& A) {
        built_.reset();
        try {
            detail::with_solver_matrix(A, [&](const auto& own) {
                detail::with_square_rows<Scalar>("eigen_preconditioner", 1, own,
                                                 [&](const rows& sorted) { built_.emplace(build_(sorted)); });
            });
            error_.clear();
        } catch (const std::invalid_argument& error) {
            error_ = error.what();
        }
        return *this;
    }

    /// Builds it for this matrix. A solver calls this.
    template <class Matrix>
    eigen_preconditioner& compute(const Matrix& A) {
        return factorize(A);
    }

    /// NumericalIssue if compute() has refused the matrix.
    [[nodiscard]] Eigen::ComputationInfo info() const {
        return error_.empty() ? Eigen::Success : Eigen::NumericalIssue;
    }

    /// Ours. Throws std::invalid_argument, with the cause, unless compute() has succeeded.
    [[nodiscard]] const Preconditioner& get() const {
        if (!built_) {
            throw std::invalid_argument(error_.empty() ? "eigen_preconditioner: compute() has not been called"
                                                       : error_);
        }
        return *built_;
    }

    /// Applies it to one vector.
    template <class Right>
    [[nodiscard]] Eigen::VectorX<Scalar> solve(const Eigen::MatrixBase<Right>& r) const {
        Eigen::VectorX<Scalar> z = r;
        get().apply(z, z);
        return z;
    }

private:
    using rows = detail::rows_view<Scalar>;

    std::function<Preconditioner(const rows&)> build_ = [](const rows& A) { return Preconditioner(A); };
    std::optional<Preconditioner> built_;
    std::string error_;
};

/// One of Eigen's preconditioners, such as IncompleteCholesky<double> or IncompleteLUT<double>, for a solver
/// on an eigen_operator. It is computed from a copy of the matrix, which is then freed. With apply(), our
/// methods take it too.
template <class EigenPreconditioner>
class eigen_factorization : public EigenPreconditioner {
public:
    /// The type of the values.
    using Scalar = typename detail::scalar_holder<EigenPreconditioner>::type::Scalar;

    eigen_factorization() = default;

    /// From an eigen_operator or any of our matrices.
    template <class Matrix>
        requires(!std::derived_from<Matrix, EigenPreconditioner>)
    explicit eigen_factorization(const Matrix& A) {
        compute(A);
    }

    /// Takes the pattern of this matrix, where that can be analysed alone.
    template <class Matrix>
    eigen_factorization& analyzePattern(const Matrix& A) {
        EigenPreconditioner::analyzePattern(copy_of(A));
        return *this;
    }

    /// Takes the values of this matrix.
    template <class Matrix>
    eigen_factorization& factorize(const Matrix& A) {
        EigenPreconditioner::factorize(copy_of(A));
        return *this;
    }

    /// Builds it for this matrix. A solver calls this.
    template <class Matrix>
    eigen_factorization& compute(const Matrix& A) {
        EigenPreconditioner::compute(copy_of(A));
        return *this;
    }

    /// Solves for z. Throws std::invalid_argument if Eigen could not factor the matrix.
    void apply(std::span<const Scalar> r, std::span<Scalar> z) const {
        if (this->info() != Eigen::Success) {
            throw std::invalid_argument("eigen_factorization: Eigen could not factor the matrix");
        }
        if (std::ssize(r) != this->rows() || z.size() != r.size()) {
            detail::fail<std::invalid_argument>("eigen_factorization: r has ", r.size(),
                                                " elements and z has ", z.size(), ", but A is ", this->rows(),
                                                " x ", this->rows());
        }
        const Eigen::VectorX<Scalar> solved =
            this->solve(Eigen::VectorX<Scalar>::Map(r.data(), std::ssize(r)));
        std::ranges::copy(solved, z.begin());
    }

private:
    template <class Matrix>
    static Eigen::SparseMatrix<Scalar> copy_of(const Matrix& A) {
        Eigen::SparseMatrix<Scalar> copy;
        const auto take = [&](const auto& own) {
            const auto sorted = to_csr<detail::index_of<decltype(own)>>(own);
            copy = eigen_view_of(sorted);
        };
        if constexpr (detail::any_matrix<Matrix>) {
            take(A);
        } else {
            detail::with_solver_matrix(A, take);
        }
        return copy;
    }
};

namespace detail {

/// What a solver that reads one triangle gets in place of an eigen_preconditioner.
template <class Preconditioner, int UpLo>
class triangle_preconditioner : public eigen_preconditioner<Preconditioner> {
public:
    template <class Matrix>
    triangle_preconditioner& factorize(const Matrix& A) {
        using whole =
            Eigen::SparseMatrix<typename Matrix::Scalar, Eigen::ColMajor, typename Matrix::StorageIndex>;
        eigen_preconditioner<Preconditioner>::factorize(whole(A.template selfadjointView<UpLo>()));
        return *this;
    }

    template <class Matrix>
    triangle_preconditioner& compute(const Matrix& A) {
        return factorize(A);
    }
};

template <class Matrix, int UpLo, class Own>
struct symmetric_solver_traits {
    using MatrixType = Matrix;
    using Preconditioner = std::conditional_t<UpLo == (Eigen::Lower | Eigen::Upper),
                                              eigen_preconditioner<Own>, triangle_preconditioner<Own, UpLo>>;
};

} // namespace detail
} // namespace quadsparse

namespace Eigen {

template <class, int, class>
class MINRES;

namespace internal {

/// A solver does not tell its preconditioner which triangle counts.
template <class Matrix, int UpLo, class Own>
struct traits<ConjugateGradient<Matrix, UpLo, quadsparse::eigen_preconditioner<Own>>>
    : quadsparse::detail::symmetric_solver_traits<Matrix, UpLo, Own> {};

template <class Matrix, int UpLo, class Own>
struct traits<MINRES<Matrix, UpLo, quadsparse::eigen_preconditioner<Own>>>
    : quadsparse::detail::symmetric_solver_traits<Matrix, UpLo, Own> {};

} // namespace internal
} // namespace Eigen
