// Reads a definite matrix, multiplies, factors, solves, and prints two ones and the lowest mode.

#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/spectral.hpp>

#include <iostream>

namespace qs = quadsparse;

int main(int /*count*/, char** arguments) { // NOLINT(bugprone-exception-escape): a failure should end the run
    const auto A = qs::to_csr(qs::read_matrix_market(arguments[1]));
    const std::vector<double> b = A * std::vector(static_cast<std::size_t>(A.cols()), 1.0);
    const auto modes = qs::eigenpairs(A, 6, {.which = qs::spectrum::smallest});
    std::cout << qs::cholesky(A).solve(b)[0] << ' ' << qs::solve(A, b)[0] << ' ' << modes.values[0] << '\n';
}
