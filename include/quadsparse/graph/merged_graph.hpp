#pragma once

#include <quadsparse/graph/transpose.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// The graph of a symmetric pattern, with one node for the rows that have the same columns, such as the
/// unknowns of a mesh's point.
class merged_graph : public weighted_graph {
public:
    /// The rows are sorted. Their diagonal entries may be missing. Without `merges`, each row is a node. Rows
    /// that differ in any `classes` stay apart.
    QUADSPARSE_NOINLINE merged_graph(std::size_t count, const std::int64_t* starts, const node_index* cols,
                                     bool merges = true, const by_node<bool>& classes = {})
        : next_rows_(count, no_node) {
        const auto given = [=](node_index row) {
            return array_ref<node_index>{cols + starts[row], as_size(starts[row + 1] - starts[row])};
        };
        const auto last = static_cast<node_index>(count);
        by_node<std::uint32_t> hashes(count);
        for (node_index row = 0; row < last; ++row) {
            hashes[row] = merges ? hash_of(given(row), row) : static_cast<std::uint32_t>(row);
        }
        // Only the first row of a node has its number.
        by_node<node_index> numbers(count, 0);
        std::size_t room = 1;
        for (node_index row = 0; row < last; ++row) {
            if (numbers[row] == no_node) {
                continue;
            }
            numbers[row] = nodes();
            first_rows_.push_back(row);
            weights.push_back(1);
            room += given(row).size();
            node_index tail = row;
            for (const node_index other : given(row)) {
                if (hashes[other] == hashes[row] && other > row &&
                    (classes.empty() || classes[other] == classes[row]) &&
                    are_twins(given(row), given(other), row, other)) {
                    numbers[other] = no_node;
                    tail = next_rows_[tail] = other;
                    ++weights.back();
                }
            }
        }
        columns.resize(room);
        offsets.resize(weights.size() + 1);
        std::size_t end = 0;
        offsets[0] = 0;
        for (node_index node = 0; node < nodes(); ++node) {
            for (const node_index other : given(first_rows_[node])) {
                const node_index number = columns[end] = numbers[other];
                end += number != no_node && number != node ? 1 : 0;
            }
            offsets[as_size(node) + 1] = static_cast<std::int64_t>(end);
        }
        columns.resize(end);
    }

    /// With a node for each row and its `partners` entry, which is mostly no_node. No row is in two pairs.
    QUADSPARSE_NOINLINE merged_graph(const std::int64_t* starts, const node_index* cols,
                                     by_node<node_index> partners)
        : next_rows_(std::move(partners)) {
        by_node<node_index> numbers(next_rows_.size(), 0);
        for (const node_index second : next_rows_) {
            if (second != no_node) {
                numbers[second] = no_node;
            }
        }
        for (node_index row = 0; as_size(row) < numbers.size(); ++row) {
            if (numbers[row] == 0) {
                first_rows_.push_back(row);
                weights.push_back(next_rows_[row] == no_node ? 1 : 2);
            }
        }
        for (node_index node = 0; node < nodes(); ++node) {
            for (node_index row = first_rows_[node]; row != no_node; row = next_rows_[row]) {
                numbers[row] = node;
            }
        }
        columns.resize(as_size(starts[numbers.size()]) + 1);
        offsets.resize(weights.size() + 1);
        by_node<node_index> seen_by(weights.size(), no_node);
        offsets[0] = 0;
        std::size_t end = 0;
        for (node_index node = 0; node < nodes(); ++node) {
            seen_by[node] = node;
            for (node_index row = first_rows_[node]; row != no_node; row = next_rows_[row]) {
                for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k) {
                    const node_index other = columns[end] = numbers[cols[k]];
                    end += std::exchange(seen_by[other], node) != node ? 1U : 0U;
                }
            }
            offsets[as_size(node) + 1] = static_cast<std::int64_t>(end);
        }
        columns.resize(end);
    }

    [[nodiscard]] node_index first_row_of(node_index node) const { return first_rows_[node]; }

    /// The rows of these nodes, in their order.
    [[nodiscard]] node_list rows_of(const node_list& order) const {
        node_list all(next_rows_.size());
        node_index* next = all.data();
        for (const node_index node : order) {
            for (node_index row = first_rows_[node]; row != no_node; row = next_rows_[row]) {
                *next++ = row;
            }
        }
        return all;
    }

private:
    /// It counts the row itself, once.
    static std::uint32_t hash_of(array_ref<node_index> cols, node_index row) {
        const auto mixed = [](node_index node) {
            return static_cast<std::uint32_t>(node) * static_cast<std::uint32_t>(node);
        };
        std::uint32_t hash = mixed(row);
        for (const node_index col : cols) {
            hash += col == row ? 0 : mixed(col);
        }
        return hash;
    }

    /// Whether two neighbours have the same other neighbours.
    static bool are_twins(array_ref<node_index> a, array_ref<node_index> b, node_index row,
                          node_index other) {
        if (a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(node_index)) == 0) {
            return true;
        }
        for (std::size_t i = 0, j = 0;; ++i, ++j) {
            for (; i < a.size() && (a[i] == row || a[i] == other); ++i) {
            }
            for (; j < b.size() && (b[j] == row || b[j] == other); ++j) {
            }
            if (i == a.size() || j == b.size() || a[i] != b[j]) {
                return i == a.size() && j == b.size();
            }
        }
    }

    by_node<node_index> first_rows_;
    /// For each row, the next of its node.
    by_node<node_index> next_rows_;
};

/// That of A + A^T, for a square A with sorted rows. Any `partners` take the place of merging.
QUADSPARSE_NOINLINE inline merged_graph merged_graph_of(std::size_t rows, const std::int64_t* offsets,
                                                        const node_index* columns, bool merges = true,
                                                        by_node<node_index> partners = {},
                                                        const by_node<bool>& classes = {}) {
    pattern<> both;
    if (!is_symmetric_pattern(rows, offsets, columns, [](std::int64_t, std::int64_t) {})) {
        both = undirected_graph(rows, offsets, columns);
        offsets = both.offsets.data();
        columns = both.columns.data();
    }
    return partners.empty() ? merged_graph(rows, offsets, columns, merges, classes)
                            : merged_graph(offsets, columns, std::move(partners));
}

} // namespace quadsparse::detail
