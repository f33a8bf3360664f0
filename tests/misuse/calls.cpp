// With a MISTAKE, this must fail to compile, with a short message that names it.

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/algorithms/residual.hpp>
#include <quadsparse/algorithms/structure/select.hpp>
#if defined(WITH_SOLVERS)
#include <quadsparse/solvers/conjugate_gradients.hpp>
#endif

#include <vector>

namespace qs = quadsparse;

void call(const qs::csr_matrix<double>& A, const std::vector<double>& x, std::vector<double>& y,
          [[maybe_unused]] std::vector<float>& narrow) {
    qs::multiply(A, x, y);
#if defined(MISTAKE)
    MISTAKE;
#endif
}
