#pragma once

// Levels whose nodes have several unknowns, or whose near-null vectors the user gave.

#include <quadsparse/dense/gram_schmidt.hpp>
#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/scaled_copy.hpp>
#include <quadsparse/precondition/multigrid/interpolation.hpp>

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
            sparse_accumulator<real> room({0, space.nodes()}, 1, diagonal.size());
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

/// Makes one aggregate's rows of the vectors orthonormal, in place, and leaves out those that depend on the
/// ones before.
template <field Value>
class aggregate_basis {
public:
    /// Sets the rows of `factor` to what gives the old vectors from the new, and returns how many are new.
    std::size_t orthonormalise(std::span<const std::int32_t> rows, Value* vectors, Value* factor) {
        passes_.resize(rows.size());
        basis_.vectors.clear();
        columns_.reset(rows.size(), width);
        for (std::size_t v = 0; v < width; ++v) {
            const std::size_t rank = basis_.vectors.size();
            Value* const w = columns_.column(rank);
            std::ranges::transform(rows, w,
                                   [=](std::int32_t row) { return vectors[as_size(row) * width + v]; });
            const real before = std::sqrt(std::real(inner_over<default_arch>(0, rows.size(), w, w)));
            Value parts[width]{};
            const real after = before > 0 ? basis_.orthogonalise(w, parts) : 0;
            if (rank < rows.size() && after > before * noise<Value> * 32) {
                copy_scaled<Value>(1 / after, w, rows.size(), w);
                basis_.vectors.push_back(w);
                parts[rank] = after;
            }
            for (std::size_t q = 0; q < width; ++q) {
                factor[q * width + v] = parts[q];
            }
        }
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t v = 0; v < width; ++v) {
                vectors[as_size(rows[i]) * width + v] = v < basis_.vectors.size() ? columns_(i, v) : Value{};
            }
        }
        return basis_.vectors.size();
    }

private:
    using real = real_of<Value>;
    static constexpr std::size_t width = max_near_null_vectors;

    vector_passes<default_arch, Value> passes_{1, 0};
    orthonormal_basis<default_arch, Value> basis_{passes_};
    dense_matrix<Value> columns_;
};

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
            aggregate_basis<Value> basis;
            for (std::size_t g = first; g < last; ++g) {
                const std::span<const std::int32_t> rows(members.data() + ends[g + 1],
                                                         ends[g + 2] - ends[g + 1]);
                coarse.node_starts[g + 1] = static_cast<std::int32_t>(
                    basis.orthonormalise(rows, vectors.data(), &factors[g * width * width]));
            }
        });
    for (std::size_t g = 0; g < groups.count; ++g) {
        coarse.vectors.append(&factors[g * width * width], as_size(coarse.node_starts[g + 1]) * width);
        coarse.node_starts[g + 1] += coarse.node_starts[g];
    }
    return coarse;
}

} // namespace quadsparse::detail
