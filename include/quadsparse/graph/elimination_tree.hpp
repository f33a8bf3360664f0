#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// The nodes of a forest, each after its descendants. A node's parent has a higher number.
inline node_list postorder_of(const by_node<node_index>& parents) {
    // First the size of each subtree, and then the end of the room that is left in it.
    by_node<node_index> room(parents.size(), 1);
    for (std::size_t node = 0; node < parents.size(); ++node) {
        if (parents[node] != no_node) {
            room[parents[node]] += room[node];
        }
    }
    node_list order(parents.size());
    auto room_for_roots = static_cast<node_index>(parents.size());
    for (auto node = static_cast<node_index>(parents.size()); node-- > 0;) {
        node_index& end = parents[node] == no_node ? room_for_roots : room[parents[node]];
        room[node] = std::exchange(end, end - room[node]) - 1;
        order[as_size(room[node])] = node;
    }
    return order;
}

/// What an order makes of a Cholesky factor. Nodes are numbered by their places in the order.
struct elimination_tree {
    node_list order;
    /// A node's rows below it are its parent's, or rows below that.
    by_node<node_index> parents;
    /// The factor's rows below each node's own.
    by_node<node_index> below;
    /// The factor's entries, and the multiplications that compute them.
    std::int64_t entries = 0;
    double operations = 0;

    QUADSPARSE_NOINLINE elimination_tree(const weighted_graph& G, node_list given)
        : order(std::move(given)), parents(G.rows(), no_node), below(G.rows(), 0) {
        const by_node<node_index> places = places_in(order);
        find_parents(G, places);
        count_rows(G, places);
        sum_up(G);
    }

    /// For a caller that fills it, and then calls sum_up().
    elimination_tree() = default;

    void sum_up(const weighted_graph& G) {
        for (node_index node = 0; node < G.nodes(); ++node) {
            const std::int64_t width = G.weights[order[as_size(node)]];
            entries += width * below[node] + width * (width + 1) / 2;
            operations += operations_of(static_cast<double>(width), below[node]);
        }
    }

    /// With few operations an entry, dense blocks would be mostly zeros.
    [[nodiscard]] bool has_at_most(double operations_an_entry) const {
        return operations <= operations_an_entry * static_cast<double>(entries);
    }

    /// For columns that are dense down to the same rows.
    static double operations_of(double width, double rows_below) {
        return width * (rows_below * (rows_below + width) + width * width / 3) / 2;
    }

private:
    /// Liu's method, with path compression.
    void find_parents(const weighted_graph& G, const by_node<node_index>& places) {
        by_node<node_index> ancestors(G.rows());
        for (node_index node = 0; node < G.nodes(); ++node) {
            ancestors[node] = node;
            for (const node_index neighbour : G.neighbours(order[as_size(node)])) {
                for (node_index at = std::min<>(places[neighbour], node); ancestors[at] != node;) {
                    const node_index above = std::exchange(ancestors[at], node);
                    parents[at] = above == at ? node : parents[at];
                    at = above;
                }
            }
        }
    }

    /// After Gilbert, Ng and Peyton (1994). A row of the factor is the union of the paths from its neighbours
    /// up to itself. It adds its weight at each neighbour, and takes it off where that path meets the last
    /// one. Sums over subtrees then count it once.
    void count_rows(const weighted_graph& G, const by_node<node_index>& places) {
        by_node<node_index> ancestors(G.rows());
        for (node_index node = 0; node < G.nodes(); ++node) {
            ancestors[node] = node;
        }
        struct row_state {
            node_index last_neighbour;
            node_index weight;
        };
        by_node<row_state> rows(G.rows());
        for (node_index node = 0; node < G.nodes(); ++node) {
            rows[node] = {node, G.weights[order[as_size(node)]]};
        }
        by_node<std::int64_t> sums(G.rows(), 0);
        for (const node_index node : postorder_of(parents)) {
            for (const node_index neighbour : G.neighbours(order[as_size(node)])) {
                if (const node_index row = places[neighbour]; row > node) {
                    node_index meeting = std::exchange(rows[row].last_neighbour, node);
                    while (ancestors[meeting] != meeting) {
                        meeting = ancestors[meeting] = ancestors[ancestors[meeting]];
                    }
                    sums[node] += rows[row].weight;
                    sums[meeting] -= rows[row].weight;
                }
            }
            below[node] = static_cast<node_index>(sums[node]);
            if (parents[node] != no_node) {
                ancestors[node] = parents[node];
                sums[parents[node]] += sums[node];
            }
        }
    }
};

} // namespace quadsparse::detail
