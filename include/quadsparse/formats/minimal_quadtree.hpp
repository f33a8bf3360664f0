#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/shape.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace quadsparse {
namespace detail {

/// The levels of nodes above a grid of this size: its side is padded to 2^levels, and to 2 at least.
inline std::size_t quadtree_levels(std::size_t rows, std::size_t cols) {
    return static_cast<std::size_t>(std::bit_width(std::max<>({rows, cols, std::size_t{2}}) - 1));
}

/// The four bits of a node. From the lowest: north-west, north-east, south-west, south-east.
inline unsigned node_at(std::span<const std::uint8_t> stream, std::size_t node) {
    return static_cast<unsigned>(stream[node / 2] >> (node % 2 * 4)) & 15U;
}

inline unsigned child_count(unsigned node) {
    // Hexadecimal digit n, from the right, is the number of bits set in n.
    return static_cast<unsigned>(0x4332'3221'3221'2110U >> (4 * node)) & 15U;
}

/// Checks that `nodes` nodes form a whole tree of that many levels, and returns its number of cells.
inline std::size_t count_cells(std::span<const std::uint8_t> stream, std::size_t nodes, std::size_t levels) {
    using std::invalid_argument;
    if (stream.size() != nodes / 2 + nodes % 2 || (nodes % 2 == 1 && node_at(stream, nodes) != 0)) {
        fail<invalid_argument>("minimal_quadtree: ", stream.size(), " bytes do not hold exactly ", nodes,
                               " nodes");
    }
    std::size_t node = 0;
    std::size_t width = nodes == 0 ? 0 : 1;
    for (std::size_t level = 0; level < levels; ++level) {
        if (width > nodes - node) {
            fail<invalid_argument>("minimal_quadtree: the bits end within level ", level, " of ", levels);
        }
        for (const std::size_t last = node + std::exchange(width, 0); node < last; ++node) {
            if (node_at(stream, node) == 0) {
                fail<invalid_argument>("minimal_quadtree: node ", node, " has no child");
            }
            width += child_count(node_at(stream, node));
        }
    }
    if (node < nodes) {
        fail<invalid_argument>("minimal_quadtree: the tree ends after ", node, " of the ", nodes, " nodes");
    }
    return width;
}

/// Checks that no cell of a whole tree lies in the padding. Only nodes that straddle the edge are followed.
inline void check_inside(std::span<const std::uint8_t> stream, std::size_t rows, std::size_t cols) {
    struct placed_node {
        std::size_t node;
        std::size_t row;
        std::size_t col;
    };
    buffer<placed_node> queue(stream.empty() ? 0 : 1, {0, 0, 0});
    std::size_t counted = 0;
    std::size_t first_child = 1;
    for (std::size_t level = quadtree_levels(rows, cols), next = 0; level-- > 0;) {
        const std::size_t side = std::size_t{1} << level;
        for (const std::size_t last = queue.size(); next < last; ++next) {
            const placed_node parent = queue[next];
            for (; counted < parent.node; ++counted) {
                first_child += child_count(node_at(stream, counted));
            }
            for (std::size_t quadrant = 0, child = first_child; quadrant < 4; ++quadrant) {
                if ((node_at(stream, parent.node) >> quadrant & 1U) == 0) {
                    continue;
                }
                const placed_node p{child++, parent.row + quadrant / 2 * side,
                                    parent.col + quadrant % 2 * side};
                if (p.row >= rows || p.col >= cols) {
                    fail<std::out_of_range>("minimal_quadtree: the block at (", p.row, ", ", p.col,
                                            ") is outside ", rows, " x ", cols);
                }
                if (side > rows - p.row || side > cols - p.col) {
                    queue.push_back(p);
                }
            }
        }
    }
}

} // namespace detail

/// A pattern as a bit stream: four bits for each non-empty node of its quadtree, breadth first, one bit a
/// quadrant. Its cells are square blocks of the matrix. For storage, not for products.
template <detail::integer Index = std::int32_t>
class minimal_quadtree {
public:
    /// The type of row and column numbers.
    using index_type = Index;

    minimal_quadtree() = default;

    /// Takes `bit_count` bits, packed from the lowest bit of
    /// the first byte on, and checks that they are a tree.
    template <detail::integer Rows, detail::integer Cols, detail::integer Side, detail::integer Count>
    minimal_quadtree(Rows rows, Cols cols, Side block_side, std::vector<std::uint8_t> packed_bits,
                     Count bit_count)
        : own_({{rows, cols},
                detail::checked_size<Index>(block_side, "minimal_quadtree: the block side"),
                std::move(packed_bits),
                detail::checked_size<std::size_t>(bit_count, "minimal_quadtree: the bit count")}) {
        if (own_.block_side == 0 || own_.bit_count % 4 != 0) {
            detail::fail<std::invalid_argument>("minimal_quadtree: a block side of ", own_.block_side,
                                                " and ", own_.bit_count,
                                                " bits; the side must be 1 or more, and a node has 4 bits");
        }
        own_.cells = detail::count_cells(
            own_.stream, own_.bit_count / 4,
            detail::quadtree_levels(detail::as_size(block_rows()), detail::as_size(block_cols())));
        detail::check_inside(own_.stream, detail::as_size(block_rows()), detail::as_size(block_cols()));
    }

    /// The number of rows.
    [[nodiscard]] Index rows() const noexcept { return own_.shape.rows; }
    /// The number of columns.
    [[nodiscard]] Index cols() const noexcept { return own_.shape.cols; }
    /// The rows, and the columns, of one block.
    [[nodiscard]] Index block_side() const noexcept { return own_.block_side; }
    /// The number of rows of blocks.
    [[nodiscard]] Index block_rows() const noexcept { return blocks_in(own_.shape.rows); }
    /// The number of columns of blocks.
    [[nodiscard]] Index block_cols() const noexcept { return blocks_in(own_.shape.cols); }
    /// The blocks that hold an entry.
    [[nodiscard]] std::int64_t nnz() const noexcept {
        return own_.stream.empty() ? 0 : static_cast<std::int64_t>(own_.cells);
    }
    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const noexcept { return own_.stream.size(); }
    /// The length of the stream of bits.
    [[nodiscard]] std::size_t bit_count() const noexcept { return own_.stream.empty() ? 0 : own_.bit_count; }

    /// That stream, eight bits to a byte.
    [[nodiscard]] std::span<const std::uint8_t> packed_bits() const& noexcept { return own_.stream; }
    void packed_bits() const&& = delete;

    /// The bits as digits, such as "1011".
    [[nodiscard]] std::string to_string() const {
        std::string digits(bit_count(), '0');
        for (std::size_t bit = 0; bit < digits.size(); ++bit) {
            digits[bit] = (detail::node_at(own_.stream, bit / 4) >> (bit % 4) & 1U) != 0 ? '1' : '0';
        }
        return digits;
    }

private:
    [[nodiscard]] Index blocks_in(Index size) const {
        return static_cast<Index>(size / own_.block_side + (size % own_.block_side > 0 ? 1 : 0));
    }

    struct members {
        detail::shape<Index> shape;
        Index block_side = 1;
        std::vector<std::uint8_t> stream;
        std::size_t bit_count = 0;
        std::size_t cells = 0;
    };

    detail::all_or_nothing<members> own_;
};

} // namespace quadsparse
