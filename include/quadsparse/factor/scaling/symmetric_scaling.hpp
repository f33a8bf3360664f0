#pragma once

// Two scalings that keep a matrix symmetric.

#include <quadsparse/factor/scaling/scaled_matching.hpp>
#include <quadsparse/system/natural_scales.hpp>

namespace quadsparse::detail {

/// Brings the largest entry of each row near 1 (Ruiz, 2001), from these scales on. That is quick, but may
/// leave a whole block tiny, as in [e 0 1; 0 e 1; 1 1 0].
template <field Value>
QUADSPARSE_NOINLINE buffer<real_of<Value>> equilibrating_scales(const kept_matrix<Value>& A,
                                                                buffer<real_of<Value>> scales) {
    using real = real_of<Value>;
    using wide = double_of<real>;
    constexpr int max_passes = 12;
    buffer<wide> largest(A.rows());
    const auto raise = [by = scales.data()](wide& most, std::size_t col, Value value) {
        most = std::max<>(most, static_cast<wide>(rough_size(value)) * static_cast<wide>(by[col]));
    };
    bool changes = true;
    for (int pass = 0; changes && pass < max_passes; ++pass) {
        std::fill(largest.begin(), largest.end(), wide{0});
        fold_rows<Value, wide>(1, A.view(), largest.data(), raise,
                               [](wide a, wide b) { return std::max<>(a, b); });
        changes = false;
        for (std::size_t row = 0; row < A.rows(); ++row) {
            const std::int32_t excess =
                largest[row] > 0 ? rough_log(largest[row] * static_cast<wide>(scales[row])) : 0;
            scales[row] *= power_of_two<real>(-excess / 2);
            changes = changes || std::abs(excess) > (pass == 0 ? 2 : 6) * log_steps;
        }
    }
    return scales;
}

/// Makes no entry far above 1, and those of some matching of rows to columns near 1 (Duff and Pralet, 2005).
/// A pivot is then small only where terms have cancelled. Many scales do that, and these stay near the ones
/// with the `logs`. The rows that are `left_over` stay out of the matching.
template <field Value>
QUADSPARSE_NOINLINE buffer<real_of<Value>>
matching_scales_near(const kept_matrix<Value>& A, const buffer<std::int32_t>& logs, node_list left_over) {
    const pattern<>& whole = A.places();
    buffer<std::int32_t> sizes;
    sizes.reserve(A.values.size());
    for_each_stored(A.view(), [&](std::size_t row, std::size_t col, Value value) {
        sizes.push_back(value == Value{} ? no_log : rough_log(value) + logs[row] + logs[col]);
    });
    const auto matching_of_rest = [&] {
        by_node<bool> is_left_over(A.rows(), false);
        for (const node_index row : left_over) {
            is_left_over[row] = true;
        }
        buffer<std::int32_t> rest = sizes;
        for (std::size_t row = 0; row < A.rows() && !left_over.empty(); ++row) {
            for (interval k = whole.entries(row); k.size() > 0; ++k.first) {
                if (is_left_over[row] || is_left_over[whole.columns[k.first]]) {
                    rest[k.first] = no_log;
                }
            }
        }
        return log_matching(whole, std::move(rest), /*favours_diagonal=*/false,
                            std::numeric_limits<real_of<Value>>::max_exponent);
    };
    log_matching found = matching_of_rest();
    if (found.unmatched_rows.size() > left_over.size()) {
        // Without those rows and their columns, the pattern has a matching.
        left_over = found.unmatched_rows;
        found = matching_of_rest();
    }
    const auto matched_log = [&](std::size_t row) { return (found.row_logs[row] + found.col_logs[row]) / 2; };
    buffer<real_of<Value>> scales(A.rows());
    for (std::size_t row = 0; row < A.rows(); ++row) {
        scales[row] = power_of_two<real_of<Value>>(logs[row] + matched_log(row));
    }
    for (const node_index row : left_over) {
        std::int64_t largest = no_log;
        for (interval k = whole.entries(as_size(row)); k.size() > 0; ++k.first) {
            if (sizes[k.first] != no_log) {
                largest = std::max<>(largest, sizes[k.first] + matched_log(as_size(whole.columns[k.first])));
            }
        }
        scales[as_size(row)] =
            largest == no_log ? 1 : power_of_two<real_of<Value>>(logs[as_size(row)] - largest);
    }
    // That is all, unless the matching's scales were out of the type's range.
    return equilibrating_scales(A, std::move(scales));
}

/// Those that are the same in any units.
template <field Value>
buffer<real_of<Value>> matching_scales(const kept_matrix<Value>& A, node_list left_over = {}) {
    return matching_scales_near(A, natural_scale_logs(A.view(), A.diagonal), std::move(left_over));
}

} // namespace quadsparse::detail
