#pragma once

// Products in which each entry of the result is one entry of A times one of B.

#include <quadsparse/algorithms/structure/matrix_pair.hpp>
#include <quadsparse/convert/build_rows.hpp>

namespace quadsparse {
namespace detail {

inline std::size_t checked_product(std::size_t a, std::size_t b, const char* what) {
    if (a > 0 && b > PTRDIFF_MAX / a) {
        fail<std::overflow_error>("kronecker: the number of ", what, ", ", a, " times ", b,
                                  ", outgrows every type");
    }
    return a * b;
}

template <csr_like Left, csr_like Right>
struct kronecker_job : pair_job<Left, Right> {
    using Value = value_of<Left>;
    using Index = index_of<Left>;

    static typename kronecker_job::draft_type run(int threads, const Left& A, const Right& B,
                                                  entry_limit limit) {
        const std::size_t height = as_size(B.rows());
        const auto length_of = [&](std::size_t row) {
            return A.row(row / height).columns.size() * B.row(row % height).columns.size();
        };
        limit(checked_product(as_size(A.nnz()), as_size(B.nnz()), "entries"),
              "kronecker: the number of entries for the result's offsets");
        return build_sized_rows<Value, Index, std::size_t>(
            threads, as_size(A.rows()) * height, length_of,
            [&](std::size_t first, std::size_t last, csr_draft<Value, Index, std::size_t>& K) {
                for (std::size_t row = first, next = as_size(K.offsets[first]); row < last; ++row) {
                    const auto a = A.row(row / height);
                    const auto b = B.row(row % height);
                    for (std::size_t i = 0; i < a.columns.size() && !b.columns.empty(); ++i) {
                        for (std::size_t j = 0; j < b.columns.size(); ++j, ++next) {
                            K.columns[next] = static_cast<Index>(as_size(a.columns[i]) * as_size(B.cols()) +
                                                                 as_size(b.columns[j]));
                            K.values[next] = times(a.values[i], b.values[j]);
                        }
                    }
                }
            });
    }
};

/// Writes the products where two sorted rows meet, and returns how many there are.
template <number Value, integer Index>
std::size_t intersect_rows(sparse_row<const Value, Index> a, sparse_row<const Value, Index> b, Index* columns,
                           Value* values) {
    const std::size_t shorter = std::min<>(a.columns.size(), b.columns.size());
    if (shorter > 0 && a.columns.size() == b.columns.size() &&
        std::memcmp(a.columns.data(), b.columns.data(), a.columns.size_bytes()) == 0) {
        for (std::size_t k = 0; k < shorter; ++k) {
            columns[k] = a.columns[k];
            values[k] = times(a.values[k], b.values[k]);
        }
        return shorter;
    }
    std::size_t length = 0;
    // It writes at every step and keeps only matches, so that nothing mispredicts.
    for (std::size_t i = 0, j = 0; i < a.columns.size() && j < b.columns.size();) {
        const Index in_a = a.columns[i];
        const Index in_b = b.columns[j];
        columns[length] = in_a;
        values[length] = times(a.values[i], b.values[j]);
        length += static_cast<std::size_t>(in_a == in_b);
        i += static_cast<std::size_t>(in_a <= in_b);
        j += static_cast<std::size_t>(in_b <= in_a);
    }
    return length;
}

template <csr_like Left, csr_like Right>
struct element_product_job : pair_job<Left, Right> {
    static typename element_product_job::draft_type run(int threads, const Left& A, const Right& B) {
        using Value = value_of<Left>;
        using Index = index_of<Left>;
        const auto room_before = [&](std::size_t row) {
            return A.nnz() <= B.nnz() ? as_size(A.row_offsets()[row]) : as_size(B.row_offsets()[row]);
        };
        return build_rows<Value, Index>(
            threads, as_size(A.rows()), room_before, [&](std::size_t row, Index* columns, Value* values) {
                return intersect_rows<Value, Index>(A.row(row), B.row(row), columns, values);
            });
    }
};

} // namespace detail

/// The Kronecker product: a copy of B times a(i, j) for each entry of A.
/// Throws std::overflow_error if it outgrows the index type, or the wider of the offset types.
template <execution_policy Policy, detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> kronecker(const Policy& policy, const Left& A,
                                                          const Right& B) {
    using detail::as_size;
    using Offset = typename detail::csr_for_pair<Left, Right>::offset_type;
    const detail::shape<detail::index_of<Left>> size(
        detail::checked_product(as_size(A.rows()), as_size(B.rows()), "rows"),
        detail::checked_product(as_size(A.cols()), as_size(B.cols()), "columns"));
    return {size.rows, size.cols,
            detail::run_on_sorted_pair<detail::kronecker_job>(policy, A, B, &detail::check_entries<Offset>)};
}

/// The same on one thread.
template <detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> kronecker(const Left& A, const Right& B) {
    return kronecker(serial<>{}, A, B);
}

/// a(i, j) * b(i, j) at the places that both store. Throws std::invalid_argument if their shapes differ.
template <execution_policy Policy, detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> multiply_elements(const Policy& policy, const Left& A,
                                                                  const Right& B) {

    if (A.rows() != B.rows() || A.cols() != B.cols()) {
        detail::fail<std::invalid_argument>("multiply_elements: A is ", A.rows(), " x ", A.cols(),
                                            ", but B is ", B.rows(), " x ", B.cols());
    }
    return {A.rows(), A.cols(), detail::run_on_sorted_pair<detail::element_product_job>(policy, A, B)};
}

/// The same on one thread.
template <detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> multiply_elements(const Left& A, const Right& B) {
    return multiply_elements(serial<>{}, A, B);
}

/// @cond
detail::unlike_matrices kronecker(detail::some_matrix, detail::some_matrix);
detail::unlike_matrices multiply_elements(detail::some_matrix, detail::some_matrix);
/// @endcond

} // namespace quadsparse
