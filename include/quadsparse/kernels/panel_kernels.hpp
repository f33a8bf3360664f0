#pragma once

// Y += tile * X for a panel of vectors. Lanes run across the vectors, so nothing is gathered.

#include <quadsparse/kernels/operation.hpp>
#include <quadsparse/kernels/tiles.hpp>

#include <algorithm>
#include <array>

namespace quadsparse::detail {

/// Entry k of a tile's row i, in every lane.
template <class Line, class Algebra, class Tile>
QUADSPARSE_INLINE Line entry_across(const Algebra& algebra, const Tile& tile, std::size_t i, std::size_t k) {
    return algebra.template entries<Line>(constant_values<decltype(tile.value(i, k))>{tile.value(i, k)}, 0);
}

/// Sums rows [first, first + Rows) of a tile. A lone row is split over `ways` sums, to hide their latency.
template <class Line, std::size_t Rows, class Operands, class Tile>
QUADSPARSE_KERNEL_PART void sum_panel_rows(const Operands& op, tile_origin at, const Tile& tile,
                                           std::size_t first) {
    constexpr std::size_t ways = Rows == 1 ? 2 : 1;
    const auto& algebra = op.algebra;
    const auto* const x = op.x + at.col * op.x_stride;
    std::array<Line, Rows * ways> sums;
    unrolled<Rows * ways>([&](std::size_t i)
                              QUADSPARSE_INLINE_LAMBDA { sums[i] = Line::broadcast(algebra.zero()); });
    const auto add = [&](Line& sum, std::size_t i, std::size_t k, std::size_t col) QUADSPARSE_INLINE_LAMBDA {
        sum = algebra.multiply_add(sum, entry_across<Line>(algebra, tile, i, k),
                                   Line::load(x + col * op.x_stride));
    };
    std::size_t k = 0;
    if constexpr (Tile::has_spans) {
        for (; k < tile.spans * span_width; k += ways) {
            unrolled<Rows * ways>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
                add(sums[i], first + i / ways, k + i % ways, tile.span_col(k) + i % ways);
            });
        }
    }
    for (; k + ways <= tile.length; k += ways) {
        unrolled<Rows * ways>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
            add(sums[i], first + i / ways, k + i % ways, tile.single_col(first + i / ways, k + i % ways));
        });
    }
    if constexpr (ways == 2) {
        if (k < tile.length) {
            add(sums[0], first, k, tile.single_col(first, k));
        }
        sums[0] = sums[0].combine(sums[1], algebra.add);
    }
    unrolled<Rows>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
        auto* const y = op.y + (at.row + tile.row(first + i)) * op.y_stride;
        const Line sum = algebra.scale(sums[i]);
        (op.overwrite ? sum : Line::load(y).combine(sum, algebra.add)).store(y);
    });
}

/// Adds rows [first, first + Rows) of a tile, times their rows of X, to Y at their columns.
template <class Line, std::size_t Rows, class Operands, class Tile>
QUADSPARSE_KERNEL_PART void spread_panel_rows(const Operands& op, tile_origin at, const Tile& tile,
                                              std::size_t first) {
    const auto& algebra = op.algebra;
    std::array<Line, Rows> row_x;
    unrolled<Rows>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
        row_x[i] = algebra.scale(Line::load(op.x + (at.row + tile.row(first + i)) * op.x_stride));
    });
    for (std::size_t k = 0; k < tile.length; ++k) {
        unrolled<Rows>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
            auto* const y = op.y + (at.col + column_of(tile, first + i, k)) * op.y_stride;
            algebra.multiply_add(Line::load(y), entry_across<Line>(algebra, tile, first + i, k), row_x[i])
                .store(y);
        });
    }
}

template <architecture Arch, flow Flow, class Algebra, std::size_t Width, class Tile>
    requires(Width > 1 && Tile::height > 0)
QUADSPARSE_KERNEL_PART void accumulate(const operands<Algebra, Width>& op, tile_origin at, const Tile& tile) {
    using Value = typename Algebra::value_type;
    using line = pack<Value, Width, Arch>;
    // As many rows at once as keeps their sums in half of the sixteen registers.
    constexpr std::size_t fitting = std::clamp<std::size_t>(8 * lanes<Value, Arch> / Width, 1, 4);
    constexpr std::size_t rows = Tile::height <= fitting       ? Tile::height
                                 : Tile::height % fitting == 0 ? fitting
                                                               : 1;
    for (std::size_t first = 0; first < Tile::height; first += rows) {
        if constexpr (sums_rows<Flow>) {
            sum_panel_rows<line, rows>(op, at, tile, first);
        }
        if constexpr (spreads_to_columns<Flow>) {
            spread_panel_rows<line, rows>(op, at, tile, first);
        }
    }
}

template <architecture Arch, flow Flow, class Algebra, std::size_t Width, integer Index, value_source Values>
    requires(Width > 1)
QUADSPARSE_KERNEL_PART void accumulate(const operands<Algebra, Width>& op, tile_origin at,
                                       const entry_tile<Index, Values>& tile) {
    for (std::size_t k = 0; k < tile.length; ++k) {
        accumulate<Arch, Flow>(
            op, at,
            row_tile<1, Index, Values>{as_size(tile.rows[k]), tile.cols + k, 1, tile.values.after(k)});
    }
}

} // namespace quadsparse::detail
