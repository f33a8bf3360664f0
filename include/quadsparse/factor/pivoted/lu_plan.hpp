#pragma once

#include <quadsparse/graph/fill_reducing_order.hpp>
#include <quadsparse/graph/strong_components.hpp>

#include <memory>
#include <optional>

namespace quadsparse::detail {

/// How to factor a square pattern whose rows are matched to columns. It has no value type.
struct lu_plan {
    /// Of the matched matrix: for fronts all of it, and otherwise its blocks on the diagonal.
    std::shared_ptr<ordered_graph> ordered;
    bool has_fronts = false;
    /// The block of each row.
    by_node<node_index> blocks;
    node_index block_count = 1;

    /// `wanted` is empty, or the order of the rows.
    QUADSPARSE_NOINLINE lu_plan(const pattern<>& A, const by_node<node_index>& row_of_col,
                                const node_list& wanted, bool needs_fronts, function_ref<void()> pulse) {
        if (wanted.empty()) {
            strong_component_search search(A.view(), row_of_col.data());
            blocks = std::move(search.labels);
            block_count = search.count;
        }
        blocks.resize(A.rows(), 0);
        const double symmetry = order(A, row_of_col, wanted, pulse);
        // The counts are those of A + A^T, which fronts pay in full. Row by row, an unsymmetric pattern fills
        // far less.
        constexpr double least_share = 0.15;
        constexpr double most_scalar_operations = 12;
        has_fronts = needs_fronts || ordered->tree.operations * std::max<>(symmetry, least_share) >
                                         most_scalar_operations * static_cast<double>(ordered->tree.entries);
        if (has_fronts && block_count > 1) {
            block_count = 1;
            blocks = {A.rows(), 0};
            order(A, row_of_col, wanted, pulse);
        }
    }

    /// Sets the rows block by block, and where each block starts.
    void list_rows(node_list& rows, node_list& block_starts) const {
        counting_sort<node_index> by_block(as_size(block_count));
        for (const node_index block : blocks) {
            by_block.count(as_size(block));
        }
        rows.resize(by_block.start_placing());
        for (const node_index row : ordered->graph.rows_of(ordered->tree.order)) {
            rows[by_block.place(as_size(blocks[row]))] = row;
        }
        block_starts = by_block.take_offsets();
    }

private:
    /// Returns about the share of the entries that have a mirror image.
    double order(const pattern<>& A, const by_node<node_index>& row_of_col, const node_list& wanted,
                 function_ref<void()> pulse) {
        pattern<> matched{buffer<std::int64_t>(A.rows() + 1), node_list(A.columns.size() + 1)};
        std::size_t end = 0;
        bool is_sorted = true;
        matched.offsets[0] = 0;
        for (std::size_t row = 0; row < A.rows(); ++row) {
            is_sorted = is_sorted && as_size(row_of_col[row]) == row;
            for (const node_index col : A.row(row)) {
                const node_index other = matched.columns[end] = row_of_col[col];
                end += blocks[other] == blocks[row] && as_size(other) != row ? 1U : 0U;
            }
            matched.offsets[row + 1] = static_cast<std::int64_t>(end);
        }
        if (!is_sorted) {
            matched = transposed_pattern(A.rows(), matched.offsets.data(), matched.columns.data());
        }
        ordered = std::make_shared<ordered_graph>(A.rows(), matched.offsets.data(), matched.columns.data(),
                                                  wanted, pulse);
        const merged_graph& G = ordered->graph;
        double both_ways = 1;
        for (node_index node = 0; node < G.nodes(); ++node) {
            std::int64_t neighbours = G.weights[node] - 1;
            for (const node_index other : G.neighbours(node)) {
                neighbours += G.weights[other];
            }
            both_ways += static_cast<double>(neighbours * G.weights[node]);
        }
        return 2 - both_ways / static_cast<double>(end + 1);
    }
};

} // namespace quadsparse::detail
