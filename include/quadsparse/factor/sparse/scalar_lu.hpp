#pragma once

// LU row by row, for a factor with few operations an entry (Gilbert and Peierls, 1988). The rows come in a
// block lower triangular order, and only the blocks on the diagonal are factored. L has the pivots, and a
// pivot is chosen within its row.

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/factor/substitution/lanes.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

template <field Value>
class scalar_lu {
public:
    using real = real_of<Value>;

    /// The matrix's row and column for each pivot.
    node_list rows;
    node_list cols;
    /// Where each block starts, and the last ends.
    node_list block_starts;
    /// Zero for a zero pivot.
    buffer<Value> inverses;
    /// The planned pivot stays while it is this share of its row's largest entry.
    real threshold = 1;
    /// The largest entry of L.
    real growth = 0;

    [[nodiscard]] std::int64_t entries() const {
        return static_cast<std::int64_t>(values_.size() + rows.size());
    }
    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(rows, cols, block_starts, inverses, spans_, places_, values_, positions_);
    }

    /// `cols` has the pivots to try first. `room` is a guess at the entries.
    QUADSPARSE_NOINLINE void factor(const pattern<>& A, const Value* given, std::size_t room,
                                    function_ref<void(std::size_t)> pass) {
        growth = 0;
        places_.clear();
        values_.clear();
        places_.reserve(room);
        values_.reserve(room);
        spans_.resize(rows.size() + 1);
        inverses.resize(rows.size());
        positions_ = places_in(cols);
        search state{{rows.size(), {no_node, no_node, 0, 0, 0}},
                     {rows.size(), Value{}},
                     node_list(rows.size()),
                     node_list(rows.size()),
                     buffer<std::size_t>(rows.size())};
        for (std::size_t b = 0; b + 1 < block_starts.size(); ++b) {
            for (node_index j = block_starts[b]; j < block_starts[b + 1]; ++j) {
                factor_row(A, given, j, block_starts[b], state);
                pass(as_size(j));
            }
        }
        spans_.back().first = places_.size();
        for (node_index& place : places_) {
            place = positions_[place];
        }
    }

    /// With the same pivots. Returns false, and leaves no factor, if one fails its test.
    QUADSPARSE_NOINLINE bool refactor(const pattern<>& A, const Value* given) {
        by_node<Value> x(rows.size(), Value{});
        real most = 0;
        const node_index* const places = places_.data();
        Value* const values = values_.data();
        for (std::size_t j = 0; j < rows.size(); ++j) {
            const row_spans own = spans_[j];
            const std::size_t end = spans_[j + 1].first;
            for (interval k = A.entries(as_size(rows[j])); k.size() > 0; ++k.first) {
                x[positions_[A.columns[k.first]]] = given[k.first];
            }
            for (std::size_t k = own.first; k < own.upper; ++k) {
                values[k] = std::exchange(x[places[k]], Value{});
                if (k >= own.lower) {
                    most = std::max<>(most, rough_size(values[k]));
                    subtract_row({spans_[places[k]].upper, spans_[places[k] + 1].first}, values[k], x.data());
                }
            }
            const Value pivot = std::exchange(x[j], Value{});
            const Value inverse = inverses[j] = Value{1} / pivot;
            most = std::max<>(most, rough_size(pivot));
            real largest = 0;
            for (std::size_t k = own.upper; k < end; ++k) {
                values[k] = times(std::exchange(x[places[k]], Value{}), inverse);
                largest = std::max<>(largest, rough_size(values[k]));
            }
            // It is laxer than for a new pivot, so that small changes do not each start a search.
            if (!is_pivot(pivot) || largest * threshold > 16) {
                return false;
            }
        }
        growth = most;
        return true;
    }

    /// With A or its adjoint. x may be b. Threads take a block each.
    void solve(int threads, solve_scales<Value> scales, lane_vectors<const Value> b, lane_vectors<Value> x,
               bool adjoint) const {
        for_each_task(threads_for(as_size(entries()) * x.cols, threads), x.blocks(), [&](std::size_t k) {
            x.cols == 1 ? solve_block<1>(scales, b, x, adjoint)
                        : solve_block<strip_height>(scales, b.block(k), x.block(k), adjoint);
        });
    }

private:
    /// A row's entries in earlier blocks, then those of L in an order of elimination, then those of U.
    struct row_spans {
        std::size_t first;
        std::size_t lower;
        std::size_t upper;
    };

    struct column_state {
        /// The row that has it as its pivot, and the last row that reached it.
        node_index pivot_of;
        node_index seen_by;
        /// That row's part of U, and how much of it a search must follow.
        std::size_t first;
        std::uint32_t length;
        std::uint32_t followed;
    };

    struct search {
        by_node<column_state> columns;
        by_node<Value> x;
        /// The pivots' columns that a row reaches fill it from the end, and the others from the start.
        node_list reached;
        node_list path;
        buffer<std::size_t> cursors;
    };

    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_block(solve_scales<Value> scales, lane_vectors<const Value> b,
                                         lane_vectors<Value> x, bool adjoint) const {
        scratch_.lend(rows.size() * Lanes, [&](Value* y) {
            row_mapping<Value>{(adjoint ? cols : rows).data(), scales.before}.template copy_in<Lanes>(1, b,
                                                                                                      y);
            adjoint ? substitute_adjoint<Lanes>(y) : substitute<Lanes>(y);
            row_mapping<Value>{(adjoint ? rows : cols).data(), scales.after}.template copy_out<Lanes>(1, y,
                                                                                                      x);
        });
    }

    template <std::size_t Lanes>
    void substitute(Value* y) const {
        using row = lane_pack<Value, Lanes>;
        const auto rest_of = [&](std::size_t j, interval k) {
            return minus(
                row::load(y + j * Lanes),
                row_times_lanes<Lanes>(values_.data() + k.first, places_.data() + k.first, k.size(), y));
        };
        for (std::size_t b = 0; b + 1 < block_starts.size(); ++b) {
            const interval block{as_size(block_starts[b]), as_size(block_starts[b + 1])};
            for (std::size_t j = block.first; j < block.last; ++j) {
                (rest_of(j, {spans_[j].first, spans_[j].upper}) * row::broadcast(inverses[j]))
                    .store(y + j * Lanes);
            }
            for (std::size_t j = block.last - 1; j-- > block.first;) {
                rest_of(j, {spans_[j].upper, spans_[j + 1].first}).store(y + j * Lanes);
            }
        }
    }

    template <std::size_t Lanes>
    void substitute_adjoint(Value* y) const {
        using row = lane_pack<Value, Lanes>;
        const auto spread = [&](const row& solved, interval entries) {
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                subtract_from(y + as_size(places_[k]) * Lanes,
                              solved * row::broadcast(conjugated(values_[k])));
            }
        };
        for (std::size_t b = block_starts.size() - 1; b-- > 0;) {
            const interval block{as_size(block_starts[b]), as_size(block_starts[b + 1])};
            for (std::size_t j = block.first; j < block.last; ++j) {
                spread(row::load(y + j * Lanes), {spans_[j].upper, spans_[j + 1].first});
            }
            for (std::size_t j = block.last; j-- > block.first;) {
                const row solved = row::load(y + j * Lanes) * row::broadcast(conjugated(inverses[j]));
                solved.store(y + j * Lanes);
                spread(solved, {spans_[j].first, spans_[j].upper});
            }
        }
    }

    QUADSPARSE_INLINE void subtract_row(interval entries, Value factor, Value* x) const {
        const node_index* const places = places_.data();
        const Value* const values = values_.data();
        for (std::size_t k = entries.first; k < entries.last; ++k) {
            x[places[k]] -= times(factor, values[k]);
        }
    }

    /// Depth first from a column of row j. `found` is the free part of state.reached.
    QUADSPARSE_INLINE void reach(node_index start, node_index j, search& state, interval& found) const {
        std::size_t depth = 0;
        const auto visit = [&](node_index col) {
            column_state& own = state.columns[col];
            if (std::exchange(own.seen_by, j) == j) {
                return false;
            }
            if (own.pivot_of == no_node) {
                state.reached[found.first++] = col;
                return false;
            }
            state.path[depth] = col;
            state.cursors[depth++] = own.first + own.followed;
            return true;
        };
        for (visit(start); depth > 0;) {
            const node_index col = state.path[depth - 1];
            std::size_t& cursor = state.cursors[depth - 1];
            bool descends = false;
            for (const std::size_t first = state.columns[col].first; cursor > first && !descends;) {
                descends = visit(places_[--cursor]);
            }
            if (!descends) {
                state.reached[--found.last] = col;
                --depth;
            }
        }
    }

    void append(node_index col, Value value) {
        places_.push_back(col);
        values_.push_back(value);
    }

    void factor_row(const pattern<>& A, const Value* given, node_index j, node_index block_start,
                    search& state) {
        row_spans& own = spans_[j];
        own.first = places_.size();
        interval found{0, rows.size()};
        for (interval k = A.entries(as_size(rows[as_size(j)])); k.size() > 0; ++k.first) {
            if (const node_index col = A.columns[k.first]; positions_[col] < block_start) {
                append(col, given[k.first]);
            } else {
                state.x[col] = given[k.first];
                reach(col, j, state, found);
            }
        }
        own.lower = places_.size();
        for (std::size_t k = found.last; k < rows.size(); ++k) {
            const node_index col = state.reached[k];
            append(col, std::exchange(state.x[col], Value{}));
            growth = std::max<>(growth, rough_size(values_.back()));
            subtract_row({state.columns[col].first, state.columns[col].first + state.columns[col].length},
                         values_.back(), state.x.data());
        }
        own.upper = places_.size();
        const node_index pivot = choose_pivot(j, {state.reached.data(), found.first}, state.x);
        const Value value = std::exchange(state.x[pivot], Value{});
        growth = std::max<>(growth, rough_size(value));
        const Value inverse = inverses[as_size(j)] = is_pivot(value) ? Value{1} / value : Value{};
        for (const node_index col : array_ref<node_index>{state.reached.data(), found.first}) {
            if (col != pivot) {
                append(col, times(std::exchange(state.x[col], Value{}), inverse));
            }
        }
        const auto length = static_cast<std::uint32_t>(places_.size() - own.upper);
        state.columns[pivot] = {j, j, own.upper, length, length};
        for (std::size_t k = own.lower; k < own.upper; ++k) {
            prune(state.columns[places_[k]], pivot, state);
        }
    }

    /// Another pivot than the planned one changes places with it.
    node_index choose_pivot(node_index j, array_ref<node_index> candidates, const by_node<Value>& x) {
        const node_index planned = cols[as_size(j)];
        node_index best = planned;
        for (const node_index col : candidates) {
            best = rough_size(x[col]) > rough_size(x[best]) ? col : best;
        }
        if (rough_size(x[planned]) < threshold * rough_size(x[best])) {
            std::swap(cols[as_size(j)], cols[as_size(positions_[best])]);
            std::swap(positions_[planned], positions_[best]);
        }
        return cols[as_size(j)];
    }

    /// Where an earlier row of U has this row's pivot, a search reaches its later columns through this row
    /// (Eisenstat and Liu, 1993).
    void prune(column_state& earlier, node_index pivot, const search& state) {
        node_index* const first = places_.data() + earlier.first;
        if (earlier.followed < earlier.length ||
            std::find(first, first + earlier.length, pivot) == first + earlier.length) {
            return;
        }
        earlier.followed = 0;
        for (std::size_t k = 0; k < earlier.length; ++k) {
            if (state.columns[first[k]].pivot_of != no_node) {
                std::swap(values_[earlier.first + k], values_[earlier.first + earlier.followed]);
                std::swap(first[k], first[earlier.followed++]);
            }
        }
    }

    by_node<row_spans> spans_;
    /// The matrix's columns until the factor is whole, and then their positions.
    node_list places_;
    buffer<Value> values_;
    /// For each of the matrix's columns, its place in `cols`.
    by_node<node_index> positions_;
    kept_scratch<Value> scratch_;
};

} // namespace quadsparse::detail
