#pragma once

#include <quadsparse/factor/sparse/sum_list.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>

namespace quadsparse::detail {

/// The places of a factor with few operations an entry, row by row, and the sums that compute it and solve
/// with it. It has no value type.
///
/// In an LU factor, L has the pivots, and only the blocks on the diagonal are factored. A symmetric one is L
/// D L^H, and stores a column of L where the other has a row of U. The values are the entries, then the
/// inverses of the pivots, and then in a symmetric factor the entries of D L^H.
class scalar_pattern {
public:
    /// From `first` to `end`, a row's entries in earlier blocks, and from `lower` on those of L in an order
    /// of elimination. From `upper` to `last`, those of U.
    struct row_span {
        value_place first;
        value_place lower;
        value_place end;
        value_place upper;
        value_place last;
    };
    /// From an entry of the matrix to its place.
    struct load {
        std::uint32_t source;
        value_place place;
    };
    /// In a symmetric factor: an earlier column with an entry in some row, and its entries before that one.
    struct update {
        node_index col;
        std::uint32_t skipped;
    };

    /// Its places, and those of the matrix, must fit 32 bits.
    static constexpr std::size_t max_entries = std::size_t{1} << 30U;

    bool is_symmetric = false;
    /// The matrix's row and column for each pivot.
    node_list rows;
    node_list cols;
    /// Where each block starts, and the last ends.
    node_list block_starts;
    by_node<row_span> spans;
    /// The column of each entry.
    node_list places;
    buffer<load> loads;
    /// The sums of a solve, whose terms are the entries in their order. A symmetric factor has those with
    /// L^H.
    sum_list solve_sums;
    /// Empty until they are recorded. A term is two places.
    sum_list factor_sums;

    [[nodiscard]] value_place pivot_place(std::size_t row) const {
        return static_cast<value_place>(places.size() + row);
    }
    /// From an entry to its copy before the division by its pivot.
    [[nodiscard]] value_place undivided_shift() const { return is_symmetric ? pivot_place(rows.size()) : 0; }
    [[nodiscard]] std::size_t value_count() const {
        return std::size_t{undivided_shift()} + pivot_place(rows.size());
    }
    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(rows, cols, block_starts, spans, places, loads, updates_, update_starts_) +
               solve_sums.bytes() + factor_sums.bytes();
    }

    [[nodiscard]] array_ref<update> updates_of(std::size_t row) const {
        return {updates_.data() + update_starts_[row],
                std::size_t{update_starts_[row + 1] - update_starts_[row]}};
    }

    /// Lays out a symmetric factor of the graph of A, which has both triangles.
    QUADSPARSE_NOINLINE void lay_out_columns(const ordered_graph& ordered, const pattern<>& A) {
        is_symmetric = true;
        cols = rows = ordered.graph.rows_of(ordered.tree.order);
        spans.resize(rows.size());
        value_place start = 0;
        for (std::size_t k = 0, row = 0; k < ordered.tree.order.size(); ++k) {
            for (node_index later = ordered.graph.weights[ordered.tree.order[k]]; later-- > 0;) {
                spans[row++] = {0, 0, 0, start, start};
                start += static_cast<value_place>(ordered.tree.below[k] + later);
            }
        }
        places.resize(start);
        fill_columns(A);
        block_starts = {2, 0};
        block_starts[1] = static_cast<node_index>(rows.size());
        static_cast<void>(arrange());
    }

    /// A has the factor's entries, and in a symmetric factor both triangles.
    QUADSPARSE_NOINLINE void list_loads(const pattern<>& A) {
        const by_node<node_index> positions = places_in(cols);
        by_node<value_place> targets(rows.size());
        loads.resize(A.columns.size());
        load* next = loads.data();
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (const update own : is_symmetric ? updates_of(row) : array_ref<update>{}) {
                targets[own.col] = spans[own.col].upper + own.skipped;
            }
            find_targets(row, targets);
            for (interval k = A.entries(as_size(rows[row])); k.size() > 0; ++k.first) {
                const node_index col = positions[A.columns[k.first]];
                *next = {static_cast<std::uint32_t>(k.first), targets[col]};
                next += is_symmetric && as_size(col) > row ? 0 : 1;
            }
        }
        loads.resize(as_size(next - loads.data()));
    }

    /// Sorts the sums of a solve, and moves the entries into their order. Returns those sums, with the old
    /// places.
    QUADSPARSE_NOINLINE buffer<recorded_sum> arrange() {
        buffer<recorded_sum> sums = sorted_solve();
        const node_list old = std::exchange(places, {});
        places.resize(old.size());
        solve_sums = factor_sums = {};
        loads.clear();
        solve_sums.words.reserve(2 * sums.size());
        value_place next = 0;
        for (const recorded_sum& sum : sums) {
            solve_sums.start(sum);
            row_span& own = spans[sum.to];
            if (sum.kind == sum_kind::divided) {
                own = {next, next + (own.lower - own.first), next + (own.end - own.first), own.upper,
                       own.last};
            } else {
                own.upper = next;
                own.last = next + (sum.last - sum.first);
            }
            for (value_place k = sum.first; k < sum.last; ++k) {
                places[next++] = old[k];
            }
        }
        places.resize(next);
        return sums;
    }

    /// Calls visit(col, left, right) for each multiple of an earlier row that is taken from this one: the
    /// factor is at `left`, and the entries are `right`.
    template <callable<node_index, value_place, interval> Visit>
    QUADSPARSE_INLINE void for_each_update(std::size_t row, const Visit& visit) const {
        for (const auto [col, skipped] : is_symmetric ? updates_of(row) : array_ref<update>{}) {
            const value_place first = spans[col].upper + skipped;
            visit(col, first + undivided_shift(), interval{first, spans[col].last});
        }
        for (value_place k = spans[row].lower, end = spans[row].end; k < end; ++k) {
            visit(places[k], k, interval{spans[places[k]].upper, spans[places[k]].last});
        }
    }

    /// Sets, for each column of a row, its place.
    void find_targets(std::size_t row, by_node<value_place>& targets) const {
        for (const interval part :
             {interval{spans[row].first, spans[row].end}, interval{spans[row].upper, spans[row].last}}) {
            for (std::size_t k = part.first; k < part.last; ++k) {
                targets[places[k]] = static_cast<value_place>(k);
            }
        }
        targets[row] = pivot_place(row);
    }

private:
    /// A row has entries on the paths from its earlier neighbours up to itself. A column's first entry is its
    /// parent.
    void fill_columns(const pattern<>& A) {
        const by_node<node_index> positions = places_in(rows);
        by_node<node_index> seen_by(rows.size());
        updates_.resize(places.size());
        update_starts_.resize(rows.size() + 1);
        value_place count = 0;
        for (node_index row = 0; as_size(row) < rows.size(); ++row) {
            seen_by[row] = row;
            update_starts_[as_size(row)] = count;
            for (const node_index col : A.row(as_size(rows[as_size(row)]))) {
                for (node_index at = std::min<>(positions[col], row); std::exchange(seen_by[at], row) != row;
                     at = places[spans[at].upper]) {
                    updates_[count++] = {at, spans[at].last - spans[at].upper};
                    places[spans[at].last++] = row;
                }
            }
        }
        updates_.resize(update_starts_.back() = count);
    }

    [[nodiscard]] buffer<recorded_sum> sorted_solve() const {
        sum_sorter sorter((is_symmetric ? 1 : 2) * rows.size());
        by_node<std::uint32_t> ready(rows.size(), 0);
        const auto add = [&](const recorded_sum& sum, std::uint32_t first_run) {
            for (value_place k = sum.first; k < sum.last; ++k) {
                first_run = std::max<>(first_run, ready[places[k]]);
            }
            return ready[sum.to] = sorter.add(sum, first_run);
        };
        for (std::size_t b = 0; b + 1 < block_starts.size(); ++b) {
            const auto first = static_cast<value_place>(block_starts[b]);
            const auto last = static_cast<value_place>(block_starts[b + 1]);
            // U overwrites what L reads.
            std::uint32_t after_lower = 0;
            for (value_place row = first; row < last && !is_symmetric; ++row) {
                after_lower = std::max<>(
                    after_lower,
                    add({sum_kind::divided, row, pivot_place(row), spans[row].first, spans[row].end}, 0));
            }
            for (value_place row = last; row-- > first;) {
                if (spans[row].upper < spans[row].last) {
                    add({sum_kind::stored, row, 0, spans[row].upper, spans[row].last}, after_lower);
                }
            }
        }
        return sorter.sorted();
    }

    buffer<update> updates_;
    buffer<value_place> update_starts_;
};

} // namespace quadsparse::detail
