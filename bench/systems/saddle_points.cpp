// Systems with constraints.

#include "systems/systems.hpp"

#include <quadsparse/quadsparse.hpp>

#include <random>

namespace bench {
namespace {

namespace qs = quadsparse;

/// Second differences on a grid with fixed walls.
matrix five_points(int slow_side, int fast_side) {
    const auto line = [](int side) { return qs::from_diagonals(side, side, {-1, 0, 1}, {-1.0, 2.0, -1.0}); };
    return qs::kronecker(qs::identity(slow_side), line(fast_side)) +
           qs::kronecker(line(slow_side), qs::identity(fast_side));
}

} // namespace

/// Velocities lie on the faces of side^2 cells. The pressure of the first cell is fixed.
matrix stokes(int side) {
    const matrix step = qs::from_diagonals(side - 1, side, {0, 1}, {-1.0, 1.0});
    const matrix whole =
        qs::stack_rows(qs::kronecker(step, qs::identity(side)), qs::kronecker(qs::identity(side), step));
    const matrix gradient = qs::to_block(whole, 0, 1, whole.rows(), whole.cols() - 1);
    const matrix divergence = qs::to_csr(qs::transposed(gradient));
    const matrix along = five_points(side - 1, side);
    const matrix across = five_points(side, side - 1);
    const matrix viscosity = qs::from_blocks<double>({{along, {}}, {{}, across}});
    return qs::from_blocks<double>({{viscosity, gradient}, {divergence, {}}});
}

/// A step of an interior-point method, whose barrier terms span eight orders of magnitude.
matrix kkt(const matrix& constraints) {
    std::mt19937_64 engine(3);
    std::vector<double> terms(static_cast<std::size_t>(constraints.cols()));
    std::ranges::generate(
        terms, [&] { return -std::pow(10, std::uniform_real_distribution<double>(-4, 4)(engine)); });
    const matrix barrier = qs::from_diagonal(terms);
    const matrix transpose = qs::to_csr(qs::transposed(constraints));
    const matrix regularisation = 1e-6 * qs::identity(constraints.rows());
    return qs::from_blocks<double>({{barrier, transpose}, {constraints, regularisation}});
}

/// The KKT system of a mass under optimal control, with `rows` rows: each step has two states, a
/// control and two multipliers.
matrix control(int rows) {
    qs::coo_matrix<double> A(rows, rows);
    const auto tie = [&](int row, int col, double entry) {
        if (col >= 0 && row < rows) {
            A.add(row, col, entry);
            A.add(col, row, entry);
        }
    };
    for (int row = 0; row < rows; ++row) {
        A.add(row, row, row % 5 < 3 ? 1 + row % 5 : -1e-4);
        if (row % 5 >= 3) {
            tie(row, row - 3, -1);
            tie(row, row - 8, 1);
            tie(row, row % 5 == 3 ? row - 7 : row - 2, 0.1);
        }
    }
    return qs::to_csr(A);
}

} // namespace bench
