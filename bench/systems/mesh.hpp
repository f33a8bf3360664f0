#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace bench {

using vector3 = std::array<double, 3>;

inline double dot(const vector3& a, const vector3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// A triangle, which uses three of the corners, or a tetrahedron.
struct simplex {
    std::array<std::size_t, 4> corners{};
    /// Of the parallelogram or the parallelepiped on its edges.
    double volume = 0;
    /// Of the linear function that is 1 at that corner, and 0 at the others.
    std::array<vector3, 4> gradients{};
};

struct mesh {
    std::size_t dimensions;
    /// The first axis runs slowest.
    std::vector<vector3> points;
    std::vector<simplex> cells;

    /// The Delaunay mesh, without its slivers, of a grid with two or three sides. Each coordinate that is not
    /// on the boundary is shaken by up to 0.3.
    explicit mesh(const std::vector<int>& sides);
};

} // namespace bench
