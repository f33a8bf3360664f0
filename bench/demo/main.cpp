// The second half of the demo: it solves the system whose product the first half has timed.

#include "demo/solve.hpp"
#include "matrices/sources.hpp"

#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: quadsparse_demo_solve FILE | NAME[:SCALE]\n";
        return 2;
    }
    const bench::matrix_source source = bench::find_sources(argv[1]).at(0);
    const bench::any_matrix matrix = source.load();
    if (std::visit([](const auto& A) { return A.rows() != A.cols(); }, matrix)) {
        std::cout << '\n'
                  << source.name
                  << " is not square, so the demo solves no system. qs::least_squares takes such a matrix.\n";
    } else if (source.complex) {
        bench::solve_and_report(std::get<quadsparse::csr_matrix<std::complex<double>>>(matrix));
    } else {
        bench::solve_and_report(std::get<quadsparse::csr_matrix<double>>(matrix));
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "quadsparse_demo_solve: " << error.what() << '\n';
    return 2;
}
