#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/formats/minimal_quadtree.hpp>

#include <array>
#include <vector>

namespace quadsparse {
namespace detail {

/// Reads a minimal quadtree row by row, straight into CSR arrays. It keeps, for each level, the nodes that
/// cover the current row, from left to right.
template <integer Index, integer Offset>
class quadtree_decoder {
public:
    explicit quadtree_decoder(const minimal_quadtree<Index>& tree)
        : nodes_(tree.bit_count() / 4),
          strips_(quadtree_levels(as_size(tree.block_rows()), as_size(tree.block_cols()))) {
        checked_size<Offset>(tree.nnz(), "CSR offsets: the number of entries");
        const std::span<const std::uint8_t> stream = tree.packed_bits();
        std::size_t child = 1;
        for (std::size_t node = 0, count = nodes_.size(); node < count; ++node) {
            const unsigned bits = node_at(stream, node);
            nodes_[node] = std::uint64_t{child} << 4U | bits;
            child += child_count(bits);
        }
        offsets.reserve(as_size(tree.block_rows()) + 1);
        // Lists are written two places at a time, of which only those with a child are kept.
        columns.resize(as_size(tree.nnz()) + 2);
        if (tree.nnz() > 0) {
            const placed_node root{0, 0};
            descend(strips_.size() - 1, 0, {&root, 1});
        }
        offsets.resize(as_size(tree.block_rows()) + 1, static_cast<Offset>(written_));
        columns.resize(written_);
    }

    buffer<Offset> offsets;
    buffer<Index> columns;

private:
    struct placed_node {
        std::size_t node;
        /// Counted in the width of a node of its level.
        std::size_t col;
    };

    void descend(std::size_t level, std::size_t strip, std::span<const placed_node> parents) {
        if (level == 0) {
            write_row(2 * strip, parents, 0);
            return write_row(2 * strip + 1, parents, 2);
        }
        strips_[level].resize(4 * parents.size());
        placed_node* const north = strips_[level].data();
        placed_node* const south = north + 2 * parents.size();
        std::array<placed_node*, 2> next{north, south};
        for (const placed_node parent : parents) {
            const std::uint64_t node = nodes_[parent.node];
            std::size_t child = as_size(node >> 4U);
            unrolled<4>([&](std::size_t quadrant) {
                const std::size_t present = node >> quadrant & 1U;
                *next[quadrant / 2] = {child, 2 * parent.col + quadrant % 2};
                next[quadrant / 2] += present;
                child += present;
            });
        }
        if (next[0] != north) {
            descend(level - 1, 2 * strip, {north, next[0]});
        }
        if (next[1] != south) {
            descend(level - 1, 2 * strip + 1, {south, next[1]});
        }
    }

    /// The cells of the row are two bits of each parent, from `first_bit` on.
    void write_row(std::size_t row, std::span<const placed_node> parents, unsigned first_bit) {
        Index* const first = columns.data() + written_;
        Index* next = first;
        for (const auto [node, col] : parents) {
            const std::uint64_t pair = nodes_[node] >> first_bit;
            *next = static_cast<Index>(2 * col);
            next += pair & 1U;
            *next = static_cast<Index>(2 * col + 1);
            next += pair >> 1U & 1U;
        }
        while (next != first && offsets.size() <= row) {
            offsets.push_back(static_cast<Offset>(written_));
        }
        written_ += as_size(next - first);
    }

    /// For each node, the number of its first child above its own four bits.
    buffer<std::uint64_t> nodes_;
    /// For each level, the children of the nodes that cover the current row.
    std::vector<buffer<placed_node>> strips_;
    std::size_t written_ = 0;
};

} // namespace detail

/// The pattern as a matrix of block_rows() x block_cols(), with `value` for each block that is not empty.
template <detail::integer Offset, detail::integer Index, detail::number Value>
[[nodiscard]] csr_matrix<Value, Index, Offset> to_csr(const minimal_quadtree<Index>& tree, Value value) {
    detail::quadtree_decoder<Index, Offset> pattern(tree);
    return {tree.block_rows(), tree.block_cols(),
            detail::csr_draft<Value, Index, Offset>{std::move(pattern.offsets),
                                                    std::move(pattern.columns),
                                                    {detail::as_size(tree.nnz()), value}}};
}

/// A policy is accepted. It runs on one thread.
template <detail::integer Offset, execution_policy Policy, detail::integer Index, detail::number Value>
[[nodiscard]] csr_matrix<Value, Index, Offset> to_csr(const Policy& /*policy*/,
                                                      const minimal_quadtree<Index>& tree, Value value) {
    return to_csr<Offset>(tree, value);
}

/// The same, with offsets of the index type.
template <std::same_as<void> = void, detail::integer Index, detail::number Value>
[[nodiscard]] csr_matrix<Value, Index> to_csr(const minimal_quadtree<Index>& tree, Value value) {
    return to_csr<Index>(tree, value);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::integer Index, detail::number Value>
[[nodiscard]] csr_matrix<Value, Index> to_csr(const Policy& /*policy*/, const minimal_quadtree<Index>& tree,
                                              Value value) {
    return to_csr(tree, value);
}

} // namespace quadsparse
