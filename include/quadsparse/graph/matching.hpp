#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

/// Matches the rows of a square pattern to columns at the least total cost, by shortest augmenting paths
/// (Duff and Koster, 2001).
class cheapest_matching {
public:
    /// The cost of an entry that may not be used.
    static constexpr std::int32_t barred = INT32_MAX;

    /// No cost is negative. Rows that cannot be matched get the columns that are left.
    QUADSPARSE_NOINLINE cheapest_matching(const pattern<>& A, const buffer<std::int32_t>& costs)
        : col_of_row(A.rows(), no_node), row_of_col(A.rows(), no_node), row_prices(A.rows(), 0),
          col_prices(A.rows(), barred), A_(A), costs_(costs) {
        match_greedily();
        for (node_index row = 0; as_size(row) < A.rows(); ++row) {
            if (col_of_row[row] == no_node) {
                augment(row);
            }
        }
        for (node_index row = 0, col = 0; as_size(row) < A.rows(); ++row) {
            for (; col_of_row[row] == no_node; ++col) {
                if (row_of_col[col] == no_node) {
                    pair(row, col);
                    unmatched_rows.push_back(row);
                }
            }
        }
    }

    by_node<node_index> col_of_row;
    by_node<node_index> row_of_col;
    /// An entry's two prices sum to at most its cost, and to just that where it is matched.
    by_node<std::int64_t> row_prices;
    by_node<std::int64_t> col_prices;
    /// The prices may be wrong unless these rows and their columns are empty.
    node_list unmatched_rows;

private:
    struct reached {
        std::int64_t distance;
        node_index col;

        bool operator<(const reached& other) const { return distance > other.distance; }
    };

    static constexpr std::int64_t unreached = INT64_MAX;

    void pair(node_index row, node_index col) {
        col_of_row[row] = col;
        row_of_col[col] = row;
    }

    [[nodiscard]] std::int64_t excess(std::size_t entry) const {
        return costs_[entry] - col_prices[A_.columns[entry]];
    }

    void match_greedily() {
        for (std::size_t k = 0; k < costs_.size(); ++k) {
            col_prices[A_.columns[k]] = std::min<std::int64_t>(col_prices[A_.columns[k]], costs_[k]);
        }
        std::replace(col_prices.begin(), col_prices.end(), std::int64_t{barred}, std::int64_t{0});
        // The diagonal goes first, which keeps a symmetric pattern so.
        for (const bool on_diagonal : {true, false}) {
            for (node_index row = 0; as_size(row) < A_.rows(); ++row) {
                const interval entries = A_.entries(as_size(row));
                if (on_diagonal) {
                    std::int64_t least = unreached;
                    for (std::size_t k = entries.first; k < entries.last; ++k) {
                        least = std::min<>(least, costs_[k] == barred ? unreached : excess(k));
                    }
                    row_prices[row] = least == unreached ? 0 : least;
                }
                for (std::size_t k = entries.first; k < entries.last && col_of_row[row] == no_node; ++k) {
                    const node_index col = A_.columns[k];
                    if ((col == row || !on_diagonal) && row_of_col[col] == no_node &&
                        excess(k) == row_prices[row]) {
                        pair(row, col);
                    }
                }
            }
        }
    }

    /// Dijkstra's method, over the costs less the prices.
    void augment(node_index start) {
        distances_.resize(A_.rows(), unreached);
        sources_.resize(A_.rows());
        reached end{unreached, no_node};
        for (reached at{0, no_node}; at.distance < end.distance; at = nearest()) {
            const node_index row = at.col == no_node ? start : row_of_col[at.col];
            for (interval k = A_.entries(as_size(row)); k.size() > 0; ++k.first) {
                const node_index col = A_.columns[k.first];
                const std::int64_t distance = at.distance + excess(k.first) - row_prices[row];
                if (distance < distances_[col] && distance < end.distance && costs_[k.first] != barred) {
                    if (std::exchange(distances_[col], distance) == unreached) {
                        touched_.push_back(col);
                    }
                    sources_[col] = row;
                    if (row_of_col[col] == no_node) {
                        end = {distance, col};
                    } else {
                        heap_.push_back({distance, col});
                        std::push_heap(heap_.begin(), heap_.end());
                    }
                }
            }
        }
        for (const node_index col : touched_) {
            // No later path can lead through the columns of a search that failed.
            const std::int64_t distance =
                std::exchange(distances_[col], end.col == no_node ? INT64_MIN : unreached);
            if (end.col != no_node && distance < end.distance) {
                col_prices[col] -= end.distance - distance;
                row_prices[row_of_col[col]] += end.distance - distance;
            }
        }
        row_prices[start] += end.col == no_node ? 0 : end.distance;
        for (node_index col = end.col; col != no_node;) {
            const node_index row = sources_[col];
            pair(row, std::exchange(col, col_of_row[row]));
        }
        touched_.clear();
        heap_.clear();
    }

    reached nearest() {
        while (!heap_.empty()) {
            std::pop_heap(heap_.begin(), heap_.end());
            const reached next = heap_.back();
            heap_.resize(heap_.size() - 1);
            if (next.distance == distances_[next.col]) {
                return next;
            }
        }
        return {unreached, no_node};
    }

    const pattern<>& A_;
    const buffer<std::int32_t>& costs_;
    by_node<std::int64_t> distances_;
    by_node<node_index> sources_;
    node_list touched_;
    buffer<reached> heap_;
};

} // namespace quadsparse::detail
