#pragma once

#include <quadsparse/graph/pattern.hpp>

namespace quadsparse::detail {

/// Searches a graph breadth first. A node that one search has reached stays out of the next.
template <integer Index, integer Offset>
class level_search {
public:
    /// With `by_degree`, the new neighbours of each node come in order of their degrees.
    level_search(pattern_view<Index, Offset> G, bool by_degree)
        : G_(G), by_degree_(by_degree), reached_(G.rows(), false) {
        order.reserve(G.rows() + 1);
    }

    /// The nodes of all searches, level by level.
    buffer<Index> order;
    /// Where each level of the last search starts in `order`.
    buffer<std::size_t> levels;

    [[nodiscard]] bool has_reached(std::size_t node) const { return reached_[node]; }

    /// Calls reach(node, parent, level) for each node but the first.
    template <callable<Index, Index, std::size_t> Reach>
    void search_from(Index start, const Reach& reach) {
        levels.clear();
        Index* const queue = order.data();
        bool* const reached = reached_.data();
        std::size_t end = order.size();
        reached[start] = true;
        queue[end++] = start;
        for (std::size_t next = order.size(); next < end;) {
            levels.push_back(next);
            for (const std::size_t level_end = end; next < level_end; ++next) {
                const std::size_t first_new = end;
                // With no branch, since it would often be mispredicted.
                for (const Index neighbour : G_.row(as_size(queue[next]))) {
                    queue[end] = neighbour;
                    end += std::exchange(reached[neighbour], true) ? 0U : 1U;
                }
                for (std::size_t k = first_new; k < end; ++k) {
                    reach(queue[k], queue[next], levels.size());
                }
                if (by_degree_) {
                    std::sort(queue + first_new, queue + end, lower_degree());
                }
            }
        }
        order.extend(end - order.size());
    }

    void search_from(Index start) {
        search_from(start, [](Index, Index, std::size_t) {});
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

    pattern_view<Index, Offset> G_;
    bool by_degree_;
    buffer<bool> reached_;
};

} // namespace quadsparse::detail
