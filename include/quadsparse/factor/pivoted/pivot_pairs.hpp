#pragma once

#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/system/natural_scales.hpp>

namespace quadsparse::detail {

/// A row with no diagonal entry can be eliminated only with or after a neighbour. An order that keeps the two
/// side by side saves the delays (Duff and Pralet, 2005). Returns for each row the one that should follow it,
/// or else nothing. A is symmetric, or one triangle.
template <field Value>
QUADSPARSE_NOINLINE by_node<node_index> pivot_pairs(const prepared_matrix<Value>& A) {
    using real = real_of<Value>;
    const buffer<Value>& diagonal = A.diagonal();
    const std::size_t zeros = as_size(std::ranges::count(diagonal, Value{}));
    // In between, a delay mostly ends at the next front, and pairs would cause more fill than they save.
    if (zeros == 0 || (50 * zeros > diagonal.size() && 20 * zeros <= 9 * diagonal.size())) {
        return {};
    }
    struct link {
        node_index zero;
        node_index other;
        real size;
    };
    const bool is_triangle = A.part() != stored_part::both;
    const buffer<std::int32_t> logs = natural_scale_logs(A, diagonal);
    buffer<link> links;
    links.reserve(A.values().size());
    buffer<real> largest(diagonal.size(), 0);
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
            const std::size_t col = as_size(A.col_indices()[k.first]);

            const auto add = [&](std::size_t own, std::size_t other) {
                const real size = rough_size(A.values()[k.first]) * power_of_two<real>(logs[other]);
                if (diagonal[own] == Value{} && size > 0) {
                    largest[own] = std::max<>(largest[own], size);
                    links.push_back({static_cast<node_index>(own), static_cast<node_index>(other), size});
                }
            };
            add(row, col);
            if (is_triangle) {
                add(col, row);
            }
        }
    }
    by_node<node_index> partners(diagonal.size(), no_node);
    by_node<bool> is_taken(diagonal.size(), false);
    // Large entries go first.
    for (const float share : {0.9F, 0.1F, 1e-3F}) {
        for (const auto [zero, other, size] : links) {
            if (!is_taken[zero] && !is_taken[other] &&
                size >= static_cast<real>(share) * largest[as_size(zero)]) {
                partners[other] = zero;
                is_taken[zero] = is_taken[other] = true;
            }
        }
    }
    return partners;
}

} // namespace quadsparse::detail
