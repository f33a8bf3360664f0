#pragma once

#include <quadsparse/qcsr/builder/byte_saving.hpp>
#include <quadsparse/qcsr/builder/diagonal_blocks.hpp>
#include <quadsparse/qcsr/builder/leaf_encoder.hpp>
#include <quadsparse/qcsr/builder/row_split.hpp>
#include <quadsparse/qcsr/builder/subdivision.hpp>

namespace quadsparse::detail {

/// One thread's share of to_qcsr: subdivides ranges of rows, and appends their bands to a storage.
template <number Value, integer Index, integer Offset>
class subtree_builder {
public:
    subtree_builder(const csr_view<Value, Index, Offset>& A, const qcsr_options& options,
                    allowed_codings allowed, const diagonal_blocks& blocks, const hot_columns& hot,
                    qcsr_storage<Value>& out)
        : offsets_(A.row_offsets().data()), columns_(A.col_indices().data()), values_(A.values().data()),
          cols_(as_size(A.cols())), leaf_size_(as_size<std::int64_t>(options.leaf_size)), blocks_(blocks),
          out_(out), encoder_(options, allowed, hot, out) {
        // Fewer values stay in a second-level cache as they are.
        constexpr std::size_t near_bytes = std::size_t{768} << 10;
        encoder_.leaf.saves_bytes =
            options.coding != value_coding::automatic || as_size(A.nnz()) >= near_bytes / sizeof(Value);
        encoder_.uncached = A.values().size_bytes() >= uncached_value_bytes;
    }

    QUADSPARSE_NOINLINE void build(const subtree& top) {
        strip root{top.rows, {}, buffer<row_piece>(top.rows.size())};
        row_piece* piece = root.pieces.data();
        for (std::size_t row = top.rows.first; row < top.rows.last; ++row) {
            interval entries{as_size(offsets_[row]), as_size(offsets_[row + 1])};
            if (!blocks_.empty()) {
                entries.first = first_from(columns_, entries, blocks_.first_col(row));
            }
            *piece = {row, entries};
            piece += entries.size() > 0 ? 1 : 0;
        }
        root.pieces.resize(as_size(piece - root.pieces.data()));
        subdivision<Index> tree(columns_, leaf_size_);
        tree.add_node(root, {0, cols_}, top.depth, 0);
        tree.split(std::move(root), [&](const strip& leaves) {
            // Neighbouring strips with no leaves share one band.
            if (leaves.nodes.empty() && leaves.rows.first > top.rows.first &&
                out_.bands.back().first_leaf == out_.leaves.size()) {
                out_.bands.back().last_row = leaves.rows.last;
            } else {
                add_band(leaves, top.scattered);
            }
        });
        out_.inner_nodes += tree.inner_nodes;
        out_.empty_nodes += tree.empty_nodes;
        // Alignment then does not depend on which thread built the subtree before.
        align_to_step(out_.values);
    }

private:
    QUADSPARSE_NOINLINE void add_band(const strip& leaves, bool scattered) {
        const auto [first_row, last_row] = leaves.rows;
        out_.bands.push_back({first_row, last_row, out_.leaves.size(), out_.leaves.size(), out_.runs.size(),
                              leaves.rows.size() / 4});
        encoder_.leaf.values = values_ + offsets_[first_row];
        encoder_.leaf.scattered = scattered;
        for (const tree_node& node : leaves.nodes) {
            out_.leaves.push_back({node.cols.first, static_cast<std::uint32_t>(node.cols.size()), 0,
                                   static_cast<std::uint16_t>(node.depth)});
            ++out_.bands.back().last_leaf;
            for (int layer = 0; layer < (blocks_.empty() ? 1 : 2); ++layer) {
                load(leaves, node, layer == 1);
                encoder_.encode(layer == 1);
            }
        }
    }

    /// Hands the encoder a leaf's entries in its own indices: those that are mirrored, or those that are not.
    QUADSPARSE_NOINLINE void load(const strip& leaves, const tree_node& node, bool mirrored) {
        pending_entries& pending = encoder_.leaf.pending;
        pending.leaf_rows = leaves.rows.size();
        pending.leaf_cols = node.cols.size();
        pending.cols.clear();
        pending.sources.clear();
        const std::size_t first_entry = as_size(offsets_[leaves.rows.first]);
        pending.rows.resize(node.pieces.size());
        pending_entries::row* next = pending.rows.data();
        // Entries that lie end to end are copied in one loop, however short their rows.
        interval stretch{0, 0};
        std::size_t count = 0;
        for (std::size_t p = node.pieces.first; p < node.pieces.last; ++p) {
            auto [row, entries] = leaves.pieces[p];
            if (!blocks_.empty()) {
                (mirrored ? entries.first : entries.last) =
                    first_from(columns_, entries, blocks_.last_col(row));
            }
            *next = {static_cast<std::uint32_t>(row - leaves.rows.first), static_cast<std::uint32_t>(count),
                     static_cast<std::uint32_t>(entries.size())};
            next += entries.size() > 0 ? 1 : 0;
            count += entries.size();
            if (entries.first != stretch.last) {
                load_entries(stretch, first_entry, node.cols.first);
                stretch.first = entries.first;
            }
            stretch.last = entries.last;
        }
        load_entries(stretch, first_entry, node.cols.first);
        pending.rows.resize(as_size(next - pending.rows.data()));
    }

    QUADSPARSE_NOINLINE void load_entries(interval entries, std::size_t first_entry, std::size_t first_col) {
        local_index* const cols = encoder_.leaf.pending.cols.extend(entries.size());
        source_index* const sources = encoder_.leaf.pending.sources.extend(entries.size());
        const Index* const given = columns_ + entries.first;
        const auto first_source = static_cast<source_index>(entries.first - first_entry);
        for (source_index k = 0, count = static_cast<source_index>(entries.size()); k < count; ++k) {
            cols[k] = static_cast<local_index>(static_cast<local_index>(given[k]) -
                                               static_cast<local_index>(first_col));
            sources[k] = first_source + k;
        }
    }

    const Offset* offsets_;
    const Index* columns_;
    const Value* values_;
    std::size_t cols_;
    std::size_t leaf_size_;
    const diagonal_blocks& blocks_;
    qcsr_storage<Value>& out_;
    leaf_encoder<Value> encoder_;
};

} // namespace quadsparse::detail
