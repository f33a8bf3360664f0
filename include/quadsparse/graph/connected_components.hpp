#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// Labels each node with its component, whatever the edges' directions. They count in the order of their
/// first nodes. Returns their number.
template <integer Index, integer Offset>
node_index label_components(pattern_view<Index, Offset> G, node_index* labels) {
    // Until the end, each node points to a lower one of its component, or to itself.
    const auto root_of = [=](node_index node) {
        while (labels[node] != node) {
            node = labels[node] = labels[labels[node]];
        }
        return node;
    };
    const auto nodes = static_cast<node_index>(G.rows());
    for (node_index node = 0; node < nodes; ++node) {
        labels[node] = node;
    }
    for (node_index node = 0; node < nodes; ++node) {
        node_index own = root_of(node);
        for (const Index neighbour : G.row(as_size(node))) {
            if (labels[neighbour] != own) {
                const node_index other = root_of(static_cast<node_index>(neighbour));
                labels[std::max<>(own, other)] = std::min<>(own, other);
                labels[neighbour] = own = std::min<>(own, other);
            }
        }
    }
    node_index count = 0;
    for (node_index node = 0; node < nodes; ++node) {
        labels[node] = labels[node] == node ? count++ : labels[labels[node]];
    }
    return count;
}

} // namespace quadsparse::detail
