#pragma once

// Y += A X for many vectors. Lanes run across the vectors, so nothing is gathered, and a row of Y stays
// in registers. Each kernel is compiled for a few shapes of that row.

#include <quadsparse/kernels/operation.hpp>
#include <quadsparse/kernels/slabs.hpp>
#include <quadsparse/simd/prefetch.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The entries of a row, or of a few rows with the same columns, whose values lie end to end.
template <integer Index, number Stored>
struct row_entries {
    const Index* cols;
    const Stored* values;
    std::size_t length;
    /// From a column to one that will be needed soon. It may be read whatever the row's length. With 0, none
    /// is asked for.
    std::size_t ahead = 0;

    /// Calls visit(column, coming column, value, way) for each entry, where `way` takes turns below `Ways`.
    template <std::size_t Ways, class Visit>
        requires(Ways <= 2)
    QUADSPARSE_INLINE void for_each(const Visit& visit) const {
        const Index* col = cols;
        const Stored* value = values;
        const Index* const end = col + (length - length % Ways);
        const auto step = [&](std::size_t way) QUADSPARSE_INLINE_LAMBDA {
            visit(as_size(*col), as_size(col[ahead]), value, way);
            ++col;
            ++value;
        };
        while (col != end) {
            step(0);
            if constexpr (Ways > 1) {
                step(1);
            }
        }
        if (length % Ways != 0) {
            step(0);
        }
    }
};

/// How many entries ahead a lone row asks for its rows of X.
inline constexpr std::size_t wide_lookahead = 16;

/// Up to these bytes in a row of X, the work on an entry is small beside the work of finding it.
inline constexpr std::size_t short_row_bytes = 2 * cache_line;

/// wide_lookahead if an X of so many rows outgrows the caches, and else 0. With few vectors, asking for a row
/// costs as much as using it, so X must be larger.
template <class Operands>
QUADSPARSE_INLINE std::size_t lookahead_for(const Operands& op, std::size_t rows) {
    const std::size_t row_bytes = op.width * sizeof *op.x;
    return rows * row_bytes >= (row_bytes > short_row_bytes ? 1 : 4) * cached_bytes ? wide_lookahead : 0;
}

template <class Pack, class Algebra, number Stored>
QUADSPARSE_INLINE Pack in_every_lane(const Algebra& algebra, Stored value) {
    return algebra.template entries<Pack>(constant_values<Stored>{value}, 0);
}

template <class Slab, class Operands>
QUADSPARSE_INLINE void store_wide_row(const Operands& op, Slab part, std::size_t row,
                                      typename Slab::pack_type* sums, bool fresh) {
    auto* const y = part.in(op.y) + row * op.y_stride;
    const auto& algebra = op.algebra;
    using Pack = typename Slab::pack_type;
    // Whether rows go together depends on the threads. So the compiler must have no choice in what it fuses.
    constexpr bool fuses = is_ordinary<decltype(op.algebra)> && !complex_number<typename Pack::value_type>;
    bool scales = fresh || !fuses;
    // For a long row, a test costs less than several multiplications by 1.
    if constexpr (is_ordinary<decltype(op.algebra)> && Slab::count > 2) {
        scales = scales && algebra.alpha != 1;
    }
    if (scales) {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            sums[p] = algebra.scale(sums[p]);
        }
    }
    if (!fresh) [[unlikely]] {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            if constexpr (fuses) {
                sums[p] = part.load(y, p).plus_product(Pack::broadcast(algebra.alpha), sums[p]);
            } else {
                sums[p] = part.load(y, p).combine(sums[p], algebra.add);
            }
        }
    }
    QUADSPARSE_UNROLL
    for (std::size_t p = 0; p < Slab::count; ++p) {
        part.store(sums[p], y, p);
    }
}

/// Sums `Height` neighbouring rows, which share each load of X. With `fresh`, they replace what Y holds.
template <std::size_t Height, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void sum_wide_rows(const Operands& op, Slab part, std::size_t first_row,
                                     const Entries& entries, bool fresh) {
    using Pack = typename Slab::pack_type;
    constexpr std::size_t ways = Slab::ways;
    const auto& algebra = op.algebra;
    const auto* const x = in_register(part.in(op.x));
    Pack sums[ways][Height][Slab::count];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < ways * Height; ++i) {
        QUADSPARSE_UNROLL
        for (Pack& sum : sums[i / Height][i % Height]) {
            sum = Pack::broadcast(algebra.zero());
        }
    }
    const auto add = [&](std::size_t col, std::size_t /*coming*/, const auto* value,
                         std::size_t way) QUADSPARSE_INLINE_LAMBDA {
        const auto* const row = x + col * op.x_stride;
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            const Pack from_x = part.load(row, p);
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Height; ++i) {
                sums[way][i][p] = algebra.multiply_add(
                    sums[way][i][p], in_every_lane<Pack>(algebra, value[i * entries.length]), from_x);
            }
        }
    };
    if (Height == 1 && entries.ahead > 0) {
        entries.template for_each<ways>([&](std::size_t col, std::size_t coming, const auto* value,
                                            std::size_t way) QUADSPARSE_INLINE_LAMBDA {
            part.ask_for(x, coming * op.x_stride);
            add(col, coming, value, way);
        });
    } else {
        entries.template for_each<ways>(add);
    }
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; ways > 1 && p < Slab::count; ++p) {
            sums[0][i][p] = sums[0][i][p].combine(sums[ways - 1][i][p], algebra.add);
        }
        store_wide_row(op, part, first_row + i, sums[0][i], fresh);
    }
}

/// Adds `Height` neighbouring rows, times their rows of X, to Y at their columns. They share each load and
/// store of Y.
template <std::size_t Height, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void spread_wide_rows(const Operands& op, Slab part, std::size_t first_row,
                                        const Entries& entries) {
    using Pack = typename Slab::pack_type;
    const auto& algebra = op.algebra;
    Pack from_x[Height][Slab::count];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            from_x[i][p] = algebra.scale(part.load(part.in(op.x) + (first_row + i) * op.x_stride, p));
        }
    }
    entries.template for_each<1>([&](std::size_t col, std::size_t coming, const auto* value,
                                     std::size_t /*way*/) QUADSPARSE_INLINE_LAMBDA {
        if (Height == 1 && entries.ahead > 0 && op.outputs.size() == SIZE_MAX) {
            part.ask_for(part.in(op.y), coming * op.y_stride);
        }
        if (col - op.outputs.first >= op.outputs.size()) {
            return;
        }
        auto* const y = part.in(op.y) + col * op.y_stride;
        Pack a[Height];
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Height; ++i) {
            a[i] = in_every_lane<Pack>(algebra, value[i * entries.length]);
        }
        // Before any store, since it may overlap.
        const Pack last = part.load(y, Slab::count - 1);
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            Pack sum = p + 1 == Slab::count ? last : part.load(y, p);
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Height; ++i) {
                sum = algebra.multiply_add(sum, a[i], from_x[i][p]);
            }
            part.store(sum, y, p);
        }
    });
}

template <flow Flow, std::size_t Height, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void multiply_wide_rows(const Operands& op, Slab part, std::size_t first_row,
                                          const Entries& entries, bool fresh) {
    if constexpr (Flow == flow::forward) {
        sum_wide_rows<Height>(op, part, first_row, entries, fresh);
    } else {
        spread_wide_rows<Height>(op, part, first_row, entries);
    }
}

} // namespace quadsparse::detail
