#pragma once

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/edge_lines.hpp>

#include <istream>

namespace quadsparse {
namespace detail {

/// Reads the comments and any header, and then the first edge. Returns nothing if there is none.
template <number Value, integer Id>
std::optional<edge_format> read_first_edge(record_reader& reader, const edge_list_options& options,
                                           market_entries<Value, Id>& edges) {
    std::optional<edge_format> format;
    std::optional<std::vector<edge_column>> header;
    const auto read = [&](line_reader& line) {
        const bool is_comment = line.at_line_end();
        const std::string_view text = line.rest();
        if (lower_case(std::string(text.substr(0, 14))) == "%%matrixmarket") {
            fail<line_error>("this is a Matrix Market file; read it with read_matrix_market");
        }
        if (is_comment || is_empty_row(line) || text.starts_with("sep=")) {
            line.next_line();
        } else if (!header && is_header(text) && !text.starts_with('#')) {
            header = columns_in(line);
            line.next_line();
        } else {
            format = format_of(line, header.value_or(std::vector<edge_column>()));
            read_edge(line, *format, options, edges);
        }
    };
    while (!format && reader.read_line(read)) {
    }
    return format;
}

template <number Value, integer Id>
market_entries<Value, Id> read_edges(int threads, record_reader& reader, const edge_list_options& options) {
    using entries = market_entries<Value, Id>;
    entries edges;
    if (const std::optional<edge_format> format = read_first_edge(reader, options, edges)) {
        reader.read_records<entries>(
            threads,
            [&options, &own = *format](line_reader& line, entries& block) {
                read_edge(line, own, options, block);
            },
            [&](entries& block) {
                edges.take(block, 6 * (edges.values.size() + block.values.size()));
                if (options.progress) {
                    options.progress(std::ssize(edges.values), 0);
                }
            });
    }
    return edges;
}

template <number Value, integer Id>
void mirror_edges(market_entries<Value, Id>& edges, const record_reader& reader) {
    struct edge {
        std::pair<Id, Id> ends;
        std::size_t place;
    };
    const std::size_t given = edges.values.size();
    std::vector<edge> sorted(given);
    for (std::size_t k = 0; k < given; ++k) {
        sorted[k] = {std::minmax(edges.rows[k], edges.cols[k]), k};
    }
    std::ranges::sort(sorted, {}, [](const edge& e) { return std::pair(e.ends, e.place); });
    for (std::size_t first = 0, last = 0; first < given; first = last) {
        const auto [low, high] = sorted[first].ends;
        // The weights between these two nodes, summed each way.
        std::optional<Value> sums[2];
        for (; last < given && sorted[last].ends == sorted[first].ends; ++last) {
            std::optional<Value>& sum = sums[edges.rows[sorted[last].place] == low ? 0 : 1];
            sum = plus(sum.value_or(Value{}), edges.values[sorted[last].place]);
        }
        if (sums[0] && sums[1] && sums[0] != sums[1]) {
            reader.refuse(0, join("the edges from ", low, " to ", high,
                                  " and back differ in weight or number, so {.mirror = true} cannot make the "
                                  "graph symmetric"));
        }
        for (std::size_t k = first; k < last && low != high && !(sums[0] && sums[1]); ++k) {
            edges.rows.push_back(edges.cols[sorted[k].place]);
            edges.cols.push_back(edges.rows[sorted[k].place]);
            edges.values.push_back(edges.values[sorted[k].place]);
        }
    }
}

template <integer Index, number Value>
coo_matrix<Value, Index> renumbered(int threads, market_entries<Value, std::int64_t> edges,
                                    const record_reader& reader, std::vector<std::int64_t>& original_ids) {
    std::vector<std::int64_t> ids = edges.rows;
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    ids.insert(ids.end(), edges.cols.begin(), edges.cols.end());
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    if (!std::in_range<Index>(ids.size())) {
        reader.refuse(0, join("there are ", ids.size(), " nodes, but the index type holds at most ",
                              std::numeric_limits<Index>::max()));
    }
    const auto numbers_of = [&](const std::vector<std::int64_t>& given) {
        std::vector<Index> numbers(given.size());
        for_each_range(threads, given.size(), [&](std::size_t first, std::size_t last) {
            for (std::size_t k = first; k < last; ++k) {
                numbers[k] =
                    static_cast<Index>(std::lower_bound(ids.begin(), ids.end(), given[k]) - ids.begin());
            }
        });
        return numbers;
    };
    coo_matrix<Value, Index> G(ids.size(), ids.size(), numbers_of(edges.rows), numbers_of(edges.cols),
                               std::move(edges.values));
    original_ids = std::vector<std::int64_t>(ids.begin(), ids.end());
    return G;
}

} // namespace detail

/// Reads a graph with one edge a line, from a path or a stream, plain or gzip: two ids, and perhaps a weight,
/// which is otherwise 1. The matrix is square, and has the ids as they are written. Throws parse_error, with
/// the file, the line and the cause.
template <detail::number Value = double, detail::integer Index = std::int32_t, execution_policy Policy,
          detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_edge_list(const Policy& policy, Source&& source,
                                                      const edge_list_options& options = {}) {
    return detail::with_input(
        std::forward<Source>(source),
        [&](std::istream& stream, std::string name) -> coo_matrix<Value, Index> {
            detail::record_reader reader(stream, std::move(name));
            const auto read = [&]<class Id>(Id /*type*/) {
                detail::market_entries<Value, Id> edges =
                    detail::read_edges<Value, Id>(policy.threads(), reader, options);
                if (options.mirror) {
                    detail::mirror_edges(edges, reader);
                }
                return edges;
            };
            if (options.original_ids != nullptr) {
                return detail::renumbered<Index>(policy.threads(), read(std::int64_t{}), reader,
                                                 *options.original_ids);
            }
            detail::market_entries<Value, Index> edges = read(Index{});
            Index largest = 0;
            for (std::size_t k = 0; k < edges.rows.size(); ++k) {
                largest = std::max({largest, edges.rows[k], edges.cols[k]});
            }
            const std::size_t nodes = edges.rows.empty() ? 0 : detail::as_size(largest) + 1;
            return {nodes, nodes, std::move(edges.rows), std::move(edges.cols), std::move(edges.values)};
        });
}

/// The same on one thread.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_edge_list(Source&& source,
                                                      const edge_list_options& options = {}) {
    return read_edge_list<Value, Index>(serial<>{}, std::forward<Source>(source), options);
}

} // namespace quadsparse
