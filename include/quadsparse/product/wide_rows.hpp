#pragma once

// The product of rows that lie as in CSR with many vectors.

#include <quadsparse/kernels/wide_kernels.hpp>

#include <cstring>

namespace quadsparse::detail {

template <class Algebra>
using wide_operands = operands<Algebra, vectors::many>;

/// A function for each shape of slab, since one for all would spill registers. It has its own operands, which
/// no store can change.
template <class Algebra, class Slab, class Visit>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void visit_slab(const wide_operands<Algebra>& shared, Slab part,
                                                       const Visit& given) {
    const wide_operands<Algebra> op = shared;
    const Visit visit = given;
    visit(op, part);
}

/// Calls visit(op, slab) for each slab, of up to `MaxPacks` packs.
template <architecture Arch, flow Flow, std::size_t MaxPacks, bool NarrowLines = false, class Algebra,
          class Visit>
QUADSPARSE_INLINE void over_slabs(const wide_operands<Algebra>& op, const Visit& visit) {
    constexpr bool forward = Flow == flow::forward;
    for_each_slab<Arch, MaxPacks, NarrowLines>(
        op.width, forward ? op.x : op.y, forward ? op.x_stride : op.y_stride,
        [&](auto part) QUADSPARSE_INLINE_LAMBDA { visit_slab(op, part, visit); });
}

/// Neighbouring rows.
template <number Value, integer Index, integer Offset>
struct row_list {
    interval rows;
    /// Where row rows.first + i starts, and where the last ends.
    const Offset* starts;
    const Index* cols;
    const Value* values;
    /// wide_lookahead columns may then be read past any row's end.
    bool looks_ahead;

    QUADSPARSE_INLINE std::size_t length(std::size_t i) const {
        return as_size(starts[i + 1]) - as_size(starts[i]);
    }

    /// Whether the next row has the same columns as row i, and enough of them to share.
    QUADSPARSE_INLINE bool continues(std::size_t i, std::size_t min_length) const {
        const Index* const own = cols + starts[i];
        return i + 1 < rows.size() && length(i) >= min_length && length(i + 1) == length(i) &&
               own[0] == own[length(i)] && std::memcmp(own, own + length(i), length(i) * sizeof(Index)) == 0;
    }

    QUADSPARSE_INLINE row_list part(std::size_t first, std::size_t last) const {
        return {{rows.first + first, rows.first + last}, starts + first, cols, values, looks_ahead};
    }
};

/// The rows of one call. Where a row of Y is several slabs, their entries stay in cache from one to the next.
inline constexpr std::size_t rows_per_call = 192;

/// Some of so many rows, as stretches of neighbours.
struct picked_rows {
    struct stretch {
        std::uint16_t first;
        std::uint16_t last;
    };
    stretch stretches[rows_per_call];
    std::size_t count = 0;

    QUADSPARSE_INLINE void add(std::size_t first, std::size_t last) {
        if (count == 0 || stretches[count - 1].last != first) {
            stretches[count++].first = static_cast<std::uint16_t>(first);
        }
        stretches[count - 1].last = static_cast<std::uint16_t>(last);
    }
};

/// Each `Height` of the picked rows have the same columns.
template <architecture Arch, flow Flow, std::size_t Height, class Algebra, number Value, integer Index,
          integer Offset>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_picked_rows(const wide_operands<Algebra>& shared,
                                                                 const row_list<Value, Index, Offset>& given,
                                                                 const picked_rows& picked) {
    if (picked.count == 0) {
        return;
    }
    // A second pass costs a sixth, so this kernel is worth compiling for all of AVX's registers.
    constexpr std::size_t packs = max_slab_packs<Arch, typename Algebra::value_type>(Height);
    over_slabs<Arch, Flow, (avx_family<Arch> && Flow == flow::forward && packs == 8 ? 14 : packs),
               /*NarrowLines=*/Flow == flow::forward && Height == 1>(
        shared, [&]<class Slab>(const wide_operands<Algebra>& op, Slab part) QUADSPARSE_INLINE_LAMBDA {
            const row_list<Value, Index, Offset> list = given;
            const auto multiply = [&](std::size_t ahead) QUADSPARSE_INLINE_LAMBDA {
                for (const auto [first, last] :
                     array_ref<picked_rows::stretch>{picked.stretches, picked.count}) {
                    for (std::size_t i = first; i < last; i += Height) {
                        const std::size_t row = list.rows.first + i;
                        if constexpr (Flow == flow::forward && Height == 1 && Slab::count > 2) {
                            // The processor's own prefetcher stops at each page, which is a few rows.
                            part.ask_for(part.in(op.y), (row + 8) * op.y_stride);
                        }
                        const row_entries<Index, Value> entries{
                            list.cols + list.starts[i], list.values + list.starts[i], list.length(i), ahead};
                        multiply_wide_rows<Flow, Height>(op, part, row, entries, op.overwrite);
                    }
                }
            };
            Height == 1 && list.looks_ahead ? multiply(wide_lookahead) : multiply(0);
        });
}

/// Neighbouring rows with the same columns go together. Forward, that changes no bit. Transposed, it changes
/// the order of terms, so every thread must be given the same rows.
template <architecture Arch, flow Flow, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_wide_list(const wide_operands<Algebra>& op,
                                                               const row_list<Value, Index, Offset>& all) {
    constexpr bool shares = max_slab_packs<Arch, typename Algebra::value_type>(3) > 2;
    // Forward, sharing must save more than it costs to find equal rows, and more than a lone row gains by
    // asking ahead.
    const bool saves_little = Flow == flow::forward &&
                              (op.width <= 2 * lanes<typename Algebra::value_type, Arch> || all.looks_ahead);
    const std::size_t min_length = saves_little ? 24 : 8;
    for (std::size_t first = 0, count = 0; first < all.rows.size(); first += count) {
        count = all.rows.size() - first < rows_per_call ? all.rows.size() - first : rows_per_call;
        const row_list<Value, Index, Offset> list = all.part(first, first + count);
        picked_rows by_height[3];
        for (std::size_t i = 0, end = 0, alone = 0; i < count; i = end) {
            // Once most rows are alone, the rest are not looked at.
            const bool looks = shares && 2 * alone < i + 4;
            const std::size_t height = !looks || !list.continues(i, min_length) ? 1
                                       : list.continues(i + 1, min_length)      ? 3
                                                                                : 2;
            end = looks ? i + height : count;
            alone += height == 1 ? 1U : 0U;
            by_height[height - 1].add(i, end);
        }
        multiply_picked_rows<Arch, Flow, 1>(op, list, by_height[0]);
        if constexpr (shares) {
            multiply_picked_rows<Arch, Flow, 2>(op, list, by_height[1]);
            multiply_picked_rows<Arch, Flow, 3>(op, list, by_height[2]);
        }
    }
}

} // namespace quadsparse::detail
