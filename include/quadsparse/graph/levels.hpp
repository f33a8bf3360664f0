#pragma once

#include <quadsparse/graph/pattern.hpp>

namespace quadsparse::detail {

/// Searches a graph breadth first. A node that one search has reached stays out of the next.
template <integer Index>
class level_search {
public:
    /// With `by_degree`, the new neighbours of each node come in order of their degrees.
    level_search(const pattern<Index>& G, bool by_degree)
        : G_(G), by_degree_(by_degree), reached_(G.rows(), false) {}

    /// The nodes of all searches, level by level.
    buffer<Index> order;
    /// Where each level of the last search starts in `order`.
    buffer<std::size_t> levels;

    [[nodiscard]] bool has_reached(std::size_t node) const { return reached_[node]; }

    void search_from(Index start) {
        levels.clear();
        std::size_t next = order.size();
        order.push_back(start);
        reached_[as_size(start)] = true;
        while (next < order.size()) {
            levels.push_back(next);
            for (const std::size_t level_end = order.size(); next < level_end; ++next) {
                const std::size_t first_new = order.size();
                for (const Index neighbour : G_.row(as_size(order[next]))) {
                    if (!std::exchange(reached_[as_size(neighbour)], true)) {
                        order.push_back(neighbour);
                    }
                }
                if (by_degree_) {
                    std::sort(order.data() + first_new, order.end(), lower_degree());
                }
            }
        }
    }

    /// Searches the part of an undirected graph that holds `node`, from a peripheral node (George and Liu,
    /// 1979). It starts again from the last level's node of least degree while that gives more levels.
    void search_from_periphery(Index node) {
        // The levels seldom grow more than twice, and a limit keeps the time linear.
        constexpr int max_restarts = 8;
        search_from(node);
        for (int restart = 0; restart < max_restarts; ++restart) {
            const Index start = *std::min_element(&order[levels.back()], order.end(), lower_degree());
            const std::size_t depth = levels.size();
            for (std::size_t k = levels[0]; k < order.size(); ++k) {
                reached_[as_size(order[k])] = false;
            }
            order.resize(levels[0]);
            search_from(start);
            if (levels.size() <= depth) {
                return;
            }
        }
    }

private:
    [[nodiscard]] auto lower_degree() const {
        return [this](Index a, Index b) {
            return std::pair(G_.entries(as_size(a)).size(), a) < std::pair(G_.entries(as_size(b)).size(), b);
        };
    }

    const pattern<Index>& G_;
    bool by_degree_;
    buffer<bool> reached_;
};

} // namespace quadsparse::detail
