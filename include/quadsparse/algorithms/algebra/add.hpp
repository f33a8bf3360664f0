#pragma once

#include <quadsparse/algorithms/structure/matrix_pair.hpp>
#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/vector_adapter.hpp>

#include <algorithm>

namespace quadsparse {
namespace detail {

template <matrix Left, matrix Right>
void check_same_shape(const Left& A, const char* name, const Right& B) {
    if (A.rows() != B.rows() || A.cols() != B.cols()) {
        fail<std::invalid_argument>("add: A is ", A.rows(), " x ", A.cols(), ", but ", name, " is ", B.rows(),
                                    " x ", B.cols());
    }
}

/// A position in one row of a matrix that is scaled by a factor.
template <number Value, integer Index>
struct row_cursor {
    const Index* column;
    const Index* end;
    const Value* value;
    Value factor;

    template <integer Offset>
    row_cursor(Value scale, const csr_view<Value, Index, Offset>& A, std::size_t row)
        : column(A.col_indices().data() + A.row_offsets()[row]),
          end(A.col_indices().data() + A.row_offsets()[row + 1]),
          value(A.values().data() + A.row_offsets()[row]), factor(scale) {}

    [[nodiscard]] bool done() const { return column == end; }
    [[nodiscard]] bool is_at(Index col) const { return !done() && *column == col; }

    /// Moves on. With a factor of 0, the value may be anything.
    Value take() {
        ++column;
        const Value stored = *value++;
        return factor == Value{} ? factor : scaled(factor, stored);
    }
};

/// Writes the union of two sorted rows, and returns its length.
template <number Value, integer Index>
std::size_t merge_rows(row_cursor<Value, Index> a, row_cursor<Value, Index> b, Index* columns,
                       Value* values) {
    std::size_t length = 0;
    for (; !a.done() && !b.done(); ++length) {
        const Index in_a = *a.column;
        const Index in_b = *b.column;
        columns[length] = std::min(in_a, in_b);
        values[length] = in_a == in_b ? plus(a.take(), b.take()) : in_a < in_b ? a.take() : b.take();
    }
    for (row_cursor<Value, Index> rest = a.done() ? b : a; !rest.done(); ++length) {
        columns[length] = *rest.column;
        values[length] = rest.take();
    }
    return length;
}

/// C's values may be the operand's own, entry for entry, but must not overlap them otherwise.
template <csr_like Operand, csr_like Result>
void check_fits_pattern(int threads, const Operand& A, const char* name, const Result& C) {
    const bool same_matrix = A.values().data() == C.values().data() && A.nnz() == C.nnz();
    if ((!same_matrix && overlap(A.values(), C.values())) || overlap(A.col_indices(), C.values()) ||
        overlap(A.row_offsets(), C.values())) {
        fail<std::invalid_argument>("add: the arrays of ", name, " and the values of C overlap");
    }
    for_each_range(threads, as_size(A.rows()), work_before_row(C), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const auto columns = A.row(row).columns;
            const auto pattern = C.row(row).columns;
            if (std::ranges::includes(pattern, columns) && std::ranges::is_sorted(columns)) {
                continue;
            }
            for (const auto col : columns) {
                if (!std::ranges::binary_search(pattern, col)) {
                    fail<std::invalid_argument>("add: ", name, " has an entry at (", row, ", ", col,
                                                "), outside the pattern of C");
                }
            }
            fail<std::invalid_argument>("add: row ", row, " of ", name,
                                        " is not sorted, or repeats a column");
        }
    });
}

} // namespace detail

/// alpha * A + beta * B, on the union of their patterns. Entries that cancel stay, as stored zeros.
template <execution_policy Policy, matrix Left, detail::alike_matrices<Left> Right,
          detail::factor_for<detail::value_of<Left>> Alpha, detail::factor_for<detail::value_of<Left>> Beta>
[[nodiscard]] detail::csr_for_pair<Left, Right> add(const Policy& policy, Alpha alpha, const Left& A,
                                                    Beta beta, const Right& B) {
    using Value = detail::value_of<Left>;
    using Index = detail::index_of<Left>;
    detail::check_same_shape(A, "B", B);
    const auto a_factor = detail::as_factor<Value>(alpha);
    const auto b_factor = detail::as_factor<Value>(beta);
    return {A.rows(), A.cols(), detail::with_sorted_rows(policy, A, [&](const auto& a) {
                return detail::with_sorted_rows(policy, B, [&](const auto& b) {
                    const auto room_before = [&](std::size_t row) {
                        return detail::as_size(a.row_offsets()[row]) + detail::as_size(b.row_offsets()[row]);
                    };
                    return detail::build_rows<Value, Index>(
                        policy.threads(), detail::as_size(a.rows()), room_before,
                        [&](std::size_t row, Index* columns, Value* values) {
                            return detail::merge_rows<Value, Index>({a_factor, a, row}, {b_factor, b, row},
                                                                    columns, values);
                        });
                });
            })};
}

/// The same on one thread.
template <matrix Left, detail::alike_matrices<Left> Right, detail::factor_for<detail::value_of<Left>> Alpha,
          detail::factor_for<detail::value_of<Left>> Beta>
[[nodiscard]] detail::csr_for_pair<Left, Right> add(Alpha alpha, const Left& A, Beta beta, const Right& B) {
    return add(serial<>{}, alpha, A, beta, B);
}

/// C = alpha * A + beta * B within C's pattern, with no allocation. C may be
/// A or B. Its other entries become 0. Throws std::invalid_argument, and
/// changes nothing, if an entry is outside the pattern or a row is unsorted.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::integer Offset,
          detail::csr_like Left, detail::csr_like Right, detail::factor_for<Value> Alpha,
          detail::factor_for<Value> Beta>
    requires detail::alike_matrices<Left, Right> && detail::alike_matrices<Left, csr_view<Value, Index>>
void add(const Policy& policy, Alpha alpha, const Left& A, Beta beta, const Right& B,
         csr_matrix<Value, Index, Offset>& C) {
    const auto a = A.view();
    const auto b = B.view();
    const auto c = C.view();
    const auto a_factor = detail::as_factor<Value>(alpha);
    const auto b_factor = detail::as_factor<Value>(beta);
    detail::check_same_shape(a, "B", b);
    detail::check_same_shape(a, "C", c);
    detail::check_fits_pattern(policy.threads(), a, "A", c);
    detail::check_fits_pattern(policy.threads(), b, "B", c);
    detail::for_each_range(policy.threads(), detail::as_size(c.rows()), detail::work_before_row(c),
                           [&](std::size_t first, std::size_t last) {
                               for (std::size_t row = first; row < last; ++row) {
                                   detail::row_cursor<Value, Index> in_a(a_factor, a, row);
                                   detail::row_cursor<Value, Index> in_b(b_factor, b, row);
                                   const auto [columns, values] = C.row(row);
                                   for (std::size_t k = 0; k < columns.size(); ++k) {
                                       const bool has_a = in_a.is_at(columns[k]);
                                       const bool has_b = in_b.is_at(columns[k]);
                                       values[k] = has_a && has_b ? detail::plus(in_a.take(), in_b.take())
                                                   : has_a        ? in_a.take()
                                                   : has_b        ? in_b.take()
                                                                  : Value{};
                                   }
                               }
                           });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset, detail::csr_like Left,
          detail::csr_like Right, detail::factor_for<Value> Alpha, detail::factor_for<Value> Beta>
    requires detail::alike_matrices<Left, Right> && detail::alike_matrices<Left, csr_view<Value, Index>>
void add(Alpha alpha, const Left& A, Beta beta, const Right& B, csr_matrix<Value, Index, Offset>& C) {
    add(serial<>{}, alpha, A, beta, B, C);
}

} // namespace quadsparse
