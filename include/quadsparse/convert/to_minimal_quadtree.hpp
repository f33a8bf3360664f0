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

} // namespace detail

/// The pattern of any matrix, down to blocks of `block_side` x `block_side`. Stored zeros count as entries.
template <matrix Matrix, detail::integer Side = int>
[[nodiscard]] minimal_quadtree<detail::index_of<Matrix>> to_minimal_quadtree(const Matrix& A,
                                                                             Side block_side = 1) {
    using Index = detail::index_of<Matrix>;
    const minimal_quadtree<Index> grid(A.rows(), A.cols(), block_side, {}, 0);
    const std::size_t side = detail::as_size(block_side);
    detail::buffer<detail::cell<Index>> cells;
    cells.reserve(detail::as_size(A.nnz()));
    detail::for_each_stored(A, [&](std::size_t row, std::size_t col, detail::value_of<Matrix>) {
        cells.push_back({static_cast<Index>(row / side), static_cast<Index>(col / side)});
    });
    std::vector<detail::buffer<std::uint8_t>> levels(
        detail::quadtree_levels(detail::as_size(grid.block_rows()), detail::as_size(grid.block_cols())));
    if (!cells.empty()) {
        detail::append_nodes(cells.begin(), cells.end(), levels.size() - 1, levels);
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

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, matrix Matrix, detail::integer Side = int>
[[nodiscard]] minimal_quadtree<detail::index_of<Matrix>>
to_minimal_quadtree(const Policy& /*policy*/, const Matrix& A, Side block_side = 1) {
    return to_minimal_quadtree(A, block_side);
}

} // namespace quadsparse
