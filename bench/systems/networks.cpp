// Random systems with very sparse factors.

#include "systems/systems.hpp"

#include <quadsparse/convert/to_csr.hpp>

#include <random>

namespace bench {
namespace {

namespace qs = quadsparse;

/// A network of `rows` nodes: a random tree with a few short loops. With `skew`, a branch conducts better one
/// way.
matrix network_of(int rows, double skew) {
    std::mt19937_64 engine(1);
    qs::coo_matrix<double> A(rows, rows);
    for (int node = 0; node < rows; ++node) {
        A.add(node, node, 0.01);
        for (int branch = 0; node > 0 && branch < (node % 3 == 0 ? 2 : 1); ++branch) {
            const int other = std::uniform_int_distribution(std::max(0, node - 20), node - 1)(engine);
            const double weight = std::pow(10, std::uniform_real_distribution<double>(-1, 1)(engine));
            A.add(node, node, weight);
            A.add(node, other, -weight);
            A.add(other, other, weight * (1 + skew));
            A.add(other, node, -weight * (1 + skew));
        }
    }
    return qs::to_csr(A);
}

} // namespace

/// side^3 rows that each depend on four earlier ones, in a random order. One in fifty also closes a short
/// cycle.
matrix reducible(int side) {
    const int rows = side * side * side;
    std::mt19937_64 engine(1);
    std::uniform_real_distribution<double> value(-1, 1);
    std::vector<int> labels(static_cast<std::size_t>(rows));
    std::iota(labels.begin(), labels.end(), 0);
    std::ranges::shuffle(labels, engine);
    qs::coo_matrix<double> A(rows, rows);
    const auto add = [&](int row, int col, double entry) {
        A.add(labels[static_cast<std::size_t>(row)], labels[static_cast<std::size_t>(col)], entry);
    };
    for (int row = 0; row < rows; ++row) {
        add(row, row, 1.5);
        for (int k = 0; k < 4 && row > 0; ++k) {
            add(row, std::uniform_int_distribution(std::max(0, row - (k == 0 ? 1 : 500)), row - 1)(engine),
                value(engine));
        }
        if (row % 50 == 0 && row + 3 < rows) {
            add(row, row + 3, value(engine));
        }
    }
    return qs::to_csr(A);
}

matrix network(int rows) {
    return network_of(rows, 0);
}

matrix circuit(int rows) {
    return network_of(rows, 0.5);
}

} // namespace bench
