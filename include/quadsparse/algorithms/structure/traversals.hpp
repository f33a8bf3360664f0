#pragma once

// A matrix as a graph: each stored entry (i, j), even a zero, is an edge from node i to node j. These run on
// one thread.

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/graph/connected_components.hpp>
#include <quadsparse/graph/levels.hpp>
#include <quadsparse/graph/shortest_paths.hpp>
#include <quadsparse/graph/strong_components.hpp>

#include <vector>

namespace quadsparse {

/// The parts of a graph.
struct graph_components {
    /// How many there are.
    std::int32_t count = 0;
    /// For each node, its component, from 0.
    std::vector<std::int32_t> label;
    /// For each component, its nodes.
    std::vector<std::int32_t> size;
};

/// The ways from one node to all others.
template <class Distance>
struct graph_paths {
    /// For each node. Where no path leads, it is -1 for breadth_first(), and infinity for shortest_paths().
    std::vector<Distance> distance;
    /// The node before each on its path. It is -1 for the source, and where no path leads.
    std::vector<std::int32_t> parent;
};

namespace detail {

/// Returns use(pattern, values). Each stored entry stays an edge of its own, so the rows may be in any order.
template <any_matrix Matrix, class Use>
auto with_graph(const char* caller, const Matrix& A, const Use& use) {
    check_square(caller, A);
    checked_size<node_index>(A.rows(), "the number of nodes");
    if constexpr (csr_like<Matrix>) {
        return use(pattern_view{as_size(A.rows()), A.row_offsets().data(), A.col_indices().data()},
                   A.values());
    } else {
        const auto rows = sort_by_row<std::int64_t>(A);
        return use(pattern_view{as_size(A.rows()), rows.offsets.data(), rows.columns.data()},
                   std::span(rows.values.data(), rows.values.size()));
    }
}

template <integer Source>
node_index checked_source(const char* caller, Source source, std::size_t nodes) {
    if (std::cmp_less(source, 0) || std::cmp_greater_equal(source, nodes)) {
        fail<std::out_of_range>(caller, ": the source is ", source, ", but the graph has ", nodes, " nodes");
    }
    return static_cast<node_index>(source);
}

inline graph_components components_of(node_index count, std::vector<node_index> labels) {
    std::vector<node_index> sizes(as_size(count));
    // Neighbouring nodes mostly share their label, and a count in memory would wait for itself.
    for (auto first = labels.begin(); first != labels.end();) {
        const auto last =
            std::find_if(first, labels.end(), [own = *first](node_index label) { return label != own; });
        sizes[as_size(*first)] += static_cast<node_index>(last - first);
        first = last;
    }
    return {count, std::move(labels), std::move(sizes)};
}

} // namespace detail

/// The parts that hang together, whatever the edges' directions. They count in the order of their first
/// nodes.
template <detail::any_matrix Matrix>
[[nodiscard]] graph_components connected_components(const Matrix& A) {
    return detail::with_graph("connected_components", A, [](auto G, auto /*values*/) {
        std::vector<detail::node_index> labels(G.rows());
        const detail::node_index count = detail::label_components(G, labels.data());
        return detail::components_of(count, std::move(labels));
    });
}

/// The parts in which every node can reach every other. No edge leads to a component with a higher label.
template <detail::any_matrix Matrix>
[[nodiscard]] graph_components strong_components(const Matrix& A) {
    return detail::with_graph("strong_components", A, [](auto G, auto /*values*/) {
        const detail::strong_component_search search(G, nullptr);
        return detail::components_of(search.count, {search.labels.begin(), search.labels.end()});
    });
}

/// The fewest edges from `source` to each node. Throws std::out_of_range for a source that is no node.
template <detail::any_matrix Matrix>
[[nodiscard]] graph_paths<std::int32_t> breadth_first(const Matrix& A, detail::integer auto source) {
    return detail::with_graph(
        "breadth_first", A,
        [&]<class Index, class Offset>(detail::pattern_view<Index, Offset> G, auto /*values*/) {
            const detail::node_index start = detail::checked_source("breadth_first", source, G.rows());
            graph_paths<std::int32_t> paths{std::vector<std::int32_t>(G.rows(), -1),
                                            std::vector<std::int32_t>(G.rows(), -1)};
            paths.distance[detail::as_size(start)] = 0;
            detail::level_search(G, /*by_degree=*/false)
                .search_from(static_cast<Index>(start),
                             [distances = paths.distance.data(),
                              parents = paths.parent.data()](Index node, Index parent, std::size_t level) {
                                 distances[node] = static_cast<std::int32_t>(level);
                                 parents[node] = static_cast<std::int32_t>(parent);
                             });
            return paths;
        });
}

/// The least sums of weights from `source` to each node. Duplicate entries are parallel edges. Whole numbers
/// give double distances. Throws std::invalid_argument for a weight that is negative or NaN, and
/// std::out_of_range for a source that is no node.
template <detail::any_matrix Matrix, class Value = detail::value_of<Matrix>,
          class Real = std::conditional_t<std::floating_point<Value>, Value, double>>
    requires(!detail::complex_number<Value>)
[[nodiscard]] graph_paths<Real> shortest_paths(const Matrix& A, detail::integer auto source) {
    return detail::with_graph("shortest_paths", A, [&](auto G, auto weights) {
        const detail::node_index start = detail::checked_source("shortest_paths", source, G.rows());
        if (const auto bad =
                std::ranges::find_if(weights, [](Value weight) { return !(static_cast<Real>(weight) >= 0); });
            bad != weights.end()) {
            const auto k = bad - weights.begin();
            detail::fail<std::invalid_argument>(
                "shortest_paths: the weight at (",
                std::upper_bound(G.offsets, G.offsets + G.rows(), k,
                                 [](auto a, auto b) { return std::cmp_less(a, b); }) -
                    G.offsets - 1,
                ", ", G.columns[k], ") is negative or NaN");
        }
        graph_paths<Real> paths{std::vector<Real>(G.rows(), std::numeric_limits<Real>::infinity()),
                                std::vector<std::int32_t>(G.rows(), -1)};
        detail::find_shortest_paths(G, weights.data(), start, paths.distance.data(), paths.parent.data());
        return paths;
    });
}

/// A policy is accepted.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] auto connected_components(const Policy& /*policy*/, const Matrix& A) {
    return connected_components(A);
}

/// A policy is accepted.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] auto strong_components(const Policy& /*policy*/, const Matrix& A) {
    return strong_components(A);
}

/// A policy is accepted.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] auto breadth_first(const Policy& /*policy*/, const Matrix& A, detail::integer auto source) {
    return breadth_first(A, source);
}

/// A policy is accepted.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] auto shortest_paths(const Policy& /*policy*/, const Matrix& A, detail::integer auto source) {
    return shortest_paths(A, source);
}

} // namespace quadsparse
