#include "command_line.hpp"
#include "grid_laplacian.hpp"

#include <quadsparse/interop/eigen.hpp>
#include <quadsparse/quadsparse.hpp>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: eigen_solver [A.mtx]

Solves A x = A 1 with Eigen's BiCGSTAB on quadsparse's product, and checks x with Eigen's own product.
Without A.mtx, A is the Laplacian of a 100 x 100 grid.
)";

int solve(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const auto given =
        files.empty() ? grid_laplacian(100) : qs::to_csr(qs::read_matrix_market<double>(files[0]));
    if (given.rows() != given.cols()) {
        throw std::invalid_argument("the matrix is not square");
    }
    // The matrix as an Eigen program holds it.
    const Eigen::SparseMatrix<double> A = qs::eigen_view_of(given);
    const Eigen::VectorXd b = A * Eigen::VectorXd::Ones(A.cols());

    const auto Q = qs::to_qcsr(A);
    qs::eigen_operator op(qs::parallel{}, Q);
    Eigen::BiCGSTAB<decltype(op), qs::eigen_diagonal_preconditioner<double>> solver(op);
    const Eigen::VectorXd x = solver.setTolerance(1e-10).solve(b);

    const double residual = (b - A * x).norm();
    const bool converged = solver.info() == Eigen::Success && residual <= 1e-8 * b.norm();
    std::cout << (converged ? "converged" : "gave up") << " after " << solver.iterations()
              << " steps, at a residual of " << residual << '\n';
    return converged ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, solve);
}
