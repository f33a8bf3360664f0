#pragma once

#include <quadsparse/quadsparse.hpp>

#include <sstream>

/// Throws unless each entry equals its mirror image, but for rounding at the size of their two diagonal
/// entries.
inline void check_symmetric(const quadsparse::csr_matrix<double>& A) {
    namespace qs = quadsparse;
    std::ostringstream fault;
    fault.precision(15);
    if (A.rows() != A.cols()) {
        fault << "the matrix is not symmetric: it is " << A.rows() << " x " << A.cols();
        throw std::invalid_argument(fault.str());
    }
    const std::vector<double> diagonal = qs::diagonal(A);
    const auto root = [&](int i) { return std::sqrt(std::abs(diagonal[static_cast<std::size_t>(i)])); };
    for (int row = 0; row < A.rows(); ++row) {
        for (const int col : A.row(row).columns) {
            const double entry = qs::at(A, row, col);
            const double image = qs::at(A, col, row);
            if (std::abs(entry - image) > 1e-12 * std::max(std::abs(entry), root(row) * root(col))) {
                fault << "the matrix is not symmetric: counting from 1, it has " << entry << " at ("
                      << row + 1 << ", " << col + 1 << "), but " << image << " at (" << col + 1 << ", "
                      << row + 1 << ")";
                throw std::invalid_argument(fault.str());
            }
        }
    }
}
