#include "direct/contender.hpp"

#include <algorithm>

namespace bench {

std::vector<direct_contender> direct_peers(matrix_class kind) {
    std::vector<direct_contender> all;
    add_cholmod(kind, all);
    if (kind != matrix_class::general) {
        add_qdldl(all);
    }
    add_pardiso(kind, all);
    add_spral(kind, all);
    add_eigen(kind, all);
    if (kind != matrix_class::definite) {
        add_klu_and_umfpack(all);
        add_mumps(kind, all);
    }
    return all;
}

void solve_refined(const problem& p, factorisation& F, std::span<const double> B, std::span<double> X,
                   int refinements) {
    F.solve(B, X);
    for (int step = 0; step < refinements; ++step) {
        const std::vector<double> R = p.residuals(B, X);
        std::vector<double> D(R.size());
        F.solve(R, D);
        std::ranges::transform(X, D, X.begin(), std::plus<>{});
    }
}

std::vector<double> dense_row_sums(const std::vector<double>& values, std::size_t rows, bool is_lower) {
    std::vector<double> sums(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t col = 0; col < rows; ++col) {
            sums[row] += is_lower && col > row ? values[col * rows + row] : values[row * rows + col];
        }
    }
    return sums;
}

} // namespace bench
