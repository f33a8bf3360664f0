#include "solve/problems.hpp"

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/entries.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/io/read_matrix_market.hpp>

#include <array>
#include <filesystem>
#include <map>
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
qs::csr_matrix<double> seven_points(int side, const std::function<double(int, int, std::size_t, int)>& tie) {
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

void poisson(int side, problem& p) {
    p.A = seven_points(side, [](int, int, std::size_t, int) { return 1.0; });
}

/// Each cell's coefficient is from 0.1 to 10, and a face has the harmonic mean of its two.
void rough(int side, problem& p) {
    std::mt19937_64 engine(1);
    std::vector<double> resistances(static_cast<std::size_t>(side) * static_cast<std::size_t>(side * side));
    std::ranges::generate(
        resistances, [&] { return std::pow(10, std::uniform_real_distribution<double>(-1, 1)(engine)); });
    p.A = seven_points(side, [&](int cell, int other, std::size_t, int) {
        return 2 /
               (resistances[static_cast<std::size_t>(cell)] + resistances[static_cast<std::size_t>(other)]);
    });
}

/// Layers: the coefficient across them is a hundredth of that within.
void anisotropic(int side, problem& p) {
    p.A = seven_points(side, [](int, int, std::size_t axis, int) { return axis == 2 ? 0.01 : 1; });
}

/// Upwind differences for a flow that turns about one axis and rises along it, with cell Peclet numbers up
/// to 2.
void convection(int side, problem& p) {
    p.A = seven_points(side, [=](int cell, int, std::size_t axis, int direction) {
        const point at = point_of(cell, side);
        const std::array<double, 3> flow{4.0 * at[1] / side - 2, 2 - 4.0 * at[0] / side, 0.5};
        return 1 + std::max(0.0, -direction * flow[axis]);
    });
}

/// A carrier's continuity equation across a junction, by Scharfetter and Gummel's differences, so that its
/// columns sum to zero. Each row is then multiplied by its own concentration, which spans twelve orders of
/// magnitude.
void drift(int side, problem& p) {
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
    p.A = qs::to_csr(A);
}

/// side^3 rows that each depend on four earlier ones, in a random order. One in fifty also closes a short
/// cycle.
void reducible(int side, problem& p) {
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
    p.A = qs::to_csr(A);
}

/// The KKT system of a mass under optimal control, with `rows` rows: each step has two states, a
/// control and two multipliers.
void control(int rows, problem& p) {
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
    p.A = qs::to_csr(A);
}

/// A network of `rows` nodes: a random tree with a few short loops. With `skew`, a branch conducts better one
/// way.
qs::csr_matrix<double> network_of(int rows, double skew) {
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

/// Trilinear elements on side^3 free nodes, clamped to one more layer below them.
void elasticity(int side, problem& p) {
    const int nodes = side * side * side;
    qs::coo_matrix<double> A(3 * nodes, 3 * nodes);
    for (int node = 0; node < nodes; ++node) {
        const point at = point_of(node, side);
        p.coordinates.insert(p.coordinates.end(), at.begin(), at.end());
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
    p.A = qs::to_csr(A);
}

} // namespace

std::vector<double> problem::residuals(std::span<const double> B, std::span<const double> X) const {
    std::vector<double> R(B.begin(), B.end());
    const auto rows = static_cast<std::size_t>(A.rows());
    for (std::size_t first = 0; first < R.size(); first += rows) {
        for (std::size_t row = 0; row < rows; ++row) {
            const auto [cols, values] = A.row(row);
            double sum = 0;
            for (std::size_t k = 0; k < cols.size(); ++k) {
                sum += values[k] * X[first + static_cast<std::size_t>(cols[k])];
            }
            R[first + row] -= sum;
        }
    }
    return R;
}

std::array<double, 2> problem::residuals_of(std::span<const double> x) const {
    const std::vector<double> r = residuals(b, x);
    std::array<double, 2> missing{};
    std::array<double, 2> wanted{};
    for (std::size_t row = 0; row < r.size(); ++row) {
        double largest = 0;
        for (const double value : A.row(row).values) {
            largest = std::max(largest, std::abs(value));
        }
        for (std::size_t k = 0; k < 2; ++k) {
            const double weight = k == 0 || largest == 0 ? 1 : 1 / largest;
            missing.at(k) += std::pow(weight * r[row], 2);
            wanted.at(k) += std::pow(weight * b[row], 2);
        }
    }
    return {std::sqrt(missing[0] / wanted[0]), std::sqrt(missing[1] / wanted[1])};
}

std::vector<std::vector<double>> problem::rigid_motions() const {
    std::vector<std::vector<double>> motions(coordinates.empty() ? 0 : 6,
                                             std::vector<double>(coordinates.size()));
    for (std::size_t row = 0; row < coordinates.size(); ++row) {
        const std::size_t axis = row % 3;
        const std::size_t next = row - axis + (axis + 1) % 3;
        motions[axis][row] = 1;
        motions[3 + axis][row] = -coordinates[next];
        motions[3 + axis][next] = coordinates[row];
    }
    return motions;
}

problem load_problem(const std::string& argument) {
    const std::map<std::string, void (*)(int, problem&)> kinds{
        {"poisson", poisson},
        {"rough", rough},
        {"anisotropic", anisotropic},
        {"convection", convection},
        {"drift", drift},
        {"reducible", reducible},
        {"elasticity", elasticity},
        {"control", control},
        {"network", [](int rows, problem& own) { own.A = network_of(rows, 0); }},
        {"circuit", [](int rows, problem& own) { own.A = network_of(rows, 0.5); }}};
    const std::string kind = argument.substr(0, argument.find(':'));
    const int most = kind == "control" || kind == "network" || kind == "circuit" ? 8'000'000 : 200;
    problem p;
    p.name = std::filesystem::path(argument).stem().stem().string();
    if (int side = 0; !kinds.contains(kind)) {
        p.A = qs::to_csr(qs::read_matrix_market<double>(argument));
    } else if (kind != argument && qs::detail::parse_whole(argument.substr(kind.size() + 1), side) &&
               side >= 2 && side <= most) {
        kinds.at(kind)(side, p);
    } else {
        throw std::invalid_argument(argument + ": write " + kind + ":SIZE, with a size from 2 to " +
                                    std::to_string(most));
    }
    if (p.A.rows() != p.A.cols()) {
        throw std::invalid_argument(argument + " is not square");
    }
    p.symmetric = !p.coordinates.empty() || p.A == qs::to_csr(qs::transposed(p.A));
    std::mt19937_64 engine(2);
    std::vector<double> x(static_cast<std::size_t>(p.A.rows()));
    std::ranges::generate(x, [&] { return std::uniform_real_distribution<double>(-1, 1)(engine); });
    p.b = p.residuals(std::vector<double>(x.size()), x);
    std::ranges::transform(p.b, p.b.begin(), std::negate<>{});
    return p;
}

} // namespace bench
