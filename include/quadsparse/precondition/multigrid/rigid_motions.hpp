#pragma once

#include <quadsparse/core/dense_view.hpp>

#include <vector>

namespace quadsparse {

/// The translations and rotations of a body, for multigrid_options and solver_options: 3 vectors in the
/// plane, and 6 in space. `points` has a row for each node. Throws std::invalid_argument unless it has 2 or 3
/// columns.
template <class Coordinate>
    requires std::is_arithmetic_v<Coordinate>
[[nodiscard]] std::vector<std::vector<double>> rigid_motions(dense_view<Coordinate> points) {
    const std::size_t axes = points.cols();
    if (axes != 2 && axes != 3) {
        detail::fail<std::invalid_argument>("rigid_motions: the points are ", points.rows(), " x ", axes,
                                            ", but need a row for each node, with 2 or 3 coordinates");
    }
    std::vector<std::vector<double>> motions(axes == 2 ? 3 : 6, std::vector<double>(points.rows() * axes));
    for (std::size_t node = 0; node < points.rows(); ++node) {
        // Far from the body, a rotation about the origin would be nearly a translation.
        const auto offset = [&](std::size_t axis) {
            return static_cast<double>(points(node, axis)) - static_cast<double>(points(0, axis));
        };
        for (std::size_t axis = 0; axis < axes; ++axis) {
            motions[axis][node * axes + axis] = 1;
            if (const std::size_t next = (axis + 1) % axes; axes + axis < motions.size()) {
                motions[axes + axis][node * axes + axis] = -offset(next);
                motions[axes + axis][node * axes + next] = offset(axis);
            }
        }
    }
    return motions;
}

} // namespace quadsparse
