#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// Tarjan's method, with its own stack. No edge leads to a component with a higher label.
template <integer Index, integer Offset>
class strong_component_search {
public:
    /// An entry in column c leads to node targets[c], or to node c where `targets` is null.
    QUADSPARSE_NOINLINE strong_component_search(pattern_view<Index, Offset> G, const node_index* targets)
        : labels(G.rows(), no_node), times_(G.rows(), unseen) {
        for (node_index root = 0; as_size(root) < G.rows(); ++root) {
            if (times_[root] == unseen) {
                enter(G, root);
            }
            while (!path_.empty()) {
                visit& top = path_.back();
                node_index next = no_node;
                for (const std::size_t end = G.entries(as_size(top.node)).last;
                     top.entry < end && next == no_node; ++top.entry) {
                    const node_index other = targets == nullptr
                                                 ? static_cast<node_index>(G.columns[top.entry])
                                                 : targets[G.columns[top.entry]];
                    next = times_[other] == unseen ? other : no_node;
                    top.earliest = std::min<>(top.earliest, times_[other]);
                }
                next != no_node ? enter(G, next) : leave();
            }
        }
    }

    by_node<node_index> labels;
    node_index count = 0;

private:
    struct visit {
        node_index node;
        /// The earliest open node that it is known to reach.
        std::uint32_t earliest;
        std::size_t entry;
    };

    static constexpr std::uint32_t unseen = UINT32_MAX;
    static constexpr std::uint32_t closed = unseen - 1;

    void enter(pattern_view<Index, Offset> G, node_index node) {
        path_.push_back(
            {node, times_[node] = static_cast<std::uint32_t>(open_.size()), G.entries(as_size(node)).first});
        open_.push_back(node);
    }

    void leave() {
        const visit left = path_.back();
        path_.resize(path_.size() - 1);
        if (left.earliest < times_[left.node]) {
            path_.back().earliest = std::min<>(path_.back().earliest, left.earliest);
            return;
        }
        for (std::size_t k = left.earliest; k < open_.size(); ++k) {
            labels[open_[k]] = count;
            times_[open_[k]] = closed;
        }
        open_.resize(left.earliest);
        ++count;
    }

    /// For an open node, its place among those.
    by_node<std::uint32_t> times_;
    node_list open_;
    buffer<visit> path_;
};

} // namespace quadsparse::detail
