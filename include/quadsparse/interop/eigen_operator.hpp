#pragma once

#include <quadsparse/algorithms/algebra/norms.hpp>
#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/interop/eigen_arguments.hpp>

#include <Eigen/IterativeLinearSolvers>

namespace quadsparse {

namespace detail {

struct eigen_operator_access {
    template <class Operator>
    static const auto& source(const Operator& op) {
        return op.matrix_.get();
    }
    template <class Operator>
    static auto factor(const Operator& op) {
        return op.factor_;
    }
};

} // namespace detail

/// Any of our matrices, for Eigen's expressions and iterative solvers. It borrows the matrix, and so sees new
/// values at once. A solver in turn borrows the operator.
template <detail::any_matrix Matrix, execution_policy Policy = serial<>>
class eigen_operator : public Eigen::EigenBase<eigen_operator<Matrix, Policy>> {
public:
    /// The type of the values.
    using Scalar = detail::value_of<Matrix>;
    /// The type of their magnitudes.
    using RealScalar = detail::real_of<Scalar>;
    /// The type of row and column numbers.
    using StorageIndex = Eigen::Index;
    /// Known only at run time.
    static constexpr int ColsAtCompileTime = Eigen::Dynamic;
    /// There is no bound.
    static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;
    /// Eigen asks every operand for this.
    static constexpr int IsRowMajor = 0;

    /// Borrows A.
    template <detail::borrowable Given>
    eigen_operator(const Policy& policy, Given&& A) : policy_(policy), matrix_(A) {
        static_assert(std::same_as<std::remove_cvref_t<Given>, Matrix>);
    }
    /// Borrows A.
    template <detail::borrowable Given>
    explicit eigen_operator(Given&& A) : eigen_operator(Policy{}, A) {}

    /// The number of rows.
    [[nodiscard]] Eigen::Index rows() const { return static_cast<Eigen::Index>(matrix_.get().rows()); }
    /// The number of columns.
    [[nodiscard]] Eigen::Index cols() const { return static_cast<Eigen::Index>(matrix_.get().cols()); }

    /// The main diagonal.
    [[nodiscard]] Eigen::VectorX<Scalar> diagonal() const {
        const std::vector<Scalar> values = quadsparse::diagonal(matrix_.get());
        return factor_ * Eigen::VectorX<Scalar>::Map(values.data(), std::ssize(values));
    }

    /// The diagonal of adjoint() * op.
    [[nodiscard]] Eigen::VectorX<RealScalar> squared_column_norms() const {
        const auto lengths = norms(policy_, matrix_.get(), per_col, vector_norm::two);
        return (std::abs(factor_) * Eigen::VectorX<RealScalar>::Map(lengths.data(), std::ssize(lengths)))
            .cwiseAbs2();
    }

    /// An operator for the conjugate transpose, with no copy.
    [[nodiscard]] auto adjoint() const {
        decltype(auto) other = quadsparse::adjoint(matrix_.get());
        return detail::conjugated(factor_) *
               eigen_operator<std::remove_cvref_t<decltype(other)>, Policy>(policy_, other);
    }

    /// Eigen turns alpha * (op * x) into (alpha * op) * x.
    friend eigen_operator operator*(Scalar alpha, eigen_operator op) {
        op.factor_ *= alpha;
        return op;
    }

    /// The product, as an expression of Eigen's.
    template <class Dense>
    Eigen::Product<eigen_operator, Dense, Eigen::DefaultProduct>
    operator*(const Eigen::MatrixBase<Dense>& x) const {
        return {*this, x.derived()};
    }

private:
    friend detail::eigen_operator_access;
    template <class, class, class, class, int>
    friend struct Eigen::internal::generic_product_impl;

    /// y = alpha * op * x + beta * y. An operand that is strided, or an expression, goes through a copy.
    template <class X, class Y>
    void apply(Scalar alpha, const X& x, Scalar beta, Y& y) const {
        constexpr bool one_vector = X::ColsAtCompileTime == 1;
        using Plain = std::conditional_t<one_vector, Eigen::VectorX<Scalar>, Eigen::MatrixX<Scalar>>;
        const Eigen::Ref<const Plain> plain_x(x);
        const auto into = [&](auto& target) {
            if constexpr (one_vector) {
                multiply(policy_, alpha * factor_, matrix_.get(), plain_x, beta,
                         std::span(target.data(), detail::as_size(target.size())));
            } else {
                multiply(policy_, alpha * factor_, matrix_.get(), view_of(plain_x), beta, view_of(target));
            }
        };
        if constexpr (detail::eigen_dense<Y>) {
            if (y.innerStride() == 1 && (!one_vector || y.rowStride() == 1)) {
                return into(y);
            }
        }
        Plain copy = y;
        into(copy);
        y = copy;
    }

    Policy policy_;
    detail::borrowed<Matrix> matrix_;
    Scalar factor_{1};
};

/// Takes its types from its arguments.
template <detail::any_matrix Matrix>
eigen_operator(Matrix&&) -> eigen_operator<std::remove_cvref_t<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, detail::any_matrix Matrix>
eigen_operator(const Policy&, Matrix&&) -> eigen_operator<std::remove_cvref_t<Matrix>, Policy>;

/// Jacobi's method for an eigen_operator; Eigen's own class walks an Eigen matrix. As there, a zero on the
/// diagonal counts as 1, and new values take effect at the solver's next compute(). In
/// LeastSquaresConjugateGradient it takes the diagonal of the normal equations.
template <detail::number Value>
class eigen_diagonal_preconditioner : public Eigen::DiagonalPreconditioner<Value> {
public:
    eigen_diagonal_preconditioner() = default;

    /// Throws std::invalid_argument unless the operator is square.
    template <class Operator>
    eigen_diagonal_preconditioner& factorize(const Operator& op) {
        if (op.rows() != op.cols()) {
            detail::fail<std::invalid_argument>(
                "eigen_diagonal_preconditioner: the matrix is ", op.rows(), " x ", op.cols(),
                ", but only LeastSquaresConjugateGradient takes one that is not square");
        }
        invert(op.diagonal());
        return *this;
    }

    /// Builds it for this matrix. A solver calls this.
    template <class Operator>
    eigen_diagonal_preconditioner& compute(const Operator& op) {
        return factorize(op);
    }

protected:
    /// Sets the factors.
    void invert(const Eigen::VectorX<Value>& diagonal) {
        this->m_invdiag = diagonal.unaryExpr([](Value d) { return d == Value{} ? Value{1} : Value{1} / d; });
        this->m_isInitialized = true;
    }
};

namespace detail {

/// What LeastSquaresConjugateGradient gets in place of an eigen_diagonal_preconditioner.
template <number Value>
class normal_equations_preconditioner : public eigen_diagonal_preconditioner<Value> {
public:
    template <class Operator>
    normal_equations_preconditioner& factorize(const Operator& op) {
        if constexpr (requires { op.squared_column_norms(); }) {
            this->invert(op.squared_column_norms().template cast<Value>());
        } else {
            this->invert((op.cwiseAbs2().transpose() * Eigen::VectorX<real_of<Value>>::Ones(op.rows()))
                             .template cast<Value>());
        }
        return *this;
    }

    template <class Operator>
    normal_equations_preconditioner& compute(const Operator& op) {
        return factorize(op);
    }
};

} // namespace detail
} // namespace quadsparse

namespace Eigen::internal {

/// Without NestByRefBit, an expression keeps its own copy of the operator.
template <class Matrix, class Policy>
struct traits<quadsparse::eigen_operator<Matrix, Policy>>
    : traits<SparseMatrix<typename Matrix::value_type>> {
    static constexpr unsigned Flags = 0;
};

/// A preconditioner cannot tell which solver calls it, and a square matrix does not show it either.
template <class Operator, class Value>
struct traits<LeastSquaresConjugateGradient<Operator, quadsparse::eigen_diagonal_preconditioner<Value>>> {
    using MatrixType = Operator;
    using Preconditioner = quadsparse::detail::normal_equations_preconditioner<Value>;
};

template <class Matrix, class Policy, class X, int Kind>
struct generic_product_impl<quadsparse::eigen_operator<Matrix, Policy>, X, SparseShape, DenseShape, Kind>
    : generic_product_impl_base<quadsparse::eigen_operator<Matrix, Policy>, X,
                                generic_product_impl<quadsparse::eigen_operator<Matrix, Policy>, X,
                                                     SparseShape, DenseShape, Kind>> {
    using Operator = quadsparse::eigen_operator<Matrix, Policy>;

    template <class Y>
    static void evalTo(Y& y, const Operator& op, const X& x) {
        op.apply(1, x, 0, y);
    }

    template <class Y>
    static void scaleAndAddTo(Y& y, const Operator& op, const X& x, const typename Operator::Scalar& alpha) {
        op.apply(alpha, x, 1, y);
    }
};

/// alpha * (op * x) within a larger expression.
/// Eigen's own evaluator needs alpha * op to be one of its types.
template <class Left, class Right, class Plain, class Matrix, class Policy, class X>
struct evaluator<
    CwiseBinaryOp<scalar_product_op<Left, Right>, const CwiseNullaryOp<scalar_constant_op<Left>, Plain>,
                  const Product<quadsparse::eigen_operator<Matrix, Policy>, X, DefaultProduct>>>
    : evaluator<Product<quadsparse::eigen_operator<Matrix, Policy>, X, DefaultProduct>> {
    template <class Scaled>
    explicit evaluator(const Scaled& scaled)
        : evaluator<Product<quadsparse::eigen_operator<Matrix, Policy>, X, DefaultProduct>>(
              (scaled.lhs().functor()() * scaled.rhs().lhs()) * scaled.rhs().rhs()) {}
};

} // namespace Eigen::internal
