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

template <any_matrix Matrix>
pattern<index_of<Matrix>> undirected_graph_of(const char* caller, const Matrix& A) {
    check_square(caller, A);
    return with_sorted_rows(A, [](const auto& sorted) {
        return undirected_graph(as_size(sorted.rows()), sorted.row_offsets().data(),
                                sorted.col_indices().data());
    });
}

/// Orders the merged graph of A + A^T.
template <csr_like View>
struct ordering_job : job<factor_unit, precompiled_for<View>> {
    static std::vector<index_of<View>> run(int threads, const View& A, bool dissects) {
        buffer<std::int64_t> wide;
        node_list narrow;
        const merged_graph G = merged_graph_of(as_size(A.rows()), as_array_of(A.row_offsets(), wide).data(),
                                               as_array_of(A.col_indices(), narrow).data());
        const node_list order = G.rows_of(dissects ? minimum_degree_search(G, dissect(threads, G)).order()
                                                   : minimum_degree_search(G).order());
        std::vector<index_of<View>> result(order.size());
        std::transform(order.begin(), order.end(), result.begin(),
                       [](node_index row) { return static_cast<index_of<View>>(row); });
        return result;
    }
};

template <any_matrix Matrix>
std::vector<index_of<Matrix>> fill_reducing_order(const char* caller, int threads, const Matrix& A,
                                                  bool dissects) {
    check_square(caller, A);
    checked_size<node_index>(A.rows(), "the number of rows to order");
    return with_sorted_rows(A, [&]<class View>(const View& sorted) {
        return function_of<ordering_job<View>>()(threads, sorted, dissects);
    });
}

} // namespace detail

/// An order for permuted() in which a factorisation makes little fill, by approximate minimum degree. It
/// works on the pattern of A + A^T.
template <detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> minimum_degree(const Matrix& A) {
    return detail::fill_reducing_order("minimum_degree", 1, A, /*dissects=*/false);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> minimum_degree(const Policy& /*policy*/,
                                                                   const Matrix& A) {
    return minimum_degree(A);
}

/// The same by nested dissection. It takes about four times as long, and saves most on large meshes. Threads
/// change nothing in the result.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> nested_dissection(const Policy& policy, const Matrix& A) {
    return detail::fill_reducing_order("nested_dissection", policy.threads(), A, /*dissects=*/true);
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> nested_dissection(const Matrix& A) {
    return nested_dissection(serial<>{}, A);
}

/// An order for permuted() that brings the entries of a square matrix near its diagonal. It works on the
/// pattern of A + A^T, which need not be connected.
template <detail::any_matrix Matrix>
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
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::index_of<Matrix>> reverse_cuthill_mckee(const Policy& /*policy*/,
                                                                          const Matrix& A) {
    return reverse_cuthill_mckee(A);
}

} // namespace quadsparse
