#pragma once

// The kernels of COO and CSR for many vectors.

#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/product/wide_rows.hpp>

namespace quadsparse::detail {

template <architecture Arch, flow Flow, class Algebra, number Value, integer Index, integer Offset>
QUADSPARSE_FLATTEN void multiply_wide(const wide_operands<Algebra>& op,
                                      const csr_view<Value, Index, Offset>& A, std::size_t first,
                                      std::size_t last) {
    const Offset* const offsets = A.row_offsets().data();
    const std::size_t ahead = lookahead_for(op, as_size(A.cols()));
    row_list<Value, Index, Offset> list{
        {first, last}, offsets + first, A.col_indices().data(), A.values().data(), ahead > 0};
    // The matrix's last rows have no columns after them.
    std::size_t safe = last - first;
    while (safe > 0 && as_size(offsets[first + safe]) + ahead > as_size(A.nnz())) {
        --safe;
    }
    multiply_wide_list<Arch, Flow>(op, list.part(0, safe));
    list.looks_ahead = false;
    multiply_wide_list<Arch, Flow>(op, list.part(safe, last - first));
}

/// Neighbouring entries of one row go together.
template <architecture Arch, flow Flow, class Algebra, number Value, integer Index>
QUADSPARSE_FLATTEN void multiply_wide(const wide_operands<Algebra>& shared, const coo_matrix<Value, Index>& A,
                                      std::size_t first, std::size_t last) {
    over_slabs<Arch, Flow, max_slab_packs<Arch, typename Algebra::value_type>(1)>(
        shared, [=, rows = A.row_indices().data(), cols = A.col_indices().data(), values = A.values().data()](
                    const wide_operands<Algebra>& op, auto part) QUADSPARSE_INLINE_LAMBDA {
            for (std::size_t k = first, end = first; k < last; k = end) {
                while (end < last && rows[end] == rows[k]) {
                    ++end;
                }
                multiply_wide_rows<Flow, 1>(op, part, as_size(rows[k]),
                                            row_entries<Index, Value>{cols + k, values + k, end - k},
                                            /*fresh=*/false);
            }
        });
}

} // namespace quadsparse::detail
