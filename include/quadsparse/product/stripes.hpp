#pragma once

// Blocks X for the cache. A stripe is some neighbouring rows of X. A block of the matrix's rows takes its
// entries in one stripe before any in the next, and keeps its sums in Y meanwhile. Each row's terms stay in
// their order, so no bit changes.

#include <quadsparse/product/wide_rows.hpp>

namespace quadsparse::detail {

/// The more rows, the more often each row of a stripe is used. Their cursors are on the stack.
inline constexpr std::size_t max_striped_rows = 8192;

/// How many stripes pay for these rows of a matrix with `cols` columns; 1 if none do.
template <architecture Arch, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_INLINE std::size_t stripes_for(const wide_operands<Algebra>& op,
                                          const row_list<Value, Index, Offset>& list, std::size_t cols) {
    // A smaller stripe is no faster to read.
    constexpr std::size_t min_stripe_bytes = std::size_t{512} << 10;

    // The first use of a row of X misses the cache anyway.
    constexpr std::size_t min_uses = 5;
    constexpr std::size_t samples = 16;

    const std::size_t rows = list.rows.size();
    const std::size_t entries = as_size(list.ends[rows - 1] - list.starts[0]);
    // Only sums that are one chain can be resumed: those of more than two packs.
    using Sum = typename Algebra::value_type;
    if (!op.overwrite || max_slab_packs<Arch, Sum>(1) <= 2 || op.width <= 2 * lanes<Sum, Arch> ||
        entries / min_uses < cols) {
        return 1;
    }
    const std::size_t by_size = cols * op.width * sizeof(Sum) / min_stripe_bytes;
    // Each stripe costs a row one load and one store of Y. Much of a small X is near as it is, so less is
    // saved.
    const std::size_t min_entries_per_visit = by_size < 8 ? 48 : 12;
    const std::size_t by_length = entries / rows / min_entries_per_visit;
    if (by_size < 2 || by_length < 2) {
        return 1;
    }
    // Banded rows read few stripes as it is, and equal ones gain more by sharing their loads.
    std::size_t spread = 0;
    for (std::size_t s = 0; s < samples; ++s) {
        const std::size_t i = rows * s / samples;
        const bool spans_half = list.length(i) > 1 && as_size(list.cols[list.ends[i] - 1]) >
                                                          as_size(list.cols[list.starts[i]]) + cols / 2;
        const bool has_twin = list.continues(i, 1) || (i > 0 && list.continues(i - 1, 1));
        spread += spans_half && !has_twin ? 1U : 0U;
    }
    return 2 * spread < samples ? 1 : by_size < by_length ? by_size : by_length;
}

template <architecture Arch, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_by_stripes(const wide_operands<Algebra>& op,
                                                                const row_list<Value, Index, Offset>& list,
                                                                std::size_t cols, std::size_t stripes) {
    wide_operands<Algebra> unscaled = op;
    if constexpr (is_ordinary<Algebra>) {
        unscaled.algebra.alpha = 1;
    }
    const std::size_t rows = list.rows.size();
    Offset cursors[max_striped_rows];
    std::memcpy(cursors, list.starts, rows * sizeof(Offset));
    for (std::size_t stripe = 1; stripe <= stripes; ++stripe) {
        const std::size_t limit = stripe == stripes ? cols : cols / stripes * stripe;
        for (std::size_t first = 0, last = 0; first < rows; first = last) {
            last = rows - first < rows_per_call ? rows : first + rows_per_call;
            Offset starts[rows_per_call];
            for (std::size_t i = first; i < last; ++i) {
                const std::size_t coming = as_size(cursors[i + 8 < rows ? i + 8 : i]);
                for (const std::size_t byte : {std::size_t{0}, cache_line}) {
                    prefetch(list.cols + coming, byte);
                    prefetch(list.values + coming, byte);
                }
                Offset k = starts[i - first] = cursors[i];
                while (k < list.ends[i] && as_size(list.cols[k]) < limit) {
                    ++k;
                }
                cursors[i] = k;
            }
            picked_rows every;
            every.add(0, last - first);
            multiply_picked_rows<Arch, flow::forward, 1>(
                stripe == stripes ? op : unscaled,
                row_list<Value, Index, Offset>{list.part(first, last).rows, starts, cursors + first,
                                               list.cols, list.values, 0, stripe > 1},
                every);
        }
    }
}

} // namespace quadsparse::detail
