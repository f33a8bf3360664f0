#pragma once

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/minimal_quadtree.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace quadsparse {
namespace detail {

template <integer Index>
struct cell {
    Index row;
    Index col;
};

/// Appends the node over [first, last), and those below it, each to the list of its level, which counts from
/// the bottom. Within a level, depth-first order is also breadth-first order.
template <integer Index>
void append_nodes(cell<Index>* first, cell<Index>* last, std::size_t level,
                  std::span<buffer<std::uint8_t>> levels) {
    const auto north = [=](cell<Index> c) { return (as_size(c.row) >> level & 1U) == 0; };
    const auto west = [=](cell<Index> c) { return (as_size(c.col) >> level & 1U) == 0; };
    cell<Index>* const south = std::partition(first, last, north);
    const std::array<cell<Index>*, 5> cuts{first, std::partition(first, south, west), south,
                                           std::partition(south, last, west), last};
    unsigned node = 0;
    for (std::size_t quadrant = 0; quadrant < 4; ++quadrant) {
        if (cuts[quadrant] != cuts[quadrant + 1]) {
            node |= 1U << quadrant;
            if (level > 0) {
                append_nodes(cuts[quadrant], cuts[quadrant + 1], level - 1, levels);
            }
        }
    }
    levels[level].push_back(static_cast<std::uint8_t>(node));
}

template <any_matrix Matrix>
struct minimal_quadtree_job : job<conversion_unit, precompiled_for<Matrix>> {
    static minimal_quadtree<index_of<Matrix>> run(const Matrix& A, index_of<Matrix> block_side) {
        using Index = index_of<Matrix>;
        const minimal_quadtree<Index> grid(A.rows(), A.cols(), block_side, {}, 0);
        const std::size_t side = as_size(block_side);
        buffer<cell<Index>> cells;
        cells.reserve(as_size(nnz_of(A)));
        for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix>) {
            cells.push_back({static_cast<Index>(row / side), static_cast<Index>(col / side)});
        });
        std::vector<buffer<std::uint8_t>> levels(
            quadtree_levels(as_size(grid.block_rows()), as_size(grid.block_cols())));
        if (!cells.empty()) {
            append_nodes(cells.begin(), cells.end(), levels.size() - 1, levels);
        }
        std::vector<std::uint8_t> stream;
        std::size_t nodes = 0;
        for (std::size_t level = levels.size(); level-- > 0;) {
            for (const std::uint8_t node : levels[level]) {
                if (nodes++ % 2 == 0) {
                    stream.push_back(node);
                } else {
                    stream.back() |= static_cast<std::uint8_t>(node << 4U);
                }
            }
        }
        return {A.rows(), A.cols(), block_side, std::move(stream), 4 * nodes};
    }
};

} // namespace detail

/// The pattern of any matrix, down to blocks of `block_side` x `block_side`. Stored zeros count as entries.
template <detail::any_matrix Matrix, detail::integer Side = int>
[[nodiscard]] minimal_quadtree<detail::index_of<Matrix>> to_minimal_quadtree(const Matrix& A,
                                                                             Side block_side = 1) {
    return detail::function_of<detail::minimal_quadtree_job<Matrix>>()(
        A, detail::checked_size<detail::index_of<Matrix>>(block_side, "minimal_quadtree: the block side"));
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix, detail::integer Side = int>
[[nodiscard]] minimal_quadtree<detail::index_of<Matrix>>
to_minimal_quadtree(const Policy& /*policy*/, const Matrix& A, Side block_side = 1) {
    return to_minimal_quadtree(A, block_side);
}

} // namespace quadsparse
