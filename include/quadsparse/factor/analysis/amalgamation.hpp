#pragma once

#include <quadsparse/graph/elimination_tree.hpp>

namespace quadsparse::detail {

/// About the processor cycles of a supernode, in a factorisation and a solve.
inline double supernode_cost(double width, double below) {
    const double entries = width * (width / 2 + below + 4);
    const double updates = 15 * below + 0.4 * below * below;
    return 150 + updates + 5 * entries + elimination_tree::operations_of(width, below) / 7;
}

/// The elimination tree with some children merged into their parents. Supernodes are numbered in postorder.
struct supernode_tree {
    /// For each place in the elimination order.
    by_node<node_index> owners;
    by_node<node_index> parents;
    by_node<node_index> widths;
    by_node<node_index> below;
    by_node<bool> is_kept;

    /// A child is merged wherever that saves time, though it stores zeros. The places from `first_kept` on
    /// are not eliminated, and stay apart from the others.
    QUADSPARSE_NOINLINE supernode_tree(const weighted_graph& G, const elimination_tree& T,
                                       node_index first_kept)
        : owners(G.rows()) {
        by_node<node_index> own_widths(G.rows());
        by_node<node_index> first_children(G.rows(), no_node);
        by_node<node_index> siblings(G.rows());
        for (node_index node = 0; node < G.nodes(); ++node) {
            owners[node] = node;
            node_index& width = own_widths[node] = G.weights[T.order[as_size(node)]];
            for (node_index child = first_children[node]; child != no_node; child = siblings[child]) {
                if (child < first_kept && node >= first_kept) {
                    continue;
                }
                const node_index joined = own_widths[child] + width;
                if (T.below[child] == width + T.below[node] ||
                    supernode_cost(joined, T.below[node]) <
                        supernode_cost(width, T.below[node]) +
                            supernode_cost(own_widths[child], T.below[child])) {
                    owners[child] = node;
                    width = joined;
                }
            }
            // The child with the most rows stays first, since merging it stores the fewest zeros.
            if (const node_index parent = T.parents[node]; parent != no_node) {
                node_index& first = first_children[parent];
                siblings[node] = std::exchange(
                    first == no_node || T.below[node] >= T.below[first] ? first : siblings[first], node);
            }
        }
        number(T, own_widths, first_kept);
    }

    [[nodiscard]] node_index size() const { return static_cast<node_index>(parents.size()); }

private:
    /// Until now, `owners` has the parent that a node was merged into, or else the node itself.
    void number(const elimination_tree& T, const by_node<node_index>& own_widths, node_index first_kept) {
        node_list tops;
        for (const node_index node : postorder_of(T.parents)) {
            if (owners[node] == node) {
                owners[node] = ~static_cast<node_index>(tops.size());
                tops.push_back(node);
            }
        }
        for (std::size_t node = owners.size(); node-- > 0;) {
            owners[node] = owners[node] < 0 ? ~owners[node] : owners[owners[node]];
        }
        for (const node_index top : tops) {
            parents.push_back(T.parents[top] == no_node ? no_node : owners[T.parents[top]]);
            widths.push_back(own_widths[top]);
            below.push_back(T.below[top]);
            is_kept.push_back(top >= first_kept);
        }
    }
};

} // namespace quadsparse::detail
