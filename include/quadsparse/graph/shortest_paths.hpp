#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// The nodes that a search has reached and not yet left, in a heap with four children a node.
template <std::floating_point Real>
class node_heap {
public:
    struct item {
        Real distance;
        node_index node;
    };

    explicit node_heap(std::size_t nodes)
        : items_(nodes + children, {unreached, no_node}), places_(nodes, no_node) {}

    [[nodiscard]] bool empty() const { return size_ == 0; }

    /// Adds a node, or lowers its distance.
    void lower(item own) {
        std::size_t place = places_[own.node] == no_node ? size_++ : as_size(places_[own.node]);
        for (; place > 0 && own.distance < items_[(place - 1) / children].distance;
             place = (place - 1) / children) {
            put(place, items_[(place - 1) / children]);
        }
        put(place, own);
    }

    item take_nearest() {
        const item nearest = items_[0];
        const item last = std::exchange(items_[--size_], {unreached, no_node});
        std::size_t place = 0;
        for (std::size_t first = 1; first < size_; first = children * place + 1) {
            const std::size_t a = first + (items_[first + 1].distance < items_[first].distance ? 1 : 0);
            const std::size_t b = first + (items_[first + 3].distance < items_[first + 2].distance ? 3 : 2);
            const std::size_t best = items_[b].distance < items_[a].distance ? b : a;
            if (!(items_[best].distance < last.distance)) {
                break;
            }
            put(std::exchange(place, best), items_[best]);
        }
        if (size_ > 0) {
            put(place, last);
        }
        return nearest;
    }

private:
    static constexpr std::size_t children = 4;
    static constexpr Real unreached = std::numeric_limits<Real>::infinity();

    void put(std::size_t place, item own) {
        items_[place] = own;
        places_[own.node] = static_cast<node_index>(place);
    }

    /// Those past the end are infinitely far.
    buffer<item> items_;
    by_node<node_index> places_;
    std::size_t size_ = 0;
};

/// Dijkstra's method. No weight is negative, and the distances start as infinity.
template <integer Index, integer Offset, number Weight, std::floating_point Real>
void find_shortest_paths(pattern_view<Index, Offset> G, const Weight* weights, node_index source,
                         Real* distances, node_index* parents) {
    node_heap<Real> open(G.rows());
    for (open.lower({distances[source] = 0, source}); !open.empty();) {
        const auto [reached, node] = open.take_nearest();
        for (interval k = G.entries(as_size(node)); k.size() > 0; ++k.first) {
            const auto other = static_cast<node_index>(G.columns[k.first]);
            if (const Real distance = reached + static_cast<Real>(weights[k.first]);
                distance < distances[other]) {
                parents[other] = node;
                open.lower({distances[other] = distance, other});
            }
        }
    }
}

} // namespace quadsparse::detail
