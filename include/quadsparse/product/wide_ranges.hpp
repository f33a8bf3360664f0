#pragma once

// The kernels of COO and CSR for many vectors.

#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/product/stripes.hpp>

namespace quadsparse::detail {

template <architecture Arch, flow Flow, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_FLATTEN void multiply_wide(const wide_operands<Algebra>& op,
                                      const csr_view<Value, Index, Offset>& A, std::size_t first,
                                      std::size_t last) {
    const Offset* const offsets = A.row_offsets().data();
    const std::size_t cols = as_size(A.cols());
    const std::size_t ahead = lookahead_for(op, cols);
    for (std::size_t end = 0; first < last; first = end) {
        end = first + divide_up(last - first, divide_up(last - first, max_striped_rows));
        row_list<Value, Index, Offset> list{{first, end},           offsets + first,   offsets + first + 1,
                                            A.col_indices().data(), A.values().data(), ahead};
        if constexpr (Flow == flow::forward) {
            if (const std::size_t stripes = stripes_for<Arch>(op, list, cols); stripes > 1) {
                multiply_by_stripes<Arch>(op, list, cols, stripes);
                continue;
            }
        }
        // The matrix's last rows have no columns after them.
        std::size_t safe = end - first;
        while (safe > 0 && as_size(offsets[first + safe]) + ahead > as_size(A.nnz())) {
            --safe;
        }
        multiply_wide_list<Arch, Flow>(op, list.part(0, safe));
        list.ahead = 0;
        multiply_wide_list<Arch, Flow>(op, list.part(safe, end - first));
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
