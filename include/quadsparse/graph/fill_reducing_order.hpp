#pragma once

#include <quadsparse/graph/merged_graph.hpp>
#include <quadsparse/graph/nested_dissection.hpp>

namespace quadsparse::detail {

/// A graph and an order for it. That of minimum degree is quick, and foretells the cost of a factorisation.
struct ordered_graph {
    merged_graph graph;
    elimination_tree tree;
    /// Whether the caller has given the order, and whether it must stay.
    bool is_given;
    bool is_final;
    /// The nodes that come last in the order, and are not eliminated.
    node_list kept_nodes;

    /// For A + A^T. `wanted` is empty, or the order of the rows. A row is followed by its entry in any
    /// `partners`. `pulse` is called now and then, and may throw.
    QUADSPARSE_NOINLINE ordered_graph(std::size_t rows, const std::int64_t* offsets,
                                      const node_index* columns, const node_list& wanted,
                                      function_ref<void()> pulse, by_node<node_index> partners = {},
                                      const by_node<bool>& is_kept = {})
        : graph(merged_graph_of(rows, offsets, columns, /*merges=*/wanted.empty(), std::move(partners),
                                is_kept)),
          is_given(!wanted.empty()), is_final(is_given) {
        for (node_index node = 0; !is_kept.empty() && node < graph.nodes(); ++node) {
            if (is_kept[graph.first_row_of(node)]) {
                kept_nodes.push_back(node);
            }
        }
        tree = is_given ? elimination_tree(graph, wanted) : tree_within({}, pulse);
    }

    /// Dissection takes as long for an edge as about 2,000 operations do, and saves up to half of them.
    [[nodiscard]] bool repays_dissection() const {
        return !is_final &&
               tree.operations > 2000 * static_cast<double>(graph.columns.size() + 8 * graph.rows());
    }

    /// Takes the order that a factorisation ends soonest with, the ordering's own time included.
    QUADSPARSE_NOINLINE void improve(int threads, function_ref<void()> pulse) {
        if (repays_dissection()) {
            elimination_tree dissected = tree_within(dissect(threads, graph, pulse), pulse);
            if (dissected.operations < tree.operations) {
                tree = std::move(dissected);
            }
            is_final = true;
        }
    }

private:
    /// By minimum degree, one stage after another.
    [[nodiscard]] elimination_tree tree_within(by_node<node_index> stages, function_ref<void()> pulse) const {
        if (kept_nodes.empty()) {
            return minimum_degree_search(graph, std::move(stages), pulse).take_tree();
        }
        stages.resize(graph.rows(), 0);
        const node_index last_stage = (std::ranges::max)(stages) + 1;
        for (const node_index node : kept_nodes) {
            stages[node] = last_stage;
        }
        // The search puts dense nodes after all stages.
        node_list order = minimum_degree_search(graph, stages, pulse).order();
        order.resize(as_size(std::remove_if(order.begin(), order.end(),
                                            [&](node_index node) { return stages[node] == last_stage; }) -
                             order.begin()));
        order.append(kept_nodes);
        return {graph, std::move(order)};
    }
};

} // namespace quadsparse::detail
