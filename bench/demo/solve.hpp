#pragma once

#include <quadsparse/formats/csr_matrix.hpp>

namespace bench {

/// Solves A x = b, where b is A times a vector of ones, and prints the report. For double and
/// std::complex<double>.
template <class Value>
void solve_and_report(const quadsparse::csr_matrix<Value>& A);

} // namespace bench
