#include "check_symmetric.hpp"
#include "command_line.hpp"
#include "grid_laplacian.hpp"

#include <quadsparse/interop/spectra.hpp>
#include <quadsparse/quadsparse.hpp>

#include <Spectra/SymEigsSolver.h>

#include <iomanip>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: spectra_eigenvalues [A.mtx]

Prints the largest eigenvalues of a symmetric matrix, from Spectra's solver on quadsparse's product.
Without A.mtx, A is the Laplacian of a 30 x 30 grid.
)";

int solve(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const auto A = files.empty() ? grid_laplacian(30) : qs::to_csr(qs::read_matrix_market<double>(files[0]));
    check_symmetric(A);
    if (A.rows() < 2) {
        throw std::invalid_argument("the matrix has fewer than two rows");
    }
    const auto Q = qs::to_qcsr(A);
    qs::spectra_operator op(qs::parallel{}, Q);
    Spectra::SymEigsSolver<decltype(op)> solver(op, std::min(4, A.rows() - 1), std::min(30, A.rows()));
    solver.init();
    solver.compute(Spectra::SortRule::LargestAlge);
    if (solver.info() != Spectra::CompInfo::Successful) {
        throw std::runtime_error("the solver did not converge");
    }
    std::cout << "after " << solver.num_operations() << " products:\n"
              << std::setprecision(9) << solver.eigenvalues() << '\n';
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, solve);
}
