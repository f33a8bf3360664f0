#pragma once

// The kernels of COO and CSR for many vectors.

#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/kernels/wide_kernels.hpp>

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

/// Calls visit(op, slab) for each slab of rows that are `Height` at a time.
template <architecture Arch, flow Flow, std::size_t Height, class Algebra, class Visit>
QUADSPARSE_INLINE void over_slabs(const wide_operands<Algebra>& op, const Visit& visit) {
    constexpr bool forward = Flow == flow::forward;
    for_each_slab<Arch, max_slab_packs<Arch, typename Algebra::value_type>(Height)>(
        op.width, forward ? op.x : op.y, forward ? op.x_stride : op.y_stride,
        [&](auto part) QUADSPARSE_INLINE_LAMBDA { visit_slab(op, part, visit); });
}

template <architecture Arch, flow Flow, std::size_t Height, class Algebra, class Entries>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_wide_group(const wide_operands<Algebra>& shared,
                                                                tile_origin at, const Entries& given,
                                                                unsigned fresh) {
    over_slabs<Arch, Flow, Height>(
        shared, [&](const wide_operands<Algebra>& op, auto part) QUADSPARSE_INLINE_LAMBDA {
            multiply_wide_rows<Flow, Height>(op, part, at,
                                             Entries{given.cols, given.values, given.length, given.spans, 1,
                                                     given.value_step, given.row_step},
                                             fresh);
        });
}

template <architecture Arch, flow Flow, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_lone_rows(const wide_operands<Algebra>& shared,
                                                               const csr_view<Value, Index, Offset>& A,
                                                               interval rows) {
    const Offset* const offsets = A.row_offsets().data();
    const Index* const cols = A.col_indices().data();
    const Value* const values = A.values().data();
    const std::size_t ahead =
        as_size(offsets[rows.last]) + wide_lookahead <= as_size(A.nnz()) ? wide_lookahead : 0;
    over_slabs<Arch, Flow, 1>(
        shared, [=](const wide_operands<Algebra>& op, auto part) QUADSPARSE_INLINE_LAMBDA {
            for (std::size_t row = rows.first; row < rows.last; ++row) {
                const std::size_t k = as_size(offsets[row]);
                const strided_entries<Index, Value> entries{.cols = cols + k,
                                                            .values = values + k,
                                                            .length = as_size(offsets[row + 1]) - k,
                                                            .ahead = ahead};
                multiply_wide_rows<Flow, 1>(op, part, {row, 0}, entries, op.overwrite ? 1 : 0);
            }
        });
}

/// Neighbouring rows with the same columns go together, which changes no bit.
template <architecture Arch, flow Flow, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_FLATTEN void multiply_wide(const wide_operands<Algebra>& op,
                                      const csr_view<Value, Index, Offset>& A, std::size_t first,
                                      std::size_t last) {
    // Where a row of Y is several slabs, the entries of so many rows stay in cache from one slab to the next.
    constexpr std::size_t max_lone_rows = 63;
    constexpr std::size_t min_shared_length = 8;
    constexpr bool shares = max_slab_packs<Arch, typename Algebra::value_type>(3) > 2;
    const Offset* const offsets = A.row_offsets().data();
    const Index* const cols = A.col_indices().data();
    const auto continues = [&](std::size_t row) {
        const Index* const own = cols + offsets[row];
        const std::size_t length = as_size(offsets[row + 1] - offsets[row]);
        return shares && row + 1 < last && length >= min_shared_length &&
               as_size(offsets[row + 2] - offsets[row + 1]) == length && own[0] == own[length] &&
               std::memcmp(own, own + length, length * sizeof(Index)) == 0;
    };
    while (first < last) {
        // After three lone rows, the next are not looked at.
        std::size_t row = first;
        while (row < last && row - first < 3 && !continues(row)) {
            ++row;
        }
        row = row - first < 3 ? row : last - first < max_lone_rows ? last : first + max_lone_rows;
        if (row > first) {
            multiply_lone_rows<Arch, Flow>(op, A, {std::exchange(first, row), row});
        } else if constexpr (shares) {
            const std::size_t length = as_size(offsets[row + 1] - offsets[row]);
            const strided_entries<Index, Value> entries{.cols = cols + offsets[row],
                                                        .values = A.values().data() + offsets[row],
                                                        .length = length,
                                                        .row_step = length};
            const bool three = continues(row + 1);
            (three ? multiply_wide_group<Arch, Flow, 3, Algebra, decltype(entries)>
                   : multiply_wide_group<Arch, Flow, 2, Algebra, decltype(entries)>)(op, {row, 0}, entries,
                                                                                     op.overwrite ? ~0U : 0);
            first += three ? 3 : 2;
        }
    }
}

/// Neighbouring entries of one row go together.
template <architecture Arch, flow Flow, class Algebra, number Stored, integer Index>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_wide_entries(const wide_operands<Algebra>& shared,
                                                                  tile_origin at, const Index* rows,
                                                                  strided_entries<Index, Stored> all) {
    over_slabs<Arch, Flow, 1>(
        shared, [=](const wide_operands<Algebra>& op, auto part) QUADSPARSE_INLINE_LAMBDA {
            for (std::size_t k = 0, end = 0; k < all.length; k = end) {
                while (end < all.length && rows[end] == rows[k]) {
                    ++end;
                }
                const strided_entries<Index, Stored> entries{
                    all.cols + k, all.values + k * all.value_step, end - k, 0, 1, all.value_step};
                multiply_wide_rows<Flow, 1>(op, part, {at.row + as_size(rows[k]), at.col}, entries, 0);
            }
        });
}

template <architecture Arch, flow Flow, class Algebra, number Value, integer Index>
void multiply_wide(const wide_operands<Algebra>& op, const coo_matrix<Value, Index>& A, std::size_t first,
                   std::size_t last) {
    multiply_wide_entries<Arch, Flow>(op, {}, A.row_indices().data() + first,
                                      strided_entries<Index, Value>{A.col_indices().data() + first,
                                                                    A.values().data() + first, last - first});
}

} // namespace quadsparse::detail
