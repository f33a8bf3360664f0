#pragma once

// y += tile * x for one vector: a kernel for each kind of tile, and each serves every flow and every algebra.

#include <quadsparse/kernels/operation.hpp>
#include <quadsparse/kernels/tiles.hpp>

namespace quadsparse::detail {

/// Where the lanes of a pack lie in a vector: each at an index of its own, all from one index on, or in two
/// spans.
enum class lane_places : std::uint8_t { scattered, consecutive, two_spans };

template <class Pack, lane_places Places, number Value, integer Index>
QUADSPARSE_INLINE Pack load_lanes(const Value* x, const Index* indices) {
    if constexpr (Places == lane_places::scattered) {
        return Pack::gather(x, indices);
    } else if constexpr (Places == lane_places::consecutive) {
        return Pack::load(x + *indices);
    } else {
        using span = decltype(Pack{}.template half<0>());
        return Pack::join(span::load(x + indices[0]), span::load(x + indices[1]));
    }
}

template <lane_places Places, class Pack, number Value, integer Index, class Add>
QUADSPARSE_INLINE void add_lanes(const Pack& terms, Value* y, const Index* indices, const Add& add) {
    if constexpr (Places == lane_places::scattered) {
        terms.scatter_with(y, indices, add);
    } else if constexpr (Places == lane_places::consecutive) {
        Pack::load(y + *indices).combine(terms, add).store(y + *indices);
    } else {
        add_lanes<lane_places::consecutive>(terms.template half<0>(), y, indices, add);
        add_lanes<lane_places::consecutive>(terms.template half<1>(), y, indices + 1, add);
    }
}

/// One row a lane.
template <architecture Arch, flow Flow, class Algebra, bool Consecutive, value_source Values>
QUADSPARSE_INLINE void accumulate(const operands<Algebra, 1>& op, tile_origin at,
                                  const lane_tile<Consecutive, Values>& tile) {
    using rows = pack<typename Algebra::value_type, tile_height,
                      std::conditional_t<Consecutive, Arch, gather_arch<Arch>>>;
    constexpr lane_places places = Consecutive ? lane_places::consecutive : lane_places::scattered;
    const Algebra& algebra = op.algebra;
    rows sums = rows::broadcast(algebra.zero());
    rows row_x = sums;
    if constexpr (spreads_to_columns<Flow>) {
        row_x = algebra.scale(load_lanes<rows, places>(op.x + at.row, tile.rows));
    }
    Values values = tile.values;
    const local_index* cols = tile.cols;
    const local_index* const end = cols + tile.length * tile.indices_per_step;
    do {
        const rows a = algebra.template entries<rows>(values, 0);
        if constexpr (sums_rows<Flow>) {
            sums = algebra.multiply_add(sums, a, load_lanes<rows, places>(op.x + at.col, cols));
        }
        if constexpr (spreads_to_columns<Flow>) {
            add_lanes<places>(algebra.product(a, row_x), op.y + at.col, cols, algebra.add);
        }
        values = values.after(tile_height);
        cols += tile.indices_per_step;
    } while (cols != end);
    if constexpr (sums_rows<Flow>) {
        sums = algebra.scale(sums);
        if (!Consecutive && op.overwrite) {
            sums.scatter(op.y + at.row, tile.rows);
        } else {
            add_lanes<places>(sums, op.y + at.row, tile.rows, algebra.add);
        }
    }
}

/// A Pack of a row tile's entries from k on, in every row. `cols` gives their columns; row_x is x at the
/// rows, scaled.
template <flow Flow, lane_places Places, class Pack, class Operands, class Tile, integer Index>
QUADSPARSE_INLINE void row_step(Pack* sums, const Operands& op, std::size_t first_col, const Tile& tile,
                                std::size_t k, const Index* cols, const typename Pack::value_type* row_x) {
    const auto& algebra = op.algebra;
    Pack col_x;
    Pack spread;
    if constexpr (sums_rows<Flow>) {
        col_x = load_lanes<Pack, Places>(op.x + first_col, cols);
    }
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Tile::height; ++i) {
        const Pack a = algebra.template entries<Pack>(tile.values, i * tile.row_stride + k);
        if constexpr (sums_rows<Flow>) {
            sums[i] = algebra.multiply_add(sums[i], a, col_x);
        }
        if constexpr (spreads_to_columns<Flow>) {
            const Pack x = Pack::broadcast(row_x[i]);
            spread = i == 0 ? algebra.product(a, x) : algebra.multiply_add(spread, a, x);
        }
    }
    if constexpr (spreads_to_columns<Flow>) {
        add_lanes<Places>(spread, op.y + first_col, cols, algebra.add);
    }
}

/// Lanes along the rows: as many spans as a register holds, then single spans, gathered columns, and the last
/// few one by one. Nothing is padded.
template <architecture Arch, flow Flow, class Algebra, std::size_t Height, integer Index, value_source Values,
          bool HasSpans>
QUADSPARSE_INLINE void accumulate(const operands<Algebra, 1>& op, tile_origin at,
                                  const row_tile<Height, Index, Values, HasSpans>& tile) {
    using Value = typename Algebra::value_type;
    using single = pack<Value, 1, Arch>;
    const Algebra& algebra = op.algebra;
    Value row_x[Height];
    single totals[Height];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        totals[i] = single::broadcast(algebra.zero());
        if constexpr (spreads_to_columns<Flow>) {
            row_x[i] = algebra.scale(scalar_pack<Value>{op.x[at.row + tile.first_row + i]}).value;
        }
    }
    const Index* cols = tile.cols;
    std::size_t k = 0;
    // On a shorter row, the horizontal sum costs more than the lanes save.
    constexpr std::size_t min_length = 8;
    if constexpr (HasSpans || lanes<real_of<Value>, Arch> > 1) {
        if (Height > 1 || tile.length >= min_length) {
            using span = pack<Value, span_width, Arch>;
            span sums[Height];
            if constexpr (HasSpans && has_halves<Arch> && lanes<Value, Arch> > span_width) {
                using spans = pack<Value, 2 * span_width, Arch>;
                spans wide[Height];
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < Height; ++i) {
                    wide[i] = spans::broadcast(algebra.zero());
                }
                for (; k + spans::size <= tile.spans * span_width; k += spans::size, cols += 2) {
                    row_step<Flow, lane_places::two_spans>(wide, op, at.col, tile, k, cols, row_x);
                }
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < Height; ++i) {
                    sums[i] = wide[i].template half<0>().combine(wide[i].template half<1>(), algebra.add);
                }
            } else {
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < Height; ++i) {
                    sums[i] = span::broadcast(algebra.zero());
                }
            }
            for (; HasSpans && k < tile.spans * span_width; k += span_width, ++cols) {
                row_step<Flow, lane_places::consecutive>(sums, op, at.col, tile, k, cols, row_x);
            }
            for (; k + span_width <= tile.length; k += span_width, cols += span_width) {
                row_step<Flow, lane_places::scattered>(sums, op, at.col, tile, k, cols, row_x);
            }
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Height; ++i) {
                totals[i] = single::broadcast(sums[i].fold(algebra.add));
            }
        }
    }
    for (; k < tile.length; ++k, ++cols) {
        row_step<Flow, lane_places::scattered>(totals, op, at.col, tile, k, cols, row_x);
    }
    if constexpr (sums_rows<Flow>) {
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Height; ++i) {
            Value& y = op.y[at.row + tile.first_row + i];
            const Value sum = algebra.scale(scalar_pack<Value>{totals[i].fold(algebra.add)}).value;
            y = Height == 1 && op.overwrite ? sum : algebra.add(y, sum);
        }
    }
}

template <flow Flow, class Pack, class Operands, class Tile>
QUADSPARSE_INLINE void entry_step(const Operands& op, tile_origin at, const Tile& tile, std::size_t k) {
    const auto& algebra = op.algebra;
    const Pack a = algebra.template entries<Pack>(tile.values, k);
    if constexpr (sums_rows<Flow>) {
        algebra.scale(algebra.product(a, Pack::gather(op.x + at.col, tile.cols + k)))
            .scatter_with(op.y + at.row, tile.rows + k, algebra.add);
    }
    if constexpr (spreads_to_columns<Flow>) {
        algebra.scale(algebra.product(a, Pack::gather(op.x + at.row, tile.rows + k)))
            .scatter_with(op.y + at.col, tile.cols + k, algebra.add);
    }
}

/// One entry a lane.
template <architecture Arch, flow Flow, class Algebra, integer Index, value_source Values>
QUADSPARSE_INLINE void accumulate(const operands<Algebra, 1>& op, tile_origin at,
                                  const entry_tile<Index, Values>& tile) {
    using Value = typename Algebra::value_type;
    using wide = pack<Value, lanes<Value, gather_arch<Arch>>, gather_arch<Arch>>;
    std::size_t k = 0;
    for (; k + wide::size <= tile.length; k += wide::size) {
        entry_step<Flow, wide>(op, at, tile, k);
    }
    for (; k < tile.length; ++k) {
        entry_step<Flow, pack<Value, 1, Arch>>(op, at, tile, k);
    }
}

} // namespace quadsparse::detail
