#pragma once

// Y += tile * X for many vectors. Lanes run across the vectors, so nothing is gathered, and a row of Y stays
// in registers. Each kernel is compiled for a few shapes of that row. So that they need not also be compiled
// for each encoding and coding, they take entries in one plain form.

#include <quadsparse/kernels/operation.hpp>
#include <quadsparse/kernels/slabs.hpp>
#include <quadsparse/kernels/tiles.hpp>
#include <quadsparse/simd/prefetch.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The entries of a row, or of a few rows with the same columns.
template <integer Index, number Stored>
struct strided_entries {
    /// The first column of each span, and then the other entries' columns.
    const Index* cols;
    const Stored* values;
    std::size_t length;
    std::size_t spans = 0;
    /// From an entry to the next, and from a value to the one below it.
    std::size_t col_step = 1;
    std::size_t value_step = 1;
    std::size_t row_step = 0;
    /// From a column to one that will be needed soon. It may be read whatever the row's length. With 0, none
    /// is asked for.
    std::size_t ahead = 0;

    /// Calls visit(column, coming column, value, way) for each entry, where `way` takes turns below `Ways`.
    template <std::size_t Ways, class Visit>
        requires(Ways <= 2)
    QUADSPARSE_INLINE void for_each(const Visit& visit) const {
        const Index* col = cols;
        const Stored* value = values;
        for (; col != cols + spans; ++col) {
            const auto step = [&](std::size_t i, std::size_t way) QUADSPARSE_INLINE_LAMBDA {
                visit(as_size(*col) + i, as_size(col[ahead / span_width]) + i, value, way);
                value += value_step;
            };
            for (std::size_t i = 0; i < span_width; i += Ways) {
                step(i, 0);
                if constexpr (Ways > 1) {
                    step(i + 1, 1);
                }
            }
        }
        const std::size_t left = length - spans * span_width;
        const Index* const end = col + (left - left % Ways) * col_step;
        const auto step = [&](std::size_t way) QUADSPARSE_INLINE_LAMBDA {
            visit(as_size(*col), as_size(col[ahead]), value, way);
            col += col_step;
            value += value_step;
        };
        while (col != end) {
            step(0);
            if constexpr (Ways > 1) {
                step(1);
            }
        }
        if (left % Ways != 0) {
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
    // For a short row, a test costs less than several multiplications by 1.
    bool scales = true;
    if constexpr (is_ordinary<decltype(op.algebra)> && Slab::count > 2) {
        scales = op.algebra.alpha != 1;
    }
    if (scales) {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            sums[p] = op.algebra.scale(sums[p]);
        }
    }
    if (!fresh) [[unlikely]] {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            sums[p] = part.load(y, p).combine(sums[p], op.algebra.add);
        }
    }
    QUADSPARSE_UNROLL
    for (std::size_t p = 0; p < Slab::count; ++p) {
        part.store(sums[p], y, p);
    }
}

/// Sums `Height` neighbouring rows, which share each load of X. Bit i of `fresh` tells that row i replaces
/// what Y holds.
template <std::size_t Height, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void sum_wide_rows(const Operands& op, Slab part, tile_origin at, const Entries& entries,
                                     unsigned fresh) {
    using Pack = typename Slab::pack_type;
    constexpr std::size_t ways = Slab::ways;
    const auto& algebra = op.algebra;
    const auto* const x = in_register(part.in(op.x) + at.col * op.x_stride);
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
                    sums[way][i][p], in_every_lane<Pack>(algebra, value[i * entries.row_step]), from_x);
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
        store_wide_row(op, part, at.row + i, sums[0][i], (fresh >> i & 1U) != 0);
    }
}

/// The rows of a lane tile side by side, for slabs of so few packs that one row would leave the processor
/// waiting.
template <bool Consecutive, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void sum_wide_lanes(const Operands& op, Slab part, tile_origin at, const local_index* rows,
                                      const Entries& entries, unsigned fresh) {
    using Pack = typename Slab::pack_type;
    constexpr std::size_t together = tile_height / Slab::count;
    const auto* const x = in_register(part.in(op.x) + at.col * op.x_stride);
    for (std::size_t top = 0; top < tile_height; top += together) {
        Pack sums[together][Slab::count];
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < tile_height; ++i) {
            sums[i / Slab::count][i % Slab::count] = Pack::broadcast(op.algebra.zero());
        }
        const local_index* cols = entries.cols;
        const auto* values = entries.values + top * entries.row_step;
        for (std::size_t k = 0; k < entries.length;
             ++k, cols += Consecutive ? 1 : tile_height, values += entries.value_step) {
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < together; ++i) {
                const auto* const line = x + (Consecutive ? *cols + top + i : cols[top + i]) * op.x_stride;
                const Pack a = in_every_lane<Pack>(op.algebra, values[i * entries.row_step]);
                QUADSPARSE_UNROLL
                for (std::size_t p = 0; p < Slab::count; ++p) {
                    sums[i][p] = op.algebra.multiply_add(sums[i][p], a, part.load(line, p));
                }
            }
        }
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < together; ++i) {
            store_wide_row(op, part, at.row + (Consecutive ? top + i : rows[top + i]), sums[i],
                           (fresh >> (top + i) & 1U) != 0);
        }
    }
}

/// Adds `Height` neighbouring rows, times their rows of X, to Y at their columns. They share each load and
/// store of Y.
template <std::size_t Height, class Slab, class Operands, class Entries>
QUADSPARSE_INLINE void spread_wide_rows(const Operands& op, Slab part, tile_origin at,
                                        const Entries& entries) {
    using Pack = typename Slab::pack_type;
    const auto& algebra = op.algebra;
    Pack from_x[Height][Slab::count];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        QUADSPARSE_UNROLL
        for (std::size_t p = 0; p < Slab::count; ++p) {
            from_x[i][p] = algebra.scale(part.load(part.in(op.x) + (at.row + i) * op.x_stride, p));
        }
    }
    entries.template for_each<1>([&](std::size_t col, std::size_t coming, const auto* value,
                                     std::size_t /*way*/) QUADSPARSE_INLINE_LAMBDA {
        if (Height == 1 && entries.ahead > 0 && op.outputs.size() == SIZE_MAX) {
            part.ask_for(part.in(op.y), (at.col + coming) * op.y_stride);
        }
        if (at.col + col - op.outputs.first >= op.outputs.size()) {
            return;
        }
        auto* const y = part.in(op.y) + (at.col + col) * op.y_stride;
        Pack a[Height];
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Height; ++i) {
            a[i] = in_every_lane<Pack>(algebra, value[i * entries.row_step]);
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
QUADSPARSE_INLINE void multiply_wide_rows(const Operands& op, Slab part, tile_origin at,
                                          const Entries& entries, unsigned fresh) {
    if constexpr (Flow == flow::forward) {
        sum_wide_rows<Height>(op, part, at, entries, fresh);
    } else {
        spread_wide_rows<Height>(op, part, at, entries);
    }
}

} // namespace quadsparse::detail
