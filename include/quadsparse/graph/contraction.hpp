#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// A graph whose nodes are pairs of neighbours in a finer one, or single nodes.
struct contracted_graph : weighted_graph {
    /// How many edges of the finest graph each edge stands for.
    by_node<node_index> edge_weights;
    /// For each node of the finer graph, its node in this one.
    by_node<node_index> owners;

    contracted_graph() = default;

    /// `fine_edges` is null for edges of weight 1. No pair is heavier than `max_weight`.
    QUADSPARSE_NOINLINE contracted_graph(const weighted_graph& fine, const node_index* fine_edges,
                                         node_index max_weight)
        : owners(fine.rows(), no_node) {
        join(fine, fine_edges, match(fine, fine_edges, max_weight));
    }

private:
    using node_pair = std::array<node_index, 2>;

    /// Each node takes the free neighbour with the heaviest edge for its weight.
    buffer<node_pair> match(const weighted_graph& fine, const node_index* fine_edges, node_index max_weight) {
        buffer<node_pair> pairs;
        pairs.reserve(fine.rows());
        weights.reserve(fine.rows());
        // 0 for a node that is taken.
        by_node<float> lightness(fine.rows());
        for (node_index node = 0; node < fine.nodes(); ++node) {
            lightness[node] = 2 * std::int64_t{fine.weights[node]} > max_weight
                                  ? 0
                                  : 1 / static_cast<float>(fine.weights[node]);
        }
        for (node_index node = 0; node < fine.nodes(); ++node) {
            if (owners[node] != no_node) {
                continue;
            }
            // A positive float's bits rise with it, so the best rating and its node are one maximum.
            std::uint64_t best = 0;
            for (interval k = fine.entries(as_size(node)); k.size() > 0 && lightness[node] > 0; ++k.first) {
                const node_index other = fine.columns[k.first];
                const float rating =
                    lightness[other] * (fine_edges == nullptr ? 1 : static_cast<float>(fine_edges[k.first]));
                best = std::max<>(best, std::uint64_t{std::bit_cast<std::uint32_t>(rating)} << 32U |
                                            static_cast<std::uint32_t>(~other));
            }
            const node_index mate = best >> 32U == 0 ? node : ~static_cast<node_index>(best);
            owners[node] = owners[mate] = nodes();
            lightness[node] = lightness[mate] = 0;
            weights.push_back(fine.weights[node] + (mate == node ? 0 : fine.weights[mate]));
            pairs.push_back({node, mate});
        }
        return pairs;
    }

    void join(const weighted_graph& fine, const node_index* fine_edges, const buffer<node_pair>& pairs) {
        const std::size_t spare = fine.columns.size();
        columns.resize(spare + 1);
        edge_weights.resize(spare + 1);
        offsets.resize(pairs.size() + 1);
        offsets[0] = 0;
        by_node<std::uint32_t> sums(pairs.size(), 0);
        std::size_t end = 0;
        for (node_index node = 0; node < nodes(); ++node) {
            const std::size_t start = end;
            // This keeps the node out of its own list.
            sums[node] = 1;
            const auto [first, second] = pairs[as_size(node)];
            for (node_index member = first;; member = second) {
                for (interval k = fine.entries(as_size(member)); k.size() > 0; ++k.first) {
                    const node_index other = columns[end] = owners[fine.columns[k.first]];
                    end += sums[other] == 0 ? 1U : 0U;
                    sums[other] +=
                        fine_edges == nullptr ? 1 : static_cast<std::uint32_t>(fine_edges[k.first]);
                }
                if (member == second) {
                    break;
                }
            }
            sums[node] = 0;
            for (std::size_t k = start; k < end; ++k) {
                edge_weights[k] = static_cast<node_index>(std::exchange(sums[columns[k]], 0));
            }
            offsets[as_size(node) + 1] = static_cast<std::int64_t>(end);
        }
        columns.resize(end);
    }
};

} // namespace quadsparse::detail
