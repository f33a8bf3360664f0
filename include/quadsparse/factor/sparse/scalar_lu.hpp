#pragma once

// The first LU of a very sparse matrix, which finds its pivots and its pattern row by row (Gilbert and
// Peierls, 1988). A pivot is chosen within its row.

#include <quadsparse/factor/sparse/scalar_factor.hpp>

namespace quadsparse::detail {

template <field Value>
class scalar_lu_search {
public:
    using real = real_of<Value>;

    /// F has its rows and blocks, and in `cols` the pivots to try first. Such a pivot stays while it is the
    /// share `threshold` of its row's largest entry.
    scalar_lu_search(scalar_factor<Value>& F, real threshold)
        : F_(F), threshold_(threshold), positions_(places_in(F.cols)),
          columns_(F.rows.size(), {no_node, no_node, 0, 0, 0}), x_(F.rows.size(), Value{}),
          inverses_(F.rows.size()), reached_(F.rows.size()), path_(F.rows.size()), cursors_(F.rows.size()) {}

    /// `room` is a guess at the entries. A zero pivot gets the inverse 0.
    QUADSPARSE_NOINLINE void run(const pattern<>& A, const Value* given, std::size_t room,
                                 function_ref<void(std::size_t)> pass) {
        F_.growth = 0;
        F_.places.clear();
        F_.values.clear();
        F_.places.reserve(room);
        F_.values.reserve(room);
        F_.spans.resize(F_.rows.size());
        for (std::size_t b = 0; b + 1 < F_.block_starts.size(); ++b) {
            for (node_index j = F_.block_starts[b]; j < F_.block_starts[b + 1]; ++j) {
                factor_row(A, given, j, F_.block_starts[b]);
                pass(as_size(j));
            }
        }
        // Until now, they were the matrix's columns.
        for (node_index& place : F_.places) {
            place = positions_[place];
        }
        buffer<Value> arranged(F_.value_count());
        Value* next = arranged.data();
        for (const recorded_sum& sum : F_.arrange()) {
            for (value_place k = sum.first; k < sum.last; ++k) {
                *next++ = F_.values[k];
            }
        }
        std::ranges::copy(inverses_, next);
        F_.values = std::move(arranged);
    }

private:
    struct column_state {
        /// The row that has it as its pivot, and the last row that reached it.
        node_index pivot_of;
        node_index seen_by;
        /// That row's part of U, and how much of it a search must follow.
        value_place first;
        std::uint32_t length;
        std::uint32_t followed;
    };

    [[nodiscard]] value_place end() const { return static_cast<value_place>(F_.places.size()); }

    QUADSPARSE_INLINE void subtract_row(interval entries, Value factor) {
        const node_index* const places = F_.places.data();
        const Value* const values = F_.values.data();
        Value* const x = x_.data();
        for (std::size_t k = entries.first; k < entries.last; ++k) {
            x[places[k]] -= times(factor, values[k]);
        }
    }

    /// Depth first from a column of row j. `found` is the free part of reached_.
    QUADSPARSE_INLINE void reach(node_index start, node_index j, interval& found) {
        std::size_t depth = 0;
        const auto visit = [&](node_index col) {
            column_state& own = columns_[col];
            if (std::exchange(own.seen_by, j) == j) {
                return false;
            }
            if (own.pivot_of == no_node) {
                reached_[found.first++] = col;
                return false;
            }
            path_[depth] = col;
            cursors_[depth++] = own.first + own.followed;
            return true;
        };
        for (visit(start); depth > 0;) {
            const node_index col = path_[depth - 1];
            std::size_t& cursor = cursors_[depth - 1];
            bool descends = false;
            for (const std::size_t first = columns_[col].first; cursor > first && !descends;) {
                descends = visit(F_.places[--cursor]);
            }
            if (!descends) {
                reached_[--found.last] = col;
                --depth;
            }
        }
    }

    void append(node_index col, Value value) {
        F_.places.push_back(col);
        F_.values.push_back(value);
    }

    void factor_row(const pattern<>& A, const Value* given, node_index j, node_index block_start) {
        scalar_pattern::row_span& own = F_.spans[j];
        own.first = end();
        interval found{0, F_.rows.size()};
        for (interval k = A.entries(as_size(F_.rows[as_size(j)])); k.size() > 0; ++k.first) {
            if (const node_index col = A.columns[k.first]; positions_[col] < block_start) {
                append(col, given[k.first]);
            } else {
                x_[col] = given[k.first];
                reach(col, j, found);
            }
        }
        own.lower = end();
        for (std::size_t k = found.last; k < F_.rows.size(); ++k) {
            const node_index col = reached_[k];
            append(col, std::exchange(x_[col], Value{}));
            F_.growth = std::max<>(F_.growth, rough_size(F_.values.back()));
            subtract_row({columns_[col].first, columns_[col].first + columns_[col].length}, F_.values.back());
        }
        own.end = own.upper = end();
        const node_index pivot = choose_pivot(j, {reached_.data(), found.first});
        const Value value = std::exchange(x_[pivot], Value{});
        F_.growth = std::max<>(F_.growth, rough_size(value));
        const Value inverse = inverses_[as_size(j)] = is_pivot(value) ? Value{1} / value : Value{};
        for (const node_index col : array_ref<node_index>{reached_.data(), found.first}) {
            if (col != pivot) {
                append(col, times(std::exchange(x_[col], Value{}), inverse));
            }
        }
        own.last = end();
        const std::uint32_t length = own.last - own.upper;
        columns_[pivot] = {j, j, own.upper, length, length};
        for (std::size_t k = own.lower; k < own.upper; ++k) {
            prune(columns_[F_.places[k]], pivot);
        }
    }

    /// Another pivot than the planned one changes places with it.
    node_index choose_pivot(node_index j, array_ref<node_index> candidates) {
        const node_index planned = F_.cols[as_size(j)];
        node_index best = planned;
        for (const node_index col : candidates) {
            best = rough_size(x_[col]) > rough_size(x_[best]) ? col : best;
        }
        if (rough_size(x_[planned]) < threshold_ * rough_size(x_[best])) {
            std::swap(F_.cols[as_size(j)], F_.cols[as_size(positions_[best])]);
            std::swap(positions_[planned], positions_[best]);
        }
        return F_.cols[as_size(j)];
    }

    /// Where an earlier row of U has this row's pivot, a search reaches its later columns through this row
    /// (Eisenstat and Liu, 1993).
    void prune(column_state& earlier, node_index pivot) {
        node_index* const first = F_.places.data() + earlier.first;
        if (earlier.followed < earlier.length ||
            std::find(first, first + earlier.length, pivot) == first + earlier.length) {
            return;
        }
        earlier.followed = 0;
        for (std::size_t k = 0; k < earlier.length; ++k) {
            if (columns_[first[k]].pivot_of != no_node) {
                std::swap(F_.values[earlier.first + k], F_.values[earlier.first + earlier.followed]);
                std::swap(first[k], first[earlier.followed++]);
            }
        }
    }

    scalar_factor<Value>& F_;
    real threshold_;
    /// For each of the matrix's columns, its place in `cols`.
    by_node<node_index> positions_;
    by_node<column_state> columns_;
    by_node<Value> x_;
    buffer<Value> inverses_;
    /// The pivots' columns that a row reaches fill it from the end, and the others from the start.
    node_list reached_;
    node_list path_;
    buffer<std::size_t> cursors_;
};

} // namespace quadsparse::detail
