#pragma once

// y += tile * x for one vector: a kernel for each kind of tile, and each serves every flow and every algebra.

#include <quadsparse/kernels/operation.hpp>
#include <quadsparse/kernels/running_sum.hpp>
#include <quadsparse/kernels/tiles.hpp>
#include <quadsparse/simd/neighbours.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse::detail {

/// With `Consecutive`, the lanes lie side by side from the first index on.
template <class Pack, bool Consecutive, number Value, integer Index>
QUADSPARSE_INLINE Pack load_lanes(const Value* x, const Index* indices) {
    if constexpr (Consecutive) {
        return Pack::load(x + *indices);
    } else {
        return Pack::gather(x, indices);
    }
}

template <bool Consecutive, class Pack, number Value, integer Index>
QUADSPARSE_INLINE void store_lanes(const Pack& sums, Value* y, const Index* indices) {
    if constexpr (Consecutive) {
        sums.store(y + *indices);
    } else {
        sums.scatter(y, indices);
    }
}

template <bool Consecutive, class Pack, number Value, integer Index, class Add>
QUADSPARSE_INLINE void add_lanes(const Pack& terms, Value* y, const Index* indices, const Add& add) {
    if constexpr (Consecutive) {
        Pack::load(y + *indices).combine(terms, add).store(y + *indices);
    } else {
        terms.scatter_with(y, indices, add);
    }
}

/// One pack of columns in `Height` rows that share them. The values of row i start i * row_stride on, and
/// row_x(i) is x at that row, scaled.
template <flow Flow, bool Consecutive, std::size_t Height, class Sum, class Operands, integer Index,
          value_source Values, callable<std::size_t> RowX>
QUADSPARSE_KERNEL_PART void column_step(Sum* sums, const Operands& op, std::size_t first_col,
                                        const Index* cols, const Values& values, std::size_t row_stride,
                                        const RowX& row_x) {
    using Pack = typename Sum::pack_type;
    const auto& algebra = op.algebra;
    Pack col_x;
    Pack spread;
    if constexpr (sums_rows<Flow>) {
        col_x = load_lanes<Pack, Consecutive>(op.x + first_col, cols);
    }
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        const Pack a = algebra.template entries<Pack>(values, i * row_stride);
        if constexpr (sums_rows<Flow>) {
            sums[i].add(algebra, a, col_x);
        }
        if constexpr (spreads_to_columns<Flow>) {
            spread = i == 0 ? algebra.product(a, row_x(i)) : algebra.multiply_add(spread, a, row_x(i));
        }
    }
    if constexpr (spreads_to_columns<Flow>) {
        add_lanes<Consecutive>(spread, op.y + first_col, cols, algebra.add);
    }
}

/// Asks ahead for the stream of values, as a kernel takes `Count` of them from k on. Without AVX-512, that
/// pays only where the values are one stream among gathers of x.
template <architecture Arch, std::size_t Count, bool AmongGathers = false, class Operands,
          value_source Values>
QUADSPARSE_INLINE void prefetch_values([[maybe_unused]] const Operands& op,
                                       [[maybe_unused]] const Values& values,
                                       [[maybe_unused]] std::size_t k) {
    if constexpr ((AmongGathers || avx512_family<Arch>) && requires { values.listed(); }) {
        if (op.streamed) {
            QUADSPARSE_UNROLL
            for (std::size_t byte = 0; byte < Count * sizeof *values.listed(); byte += cache_line) {
                prefetch_stream<Arch>(values.listed() + k, byte);
            }
        }
    }
}

/// Takes the pairs of steps off the front of a lane tile.
template <architecture Arch, flow Flow, class Sum, class Operands, std::size_t Depth, value_source Values>
QUADSPARSE_KERNEL_PART void pair_steps(Sum* sums, const Operands& op, std::size_t first_col,
                                       lane_tile<false, Depth, Values>& tile,
                                       const typename Sum::pack_type* row_x) {
    using Pack = typename Sum::pack_type;
    for (std::size_t pair = 0; pair < tile.pairs; ++pair, tile.cols += tile_height) {
        prefetch_values<Arch, 2 * tile_height * Depth, /*AmongGathers=*/true>(op, tile.values, 0);
        if constexpr (Flow == flow::forward) {
            Pack left;
            Pack right;
            gather_neighbours(op.x + first_col, tile.cols, left, right);
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < 2 * Depth; ++i) {
                sums[i % Depth].add(op.algebra,
                                    op.algebra.template entries<Pack>(tile.values, i * tile_height),
                                    i < Depth ? left : right);
            }
        } else {
            QUADSPARSE_UNROLL
            for (std::size_t k = 0; k < 2; ++k) {
                column_step<Flow, false, Depth>(
                    sums, op, first_col + k, tile.cols, tile.values.after(k * tile.height), tile_height,
                    [&](std::size_t d) QUADSPARSE_INLINE_LAMBDA { return row_x[d]; });
            }
        }
        tile.values = tile.values.after(2 * tile.height);
    }
    tile.length -= 2 * tile.pairs;
}

/// One row a lane, or a few that share each load of x. Several tiles take their steps in turn.
template <architecture Arch, flow Flow, class Algebra, bool Consecutive, std::size_t Depth,
          value_source Values, std::size_t Count>
QUADSPARSE_KERNEL_PART void accumulate(const operands<Algebra, vectors::one>& op, tile_origin at,
                                       lane_tile<Consecutive, Depth, Values> (&tiles)[Count]) {
    using Value = typename Algebra::value_type;
    // Only a complex product has enough arithmetic for 512 bits. A real one would join two halves of x, or
    // load across cache lines.
    using rows = pack<Value, tile_height, std::conditional_t<complex_number<Value>, Arch, gather_arch<Arch>>>;
    const Algebra& algebra = op.algebra;

    running_sum<rows, Algebra, Depth> sums[Count * Depth];
    rows row_x[Count * Depth];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Count * Depth; ++i) {
        sums[i].clear(algebra);
        if constexpr (spreads_to_columns<Flow>) {
            row_x[i] = algebra.scale(
                load_lanes<rows, Consecutive>(op.x + at.row + i % Depth, tiles[i / Depth].rows));
        }
    }
    if constexpr (!Consecutive && Flow != flow::mirrored && pairable<decltype(tiles->values.at(0))>) {
        static_assert(Count == 1);
        if (tiles->pairs > 0) [[unlikely]] {
            pair_steps<Arch, Flow>(sums, op, at.col, *tiles, row_x);
        }
    }
    std::size_t longest = 0;
    QUADSPARSE_UNROLL
    for (const auto& tile : tiles) {
        longest = tile.length > longest ? tile.length : longest;
    }
    // A lone tile needs no counter.
    const local_index* const end = tiles->cols + longest * tiles->indices_per_step;
    std::size_t k = 0;
    if (Consecutive || longest > 0) {
        do {
            QUADSPARSE_UNROLL
            for (std::size_t t = 0; t < Count; ++t) {
                auto& tile = tiles[t];
                if (Count > 1 && k >= tile.length) {
                    continue;
                }
                prefetch_values<Arch, tile_height * Depth, !Consecutive>(op, tile.values, 0);
                column_step<Flow, Consecutive, Depth>(
                    sums + t * Depth, op, at.col, tile.cols, tile.values, tile_height,
                    [&](std::size_t d) QUADSPARSE_INLINE_LAMBDA { return row_x[t * Depth + d]; });
                tile.values = tile.values.after(tile.height);
                tile.cols += tile.indices_per_step;
            }
        } while (Count == 1 ? tiles->cols != end : ++k != longest);
    }
    if constexpr (sums_rows<Flow>) {
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Count * Depth; ++i) {
            Value* const y = op.y + at.row + i % Depth;
            rows sum = algebra.scale(sums[i].total());
            if (!op.overwrite) {
                // Indices that both paths shared would not fit the registers.
                sum = load_lanes<rows, Consecutive>(y, Consecutive ? tiles[i / Depth].rows
                                                                   : in_register(tiles[i / Depth].rows))
                          .combine(sum, algebra.add);
            }
            store_lanes<Consecutive>(sum, y, tiles[i / Depth].rows);
        }
    }
}

/// A Pack of a row tile's entries from k on, in every row. `cols` gives their columns; row_x is x at the
/// rows, scaled.
template <architecture Arch, flow Flow, bool Consecutive, class Sum, class Operands, class Tile,
          integer Index>
QUADSPARSE_KERNEL_PART void row_step(Sum* sums, const Operands& op, std::size_t first_col, const Tile& tile,
                                     std::size_t k, const Index* cols,
                                     const typename Operands::value_type* row_x) {
    if constexpr (Tile::height > 1 && Sum::pack_type::size > 1) {
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Tile::height; ++i) {
            prefetch_values<Arch, Sum::pack_type::size>(op, tile.values, i * tile.row_stride + k);
        }
    }
    column_step<Flow, Consecutive, Tile::height>(
        sums, op, first_col, cols, tile.values.after(k), tile.row_stride,
        [&](std::size_t i) QUADSPARSE_INLINE_LAMBDA { return Sum::pack_type::broadcast(row_x[i]); });
}

/// Sets `sums` to those of a row tile's spans, two at a time. An odd one is left.
template <architecture Arch, class Pair, class Sum, class Operands, class Tile>
QUADSPARSE_KERNEL_PART void sum_span_pairs(Sum* sums, const Operands& op, std::size_t first_col,
                                           const Tile& tile) {
    using Span = typename Sum::pack_type;
    if (tile.spans < 2) {
        return;
    }
    const auto& algebra = op.algebra;
    const auto* const x = op.x + first_col;
    Pair wide[Tile::height];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Tile::height; ++i) {
        wide[i] = Pair::broadcast(algebra.zero());
    }
    for (std::size_t span = 0; span + 2 <= tile.spans; span += 2) {
        const Pair col_x = Pair::join(Span::load(x + tile.cols[span]), Span::load(x + tile.cols[span + 1]));
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Tile::height; ++i) {
            prefetch_values<Arch, Pair::size>(op, tile.values, i * tile.row_stride + span * span_width);
            wide[i] = algebra.multiply_add(
                wide[i], algebra.template entries<Pair>(tile.values, i * tile.row_stride + span * span_width),
                col_x);
        }
    }
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Tile::height; ++i) {
        sums[i] = {wide[i].template half<0>().combine(wide[i].template half<1>(), algebra.add)};
    }
}

/// On a shorter row, the horizontal sum costs more than the lanes save.
inline constexpr std::size_t min_lane_row = 8;

/// Lanes along the rows: as many spans as a register holds, then single spans, gathered columns, and the last
/// few one by one. Nothing is padded.
template <architecture Arch, flow Flow, class Algebra, std::size_t Height, integer Index, value_source Values,
          bool HasSpans>
QUADSPARSE_KERNEL_PART void accumulate(const operands<Algebra, vectors::one>& op, tile_origin at,
                                       const row_tile<Height, Index, Values, HasSpans>& tile) {
    using Value = typename Algebra::value_type;
    using single = pack<Value, 1, Arch>;
    const Algebra& algebra = op.algebra;
    Value row_x[Height];
    plain_sum<single> totals[Height];
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Height; ++i) {
        totals[i].clear(algebra);
        if constexpr (spreads_to_columns<Flow>) {
            row_x[i] = algebra.scale(scalar_pack<Value>{op.x[at.row + tile.first_row + i]}).value;
        }
    }
    const Index* cols = tile.cols;
    std::size_t k = 0;
    if constexpr (HasSpans || lanes<real_of<Value>, Arch> > 1) {
        if (Height > 1 || tile.length >= min_lane_row) {
            running_sum<pack<Value, span_width, Arch>, Algebra, Height> sums[Height];
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Height; ++i) {
                sums[i].clear(algebra);
            }
            // Two spans of y would each need a store of their own, which leaves nothing gained. A lone row
            // would wait for its one sum, and so takes two spans even where that needs two registers. 512
            // bits pay only where rows share them.
            if constexpr (HasSpans && Flow == flow::forward && has_halves<Arch> && !complex_number<Value> &&
                          lanes<Value, Arch> >= (Height == 1 ? 1 : 2) * span_width) {
                using pair_arch = std::conditional_t<Height == 1, gather_arch<Arch>, Arch>;
                sum_span_pairs<Arch, pack<Value, 2 * span_width, pair_arch>>(sums, op, at.col, tile);
                cols += tile.spans / 2 * 2;
                k = tile.spans / 2 * 2 * span_width;
            }
            for (; HasSpans && k < tile.spans * span_width; k += span_width, ++cols) {
                row_step<Arch, Flow, true>(sums, op, at.col, tile, k, cols, row_x);
            }

            for (; k + span_width <= tile.length; k += span_width, cols += span_width) {
                row_step<Arch, Flow, false>(sums, op, at.col, tile, k, cols, row_x);
            }
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Height; ++i) {
                totals[i] = {single::broadcast(sums[i].total().fold(algebra.add))};
            }
        }
    }

    for (; k < tile.length; ++k, ++cols) {
        row_step<Arch, Flow, false>(totals, op, at.col, tile, k, cols, row_x);
    }
    if constexpr (sums_rows<Flow>) {
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Height; ++i) {
            Value& y = op.y[at.row + tile.first_row + i];
            const Value sum = algebra.scale(scalar_pack<Value>{totals[i].total().fold(algebra.add)}).value;
            y = op.overwrite ? sum : algebra.add(y, sum);
        }
    }
}

template <flow Flow, class Pack, class Operands, class Tile>
QUADSPARSE_KERNEL_PART void entry_step(const Operands& op, tile_origin at, const Tile& tile, std::size_t k) {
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
QUADSPARSE_KERNEL_PART void accumulate(const operands<Algebra, vectors::one>& op, tile_origin at,
                                       const entry_tile<Index, Values>& tile) {
    using Value = typename Algebra::value_type;
    using wide = pack<Value, lanes<Value, gather_arch<Arch>>, gather_arch<Arch>>;
    std::size_t k = 0;
    if constexpr (std::same_as<Index, local_index>) {
        // In column order with wide gaps, the processor does not see that the columns are a stream.
        constexpr std::size_t ahead = 128;
        const Value* const by_col = (sums_rows<Flow> ? op.x : op.y) + at.col;
        const bool has_gaps = tile.length > ahead && tile.cols[0] + tile.length < tile.cols[tile.length - 1];
        for (; k + ahead + wide::size <= tile.length; k += wide::size) {
            if (has_gaps) {
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < wide::size; i += 2) {
                    prefetch(by_col + tile.cols[k + ahead + i]);
                }
            }
            // Column order is chosen for large matrices, so the tile itself comes from memory.
            prefetch_stream<Arch>(tile.rows + k);
            prefetch_stream<Arch>(tile.cols + k);
            if constexpr (requires { tile.values.listed(); }) {
                prefetch_stream<Arch>(tile.values.listed() + k);
            }
            entry_step<Flow, wide>(op, at, tile, k);
        }
    }
    for (; k + wide::size <= tile.length; k += wide::size) {
        entry_step<Flow, wide>(op, at, tile, k);
    }
    for (; k < tile.length; ++k) {
        entry_step<Flow, pack<Value, 1, Arch>>(op, at, tile, k);
    }
}

} // namespace quadsparse::detail
