#pragma once

#include <quadsparse/algorithms/algebra/add.hpp>
#include <quadsparse/system/rows.hpp>

namespace quadsparse::detail {

/// alpha A + beta B. If B has only one row, that is added to each of A's.
template <field Value>
QUADSPARSE_NOINLINE rows_draft<Value> matrix_sum(Value alpha, const rows_view<Value>& A, Value beta,
                                                 const rows_view<Value>& B) {
    rows_draft<Value> sum{{1, 0}, {}, {}};
    for (std::size_t row = 0; row < as_size(A.rows()); ++row) {
        const std::size_t other = B.rows() == 1 ? 0 : row;
        const std::size_t known = sum.columns.size();
        const std::size_t most = entries_of(A, row).size() + entries_of(B, other).size();
        const std::size_t length = merge_rows<Value, std::int32_t>(
            {alpha, A, row}, {beta, B, other}, sum.columns.extend(most), sum.values.extend(most));
        sum.columns.resize(known + length);
        sum.values.resize(known + length);
        end_row(sum);
    }
    return sum;
}

/// alpha A plus entry(row) on the diagonal, wherever that is not zero.
template <field Value>
rows_draft<Value> plus_diagonal(Value alpha, const rows_view<Value>& A,
                                function_ref<Value(std::size_t)> entry) {
    rows_draft<Value> D{{1, 0}, {}, {}};
    for (std::size_t row = 0; row < as_size(A.rows()); ++row) {
        if (const Value value = entry(row); value != Value{}) {
            D.columns.push_back(static_cast<std::int32_t>(row));
            D.values.push_back(value);
        }
        end_row(D);
    }
    return matrix_sum(alpha, A, Value{1}, view_of_draft(D, as_size(A.cols())));
}

} // namespace quadsparse::detail
