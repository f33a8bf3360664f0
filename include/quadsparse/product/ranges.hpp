#pragma once

// The kernels of each format for one vector. A kernel is the serial product over a range of CSR rows, COO
// entries or QCSR bands. It is all that depends on the instruction set: checks, threads and memory stay with
// its caller.

#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/kernels/vector_kernels.hpp>
#include <quadsparse/qcsr/walk.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse::detail {

template <class Operands, class Matrix>
using kernel = void(const Operands&, const Matrix&, std::size_t first, std::size_t last);

/// It has its own operands, which no store can then change. On short rows, even a test of `overwrite` shows.
template <architecture Arch, flow Flow, bool Overwrite, class Operands, number Value, integer Index,
          integer Offset>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_rows(const Operands& shared,
                                                          const csr_view<Value, Index, Offset>& A,
                                                          std::size_t first, std::size_t last) {
    Operands op = shared;
    op.overwrite = Overwrite;
    op.streamed = false;
    const Offset* const offsets = A.row_offsets().data();
    const Index* const cols = A.col_indices().data();
    const listed_values<Value> values{A.values().data()};
    std::size_t start = as_size(offsets[first]);
    for (std::size_t row = first; row < last; ++row) {
        const std::size_t end = as_size(offsets[row + 1]);
        const row_tile<1, Index, listed_values<Value>> tile{row, cols + start, end - start,
                                                            values.after(start)};
        // Short rows get a straight path of their own: for them, each jump shows.
        if (std::floating_point<typename Operands::value_type> && tile.length < min_lane_row) [[likely]] {
            accumulate<
                std::conditional_t<std::floating_point<typename Operands::value_type>, scalar_arch, Arch>,
                Flow>(op, {}, tile);
        } else {
            accumulate<Arch, Flow>(op, {}, tile);
        }
        start = end;
    }
}

template <architecture Arch, flow Flow, class Operands, number Value, integer Index, integer Offset>
void multiply_range(const Operands& op, const csr_view<Value, Index, Offset>& A, std::size_t first,
                    std::size_t last) {
    if (op.overwrite) {
        multiply_rows<Arch, Flow, Flow == flow::forward>(op, A, first, last);
    } else {
        multiply_rows<Arch, Flow, false>(op, A, first, last);
    }
}

/// In a forward product of a matrix that is sorted by row, the range holds whole rows.
template <architecture Arch, flow Flow, class Operands, number Value, integer Index>
QUADSPARSE_FLATTEN void multiply_range(const Operands& shared, const coo_matrix<Value, Index>& A,
                                       std::size_t first, std::size_t last) {
    const Operands op = shared;
    const Index* const rows = A.row_indices().data();
    const Index* const cols = A.col_indices().data();
    const listed_values<Value> values{A.values().data()};
    if (Flow != flow::forward || !A.sorted_by_row()) {
        accumulate<Arch, Flow>(op, {},
                               entry_tile<Index, listed_values<Value>>{rows + first, cols + first,
                                                                       last - first, values.after(first)});
    } else if constexpr (Flow == flow::forward) {
        for (std::size_t end = first; first < last; first = end) {
            while (end < last && rows[end] == rows[first]) {
                ++end;
            }
            accumulate<Arch, Flow>(op, {},
                                   row_tile<1, Index, listed_values<Value>>{
                                       as_size(rows[first]), cols + first, end - first, values.after(first)});
        }
    }
}

/// What a walk calls for each tile.
template <architecture Arch, flow Flow, class Operands>
struct tile_product {
    Operands op;
    tile_origin at;
    /// op.x has the hot columns alone, and an entry tile's places among those follow its columns.
    bool gathered = false;

    template <value_source Values>
    QUADSPARSE_KERNEL_PART void operator()(entry_tile<local_index, Values> tile) const {
        tile.cols += gathered ? tile.length : 0;
        accumulate<Arch, Flow>(op, at, tile);
    }

    template <bool Consecutive, std::size_t Depth, value_source Values>
    QUADSPARSE_KERNEL_PART void operator()(const lane_tile<Consecutive, Depth, Values>& tile) const {
        lane_tile<Consecutive, Depth, Values> alone[]{tile};
        accumulate<Arch, Flow>(op, at, alone);
    }

    template <class Tile, std::size_t Count>
    QUADSPARSE_KERNEL_PART void in_lockstep(Tile (&tiles)[Count]) const {
        accumulate<Arch, Flow>(op, at, tiles);
    }

    template <class Tile>
    QUADSPARSE_KERNEL_PART void operator()(const Tile& tile) const {
        accumulate<Arch, Flow>(op, at, tile);
    }
};

/// With flow::mirrored, only mirrored runs flow both ways; the blocks on the diagonal flow forward.
template <architecture Arch, flow Flow, class Operands, number Value>
QUADSPARSE_FLATTEN void multiply_range(const Operands& shared, const qcsr_storage<Value>& Q,
                                       std::size_t first, std::size_t last) {
    constexpr flow one_way = Flow == flow::mirrored ? flow::forward : Flow;
    tile_product<Arch, one_way, Operands> product{shared, {}};
    // With AVX-512, more kernels ask ahead, and from further. In the last cache that costs a tenth.
    product.op.streamed = Q.values.size() * sizeof(Value) >= (avx512_family<Arch> ? 2 : 1) * cached_bytes;
    for (std::size_t b = first; b < last; ++b) {
        if (Flow == flow::forward && shared.overwrite) {
            for (const local_index row : Q.unopened_rows(Q.bands[b])) {
                shared.y[Q.bands[b].first_row + row] = shared.algebra.zero();
            }
        }
        Q.for_each_run(Q.bands[b], [&](const leaf& l, const run& r) {
            product.op.overwrite = shared.overwrite && r.opens_rows;
            product.gathered = Flow == flow::forward && r.gathered;
            product.op.x = product.gathered ? shared.hot_x : shared.x;
            product.at = {Q.bands[b].first_row,
                          product.gathered ? load_count(&Q.words[r.first_word + 3 * std::size_t{r.entries}])
                                           : l.first_col};
            if (Flow != flow::mirrored || !r.mirrored) {
                walk_run(Q, r, product, codings{});
            } else if constexpr (Flow == flow::mirrored) {
                walk_mirrored_run(Q, r, tile_product<Arch, Flow, Operands>{product.op, product.at});
            }
        });
    }
}

} // namespace quadsparse::detail
