#pragma once

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/system/powers_of_two.hpp>
#include <quadsparse/system/rows.hpp>

namespace quadsparse::detail {

/// The logarithms of scales for the rows and columns of a symmetric matrix, or of one triangle of it. They
/// bring each diagonal entry near 1. In a row with none, they do that for the largest entry that ties it to a
/// row with one. So the scaled matrix is the same in any units, but for rows that have no such entry either.
template <field Value>
QUADSPARSE_NOINLINE buffer<std::int32_t> natural_scale_logs(const rows_view<Value>& A,
                                                            const buffer<Value>& diagonal) {
    buffer<std::int32_t> logs(diagonal.size(), no_log);
    bool is_full = true;
    for (std::size_t row = 0; row < logs.size(); ++row) {
        if (diagonal[row] == Value{}) {
            is_full = false;
        } else {
            logs[row] = -half_of(rough_log(diagonal[row]));
        }
    }
    if (is_full) {
        return logs;
    }
    // Each row's largest entry towards a row with a diagonal entry, and towards one without.
    buffer<std::array<std::int32_t, 2>> largest(logs.size(), {no_log, no_log});
    const auto raise = [&](std::size_t row, std::size_t col, std::int32_t log) {
        const bool is_scaled = logs[col] != no_log;
        std::int32_t& most = largest[row][is_scaled ? 0 : 1];
        most = std::max<>(most, is_scaled ? log + logs[col] : log);
    };
    for_each_stored(A, [&](std::size_t row, std::size_t col, Value value) {
        if (value != Value{}) {
            raise(row, col, rough_log(value));
            raise(col, row, rough_log(value));
        }
    });
    for (std::size_t row = 0; row < logs.size(); ++row) {
        if (const auto [tied, other] = largest[row]; logs[row] == no_log) {
            logs[row] = tied != no_log ? -tied : other != no_log ? -half_of(other) : 0;
        }
    }
    return logs;
}

} // namespace quadsparse::detail
