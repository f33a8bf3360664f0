#include "systems/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

constexpr double max_shake = 0.3;
constexpr double sliver_volume = 0.02;

/// In rising order, with any unused one last.
using corner_list = std::array<std::size_t, 4>;
constexpr std::size_t unused = SIZE_MAX;

vector3 plus_times(const vector3& a, double factor, const vector3& b) {
    return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

vector3 cross(const vector3& a, const vector3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

std::vector<vector3> shaken_grid(const std::vector<int>& sides) {
    if (std::ranges::min(sides) < 3) {
        throw std::invalid_argument("a mesh needs three points or more along each side");
    }
    std::mt19937_64 engine(3);
    std::uniform_real_distribution<double> shake(-max_shake, max_shake);
    std::vector<vector3> points(
        std::accumulate(sides.begin(), sides.end(), std::size_t{1}, std::multiplies<std::size_t>{}));
    for (std::size_t node = 0; node < points.size(); ++node) {
        for (std::size_t axis = sides.size(), rest = node; axis-- > 0;) {
            const auto side = static_cast<std::size_t>(sides[axis]);
            const std::size_t place = rest % side;
            points[node][axis] =
                static_cast<double>(place) + (place > 0 && place + 1 < side ? shake(engine) : 0);
            rest /= side;
        }
    }
    return points;
}

/// Bowyer and Watson's method, for points that come in layers along the first axis.
class delaunay_sweep {
public:
    /// It starts from one simplex, far around all points.
    delaunay_sweep(std::vector<vector3> points, std::size_t dimensions)
        : points_(std::move(points)), inner_(points_.size()), dimensions_(dimensions) {
        const double distance = 10 * (1 + std::ranges::max(points_.back()));
        const vector3 lowest{-distance, -distance, dimensions == 3 ? -distance : 0};
        corner_list outer{inner_, unused, unused, unused};
        points_.push_back(lowest);
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            outer[axis + 1] = points_.size();
            points_.push_back(lowest);
            points_.back()[axis] += 6 * distance;
        }
        open(outer);
    }

    std::vector<simplex> cells() {
        for (std::size_t node = 0; node < inner_; ++node) {
            insert(node);
        }
        for (const open_cell& cell : open_) {
            close(cell);
        }
        return std::move(closed_);
    }

private:
    /// A cell whose circumsphere may still hold a later point.
    struct open_cell {
        corner_list corners;
        vector3 centre;
        double radius;
    };

    [[nodiscard]] simplex simplex_on(const corner_list& corners) const {
        std::array<vector3, 3> edges{{{}, {}, {0, 0, 1}}};
        for (std::size_t k = 0; k < dimensions_; ++k) {
            edges[k] = plus_times(points_[corners[k + 1]], -1, points_[corners[0]]);
        }
        const double volume = dot(edges[0], cross(edges[1], edges[2]));
        simplex cell{corners, std::abs(volume)};
        for (std::size_t k = 0; k < dimensions_; ++k) {
            cell.gradients[k + 1] = plus_times({}, 1 / volume, cross(edges[(k + 1) % 3], edges[(k + 2) % 3]));
            cell.gradients[0] = plus_times(cell.gradients[0], -1, cell.gradients[k + 1]);
        }
        return cell;
    }

    void open(const corner_list& corners) {
        const simplex cell = simplex_on(corners);
        vector3 to_centre{};
        for (std::size_t k = 1; k <= dimensions_; ++k) {
            const vector3 edge = plus_times(points_[corners[k]], -1, points_[corners[0]]);
            to_centre = plus_times(to_centre, dot(edge, edge) / 2, cell.gradients[k]);
        }
        open_.push_back(
            {corners, plus_times(points_[corners[0]], 1, to_centre), std::sqrt(dot(to_centre, to_centre))});
    }

    void close(const open_cell& done) {
        if (const simplex cell = simplex_on(done.corners);
            done.corners[dimensions_] < inner_ && cell.volume > sliver_volume) {
            closed_.push_back(cell);
        }
    }

    /// The cells whose spheres hold the node give way. Each face that only one of them has is joined to the
    /// node.
    void insert(std::size_t node) {
        const vector3& point = points_[node];
        std::set<corner_list> joined;
        for (std::size_t k = open_.size(); k-- > 0;) {
            const open_cell& cell = open_[k];
            const vector3 offset = plus_times(point, -1, cell.centre);
            if (offset[0] > cell.radius + 2 * max_shake) {
                close(cell);
            } else if (dot(offset, offset) < cell.radius * cell.radius) {
                toggle_faces(cell.corners, node, joined);
            } else {
                continue;
            }
            open_[k] = open_.back();
            open_.pop_back();
        }
        for (const corner_list& corners : joined) {
            open(corners);
        }
    }

    void toggle_faces(const corner_list& corners, std::size_t node, std::set<corner_list>& joined) const {
        for (std::size_t k = 0; k <= dimensions_; ++k) {
            corner_list own = corners;
            own[k] = node;
            std::ranges::sort(own);
            if (joined.erase(own) == 0) {
                joined.insert(own);
            }
        }
    }

    std::vector<vector3> points_;
    std::size_t inner_;
    std::size_t dimensions_;
    std::vector<open_cell> open_;
    std::vector<simplex> closed_;
};

} // namespace

mesh::mesh(const std::vector<int>& sides)
    : dimensions(sides.size()), points(shaken_grid(sides)),
      cells(delaunay_sweep(points, dimensions).cells()) {}

} // namespace bench
