#pragma once

#include <quadsparse/formats/csr_matrix.hpp>

#include <vector>

namespace bench {

using matrix = quadsparse::csr_matrix<double>;

// docs/matrices.md describes each. These are on cubic grids.
matrix poisson(int side);
matrix rough(int side);
matrix anisotropic(int side);
matrix convection(int side);
matrix drift(int side);
matrix elasticity(int side);
/// Three for each node.
std::vector<double> grid_coordinates(int side);

// On irregular meshes. The side is the shortest one, in points.
matrix surface(int side);
matrix bending(int side);
matrix waves(int side);
matrix sheet(int side);
matrix rubber(int side);
matrix solid(int side);

// Saddle points.
matrix stokes(int side);
matrix control(int rows);
matrix kkt(const matrix& constraints);

// Networks.
matrix reducible(int side);
matrix network(int rows);
matrix circuit(int rows);

} // namespace bench
