#pragma once

#include "support/forms.hpp"

#include <quadsparse/io/read_edge_list.hpp>

#include <sstream>

/// The size, and then each edge.
inline std::string edges_in(const std::string& text, const qs::edge_list_options& options = {}) {
    std::istringstream file(text);
    const qs::coo_matrix<double> G = qs::read_edge_list(file, options);
    std::ostringstream listed;
    listed << G.rows();
    qs::detail::for_each_stored(G, [&](std::size_t row, std::size_t col, double weight) {
        listed << ' ' << row << '>' << col << '=' << weight;
    });
    return listed.str();
}
