// Differences and elements on cubic grids.

#include "systems/systems.hpp"

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/convert/to_csr.hpp>

#include <array>
#include <functional>
#include <random>

namespace bench {
namespace {

namespace qs = quadsparse;
using point = std::array<int, 3>;

point point_of(int node, int side) {
    return {node % side, node / side % side, node / side / side};
}

/// Seven points with fixed walls. tie(cell, neighbour, axis, direction) is the weight of one; at a wall, the
/// neighbour is the cell.
matrix seven_points(int side, const std::function<double(int, int, std::size_t, int)>& tie) {
    const int cells = side * side * side;
    const point strides{1, side, side * side};
    qs::coo_matrix<double> A(cells, cells);
    for (int cell = 0; cell < cells; ++cell) {
        double diagonal = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const int direction : {-1, 1}) {
                const int next = point_of(cell, side)[axis] + direction;
                const int other = next >= 0 && next < side ? cell + direction * strides[axis] : cell;
                const double weight = tie(cell, other, axis, direction);
                diagonal += weight;
                if (other != cell) {
                    A.add(cell, other, -weight);
                }
            }
        }
        A.add(cell, cell, diagonal);
    }
    return qs::to_csr(A);
}

/// The stiffness of a unit cube between unknowns i and j of two of its corners, for Poisson's ratio 0.3.
double cube_stiffness(int corner, std::size_t i, int other, std::size_t j) {
    const point a = point_of(corner, 2);
    const point b = point_of(other, 2);
    // The integral of the first corner's shape function, derived along m, times the second's, derived along
    // n.
    const auto integral = [&](std::size_t m, std::size_t n) {
        double product = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double first = axis == m ? 2 * a[axis] - 1 : 0.5;
            const double second = axis == n ? 2 * b[axis] - 1 : 0.5;
            product *= axis == m || axis == n ? first * second : a[axis] == b[axis] ? 1.0 / 3 : 1.0 / 6;
        }
        return product;
    };
    constexpr double lambda = 1.5;
    return lambda * integral(i, j) + integral(j, i) +
           (i == j ? integral(0, 0) + integral(1, 1) + integral(2, 2) : 0);
}

} // namespace

matrix poisson(int side) {
    return seven_points(side, [](int, int, std::size_t, int) { return 1.0; });
}

/// Each cell's coefficient is from 0.1 to 10, and a face has the harmonic mean of its two.
matrix rough(int side) {
    std::mt19937_64 engine(1);
    std::vector<double> resistances(static_cast<std::size_t>(side) * static_cast<std::size_t>(side * side));
    std::ranges::generate(
        resistances, [&] { return std::pow(10, std::uniform_real_distribution<double>(-1, 1)(engine)); });
    return seven_points(side, [&](int cell, int other, std::size_t, int) {
        return 2 /
               (resistances[static_cast<std::size_t>(cell)] + resistances[static_cast<std::size_t>(other)]);
    });
}

/// Layers: the coefficient across them is a hundredth of that within.
matrix anisotropic(int side) {
    return seven_points(side, [](int, int, std::size_t axis, int) { return axis == 2 ? 0.01 : 1; });
}

/// Upwind differences for a flow that turns about one axis and rises along it, with cell Peclet numbers up
/// to 2.
matrix convection(int side) {
    return seven_points(side, [=](int cell, int, std::size_t axis, int direction) {
        const point at = point_of(cell, side);
        const std::array<double, 3> flow{4.0 * at[1] / side - 2, 2 - 4.0 * at[0] / side, 0.5};
        return 1 + std::max(0.0, -direction * flow[axis]);
    });
}

/// A carrier's continuity equation across a junction, by Scharfetter and Gummel's differences, so that its
/// columns sum to zero. Each row is then multiplied by its own concentration, which spans twelve orders of
/// magnitude.
matrix drift(int side) {
    const auto potential = [=](int cell) {
        const point at = point_of(cell, side);
        return 14 * std::tanh((6.0 * at[0] + 3.0 * at[1] + at[2]) / side - 5);
    };
    const auto flows = seven_points(side, [=](int cell, int other, std::size_t, int) {
        const double step = potential(cell) - potential(other);
        return step == 0 ? 1 : step / std::expm1(step);
    });
    qs::coo_matrix<double> A(flows.rows(), flows.rows());
    qs::detail::for_each_stored(flows, [&](std::size_t col, std::size_t row, double value) {
        A.add(row, col, value * std::exp(potential(static_cast<int>(row))));
    });
    return qs::to_csr(A);
}

/// Trilinear elements on side^3 free nodes, clamped to one more layer below them.
matrix elasticity(int side) {
    const int nodes = side * side * side;
    qs::coo_matrix<double> A(3 * nodes, 3 * nodes);
    for (int node = 0; node < nodes; ++node) {
        const point at = point_of(node, side);
        const auto node_at = [&](int corner) {
            const point step = point_of(corner, 2);
            return node + step[0] + side * (step[1] + side * (step[2] - 1));
        };
        for (int pair = 0; pair < 64 && at[0] + 1 < side && at[1] + 1 < side; ++pair) {
            for (std::size_t k = 0; k < 9 && std::min(node_at(pair / 8), node_at(pair % 8)) >= 0; ++k) {
                A.add(3 * node_at(pair / 8) + static_cast<int>(k / 3),
                      3 * node_at(pair % 8) + static_cast<int>(k % 3),
                      cube_stiffness(pair / 8, k / 3, pair % 8, k % 3));
            }
        }
    }
    return qs::to_csr(A);
}

std::vector<double> grid_coordinates(int side) {
    std::vector<double> coordinates;
    for (int node = 0; node < side * side * side; ++node) {
        const point at = point_of(node, side);
        coordinates.insert(coordinates.end(), at.begin(), at.end());
    }
    return coordinates;
}

} // namespace bench
