#pragma once

#include <quadsparse/graph/merged_graph.hpp>
#include <quadsparse/graph/nested_dissection.hpp>

namespace quadsparse::detail {

/// A graph and an order for it. That of minimum degree is quick, and foretells the cost of a factorisation.
struct ordered_graph {
    merged_graph graph;
    elimination_tree tree;
    /// Whether the order must stay.
    bool is_final;

    /// For A + A^T. `wanted` is empty, or the order of the rows. A row is followed by its entry in any
    /// `partners`. `pulse` is called now and then, and may throw.
    QUADSPARSE_NOINLINE ordered_graph(std::size_t rows, const std::int64_t* offsets,
                                      const node_index* columns, const node_list& wanted,
                                      function_ref<void()> pulse, by_node<node_index> partners = {})
        : graph(merged_graph_of(rows, offsets, columns, /*merges=*/wanted.empty(), std::move(partners))),
          tree(wanted.empty() ? minimum_degree_search(graph, {}, pulse).take_tree()
                              : elimination_tree(graph, wanted)),
          is_final(!wanted.empty()) {}

    /// Dissection takes as long for an edge as about 2,000 operations do, and saves up to half of them.
    [[nodiscard]] bool repays_dissection() const {
        return !is_final &&
               tree.operations > 2000 * static_cast<double>(graph.columns.size() + 8 * graph.rows());
    }

    /// Takes the order that a factorisation ends soonest with, the ordering's own time included.
    QUADSPARSE_NOINLINE void improve(int threads, function_ref<void()> pulse) {
        if (repays_dissection()) {
            elimination_tree dissected =
                minimum_degree_search(graph, dissect(threads, graph, pulse), pulse).take_tree();
            if (dissected.operations < tree.operations) {
                tree = std::move(dissected);
            }
        }
        is_final = true;
    }
};

} // namespace quadsparse::detail
