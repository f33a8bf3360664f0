#pragma once

#include <quadsparse/graph/elimination_tree.hpp>
#include <quadsparse/graph/nested_dissection.hpp>

namespace quadsparse::detail {

/// The order that a factorisation ends soonest with, the ordering's own time included.
QUADSPARSE_NOINLINE inline elimination_tree cheapest_elimination(int threads, const weighted_graph& G) {
    elimination_tree by_degree = minimum_degree_search(G).take_tree();
    // Dissection takes as long for an edge as about 2,000 operations do, and saves up to half of them.
    constexpr double min_operations_an_edge = 2000;
    if (by_degree.operations >
        min_operations_an_edge * static_cast<double>(G.columns.size() + 8 * G.rows())) {
        elimination_tree dissected = minimum_degree_search(G, dissect(threads, G)).take_tree();
        if (dissected.operations < by_degree.operations) {
            return dissected;
        }
    }
    return by_degree;
}

} // namespace quadsparse::detail
