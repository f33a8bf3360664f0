// Multiplies a matrix by a vector of ones: the Matrix Market file given, or a small one built here.

#include "command_line.hpp"

#include <quadsparse/quadsparse.hpp>

#include <iostream>
#include <numeric>
#include <vector>

namespace qs = quadsparse;

namespace {

int multiply_by_ones(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const auto A = files.empty() ? qs::to_qcsr(qs::from_diagonals(1000, 1000, {-1, 0, 1}, {-1.0, 2.0, -1.0}))
                                 : qs::to_qcsr(qs::read_matrix_market(files[0]));
    const std::vector<double> y = A * std::vector(static_cast<std::size_t>(A.cols()), 1.0);

    std::cout.precision(15);
    std::cout << A.rows() << " x " << A.cols() << ", " << A.nnz() << " entries in " << A.bytes() << " bytes\n"
              << "sum of y: " << std::accumulate(y.begin(), y.end(), 0.0) << '\n';
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, "usage: first_product [FILE.mtx]\n", 1, multiply_by_ones);
}
