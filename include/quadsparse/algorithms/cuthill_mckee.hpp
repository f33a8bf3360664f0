#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>

#include <algorithm>
#include <vector>

namespace quadsparse {
namespace detail {

/// Numbers the vertices of an undirected graph, one connected part after another.
template <integer Index>
class cuthill_mckee {
public:
    using graph_type = csr_matrix<std::uint8_t, Index, std::int64_t>;

    explicit cuthill_mckee(const graph_type& graph) : graph_(graph.view()), visited_(as_size(graph.rows())) {
        order.reserve(visited_.size());
        for (Index vertex = 0; vertex < graph.rows(); ++vertex) {
            if (visited_[as_size(vertex)] == 0) {
                number_part(vertex);
            }
        }
    }

    std::vector<Index> order;

private:
    struct level_structure {
        std::size_t levels;
        /// Where the last level starts in `order`.
        std::size_t last_level;
    };

    [[nodiscard]] auto by_degree() const {
        return [this](Index a, Index b) {
            return std::pair(graph_.row(a).columns.size(), a) < std::pair(graph_.row(b).columns.size(), b);
        };
    }

    /// Starts as far out as it can find, after George and Liu: it restarts from the last level's vertex of
    /// least degree while that gives more levels.
    void number_part(Index any_vertex) {
        // The levels seldom grow more than twice, and a limit keeps the time linear.
        constexpr int max_restarts = 8;
        const std::size_t first = order.size();
        level_structure found = search(any_vertex);
        for (int restart = 0; restart < max_restarts; ++restart) {
            const Index start =
                *std::min_element(&order[found.last_level], order.data() + order.size(), by_degree());
            for (; order.size() > first; order.pop_back()) {
                visited_[as_size(order.back())] = 0;
            }
            const std::size_t previous_levels = found.levels;
            found = search(start);
            if (found.levels <= previous_levels) {
                return;
            }
        }
    }

    /// Appends the vertices breadth first, with the new neighbours of each in order of degree.
    level_structure search(Index start) {
        level_structure found{0, 0};
        std::size_t next = order.size();
        order.push_back(start);
        visited_[as_size(start)] = 1;
        while (next < order.size()) {
            found = {found.levels + 1, next};
            for (const std::size_t level_end = order.size(); next < level_end; ++next) {
                const std::size_t first_new = order.size();
                for (const Index neighbour : graph_.row(order[next]).columns) {
                    if (std::exchange(visited_[as_size(neighbour)], 1) == 0) {
                        order.push_back(neighbour);
                    }
                }
                std::sort(order.data() + first_new, order.data() + order.size(), by_degree());
            }
        }
        return found;
    }

    csr_view<std::uint8_t, Index, std::int64_t> graph_;
    std::vector<char> visited_;
};

} // namespace detail

/// An order for permuted() that brings the entries of a square matrix near its diagonal. It works on the
/// pattern of A + A^T, which need not be connected.
template <matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Matrix& A) {
    using Index = detail::index_of<Matrix>;
    detail::check_square("reverse_cuthill_mckee", A);
    coo_matrix<std::uint8_t, Index> edges(A.rows(), A.cols());
    edges.reserve(2 * A.nnz());
    detail::for_each_stored(A, [&](std::size_t row, std::size_t col, detail::value_of<Matrix>) {
        if (row != col) {
            edges.add(row, col, 0);
            edges.add(col, row, 0);
        }
    });
    const auto graph = to_csr<std::int64_t>(edges);
    std::vector<Index> order = std::move(detail::cuthill_mckee<Index>(graph).order);
    std::reverse(order.begin(), order.end());
    return order;
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Policy& /*policy*/,
                                                                          const Matrix& A) {
    return reverse_cuthill_mckee(A);
}

} // namespace quadsparse
