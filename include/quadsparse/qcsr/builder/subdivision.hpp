#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/kernels/tiles.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The entries of one row that fall in a node, as positions in the CSR arrays. Never empty.
struct row_piece {
    std::size_t row;
    interval entries;
};

struct tree_node {
    interval cols;
    std::size_t depth;
    /// Into the pieces of its strip.
    interval pieces;
};

/// The nodes that share a range of rows, from left to right. They are split together, so that leaves come
/// out in the order of the product, with no sort.
struct strip {
    interval rows;
    buffer<tree_node> nodes;
    buffer<row_piece> pieces;
};

/// Splits nodes in four, or in two if only one side is too long, working on the sparse entries alone.
template <integer Index>
class subdivision {
public:
    /// With a leaf size, nodes are halved down to it, as in the paper. With 0, a node shrinks to the columns
    /// it uses and is cut only to fit 16-bit indices: each cut shortens rows, and short rows are slow.
    subdivision(const Index* columns, std::size_t leaf_size)
        : columns_(columns), tuned_(leaf_size == 0),
          side_(tuned_ || leaf_size > max_leaf_side ? max_leaf_side : leaf_size) {}

    std::size_t inner_nodes = 0;
    std::size_t empty_nodes = 0;

    /// Makes a node of the strip's pieces from `first_piece` on, or drops it if there are none.
    void add_node(strip& s, interval cols, std::size_t depth, std::size_t first_piece) {
        if (first_piece == s.pieces.size()) {
            ++empty_nodes;
            return;
        }
        if (tuned_) {
            cols = {cols.last, cols.first};
            for (std::size_t p = first_piece; p < s.pieces.size(); ++p) {
                cols.first = std::min<>(cols.first, as_size(columns_[s.pieces[p].entries.first]));
                cols.last = std::max<>(cols.last, as_size(columns_[s.pieces[p].entries.last - 1]) + 1);
            }
        }
        s.nodes.push_back({cols, depth, {first_piece, s.pieces.size()}});
    }

    /// Calls finish(strip) for each strip of leaves, from top to bottom.
    QUADSPARSE_NOINLINE void split(strip s, function_ref<void(const strip&)> finish) {
        const bool tall = s.rows.size() > side_;
        std::size_t too_large = 0;
        for (const tree_node& node : s.nodes) {
            too_large += tall || node.cols.size() > side_ ? 1U : 0U;
        }
        inner_nodes += too_large;
        if (too_large == 0) {
            return finish(s);
        }
        if (tall) {
            split(children(s, {s.rows.first, cut(s.rows)}), finish);
        }
        s = children(s, {tall ? cut(s.rows) : s.rows.first, s.rows.last});
        split(std::move(s), finish);
    }

private:
    [[nodiscard]] std::size_t cut(interval side) const {
        const std::size_t unit = tuned_ ? max_leaf_side : 1;
        return side.first + unit * divide_up(divide_up(side.size(), unit), 2);
    }

    /// The children that lie in `rows`. A node that is small enough stays as it is.
    QUADSPARSE_NOINLINE strip children(const strip& parent, interval rows) {
        strip next{rows, {}, {}};
        buffer<row_piece> east;
        for (const tree_node& node : parent.nodes) {
            const bool wide = node.cols.size() > side_;
            const std::size_t col_cut = wide ? cut(node.cols) : node.cols.last;
            const std::size_t depth = node.depth + (wide || rows.size() < parent.rows.size() ? 1 : 0);
            const std::size_t first_west = next.pieces.size();
            east.clear();
            for (std::size_t p = node.pieces.first; p < node.pieces.last; ++p) {
                const auto [row, entries] = parent.pieces[p];
                if (row >= rows.first && row < rows.last) {
                    const std::size_t middle = first_from(columns_, entries, col_cut);
                    if (middle > entries.first) {
                        next.pieces.push_back({row, {entries.first, middle}});
                    }
                    if (middle < entries.last) {
                        east.push_back({row, {middle, entries.last}});
                    }
                }
            }
            add_node(next, {node.cols.first, col_cut}, depth, first_west);
            if (wide) {
                next.pieces.append(east);
                add_node(next, {col_cut, node.cols.last}, depth, next.pieces.size() - east.size());
            }
        }
        return next;
    }

    const Index* columns_;
    bool tuned_;
    std::size_t side_;
};

} // namespace quadsparse::detail
