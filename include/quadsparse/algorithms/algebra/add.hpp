#pragma once

#include <quadsparse/algorithms/structure/matrix_pair.hpp>
#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/vector_adapter.hpp>

#include <algorithm>

namespace quadsparse {
namespace detail {

template <any_matrix Left, any_matrix Right>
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
        columns[length] = std::min<>(in_a, in_b);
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

template <csr_like Left, csr_like Right>
struct sum_job : pair_job<Left, Right> {
    using Value = value_of<Left>;
    using Index = index_of<Left>;

    static typename sum_job::draft_type run(int threads, const Left& A, const Right& B, Value alpha,
                                            Value beta) {
        const auto room_before = [&](std::size_t row) {
            return as_size(A.row_offsets()[row]) + as_size(B.row_offsets()[row]);
        };
        return build_rows<Value, Index>(
            threads, as_size(A.rows()), room_before, [&](std::size_t row, Index* columns, Value* values) {
                return merge_rows<Value, Index>({alpha, A, row}, {beta, B, row}, columns, values);
            });
    }
};

/// Sets the values of C, whose pattern holds those of A and B.
template <csr_like Left, csr_like Right, number Value, integer Index, integer Offset>
void add_into_pattern(int threads, Value alpha, const Left& A, Value beta, const Right& B,
                      csr_matrix<Value, Index, Offset>& C) {
    check_fits_pattern(threads, A, "A", C.view());
    check_fits_pattern(threads, B, "B", C.view());
    for_each_range(threads, as_size(C.rows()), work_before_row(C.view()),
                   [&](std::size_t first, std::size_t last) {
                       for (std::size_t row = first; row < last; ++row) {
                           row_cursor<Value, Index> in_a(alpha, A, row);
                           row_cursor<Value, Index> in_b(beta, B, row);
                           const auto [columns, values] = C.row(row);
                           for (std::size_t k = 0; k < columns.size(); ++k) {
                               const bool has_a = in_a.is_at(columns[k]);
                               const bool has_b = in_b.is_at(columns[k]);
                               values[k] = has_a && has_b ? plus(in_a.take(), in_b.take())
                                           : has_a        ? in_a.take()
                                           : has_b        ? in_b.take()
                                                          : Value{};
                           }
                       }
                   });
}

template <csr_like Pattern>
struct sums_into {
    using Value = value_of<Pattern>;

    template <csr_like Left, csr_like Right>
    struct values_job : job<algebra_unit, precompiled_for<Left, Right, Pattern>> {
        static void run(int threads, Value alpha, const Left& A, Value beta, const Right& B,
                        csr_for<Pattern>& C) {
            add_into_pattern(threads, alpha, A, beta, B, C);
        }
    };
};

} // namespace detail

/// alpha * A + beta * B, on the union of their patterns. Entries that cancel stay, as stored zeros.
template <execution_policy Policy, detail::any_matrix Left, detail::alike_matrices<Left> Right,
          detail::factor_for<detail::value_of<Left>> Alpha, detail::factor_for<detail::value_of<Left>> Beta>
[[nodiscard]] detail::csr_for_pair<Left, Right> add(const Policy& policy, Alpha alpha, const Left& A,
                                                    Beta beta, const Right& B) {
    using Value = detail::value_of<Left>;
    detail::check_same_shape(A, "B", B);
    return {A.rows(), A.cols(),
            detail::run_on_sorted_pair<detail::sum_job>(policy, A, B, detail::as_factor<Value>(alpha),
                                                        detail::as_factor<Value>(beta))};
}

/// The same on one thread.
template <detail::any_matrix Left, detail::alike_matrices<Left> Right,
          detail::factor_for<detail::value_of<Left>> Alpha, detail::factor_for<detail::value_of<Left>> Beta>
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
    using job = typename detail::sums_into<decltype(C.view())>::template values_job<decltype(A.view()),
                                                                                    decltype(B.view())>;
    const auto a_factor = detail::as_factor<Value>(alpha);
    const auto b_factor = detail::as_factor<Value>(beta);
    detail::check_same_shape(A, "B", B);
    detail::check_same_shape(A, "C", C);
    detail::function_of<job>()(policy.threads(), a_factor, A.view(), b_factor, B.view(), C);
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset, detail::csr_like Left,
          detail::csr_like Right, detail::factor_for<Value> Alpha, detail::factor_for<Value> Beta>
    requires detail::alike_matrices<Left, Right> && detail::alike_matrices<Left, csr_view<Value, Index>>
void add(Alpha alpha, const Left& A, Beta beta, const Right& B, csr_matrix<Value, Index, Offset>& C) {
    add(serial<>{}, alpha, A, beta, B, C);
}

} // namespace quadsparse
