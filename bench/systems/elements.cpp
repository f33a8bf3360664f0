// Linear finite elements on irregular meshes.

#include "systems/mesh.hpp"
#include "systems/systems.hpp"

#include <quadsparse/quadsparse.hpp>

namespace bench {
namespace {

namespace qs = quadsparse;

/// Takes the gradient at each of two corners, and the number of an unknown there.
using element_term = std::function<double(const vector3&, std::size_t, const vector3&, std::size_t)>;

/// The lower triangle and its mirror image, which rounding cannot set apart.
matrix mirrored(const matrix& A) {
    const matrix below = qs::to_triangle(A, qs::triangle::lower, 1);
    return qs::to_triangle(A, qs::triangle::lower) + qs::transposed(below);
}

/// With so many unknowns a node. The first `fixed_nodes` have none.
matrix assembled(const mesh& on, std::size_t unknowns, std::size_t fixed_nodes, const element_term& term) {
    const std::size_t fixed = fixed_nodes * unknowns;
    const std::size_t rows = on.points.size() * unknowns - fixed;
    const std::size_t size = (on.dimensions + 1) * unknowns;
    qs::coo_matrix<double> lower(rows, rows);
    for (const simplex& cell : on.cells) {
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                const std::size_t row = cell.corners[i / unknowns] * unknowns + i % unknowns;
                const std::size_t col = cell.corners[j / unknowns] * unknowns + j % unknowns;
                if (col >= fixed) {
                    lower.add(row - fixed, col - fixed,
                              cell.volume * term(cell.gradients[i / unknowns], i % unknowns,
                                                 cell.gradients[j / unknowns], j % unknowns));
                }
            }
        }
    }
    return mirrored(qs::to_csr(lower));
}

/// The Laplacian of a square with free edges, and its lumped mass.
struct membrane {
    matrix stiffness;
    matrix mass;

    explicit membrane(int side) {
        const mesh square({side, side});
        stiffness = assembled(square, 1, 0, [](const vector3& a, std::size_t, const vector3& b, std::size_t) {
            return dot(a, b);
        });
        std::vector<double> masses(square.points.size());
        for (const simplex& cell : square.cells) {
            for (const std::size_t node : std::span(cell.corners).first(3)) {
                masses[node] += cell.volume;
            }
        }
        mass = qs::from_diagonal(masses);
    }
};

/// It is clamped at the start of the first axis.
matrix elastic_body(double poisson_ratio, const std::vector<int>& sides) {
    const mesh body(sides);
    const double lambda = 2 * poisson_ratio / (1 - 2 * poisson_ratio);
    return assembled(body, body.dimensions, body.points.size() / static_cast<std::size_t>(sides[0]),
                     [=](const vector3& a, std::size_t i, const vector3& b, std::size_t j) {
                         return lambda * a[i] * b[j] + a[j] * b[i] + (i == j ? dot(a, b) : 0);
                     });
}

} // namespace

matrix surface(int side) {
    const membrane square(side);
    return square.stiffness + 1e-5 * square.mass;
}

matrix bending(int side) {
    const membrane square(side);
    matrix over_mass = square.stiffness;
    qs::broadcast_in_place(over_mass, qs::per_row, square.mass.values(), std::divides<>{});
    return mirrored(square.stiffness * over_mass + 1e-7 * square.mass);
}

matrix waves(int side) {
    const membrane square(side);
    return square.stiffness - 0.02 * square.mass;
}

matrix sheet(int side) {
    return elastic_body(0.3, {4 * side, side});
}

matrix rubber(int side) {
    return elastic_body(0.499, {5 * side / 2, side, side});
}

matrix solid(int side) {
    return elastic_body(0.3, {side, side, side});
}

} // namespace bench
