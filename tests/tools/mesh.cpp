// The benchmark's meshes.

#include "systems/mesh.hpp"

#include "support/catch.hpp"

#include <cmath>
#include <set>

TEST_CASE("a mesh fills its box, uses each point, and has the gradients of its shape functions", "[mesh]") {
    for (const std::vector<int>& sides : {std::vector{3, 3}, {40, 17}, {3, 3, 3}, {12, 7, 9}}) {
        const bench::mesh found(sides);
        // A simplex is a half or a sixth of the volume on its edges.
        double box = sides.size() == 2 ? 2 : 6;
        for (const int side : sides) {
            box *= side - 1;
        }
        double volume = 0;
        double worst_slope = 0;
        std::set<std::size_t> used;
        for (const bench::simplex& cell : found.cells) {
            volume += cell.volume;
            // The shape functions must add up to the first coordinate, whose gradient is (1, 0, 0).
            bench::vector3 slope{-1, 0, 0};
            for (std::size_t k = 0; k <= sides.size(); ++k) {
                used.insert(cell.corners[k]);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    slope[axis] += found.points[cell.corners[k]][0] * cell.gradients[k][axis];
                }
            }
            worst_slope = std::max(worst_slope, std::sqrt(bench::dot(slope, slope)));
        }
        // Only slivers are missing.
        CHECK(volume > 0.998 * box);
        CHECK(volume < (1 + 1e-12) * box);
        CHECK(worst_slope < 1e-10);
        CHECK(used.size() == found.points.size());
    }
}
