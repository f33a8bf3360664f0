#pragma once

// Levels whose nodes have several unknowns, or whose near-null vectors the user gave.

#include <quadsparse/solvers/multigrid/interpolation.hpp>

namespace quadsparse::detail {

template <field Value>
struct near_null_space {
    /// The first row of each node, and then their number. Empty where rows are nodes, and the one vector is
    /// all ones.
    buffer<std::int32_t> node_starts;
    /// max_near_null_vectors for each row, padded with zeros.
    buffer<Value> vectors;

    [[nodiscard]] bool is_constant() const { return node_starts.empty(); }
    [[nodiscard]] std::size_t nodes() const { return node_starts.size() - 1; }
    [[nodiscard]] interval rows_of(std::size_t node) const {
        return {as_size(node_starts[node]), as_size(node_starts[node + 1])};
    }
};

/// A Laplacian of the nodes, whose weights are the sizes of the blocks of A over its diagonal.
template <field Value>
rows_draft<real_of<Value>> node_graph(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal,
                                      const near_null_space<Value>& space) {
    using real = real_of<Value>;
    buffer<std::int32_t> node_of(diagonal.size());
    buffer<real> scales(diagonal.size());
    for (std::size_t node = 0; node < space.nodes(); ++node) {
        for (interval rows = space.rows_of(node); rows.size() > 0; ++rows.first) {
            node_of[rows.first] = static_cast<std::int32_t>(node);
            scales[rows.first] = 1 / std::sqrt(rough_size(diagonal[rows.first]));
        }
    }
    const auto work_before = [&](std::size_t node) {
        return as_size(A.row_offsets()[as_size(space.node_starts[node])]);
    };
    return rows_in_parts<real>(
        threads, space.nodes(), work_before, [&](std::size_t first, std::size_t last, rows_draft<real>& G) {
            row_sums<real> room({0, space.nodes()}, 1, diagonal.size());
            for (std::size_t node = first; node < last; ++node) {
                auto at = room.start();
                for (interval rows = space.rows_of(node); rows.size() > 0; ++rows.first) {
                    for (interval k = entries_of(A, rows.first); k.size() > 0; ++k.first) {
                        const std::size_t col = as_size(A.col_indices()[k.first]);
                        at.sums[at.touch(node_of[col])] -=
                            rough_size(A.values()[k.first]) * scales[col] * scales[rows.first];
                    }
                    at.make_room();
                }
                at.sums[at.touch(static_cast<std::int32_t>(node))] = 1;
                at.list_new();
                std::int32_t* const columns = G.columns.extend(at.size());
                at.sort_into(columns);
                for (std::size_t k = 0; k < at.size(); ++k) {
                    G.values.push_back(std::exchange(at.sums[at.release(columns[k])], 0));
                }
                end_row(G);
            }
        });
}

/// The aggregate of each row.
template <field Value>
aggregates aggregate_nodes(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal,
                           const near_null_space<Value>& space) {
    using real = real_of<Value>;
    const rows_draft<real> graph = node_graph(threads, A, diagonal, space);
    const rows_view<real> G = view_of_draft(graph, space.nodes());
    const buffer<real> ones(space.nodes(), 1);
    const aggregates of_nodes = aggregate(threads, G, strong_entries<real>(threads, G, ones, real{0.05F}));
    aggregates of_rows{buffer<std::int32_t>(diagonal.size()), of_nodes.count};
    for (std::size_t node = 0; node < space.nodes(); ++node) {
        std::fill_n(of_rows.owners.data() + space.rows_of(node).first, space.rows_of(node).size(),
                    of_nodes.owners[node]);
    }
    return of_rows;
}

/// Gram-Schmidt on one aggregate's rows of the vectors, in place. Those that depend on the ones before are
/// left out. Sets the rows of `factor` to what gives the old vectors from the new, and returns how many are
/// new.
template <field Value>
std::size_t orthonormalise(std::span<const std::int32_t> rows, Value* vectors, Value* factor) {
    constexpr std::size_t width = max_near_null_vectors;
    const auto at = [=](std::int32_t row, std::size_t vector) -> Value& {
        return vectors[as_size(row) * width + vector];
    };
    const auto inner = [&](std::size_t a, std::size_t b) {
        Value sum{};
        for (const std::int32_t row : rows) {
            sum += times(conjugated(at(row, a)), at(row, b));
        }
        return sum;
    };
    std::size_t rank = 0;
    for (std::size_t v = 0; v < width; ++v) {
        const real_of<Value> before = std::real(inner(v, v));
        for (std::size_t q = 0; q < rank && before > 0; ++q) {
            const Value part = factor[q * width + v] = inner(q, v);
            for (const std::int32_t row : rows) {
                at(row, v) -= times(part, at(row, q));
            }
        }
        const real_of<Value> after = std::real(inner(v, v));
        const bool is_new = rank < rows.size() && after > before * noise<Value> * noise<Value> * 1024;
        const real_of<Value> scale = is_new ? 1 / std::sqrt(after) : 0;
        for (const std::int32_t row : rows) {
            const Value old = std::exchange(at(row, v), Value{});
            at(row, rank) = scale * old;
        }
        if (is_new) {
            factor[rank++ * width + v] = std::sqrt(after);
        }
    }
    return rank;
}

/// Turns `vectors` into the rows of the tentative interpolation, and returns the space of the next level.
template <field Value>
near_null_space<Value> split_by_aggregate(int threads, const aggregates& groups, buffer<Value>& vectors) {
    constexpr std::size_t width = max_near_null_vectors;
    counting_sort<std::size_t> sorted(groups.count + 1);
    for (const std::int32_t owner : groups.owners) {
        sorted.count(as_size(owner + 1));
    }
    buffer<std::int32_t> members(sorted.start_placing());
    for (std::size_t row = 0; row < members.size(); ++row) {
        members[sorted.place(as_size(groups.owners[row] + 1))] = static_cast<std::int32_t>(row);
    }
    const buffer<std::size_t> ends = sorted.take_offsets();
    near_null_space<Value> coarse{{groups.count + 1, 0}, {}};
    buffer<Value> factors(groups.count * width * width, Value{});
    for_each_range(
        threads, groups.count, [&](std::size_t g) { return (ends[g + 1] - ends[1]) * width * width; },
        [&](std::size_t first, std::size_t last) {
            for (std::size_t g = first; g < last; ++g) {
                const std::span<const std::int32_t> rows(members.data() + ends[g + 1],
                                                         ends[g + 2] - ends[g + 1]);
                coarse.node_starts[g + 1] = static_cast<std::int32_t>(
                    orthonormalise(rows, vectors.data(), &factors[g * width * width]));
            }
        });
    for (std::size_t g = 0; g < groups.count; ++g) {
        coarse.vectors.append(&factors[g * width * width], as_size(coarse.node_starts[g + 1]) * width);
        coarse.node_starts[g + 1] += coarse.node_starts[g];
    }
    return coarse;
}

} // namespace quadsparse::detail
