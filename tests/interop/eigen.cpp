#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/interop/eigen.hpp>
#include <quadsparse/solvers/solvers.hpp>

#include <Eigen/SparseCholesky>

namespace {

using by_rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using by_cols = Eigen::SparseMatrix<double>;
using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class Sparse>
Sparse eigen_matrix(const test::sample& s) {
    using Value = typename Sparse::Scalar;
    Sparse A(static_cast<int>(s.rows), static_cast<int>(s.cols));
    for (const test::entry& e : s.entries) {
        A.insert(static_cast<int>(e.row), static_cast<int>(e.col)) = test::value_as<Value>(e.value);
    }
    A.makeCompressed();
    return A;
}

/// Diagonally dominant, with a diagonal that varies enough for Jacobi's method to matter.
test::sample solvable(test::values kind) {
    test::sample s = test::grid(12, kind);
    for (test::entry& e : s.entries) {
        e.value = e.row == e.col ? 20.0 * static_cast<double>(1 + e.row % 40) : e.value;
    }
    return s;
}

template <class T>
concept viewable = requires(T&& A) { qs::view_of(std::forward<T>(A)); };
template <class T>
concept eigen_viewable = requires(T&& A) { qs::eigen_view_of(std::forward<T>(A)); };
template <class T>
concept makes_operator = requires(T&& A) { qs::eigen_operator(std::forward<T>(A)); };

static_assert(viewable<by_rows&> && viewable<Eigen::Map<by_cols>> && !viewable<by_rows> &&
              !viewable<MatrixXd>);
static_assert(eigen_viewable<qs::csr_view<double>> && !eigen_viewable<qs::csr_matrix<double>>);
static_assert(makes_operator<qs::csr_view<double>> && !makes_operator<qs::qcsr_matrix<double>>);

} // namespace

TEMPLATE_TEST_CASE("an Eigen matrix is viewed, and viewed back, with no copy", "[eigen]", by_rows, by_cols) {
    for (const test::sample& s :
         {test::random_matrix(7, 11, 30, test::values::distinct), test::sample{"empty", 0, 3, {}}}) {
        const auto A = eigen_matrix<TestType>(s);
        CHECK(test::holds(qs::to_csr(qs::view_of(A)), s));
        const auto back = qs::eigen_view_of(qs::view_of(A));
        CHECK(back.valuePtr() == A.valuePtr());
        CHECK(MatrixXd(back) == MatrixXd(A));
        CHECK(qs::to_csr(qs::view_of(A.transpose())) == qs::to_csr(qs::transposed(qs::view_of(A))));
    }
}

TEST_CASE("what the other library would misread is refused", "[eigen]") {
    by_rows A(2, 3);
    A.insert(0, 1) = 1;
    CHECK_ERROR(std::invalid_argument, "2 x 3 is not compressed", qs::view_of(A));
    A.makeCompressed();
    CHECK_ERROR(std::invalid_argument, "leading block", qs::view_of(A.bottomRows(1)));
    const std::vector<int> offsets{0, 2};
    const std::vector<int> columns{1, 0};
    const std::vector<double> values{5, 7};
    CHECK_ERROR(std::invalid_argument, "sorted rows",
                qs::eigen_view_of(qs::csr_view(1, 2, offsets, columns, values)));
}

TEST_CASE("Eigen's vectors and blocks go straight into multiply", "[eigen]") {
    const auto A = eigen_matrix<by_rows>(test::frame(4, 6));
    const MatrixXd X = MatrixXd::Random(6, 6);
    MatrixXd Y = MatrixXd::Zero(5, 4);
    VectorXd y(4);
    qs::multiply(qs::view_of(A), VectorXd(X.col(1)), y);
    qs::multiply(qs::view_of(A), X.col(1), Y.col(2).tail(4));
    CHECK(y.isApprox(A * X.col(1)));
    CHECK(Y.col(2).tail(4) == y);

    CHECK_ERROR(std::invalid_argument, "lie 6 apart", qs::multiply(qs::view_of(A), X.row(1), y));

    qs::multiply(qs::view_of(A), qs::view_of(X.row(1).transpose()), qs::view_of(y));
    CHECK(y.isApprox(A * X.row(1).transpose()));
    qs::multiply(qs::view_of(A), qs::view_of(X.rightCols(3)), qs::view_of(Y.block(1, 1, 4, 3)));
    CHECK(Y.block(1, 1, 4, 3).isApprox(A * X.rightCols(3)));
}

TEST_CASE("the operator honours factors, strides and aliasing", "[eigen]") {
    const auto A = eigen_matrix<by_rows>(test::random_matrix(9, 9, 40, test::values::distinct));
    const qs::eigen_operator op(qs::parallel(2), qs::view_of(A));
    const auto expressions = [](const auto& M, MatrixXd X) {
        MatrixXd Y = MatrixXd::Ones(9, 9);
        Y.col(0).noalias() = M * X.col(0);
        Y.col(1).noalias() += M * X.row(1).transpose();
        Y.col(2).noalias() -= M * (X.col(2) + X.col(3));
        Y.col(3).noalias() += 2.5 * (M * X.col(3));
        Y.col(4) = X.col(4) - (-3.0 * M) * X.col(5);
        Y.col(5) = M * Y.col(5);
        Y.col(5) = Y.col(0) - 0.85 * (M * Y.col(5));
        Y.row(6).transpose().noalias() += M * X.col(6);
        Y.rightCols(2).noalias() -= M * X.topRows(2).transpose();
        Y.topRows(3).transpose().noalias() += M * X.leftCols(3);
        return Y;
    };
    const MatrixXd X = MatrixXd::Random(9, 9);
    CHECK(expressions(op, X).isApprox(expressions(A, X)));
}

TEST_CASE("a complex operator has an adjoint", "[eigen]") {
    using complex = std::complex<double>;
    const auto A = eigen_matrix<Eigen::SparseMatrix<complex, Eigen::RowMajor>>(test::frame(4, 6));
    const Eigen::VectorXcd x = Eigen::VectorXcd::Random(4);
    const Eigen::VectorXcd y = (complex(1, 2) * qs::eigen_operator(qs::view_of(A))).adjoint() * x;
    CHECK(y.isApprox(complex(1, -2) * (A.adjoint() * x)));
}

TEST_CASE("Eigen's solvers take the same steps as on their own matrix, after new values too", "[eigen]") {
    auto A = eigen_matrix<by_rows>(solvable(test::values::symmetric));
    auto Q = qs::to_qcsr(qs::view_of(A), {.updatable = true});
    qs::eigen_operator op(Q);
    const VectorXd b = VectorXd::Random(A.rows());
    const auto compare = [&](auto&& ours, auto&& theirs) {
        const VectorXd x = ours.setTolerance(1e-12).compute(op).solve(b);
        const VectorXd expected = theirs.setTolerance(1e-12).compute(A).solve(b);
        CHECK(ours.info() == Eigen::Success);
        CHECK(x.isApprox(expected, 1e-8));
        return ours.iterations() - theirs.iterations();
    };
    using jacobi = qs::eigen_diagonal_preconditioner<double>;
    constexpr int both = Eigen::Lower | Eigen::Upper;
    CHECK(compare(Eigen::ConjugateGradient<decltype(op), both, jacobi>(),
                  Eigen::ConjugateGradient<by_rows, both>()) == 0);

    A = eigen_matrix<by_rows>(solvable(test::values::distinct));
    Q.update_values(qs::view_of(A));
    CHECK(compare(Eigen::BiCGSTAB<decltype(op), jacobi>(), Eigen::BiCGSTAB<by_rows>()) == 0);
    compare(Eigen::LeastSquaresConjugateGradient<decltype(op), Eigen::IdentityPreconditioner>(),
            Eigen::BiCGSTAB<by_rows>());
}

TEST_CASE("the least-squares solver gives Eigen's own answer, whatever the shape", "[eigen]") {
    for (const std::size_t rows : {120U, 30U, 60U}) {
        by_cols A = eigen_matrix<by_cols>(test::random_matrix(rows, 60, 20 * rows, test::values::distinct));
        A = A * VectorXd::LinSpaced(60, 1, 30).asDiagonal();
        const VectorXd b = VectorXd::Random(A.rows());
        const auto solution = [&](auto&& solver, const auto& M) {
            VectorXd x = solver.setTolerance(1e-12).setMaxIterations(1000).compute(M).solve(b);
            CHECK(solver.info() == Eigen::Success);
            return x;
        };
        using jacobi = qs::eigen_diagonal_preconditioner<double>;
        const qs::eigen_operator op(qs::view_of(A));
        const VectorXd expected = solution(Eigen::LeastSquaresConjugateGradient<by_cols>(), A);
        CHECK(solution(Eigen::LeastSquaresConjugateGradient<std::remove_const_t<decltype(op)>, jacobi>(), op)
                  .isApprox(expected, 1e-6));
        CHECK(solution(Eigen::LeastSquaresConjugateGradient<by_cols, jacobi>(), A).isApprox(expected, 1e-6));
    }
}

TEMPLATE_TEST_CASE("our preconditioners work in Eigen's solvers", "[eigen]", qs::jacobi<double>,
                   qs::gauss_seidel<double>, qs::incomplete_cholesky<double>, qs::incomplete_lu<double>,
                   qs::multigrid<double>) {
    using wrapped = qs::eigen_preconditioner<TestType>;
    const test::sample s = test::diffusion(30, 2, {.across = 3});
    const auto E = eigen_matrix<by_cols>(s);
    const auto A = test::csr_of(s);
    const VectorXd b = VectorXd::LinSpaced(E.rows(), -1, 3).array().sin();
    VectorXd x = VectorXd::Zero(E.rows());
    const int own_steps = qs::conjugate_gradients(A, b, x, TestType(A)).steps;

    Eigen::ConjugateGradient<by_cols, Eigen::Lower | Eigen::Upper, wrapped> solver;
    solver.preconditioner().configure(qs::parallel(2));
    CHECK(VectorXd(solver.compute(E).setTolerance(1e-8).solve(b)).isApprox(x, 1e-6));
    CHECK(std::abs(solver.iterations() + 1 - own_steps) <= 1);

    qs::eigen_operator op = 2.0 * qs::eigen_operator(A);
    CHECK(VectorXd(Eigen::BiCGSTAB<decltype(op), wrapped>(op).setTolerance(1e-8).solve(2 * b))
              .isApprox(x, 1e-6));

    const by_cols empty(3, 3);
    CHECK(solver.compute(empty).info() == Eigen::NumericalIssue);
    CHECK_ERROR(std::invalid_argument, "row 0 is zero or missing", solver.preconditioner().get().rows());
}

TEMPLATE_TEST_CASE("Eigen's incomplete factors work with our operator, and in our methods", "[eigen]",
                   Eigen::IncompleteCholesky<double>, Eigen::IncompleteLUT<double>) {
    const test::sample s = test::diffusion(20, 2);
    const auto E = eigen_matrix<by_cols>(s);
    const auto Q = qs::to_qcsr(test::csr_of(s));
    const VectorXd b = VectorXd::Ones(E.rows());
    qs::eigen_operator op(Q);
    Eigen::BiCGSTAB<by_cols, TestType> theirs(E);
    Eigen::BiCGSTAB<decltype(op), qs::eigen_factorization<TestType>> mixed(op);
    const VectorXd expected = theirs.setTolerance(1e-9).solve(b);
    CHECK(VectorXd(mixed.setTolerance(1e-9).solve(b)).isApprox(expected, 1e-8));
    CHECK(mixed.iterations() == theirs.iterations());

    VectorXd x = VectorXd::Zero(E.rows());
    CHECK(qs::bicgstab(Q, b, x, qs::eigen_factorization<TestType>(Q)).steps <= theirs.iterations());
    CHECK(x.isApprox(expected, 1e-7));
    const qs::eigen_factorization<Eigen::IncompleteLUT<double>> failed(qs::csr_matrix<double>(400, 400));
    CHECK_ERROR(std::invalid_argument, "could not factor", qs::gmres(Q, VectorXd(2 * b), x, failed));
}

TEST_CASE("an Eigen program switches to our Cholesky by one type", "[eigen]") {
    const auto A = eigen_matrix<by_cols>(test::diffusion(9, 2));
    const MatrixXd B = MatrixXd::Random(A.rows(), 3);
    const Eigen::SimplicialLLT<by_cols> theirs(A);
    qs::eigen_direct_solver<qs::cholesky<double>> ours(A);
    REQUIRE(ours.info() == Eigen::Success);
    CHECK((ours.solve(B) - theirs.solve(B)).norm() < 1e-13);
    CHECK((MatrixXd(ours.solve(A)) - MatrixXd::Identity(A.rows(), A.cols())).norm() < 1e-13);
    CHECK(std::abs(ours.determinant() / theirs.determinant() - 1) < 1e-12);

    const by_cols lower = A.triangularView<Eigen::Lower>();
    ours.configure(qs::parallel(2));
    ours.analyzePattern(-lower);
    CHECK_ERROR(qs::factor_error, "there is no factor", ours.solve(B));
    CHECK(ours.factorize(-lower).info() == Eigen::NumericalIssue);
    const VectorXd x = ours.factorize(2 * lower).solve(B.col(1));
    CHECK((ours.info() == Eigen::Success && (2 * A * x - B.col(1)).norm() < 1e-13));

    qs::eigen_direct_solver<qs::ldl<double>> indefinite(-lower);
    CHECK((A * indefinite.solve(B) + B).norm() < 1e-13);
    qs::eigen_direct_solver<qs::lu<double>> general(lower);
    CHECK((lower * general.solve(B) - B).norm() < 1e-13);
    CHECK(general.factorize(0 * lower).info() == Eigen::NumericalIssue);
}

TEST_CASE("the direct solver shows its factors as Eigen's do", "[eigen]") {
    const auto A = eigen_matrix<by_cols>(test::diffusion(7, 2));
    const VectorXd b = VectorXd::Random(A.rows());
    qs::eigen_direct_solver<qs::cholesky<double>> definite(A);
    for (const double factor : {1.0, 3.0}) {
        definite.factorize(factor * A);
        const by_cols L = definite.matrixL();
        CHECK(MatrixXd(L * L.transpose())
                  .isApprox(definite.permutationP() * MatrixXd(factor * A) * definite.permutationPinv()));
    }
    const VectorXd whitened = definite.matrixL().solve(VectorXd(definite.permutationP() * b));
    CHECK(definite.solve(b).isApprox(definite.permutationPinv() *
                                     VectorXd(definite.matrixU().solve(whitened))));

    const qs::eigen_direct_solver<qs::ldl<double>> negative(-A);
    const MatrixXd L = by_cols(negative.matrixL());
    CHECK((L * negative.vectorD().asDiagonal() * L.transpose())
              .isApprox(negative.permutationP() * MatrixXd(-A) * negative.permutationPinv()));
    const qs::eigen_direct_solver<qs::ldl<double>> paired(
        eigen_matrix<by_cols>(test::dense_sample({{0, 1}, {1, 0}})));
    CHECK_ERROR(std::invalid_argument, "2 x 2 pivot", paired.vectorD());
}

TEST_CASE("a triangle that Eigen would not read is not read", "[eigen]") {
    const auto A = eigen_matrix<by_cols>(test::diffusion(20, 2));
    const by_cols spoilt = A + 3 * by_cols(A.triangularView<Eigen::StrictlyLower>());
    const VectorXd b = A * VectorXd::Ones(A.rows());
    CHECK(qs::eigen_direct_solver<qs::cholesky<double>, Eigen::Upper>(spoilt).solve(b).isOnes(1e-12));
    CHECK(qs::eigen_direct_solver<qs::cholesky<double>>(spoilt).info() == Eigen::NumericalIssue);

    using wrapped = qs::eigen_preconditioner<qs::multigrid<double>>;
    Eigen::ConjugateGradient<by_cols, Eigen::Lower | Eigen::Upper, wrapped> whole(A);
    Eigen::ConjugateGradient<by_cols, Eigen::Upper, wrapped> half(spoilt);
    CHECK(VectorXd(half.solve(b)).isApprox(VectorXd(whole.solve(b)), 1e-12));
    CHECK(half.iterations() == whole.iterations());

    using complex = std::complex<double>;
    const auto lower = eigen_matrix<Eigen::SparseMatrix<complex>>(
        test::sample{"lower", 2, 2, {{0, 0, 2}, {1, 0, {0, 1}}, {1, 1, 3}}});
    CHECK(std::abs(qs::eigen_direct_solver<qs::ldl<complex>>(lower).determinant() - 5.0) < 1e-13);
}

TEST_CASE("the direct solver keeps its settings, and never an old factor", "[eigen]") {
    using solver = qs::eigen_direct_solver<qs::ldl<double>>;
    const auto A = eigen_matrix<solver::MatrixType>(test::dense_sample({{1, 2}, {2, 4}}));
    solver ours(A);
    CHECK((ours.info() == Eigen::NumericalIssue && ours.lastErrorMessage() == "the matrix is singular"));

    bool cancels = false;
    ours.setShift(-3, 2).configure(qs::serial{}, {.progress = [&](double /*share*/) {
                                       if (cancels) {
                                           throw std::bad_alloc();
                                       }
                                   }});
    CHECK((ours.compute(A).info() == Eigen::Success && ours.signDeterminant() == -1));
    CHECK(std::abs(ours.logAbsDeterminant() - std::log(9)) < 1e-14);
    cancels = true;
    CHECK_THROWS_AS(ours.factorize(A), std::bad_alloc);
    CHECK(ours.info() == Eigen::NumericalIssue);
    CHECK_ERROR(qs::factor_error, "there is no factor", ours.solve(VectorXd::Ones(2)));

    const qs::eigen_direct_solver<qs::lu<double>> general(
        eigen_matrix<by_cols>(test::dense_sample({{1, 1}, {0, 1}})));
    CHECK(general.transpose().solve(Eigen::Vector2d(1, 2)).isOnes());
}
