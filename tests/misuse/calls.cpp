// With a MISTAKE, this must fail to compile, with a first error that names it.

#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/spectral.hpp>

#include <vector>

namespace qs = quadsparse;

void call(const qs::csr_matrix<double>& A, const std::vector<double>& x, std::vector<double>& y,
          [[maybe_unused]] std::vector<float>& narrow, [[maybe_unused]] const qs::csr_matrix<int>& whole,
          [[maybe_unused]] std::vector<int>& counts) {
    qs::multiply(A, x, y);
#if defined(MISTAKE)
    MISTAKE;
#endif
}
