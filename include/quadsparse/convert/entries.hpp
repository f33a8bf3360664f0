#pragma once

// for_each_stored(A, visit) calls visit(row, column, value) for every entry of any format, in storage order.

#include <quadsparse/core/transposed.hpp>
#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/formats/row_range.hpp>
#include <quadsparse/qcsr/decode.hpp>
#include <quadsparse/qcsr/matrix.hpp>

namespace quadsparse::detail {

template <class Visit, class Value>
concept entry_visitor = callable<Visit, std::size_t, std::size_t, Value>;

template <number Value, integer Index, entry_visitor<Value> Visit>
void for_each_stored(const coo_matrix<Value, Index>& A, const Visit& visit) {
    const std::span<const Index> rows = A.row_indices();
    const std::span<const Index> cols = A.col_indices();
    const std::span<const Value> values = A.values();
    for (std::size_t k = 0; k < values.size(); ++k) {
        visit(as_size(rows[k]), as_size(cols[k]), values[k]);
    }
}

template <csr_like Csr, entry_visitor<value_of<Csr>> Visit>
void for_each_stored(const Csr& A, const Visit& visit) {
    const std::span<const typename Csr::offset_type> offsets = A.row_offsets();
    const std::span<const index_of<Csr>> cols = A.col_indices();
    const std::span<const value_of<Csr>> values = A.values();
    for (std::size_t row = 0, k = as_size(offsets[0]); row + 1 < offsets.size(); ++row) {
        for (const std::size_t last = as_size(offsets[row + 1]); k < last; ++k) {
            visit(row, as_size(cols[k]), values[k]);
        }
    }
}

template <number Value, integer Index, integer Offset, entry_visitor<Value> Visit>
void for_each_stored(const row_range_view<Value, Index, Offset>& A, const Visit& visit) {
    for_each_stored(A.by_offsets(), visit);
}

template <number Value, integer Index, entry_visitor<Value> Visit>
void for_each_stored(const qcsr_matrix<Value, Index>& Q, const Visit& visit) {
    const qcsr_storage<Value>& storage = qcsr_access::storage(Q);
    for_each_entry(storage, {0, storage.bands.size()}, {0, storage.size.cols}, visit);
}

template <foreign_matrix Matrix, entry_visitor<value_of<Matrix>> Visit>
void for_each_stored(const Matrix& A, const Visit& visit) {
    adapter_of<Matrix>::with_view(A, [&](const auto& view) { for_each_stored(view, visit); });
}

template <any_matrix Matrix, bool Conjugate, entry_visitor<value_of<Matrix>> Visit>
void for_each_stored(const transposed_view<Matrix, Conjugate>& A, const Visit& visit) {
    for_each_stored(A.source(), [&](std::size_t row, std::size_t col, value_of<Matrix> value) {
        visit(col, row, Conjugate ? conjugated(value) : value);
    });
}

} // namespace quadsparse::detail
