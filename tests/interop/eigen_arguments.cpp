// Eigen's own types as the arguments of our functions.

#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/interop/eigen.hpp>
#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/spectral.hpp>

#include <Eigen/Eigenvalues>

namespace eigen_arguments {

using by_rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using by_cols = Eigen::SparseMatrix<double>;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using csr = qs::csr_matrix<double>;

static_assert(!qs::matrix<by_cols>);
static_assert(std::same_as<decltype(csr() * VectorXd()), VectorXd>);
static_assert(std::same_as<decltype(csr() * VectorXd::Ones(1)), VectorXd>);
static_assert(std::same_as<decltype(csr() * MatrixXd()), MatrixXd>);
static_assert(std::same_as<decltype(csr() * Eigen::Vector3d()), std::vector<double>>);
static_assert(std::same_as<decltype(csr() * VectorXd().head(1)), std::vector<double>>);
static_assert(std::convertible_to<MatrixXd&, qs::dense_view<double>> &&
              !std::convertible_to<const MatrixXd&, qs::dense_view<double>>);
static_assert(!std::convertible_to<MatrixXd, qs::dense_view<const double>>);

template <class Sparse>
static Sparse uncompressed(const test::sample& s) {
    Sparse A(static_cast<int>(s.rows), static_cast<int>(s.cols));
    for (const test::entry& e : s.entries) {
        A.insert(static_cast<int>(e.row), static_cast<int>(e.col)) =
            test::value_as<typename Sparse::Scalar>(e.value);
    }
    REQUIRE_FALSE(A.isCompressed());
    return A;
}

static MatrixXd dense_of(const test::sample& s) {
    MatrixXd D = MatrixXd::Zero(static_cast<int>(s.rows), static_cast<int>(s.cols));
    for (const test::entry& e : s.entries) {
        D(static_cast<int>(e.row), static_cast<int>(e.col)) = e.value.real();
    }
    return D;
}

template <class Visit>
static void for_each_kind(const test::sample& s, const Visit& visit) {
    by_cols E = uncompressed<by_cols>(s);
    by_rows R = uncompressed<by_rows>(s);
    visit(E);
    visit(R);
    E.makeCompressed();
    R.makeCompressed();
    visit(E);
    visit(R);
    visit(Eigen::Map<const by_cols>(E.rows(), E.cols(), E.nonZeros(), E.outerIndexPtr(), E.innerIndexPtr(),
                                    E.valuePtr()));
    visit(2 * E - E);
}

TEST_CASE("products and conversions take each kind of Eigen's sparse matrices", "[eigen]") {
    const test::sample s = test::random_matrix(30, 20, 150, test::values::distinct);
    const MatrixXd D = dense_of(s);
    const VectorXd x = VectorXd::LinSpaced(20, -1, 2);
    const MatrixXd X = D.transpose();
    for_each_kind(s, [&](const auto& E) {
        CHECK(test::holds(qs::to_csr(E), s));
        CHECK(test::holds(qs::to_csr(qs::to_qcsr(E)), s));
        CHECK(qs::at(E, s.entries[5].row, s.entries[5].col) == s.entries[5].value.real());
        CHECK(qs::multiply(E, x).isApprox(D * x));
        CHECK(qs::multiply(qs::transposed(E), D).isApprox(X * D));
        MatrixXd Y(30, 30);
        qs::multiply(qs::parallel{}, E, X, Y);
        CHECK(Y.isApprox(D * X));
        qs::multiply(X, E, Y.topLeftCorner(20, 20));
        CHECK(Y.topLeftCorner(20, 20).isApprox(X * D));
    });
    const by_cols E = D.sparseView();
    CHECK(qs::to_csr(E.middleCols(3, 5)) == qs::to_block(E, 0, 3, 30, 5));
    CHECK(qs::to_csr(E.transpose()) == qs::transposed(E));

    using complexes = Eigen::SparseMatrix<std::complex<double>>;
    const complexes Z = uncompressed<complexes>(s);
    const Eigen::VectorXcd z = Z * x;
    CHECK(qs::multiply(qs::adjoint(Z), z).isApprox(Eigen::MatrixXcd(Z).adjoint() * z));
}

TEST_CASE("solvers take Eigen's matrices and vectors", "[eigen]") {
    const test::sample s = test::diffusion(6, 2, {.flow = 0.5});
    const MatrixXd inverse = dense_of(s).inverse();
    const VectorXd b = VectorXd::LinSpaced(36, -1, 2);
    for_each_kind(s, [&](const auto& E) {
        CHECK(qs::solve(E, b).isApprox(inverse * b, 1e-7));
        CHECK(qs::least_squares(E, -b).isApprox(-inverse * b, 1e-7));
        CHECK(qs::solver(E).solve(b).isApprox(inverse * b, 1e-7));
        qs::lu F(E);
        F.update_values(E);
        CHECK(F.solve(MatrixXd::Identity(36, 36)).isApprox(inverse));
        VectorXd x = VectorXd::Zero(36);
        CHECK(qs::gmres(E, b, x, qs::incomplete_lu(E)).converged);
        CHECK(x.isApprox(inverse * b, 1e-7));
    });
    const test::sample symmetric = test::diffusion(6, 2);
    const VectorXd values = Eigen::SelfAdjointEigenSolver<MatrixXd>(dense_of(symmetric)).eigenvalues();
    for_each_kind(symmetric, [&](const auto& E) {
        CHECK(std::abs(qs::eigenpairs(E, 1).values[0] - values[35]) < 1e-7);
        CHECK(std::abs(qs::eigenpairs(E, E, 1).values[0] - 1) < 1e-7);
        CHECK(std::abs(qs::singular_triplets(E, 1).values[0] - values[35]) < 1e-7);
        CHECK(std::abs(qs::cholesky(E).log_determinant() - values.array().log().sum()) < 1e-9);
    });
}

TEST_CASE("a selfadjointView stands for the whole matrix", "[eigen]") {
    const test::sample s = test::diffusion(4, 2);
    const by_cols lower = MatrixXd(dense_of(s).triangularView<Eigen::Lower>()).sparseView();
    const auto whole = lower.selfadjointView<Eigen::Lower>();
    CHECK(test::holds(qs::to_csr(whole), s));
    CHECK(qs::at(whole, 0, 1) == -1);
    CHECK(qs::solve(whole, dense_of(s)).isIdentity(1e-9));
    CHECK(qs::eigenpairs(whole, 1).converged);
}

TEST_CASE("a symmetric column-major matrix is read in place", "[eigen]") {
    const auto is_read_in_place = [](const by_cols& E) {
        return qs::detail::with_sorted_rows(
            E, [&](const auto& rows) { return rows.values().data() == E.valuePtr(); });
    };
    CHECK(is_read_in_place(dense_of(test::diffusion(4, 2)).sparseView()));
    CHECK_FALSE(is_read_in_place(dense_of(test::diffusion(4, 2, {.flow = 1})).sparseView()));
}

TEST_CASE("an operator with one of our matrices is ours, and any other stays Eigen's", "[eigen]") {
    using namespace qs;
    const test::sample s = test::diffusion(3, 2, {.flow = 1});
    const MatrixXd D = dense_of(s);
    const by_cols E = D.sparseView();
    const csr A = test::csr_of(s);
    const auto Q = to_qcsr(E);
    const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> R = D.leftCols(4);
    CHECK((Q * D).isApprox(D * D));
    CHECK((Q * R).isApprox(D * R));
    CHECK((Q * D.row(1).transpose()).isApprox(D * D.row(1).transpose()));
    CHECK(A + E == 2 * A);
    CHECK(E * A == A * A);
    static_assert(std::derived_from<decltype(2 * E + E * E),
                                    Eigen::SparseMatrixBase<std::remove_const_t<decltype(2 * E + E * E)>>>);
    CHECK(MatrixXd(2 * E + E * E).isApprox(2 * D + D * D));
}

TEST_CASE("every other call gives for Eigen's types what it does for ours", "[eigen]") {
    const test::sample s = test::diffusion(3, 2, {.flow = 1});
    const MatrixXd D = dense_of(s);
    const by_cols E = D.sparseView();
    const csr A = test::csr_of(s);
    const auto same = [&](const auto& call) { return call(E) == call(A); };
#define CHECK_SAME(...) CHECK(same([&](const auto& M) { return __VA_ARGS__; }))
    const Eigen::VectorXi order = Eigen::VectorXi::LinSpaced(9, 8, 0);
    const VectorXd b = D.col(4);
    CHECK_SAME(qs::add(2, M, 3, M));
    CHECK_SAME(qs::multiply(M, M));
    CHECK_SAME(qs::masked_multiply(M, M, M));
    CHECK_SAME(qs::multiply_elements(M, M));
    CHECK_SAME(qs::kronecker(M, M));
    CHECK_SAME(qs::norm(M, qs::matrix_norm::one));
    CHECK_SAME(qs::reduce(M, qs::per_row, 0.0, std::plus<>{}));
    CHECK_SAME(qs::diagonal(M));
    CHECK_SAME(qs::to_dense(M, qs::row_major));
    CHECK_SAME(qs::to_coo(M));
    CHECK_SAME(qs::to_triangle(M, qs::triangle::lower));
    CHECK_SAME(qs::to_value_type<float>(M));
    CHECK_SAME(qs::pruned(M, 1.5));
    CHECK_SAME(qs::select(M, order, qs::all));
    CHECK_SAME(qs::permuted(M, order));
    CHECK_SAME(qs::stack_cols(M, qs::stack_rows(M)));
    CHECK_SAME(qs::from_blocks<double>({{M, {}}, {{}, M}}));
    CHECK_SAME(qs::bandwidth(M));
    CHECK_SAME(qs::minimum_degree(M));
    CHECK_SAME(qs::reverse_cuthill_mckee(M));
    CHECK_SAME(qs::strong_components(M).label);
    CHECK_SAME(qs::connected_components(M).label);
    CHECK_SAME(qs::breadth_first(M, 0).distance);
    CHECK_SAME(qs::to_minimal_quadtree(M).bit_count());

    CHECK_SAME((*++qs::entries(M).begin()).value);
#undef CHECK_SAME
    CHECK(same([&](const auto& M) {
        std::vector<double> x(9);
        std::vector<double> y(9);
        qs::triangular_solve(M, qs::triangle::lower, b, x);
        qs::triangular_plan(M, qs::triangle::upper).solve(x, x);
        qs::multiply(qs::max_plus, M, x, y);
        return y;
    }));
    CHECK(same([&](const auto& M) {
        std::ostringstream text;
        qs::write_matrix_market(text, M);
        qs::write_quadtree_file(text, M);
        qs::write_spy_svg(text, M);
        return text.str();
    }));
    CHECK(same([&](const auto& M) {
        const qs::dirichlet_plan fixed(M, order.head(2));
        return fixed.matrix();
    }));
    CHECK(qs::shortest_paths(E.cwiseAbs(), 0).distance[8] == 4);
    auto Q = qs::to_qcsr(2 * A, {.updatable = true});
    Q.update_values(E);
    CHECK(Q == A);
    CHECK(qs::from_dense(D) == A);
    CHECK(qs::diagonal(qs::from_diagonals(9, 9, {0}, {b})) == std::vector(b.begin(), b.end()));
    CHECK(qs::from_triplets(9, 9, order, order, b.reverse().eval()) == qs::from_diagonal(b));
    CHECK(qs::from_csr(9, 9, Eigen::VectorXi::LinSpaced(10, 0, 9).eval(), order.reverse().eval(), b) ==
          qs::from_diagonal(b));
    qs::coo_matrix<double> coo(9, 9);
    qs::add_block(coo, order.reverse().eval(), D);
    CHECK(qs::pruned(coo) == A);
    std::stringstream text;
    qs::write_matrix_market(text, D);
    CHECK(qs::pruned(qs::read_matrix_market(text)) == A);
}

} // namespace eigen_arguments
