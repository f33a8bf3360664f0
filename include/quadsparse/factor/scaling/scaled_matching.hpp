#pragma once

#include <quadsparse/factor/scaling/balancing.hpp>
#include <quadsparse/factor/scaling/scaling.hpp>
#include <quadsparse/graph/matching.hpp>

namespace quadsparse::detail {

/// A column for each row, such that the product of their entries is largest; and the logarithms of scales
/// that make those entries near 1, and no other far larger. It has no value type.
struct log_matching {
    by_node<node_index> col_of_row;
    by_node<node_index> row_of_col;
    buffer<std::int64_t> row_logs;
    buffer<std::int64_t> col_logs;
    node_list unmatched_rows;

    /// `costs` starts as the rough_log() of each entry. `max_exponent` is that of the value type. Where the
    /// scales would leave its range, only the rows are scaled. Where the pattern has no matching, some
    /// entries may stay far above 1.
    QUADSPARSE_NOINLINE log_matching(const pattern<>& places, buffer<std::int32_t> costs,
                                     bool favours_diagonal, int max_exponent)
        : row_logs(places.rows()), col_logs(places.rows(), 0) {
        // The diagonal counts as so much larger, since to keep it saves fill.
        const std::int32_t bonus = favours_diagonal ? 3 * log_steps : 0;
        // Costs that tie end a search sooner.
        const std::int32_t grain = favours_diagonal ? 2 * log_steps : log_steps;
        for (std::size_t row = 0; row < places.rows(); ++row) {
            const interval entries = places.entries(row);
            std::int32_t most = no_log;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                costs[k] += as_size(places.columns[k]) == row && costs[k] != no_log ? bonus : 0;
                most = std::max<>(most, costs[k]);
            }
            row_logs[row] = most == no_log ? 0 : -most;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                costs[k] =
                    costs[k] == no_log ? cheapest_matching::barred : (most - costs[k] + grain / 2) & -grain;
            }
        }
        cheapest_matching found(places, costs);
        // Along a chain, prices can grow past the type's range.
        const std::int64_t max_price = std::int64_t{std::min<>(max_exponent, 1024) / 2} * log_steps;
        const bool fits = std::ranges::all_of(
            found.col_prices, [=](std::int64_t price) { return std::abs(price) < max_price; });
        for (std::size_t k = 0; fits && k < places.rows(); ++k) {
            row_logs[k] += found.row_prices[k];
            col_logs[k] = found.col_prices[k];
        }
        col_of_row = std::move(found.col_of_row);
        row_of_col = std::move(found.row_of_col);
        unmatched_rows = std::move(found.unmatched_rows);
    }
};

/// That of an LU factorisation.
template <field Value>
struct scaled_matching {
    by_node<node_index> col_of_row;
    by_node<node_index> row_of_col;
    matrix_scales<Value> scales;

    /// Many scales suit one matching. Those that it finds stay near the matrix's own units, or with
    /// `balances` near ones that do not depend on them.
    QUADSPARSE_NOINLINE scaled_matching(const kept_matrix<Value>& A, bool favours_diagonal, bool balances) {
        using real = real_of<Value>;
        buffer<std::int32_t> logs(A.values.size());
        std::ranges::transform(A.values, logs.begin(), rough_log<Value>);
        const buffer<std::int32_t> start =
            balances ? balance(A.places(), logs) : buffer<std::int32_t>(2 * A.rows(), 0);
        log_matching found(A.places(), std::move(logs), favours_diagonal,
                           std::numeric_limits<real>::max_exponent);
        for (std::size_t k = 0; k < A.rows(); ++k) {
            scales.rows.push_back(power_of_two<real>(start[k] + found.row_logs[k]));
            scales.cols.push_back(power_of_two<real>(start[A.rows() + k] + found.col_logs[k]));
        }
        scales.damp_long_lines(A, real{1} / 8);
        col_of_row = std::move(found.col_of_row);
        row_of_col = std::move(found.row_of_col);
    }

private:
    /// Changes the entries' logarithms, and returns those of the scales.
    static buffer<std::int32_t> balance(const pattern<>& places, buffer<std::int32_t>& logs) {
        buffer<std::int32_t> start = balancing_logs(places.view(), places.rows(), logs);
        // Along a flow, they can grow past the type's range.
        constexpr std::int32_t most =
            std::min<>(std::numeric_limits<real_of<Value>>::max_exponent, 1024) / 2 * log_steps;
        if (std::ranges::any_of(start, [](std::int32_t log) { return std::abs(log) > most; })) {
            return {start.size(), 0};
        }
        for (std::size_t row = 0; row < places.rows(); ++row) {
            for (interval k = places.entries(row); k.size() > 0; ++k.first) {
                if (logs[k.first] != no_log) {
                    logs[k.first] += start[row] + start[places.rows() + as_size(places.columns[k.first])];
                }
            }
        }
        return start;
    }
};

} // namespace quadsparse::detail
