#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/edges/edge_graph.hpp>
#include <quadsparse/io/edges/edge_lines.hpp>

#include <istream>
#include <unordered_map>

namespace quadsparse {
namespace detail {

/// Gives each name a number, and in the end the place that it has among the sorted names.
template <integer Id>
class name_numbers {
public:
    /// Turns the ids of a batch from places in its own `names` into such numbers.
    template <number Value>
    void take(edge_batch<Value, Id>& batch) {
        for (std::vector<Id>* ids : {&batch.rows, &batch.cols}) {
            for (std::size_t k = 0; k < ids->size() && !batch.names.empty(); ++k) {
                (*ids)[k] =
                    static_cast<Id>(numbers_
                                        .try_emplace(std::move(batch.names[as_size((*ids)[k])]),
                                                     static_cast<std::make_unsigned_t<Id>>(numbers_.size()))
                                        .first->second);
            }
        }
        batch.names.clear();
    }

    template <number Value>
    std::vector<std::string> sort(market_entries<Value, Id>& edges) const {
        std::vector<std::string> names;
        names.reserve(numbers_.size());
        for (const auto& [name, number] : numbers_) {
            names.push_back(name);
        }
        std::sort(names.begin(), names.end());
        std::vector<Id> places(names.size());
        for (std::size_t k = 0; k < names.size(); ++k) {
            places[numbers_.at(names[k])] = static_cast<Id>(k);
        }
        for (std::vector<Id>* ids : {&edges.rows, &edges.cols}) {
            std::ranges::transform(*ids, ids->begin(), [&](Id id) { return places[as_size(id)]; });
        }
        return names;
    }

private:
    std::unordered_map<std::string, std::make_unsigned_t<Id>> numbers_;
};

/// `Id` is `Index`, or 64 bits wide where the nodes are renumbered.
template <number Value, integer Index, integer Id>
class edge_list_reader {
public:
    edge_list_reader(int threads, record_reader& reader, const edge_list_options& options)
        : threads_(threads), reader_(reader), options_(options) {}

    coo_matrix<Value, Index> read() {
        read_edges();
        format_.bipartite ? number_sides() : number_nodes();
        if (!std::in_range<Index>(std::max<>(rows_, cols_))) {
            refuse_size(std::max<>(rows_, cols_));
        }
        make_symmetric();
        coo_matrix<Value, Index> G(rows_, cols_, as_indices(edges_.rows), as_indices(edges_.cols),
                                   std::move(edges_.values));
        if (options_.original_names != nullptr) {
            std::vector<std::string> names;
            std::ranges::transform(ids_, std::back_inserter(names),
                                   [&](std::int64_t id) { return edges_.names[as_size(id)]; });
            *options_.original_names = std::move(names);
        } else if (options_.original_ids != nullptr) {
            *options_.original_ids = std::move(ids_);
        }
        return G;
    }

private:
    using batch = edge_batch<Value, Id>;

    [[nodiscard]] bool renumbers() const {
        return options_.original_ids != nullptr || options_.original_names != nullptr;
    }

    void read_edges() {
        edge_format_finder finder(options_);
        std::optional<edge_format> format;
        const auto read_first = [&](line_reader& line) {
            format = finder.take(line);
            format ? read_edge(line, *format, options_, edges_) : line.next_line();
        };
        while (!format && reader_.read_line(read_first)) {
        }
        if (!format) {
            try {
                finder.refuse_empty();
            } catch (const line_error& error) {
                reader_.refuse(0, error.what());
            }
        }
        format_ = std::move(*format);
        const std::int64_t first_line = reader_.lines_read();
        name_numbers<Id> numbers;
        numbers.take(edges_);
        reader_.read_records<batch, true>(
            threads_,
            [&format = format_, &options = options_](line_reader& line, batch& block) {
                read_edge(line, format, options, block);
            },
            [&](batch& block) {
                // After an error, the last edge may lack its target.
                block.rows.resize(block.values.size());
                block.cols.resize(block.values.size());
                numbers.take(block);
                edges_.has_comma = edges_.has_comma || block.has_comma;
                edges_.has_doubtful_point = edges_.has_doubtful_point || block.has_doubtful_point;
                edges_.take(block, 6 * (edges_.values.size() + block.values.size()));
                if (options_.progress) {
                    options_.progress(std::ssize(edges_.values), 0);
                }
            });
        if (format_.first_line.describes(edges_.rows, edges_.cols)) {
            reader_.refuse(first_line, format_.first_line.doubt());
        }
        if (edges_.has_doubtful_point && (edges_.has_comma || options_.decimal_comma)) {
            reader_.refuse(0, "the weights have decimal commas, so a point as in 1.500 may mean thousands; "
                              "save them with no mark for thousands");
        }
        if (options_.original_names != nullptr) {
            edges_.names = numbers.sort(edges_);
        }
    }

    static std::size_t count_up_to_largest(const std::vector<Id>& ids) {
        return ids.empty() ? 0 : as_size((std::ranges::max)(ids)) + 1;
    }

    void number_nodes() {
        if constexpr (std::same_as<Id, std::int64_t>) {
            if (renumbers()) {
                ids_ = renumber(threads_, {&edges_.rows, &edges_.cols});
            }
        }
        rows_ = cols_ = std::max<>(count_up_to_largest(edges_.rows), count_up_to_largest(edges_.cols));
    }

    /// Returns the nodes on one side of a bipartite graph. KONECT counts each side from 1.
    std::size_t number_side(std::vector<Id>& ids, std::int64_t declared) {
        if constexpr (std::same_as<Id, std::int64_t>) {
            if (renumbers()) {
                std::ranges::copy(renumber(threads_, {&ids}), std::back_inserter(ids_));
                return count_up_to_largest(ids);
            }
        }
        for (Id& id : ids) {
            if (id-- == 0) {
                reader_.refuse(0, "there is an id 0, but \"% bip\" marks a KONECT file, which counts from 1; "
                                  "read it with {.original_ids = &ids}");
            }
        }
        return std::max<>(count_up_to_largest(ids), as_size(std::max<std::int64_t>(declared, 0)));
    }

    /// A mirrored bipartite graph has the right side's nodes after the left side's.
    void number_sides() {
        rows_ = number_side(edges_.rows, format_.sides[0]);
        cols_ = number_side(edges_.cols, format_.sides[1]);
        if (options_.mirror) {
            if (!std::in_range<Index>(rows_ + cols_)) {
                refuse_size(rows_ + cols_);
            }
            std::ranges::transform(edges_.cols, edges_.cols.begin(),
                                   [&](Id id) { return static_cast<Id>(as_size(id) + rows_); });
            rows_ = cols_ += rows_;
        }
    }

    void make_symmetric() {
        if (format_.symmetric && format_.has_parallel_edges) {
            for (std::size_t k = 0, given = edges_.values.size(); k < given; ++k) {
                add_reverse(edges_, k);
            }
        } else if (format_.symmetric || options_.mirror) {
            mirror_edges<Value, Id>(edges_, [&](Id a, Id b) {
                reader_.refuse(0, join("the edges from ", name_of(a), " to ", name_of(b),
                                       " and back differ in weight, so the graph cannot be made symmetric"));
            });
        }
    }

    [[nodiscard]] std::string name_of(Id node) const {
        return !renumbers()           ? join(node)
               : edges_.names.empty() ? join(ids_[as_size(node)])
                                      : quote(edges_.names[as_size(ids_[as_size(node)])]);
    }

    [[noreturn]] void refuse_size(std::size_t nodes) const {
        reader_.refuse(
            0, join("there are ", nodes, " nodes, but the index type holds at most ", largest_of<Index>));
    }

    static std::vector<Index> as_indices(std::vector<Id>& ids) {
        if constexpr (std::same_as<Id, Index>) {
            return std::move(ids);
        } else {
            std::vector<Index> indices(ids.size());
            std::ranges::transform(ids, indices.begin(), [](Id id) { return static_cast<Index>(id); });
            return indices;
        }
    }

    int threads_;
    record_reader& reader_;
    const edge_list_options& options_;
    edge_format format_;
    batch edges_;
    /// What the file calls each node, where they are renumbered.
    std::vector<std::int64_t> ids_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
};

template <number Value, integer Index>
struct edge_reading_job : job<file_unit, precompiled_arrays<Value, Index>> {
    static coo_matrix<Value, Index> run(int threads, std::istream& stream, std::string name,
                                        const edge_list_options& options) {
        record_reader reader(stream, std::move(name));
        if (options.original_ids != nullptr && options.original_names != nullptr) {
            fail<std::invalid_argument>("read_edge_list: set original_ids or original_names, not both");
        }
        if (options.original_ids != nullptr || options.original_names != nullptr) {
            return edge_list_reader<Value, Index, std::int64_t>(threads, reader, options).read();
        }
        return edge_list_reader<Value, Index, Index>(threads, reader, options).read();
    }
};

} // namespace detail

/// Reads a graph with one edge a line, from a path or a stream, plain or gzip: two ids, and perhaps a weight,
/// which is otherwise 1. A header decides which column is which. The matrix is square and has the ids as they
/// are written, unless the file says that the graph is bipartite. Throws parse_error, with the file, the line
/// and the cause.
template <detail::number Value = double, detail::integer Index = std::int32_t, execution_policy Policy,
          detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_edge_list(const Policy& policy, Source&& source,
                                                      const edge_list_options& options = {}) {
    return detail::read_input<detail::edge_reading_job<Value, Index>>(policy.threads(),
                                                                      std::forward<Source>(source), options);
}

/// The same on one thread.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_edge_list(Source&& source,
                                                      const edge_list_options& options = {}) {
    return read_edge_list<Value, Index>(serial<>{}, std::forward<Source>(source), options);
}

} // namespace quadsparse
