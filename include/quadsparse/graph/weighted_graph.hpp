#pragma once

#include <quadsparse/graph/pattern.hpp>

namespace quadsparse::detail {

/// A node's number or weight.
using node_index = std::int32_t;
using node_list = buffer<node_index>;
inline constexpr node_index no_node = -1;

/// An array with an element for each node, which takes a node's number as it is.
template <class T>
struct by_node : buffer<T> {
    using buffer<T>::buffer;

    [[nodiscard]] QUADSPARSE_INLINE T& operator[](integer auto node) { return this->data()[node]; }
    [[nodiscard]] QUADSPARSE_INLINE const T& operator[](integer auto node) const {
        return this->data()[node];
    }
};

/// An undirected graph with no loops, whose nodes each stand for some rows of a matrix.
struct weighted_graph : pattern<> {
    by_node<node_index> weights;

    [[nodiscard]] node_index nodes() const { return static_cast<node_index>(weights.size()); }
    [[nodiscard]] array_ref<node_index> neighbours(node_index node) const { return row(as_size(node)); }

    [[nodiscard]] std::int64_t total_weight() const {
        std::int64_t total = 0;
        for (const node_index weight : weights) {
            total += weight;
        }
        return total;
    }

    /// An ordering sets such a node aside until the end, since it would be updated at nearly every step. It
    /// has far more neighbours than most.
    [[nodiscard]] bool is_dense(node_index node) const {
        const std::size_t degree = neighbours(node).size();
        return degree * degree > weights.size() && degree * weights.size() > 8 * columns.size();
    }
};

/// For each node, its place in an order.
inline by_node<node_index> places_in(const node_list& order) {
    by_node<node_index> places(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
        places[order[k]] = static_cast<node_index>(k);
    }
    return places;
}

} // namespace quadsparse::detail
