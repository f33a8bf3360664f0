// Ends with 0 if a sum, a product and a file, all of them precompiled, are right.

#include <quadsparse/quadsparse.hpp>

#include <sstream>

namespace qs = quadsparse;

int main() {
    std::stringstream file;
    qs::write_matrix_market(file, 2 * qs::identity<int>(2) + qs::from_diagonals(2, 2, {1}, {5}));
    return qs::to_qcsr(qs::read_matrix_market<int>(file)) * std::vector{1, 10} == std::vector{52, 20} ? 0 : 1;
}
