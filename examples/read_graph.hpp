#pragma once

#include <quadsparse/quadsparse.hpp>

#include <filesystem>

/// Whether a file is an edge list, and neither Matrix Market nor a binary quadtree file. One of those that is
/// damaged is known by its name.
inline bool is_edge_list(const std::filesystem::path& path) {
    const std::filesystem::path ending = (path.extension() == ".gz" ? path.stem() : path).extension();
    if (ending == ".mtx" || ending == ".mm" || ending == ".mqt" || !std::filesystem::is_regular_file(path)) {
        return false;
    }
    try {
        static_cast<void>(quadsparse::read_file_info(path));
        return false;
    } catch (const quadsparse::parse_error&) {
        return true;
    }
}

struct named_graph {
    quadsparse::csr_matrix<double> edges;
    /// What the file calls each node, in rising order: an edge list's own ids, or else the numbers from 1.
    std::vector<std::int64_t> ids;

    explicit named_graph(quadsparse::csr_matrix<double> given, std::vector<std::int64_t> names = {})
        : edges(std::move(given)), ids(std::move(names)) {
        if (edges.rows() != edges.cols()) {
            throw std::invalid_argument("a matrix of links must be square");
        }
        while (std::ssize(ids) < edges.rows()) {
            ids.push_back(std::ssize(ids) + 1);
        }
    }

    [[nodiscard]] std::size_t node_of(std::int64_t id) const {
        const auto found = std::ranges::lower_bound(ids, id);
        if (found == ids.end() || *found != id) {
            throw std::invalid_argument("the graph has no node " + std::to_string(id));
        }
        return static_cast<std::size_t>(found - ids.begin());
    }
};

/// Of an edge list's columns it reads the ids, and the weights if it is `weighted`.
inline named_graph read_graph(const std::filesystem::path& path, bool weighted, quadsparse::duplicates rule) {
    namespace qs = quadsparse;
    if (!is_edge_list(path)) {
        return named_graph(qs::to_csr(qs::read_matrix_market<double>(qs::parallel{}, path), rule));
    }
    std::vector<std::int64_t> ids;
    const auto edges = qs::read_edge_list<double>(
        qs::parallel{}, path,
        {.ignore_weights = !weighted, .ignore_further_columns = true, .original_ids = &ids});
    if (std::ssize(ids) != edges.rows()) {
        throw std::invalid_argument(path.string() +
                                    " holds a bipartite graph, whose two sides share their ids");
    }
    return named_graph(qs::to_csr(edges, rule), std::move(ids));
}

/// Ones at each edge and its reverse, with no loops.
template <class Value>
quadsparse::csr_matrix<Value> undirected(const quadsparse::csr_matrix<double>& edges) {
    namespace qs = quadsparse;
    auto both = qs::pruned(qs::add(0, edges, 0, qs::transposed(edges)),
                           [](int row, int col, double) { return row == col; });
    std::ranges::fill(both.values(), 1.0);
    return qs::to_value_type<Value>(both);
}
