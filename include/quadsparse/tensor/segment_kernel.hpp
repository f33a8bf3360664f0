#pragma once

// For each segment, the sum over its entries of the value times one row of each factor, element by element.
// That is a row of MTTKRP, or with one factor a fibre of TTM. Lanes run along the rank.

#include <quadsparse/simd/pack.hpp>
#include <quadsparse/simd/prefetch.hpp>
#include <quadsparse/tensor/fcoo_tensor.hpp>

namespace quadsparse::detail {

template <class Element>
struct dense_rows {
    Element* data;
    std::size_t stride;
};

template <number Value, integer Index>
struct segment_operands {
    /// One for each product mode.
    std::span<const dense_rows<const Value>> factors;
    /// How many of the first factors are worth fetching ahead.
    std::size_t large_factors;
    dense_rows<Value> out;
    /// The row of `out` for each segment; null where that is the segment's own number.
    const Index* segment_rows;

    [[nodiscard]] QUADSPARSE_INLINE std::size_t row_of(std::size_t segment) const {
        return segment_rows == nullptr ? segment : as_size(segment_rows[segment]);
    }
};

/// The row may start anywhere in a cache line.
template <std::size_t Width, number Value>
QUADSPARSE_INLINE void prefetch(const Value* row) {
    unrolled<divide_up(Width * sizeof(Value), cache_line)>(
        [&](std::size_t i) QUADSPARSE_INLINE_LAMBDA { prefetch(row + i * (cache_line / sizeof(Value))); });
    prefetch(row + Width - 1);
}

/// Columns [col, col + Width) of one chunk. Entries before its first start belong to an earlier chunk's
/// segment, and their sum goes to `carry`. Modes is the number of factors, or std::dynamic_extent.
template <architecture Arch, std::size_t Width, std::size_t Modes, number Value, integer Index>
QUADSPARSE_NOINLINE void sum_segments(const fcoo_storage<Value, Index>& F,
                                      const segment_operands<Value, Index> op, std::size_t chunk,
                                      std::size_t col, Value* carry) {
    using line = pack<Value, Width, Arch>;
    constexpr bool fixed = Modes != std::dynamic_extent;
    std::array<dense_rows<const Value>, fixed ? Modes : 0> local{};
    std::copy_n(op.factors.begin(), local.size(), local.begin());
    const std::size_t modes = fixed ? Modes : op.factors.size();
    const auto row = [&](std::size_t m, Index index) QUADSPARSE_INLINE_LAMBDA {
        const dense_rows<const Value> factor = (fixed ? local.data() : op.factors.data())[m];
        return factor.data + as_size(index) * factor.stride + col;
    };

    const std::size_t first = chunk * fcoo_chunk;
    const std::size_t last = std::min<>(first + fcoo_chunk, F.values.size());
    const Value* const values = F.values.data();
    const std::uint64_t* const starts = F.starts.data();
    const Index* indices = F.product_indices.data() + first * modes;
    std::size_t segment = F.segments_before[chunk];
    Value* target = carry + col;
    line sum = line::broadcast(Value{});
    for (std::size_t k = first; k < last; ++k, indices += modes) {
        if ((starts[k / 64] >> k % 64 & 1U) != 0) {
            sum.store(target);
            sum = line::broadcast(Value{});
            target = op.out.data + op.row_of(segment++) * op.out.stride + col;
        }
        const auto load_row = [&](std::size_t m) QUADSPARSE_INLINE_LAMBDA {
            if (m < op.large_factors) {
                prefetch<Width>(row(m, indices[fcoo_lookahead * modes + m]));
            }
            return line::load(row(m, indices[m]));
        };
        line term = line::broadcast(values[k]);
        if constexpr (fixed) {
            unrolled<Modes - 1>([&](std::size_t m) QUADSPARSE_INLINE_LAMBDA { term = term * load_row(m); });
            sum = sum.plus_product(term, load_row(Modes - 1));
        } else {
            for (std::size_t m = 0; m < modes; ++m) {
                term = term * load_row(m);
            }
            sum = sum + term;
        }
    }
    sum.store(target);
}

/// All columns of one chunk, `Width` at a time. The last pass steps back over columns that are already done.
template <architecture Arch, std::size_t Width, number Value, integer Index>
void sum_chunk(const fcoo_storage<Value, Index>& F, const segment_operands<Value, Index>& op,
               std::size_t chunk, std::size_t col, std::size_t rank, Value* carry) {
    for (; col < rank && Width <= rank && rank - col > Width / 2; col += Width) {
        const std::size_t at = std::min<>(col, rank - Width);
        switch (op.factors.size()) {
        case 1:
            sum_segments<Arch, Width, 1>(F, op, chunk, at, carry);
            break;
        case 2:
            sum_segments<Arch, Width, 2>(F, op, chunk, at, carry);
            break;
        case 3:
            sum_segments<Arch, Width, 3>(F, op, chunk, at, carry);
            break;
        default:
            sum_segments<Arch, Width, std::dynamic_extent>(F, op, chunk, at, carry);
        }
    }
    if constexpr (Width > 1) {
        sum_chunk<Arch, Width / 2>(F, op, chunk, col, rank, carry);
    }
}

} // namespace quadsparse::detail
