#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/graph/levels.hpp>
#include <quadsparse/graph/merged_graph.hpp>
#include <quadsparse/graph/nested_dissection.hpp>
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

/// eliminate(G) orders the merged graph of A + A^T.
template <matrix Matrix, callable<const merged_graph&> Eliminate>
std::vector<index_of<Matrix>> fill_reducing_order(const char* caller, const Matrix& A,
                                                  const Eliminate& eliminate) {
    check_square(caller, A);
    const std::size_t rows = as_size(checked_size<node_index>(A.rows(), "the number of rows to order"));
    const merged_graph G = with_sorted_rows(A, [&](const auto& sorted) {
        buffer<std::int64_t> wide;
        node_list narrow;
        return merged_graph_of(rows, as_array_of(sorted.row_offsets(), wide).data(),
                               as_array_of(sorted.col_indices(), narrow).data());
    });
    const node_list order = G.rows_of(eliminate(G));
    std::vector<index_of<Matrix>> result(rows);
    std::transform(order.begin(), order.end(), result.begin(),
                   [](node_index row) { return static_cast<index_of<Matrix>>(row); });
    return result;
}

} // namespace detail

/// An order for permuted() in which a factorisation makes little fill, by approximate minimum degree. It
/// works on the pattern of A + A^T.
template <matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> minimum_degree(const Matrix& A) {
    return detail::fill_reducing_order("minimum_degree", A, [](const detail::merged_graph& G) {
        return detail::minimum_degree_search(G).order();
    });
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> minimum_degree(const Policy& /*policy*/,
                                                                   const Matrix& A) {
    return minimum_degree(A);
}

/// The same by nested dissection. It takes about four times as long, and saves most on large meshes. Threads
/// change nothing in the result.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> nested_dissection(const Policy& policy, const Matrix& A) {
    return detail::fill_reducing_order("nested_dissection", A, [&](const detail::merged_graph& G) {
        return detail::minimum_degree_search(G, detail::dissect(policy.threads(), G)).order();
    });
}

/// The same on one thread.
template <matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> nested_dissection(const Matrix& A) {
    return nested_dissection(serial<>{}, A);
}

/// An order for permuted() that brings the entries of a square matrix near its diagonal. It works on the
/// pattern of A + A^T, which need not be connected.
template <matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Matrix& A) {
    using Index = detail::index_of<Matrix>;
    const detail::pattern<Index> G = detail::undirected_graph_of("reverse_cuthill_mckee", A);
    detail::level_search search(G.view(), /*by_degree=*/true);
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
