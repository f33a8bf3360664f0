#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/graph/levels.hpp>
#include <quadsparse/graph/transpose.hpp>

#include <algorithm>
#include <vector>

namespace quadsparse {
namespace detail {

template <matrix Matrix>
pattern<index_of<Matrix>> undirected_graph_of(const char* caller, const Matrix& A) {
    check_square(caller, A);
    return with_sorted_rows(A, [](const auto& sorted) {
        return undirected_graph(as_size(sorted.rows()), sorted.row_offsets().data(),
                                sorted.col_indices().data());
    });
}

} // namespace detail

/// An order for permuted() that brings the entries of a square matrix near its diagonal. It works on the
/// pattern of A + A^T, which need not be connected.
template <matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Matrix& A) {
    using Index = detail::index_of<Matrix>;
    const detail::pattern<Index> G = detail::undirected_graph_of("reverse_cuthill_mckee", A);
    detail::level_search<Index> search(G, /*by_degree=*/true);
    for (std::size_t node = 0; node < G.rows(); ++node) {
        if (!search.has_reached(node)) {
            search.search_from_periphery(static_cast<Index>(node));
        }
    }
    return {std::reverse_iterator(search.order.end()), std::reverse_iterator(search.order.begin())};
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Policy& /*policy*/,
                                                                          const Matrix& A) {
    return reverse_cuthill_mckee(A);
}

} // namespace quadsparse
