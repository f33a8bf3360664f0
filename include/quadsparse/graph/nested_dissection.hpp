#pragma once

#include <quadsparse/graph/minimum_degree.hpp>
#include <quadsparse/graph/separator.hpp>

namespace quadsparse::detail {

/// Some nodes of a graph, and the edges between them.
struct subgraph : weighted_graph {
    /// Each node's number in the whole graph.
    by_node<node_index> originals;

    subgraph() = default;

    /// `names` is null where G is the whole graph.
    QUADSPARSE_NOINLINE subgraph(const weighted_graph& G, const node_index* names, const by_node<side>& sides,
                                 side chosen) {
        by_node<node_index> numbers(G.rows());
        std::size_t room = 1;
        originals.resize(G.rows() + 1);
        std::size_t count = 0;
        for (node_index node = 0; node < G.nodes(); ++node) {
            const bool is_chosen = sides[node] == chosen;
            numbers[node] = is_chosen ? static_cast<node_index>(count) : no_node;
            originals[count] = node;
            count += is_chosen ? 1 : 0;
            room += is_chosen ? G.neighbours(node).size() : 0;
        }
        originals.resize(count);
        weights.resize(count);
        offsets.resize(count + 1);
        columns.resize(room);
        std::size_t end = 0;
        offsets[0] = 0;
        for (std::size_t k = 0; k < count; ++k) {
            const node_index node = originals[k];
            for (const node_index other : G.neighbours(node)) {
                end += (columns[end] = numbers[other]) != no_node ? 1U : 0U;
            }
            offsets[k + 1] = static_cast<std::int64_t>(end);
            weights[k] = G.weights[node];
            originals[k] = names == nullptr ? node : names[node];
        }
        columns.resize(end);
    }
};

/// Cuts the graph by separators, and its parts again. Returns the stages for minimum degree: each part, and
/// after both of its sides each separator. Any `pulse` is called before each level of cuts, and may throw.
QUADSPARSE_NOINLINE inline by_node<node_index> dissect(int threads, const weighted_graph& G,
                                                       function_ref<void()> pulse = {}) {
    // Further down, minimum degree is nearly as good, and far faster.
    constexpr std::size_t min_nodes = 200;
    const int depth = 6 + static_cast<int>(std::bit_width(G.rows() >> 18U));
    by_node<side> sparse(G.rows());
    for (node_index node = 0; node < G.nodes(); ++node) {
        sparse[node] = G.is_dense(node) ? side::separator : side::left;
    }
    // The parts form a complete binary tree, with the children of part k at 2 k and 2 k + 1.
    const object_array<subgraph> parts(std::size_t{2} << depth);
    buffer<node_index> part_stages(std::size_t{2} << depth);
    parts[1] = {G, nullptr, sparse, side::left};
    part_stages[1] = (2 << depth) - 2;
    by_node<node_index> stages(G.rows(), 0);
    for (int level = 0; level <= depth; ++level) {
        if (pulse) {
            pulse();
        }
        const std::size_t first = std::size_t{1} << level;
        for_each_task(threads_for(G.columns.size(), threads), first, [&](std::size_t k) {
            const std::size_t place = first + k;
            const subgraph part = std::move(parts[place]);
            for (const node_index node : part.originals) {
                stages[node] = part_stages[place];
            }
            if (level == depth || part.rows() < min_nodes) {
                return;
            }
            // The stages are the tree's postorder.
            part_stages[2 * place] = part_stages[place] - (1 << (depth - level));
            part_stages[2 * place + 1] = part_stages[place] - 1;
            const bisection cut = find_separator(part);
            if (cut.weights[2] < 2 * std::min<>(cut.weights[0], cut.weights[1])) {
                parts[2 * place] = {part, part.originals.data(), cut.sides, side::left};
                parts[2 * place + 1] = {part, part.originals.data(), cut.sides, side::right};
            }
        });
    }
    return stages;
}

} // namespace quadsparse::detail
