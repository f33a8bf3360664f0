#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/default_arithmetic.hpp>
#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/execution/policy.hpp>

#include <algorithm>
#include <vector>

namespace quadsparse {
namespace detail {

/// Where (row, col) is in a matrix with sorted rows, or nnz() if it is not stored.
template <csr_like Csr>
std::size_t position_of(const Csr& A, std::size_t row, std::size_t col) {
    const index_of<Csr>* const columns = A.col_indices().data();
    const index_of<Csr>* const last = columns + A.row_offsets()[row + 1];
    const index_of<Csr>* const found =
        std::lower_bound(columns + A.row_offsets()[row], last, static_cast<index_of<Csr>>(col));
    return found != last && as_size(*found) == col ? as_size(found - columns) : as_size(A.nnz());
}

template <any_matrix Matrix>
value_of<Matrix> element(const Matrix& A, std::size_t row, std::size_t col) {
    using Value = value_of<Matrix>;
    Value sum{};
    bool found = false;
    const auto add = [&](std::size_t i, std::size_t j, Value value) {
        if (i == row && j == col) {
            sum = std::exchange(found, true) ? checked_plus(sum, value) : value;
        }
    };
    if constexpr (foreign_matrix<Matrix>) {
        return adapter_of<Matrix>::at(A, row, col);
    } else if constexpr (requires { A.by_offsets(); }) {
        return element(A.by_offsets(), row, col);
    } else if constexpr (is_view<Matrix>) {
        const auto [columns, values] = A.row(row);
        for (std::size_t k = 0; k < columns.size(); ++k) {
            add(row, as_size(columns[k]), values[k]);
        }
    } else if constexpr (csr_like<Matrix>) {
        const std::size_t k = position_of(A, row, col);
        return k < A.values().size() ? A.values()[k] : Value{};
    } else if constexpr (requires { A.leaves(); }) {
        const qcsr_storage<Value>& Q = qcsr_access::storage(A);
        if (Q.one_triangle && row > col) {
            // A block on the diagonal may straddle two bands, so the upper element stands for both.
            std::swap(row, col);
        }
        const auto above = [=](const band& b) { return b.last_row <= row; };
        const std::size_t b =
            as_size(std::partition_point(Q.bands.begin(), Q.bands.end(), above) - Q.bands.begin());
        for_each_entry(Q, {b, b + 1}, {col, col + 1}, add);
    } else {
        for_each_stored(A, add);
    }
    return sum;
}

template <any_matrix Matrix, bool Conjugate>
value_of<Matrix> element(const transposed_view<Matrix, Conjugate>& A, std::size_t row, std::size_t col) {
    const value_of<Matrix> value = element(A.source(), col, row);
    return Conjugate ? conjugated(value) : value;
}

} // namespace detail

/// One element, or zero where none is stored.
/// CSR searches one row, QCSR one band of rows, and COO everything.
template <detail::any_matrix Matrix, detail::integer Row, detail::integer Col>
[[nodiscard]] detail::value_of<Matrix> at(const Matrix& A, Row row, Col col) {
    detail::shape<detail::index_of<Matrix>>(A.rows(), A.cols()).check_contains(row, col, "at");
    return detail::element(A, detail::as_size(row), detail::as_size(col));
}

/// The main diagonal, with zeros where nothing is stored.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::value_of<Matrix>> diagonal(const Policy& policy, const Matrix& A) {
    std::vector<detail::value_of<Matrix>> values(detail::as_size(std::min<>(A.rows(), A.cols())));
    if constexpr (requires { A.leaves(); }) {
        // QCSR has no duplicates, so it needs no copy.
        const auto& Q = detail::qcsr_access::storage(A);
        detail::for_each_range(
            policy.threads(), Q.bands.size(), Q.work_before_band(), [&](std::size_t first, std::size_t last) {
                for (std::size_t b = first; b < last; ++b) {
                    detail::for_each_entry(
                        Q, {b, b + 1}, {Q.bands[b].first_row, Q.bands[b].last_row},
                        [&](std::size_t row, std::size_t col, detail::value_of<Matrix> value) {
                            if (row == col) {
                                values[row] = value;
                            }
                        });
                }
            });
    } else {
        detail::with_sorted_rows(A, [&](const auto& sorted) {
            detail::for_each_range(policy.threads(), values.size(), [&](std::size_t first, std::size_t last) {
                for (std::size_t i = first; i < last; ++i) {
                    if (const std::size_t k = detail::position_of(sorted, i, i); k < sorted.values().size()) {
                        values[i] = sorted.values()[k];
                    }
                }
            });
        });
    }
    return values;
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::value_of<Matrix>> diagonal(const Matrix& A) {
    return diagonal(serial<>{}, A);
}

/// All rows * cols elements, in that order.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::value_of<Matrix>> to_dense(const Policy& policy, const Matrix& A,
                                                             dense_order order) {
    const std::size_t rows = detail::as_size(A.rows());
    const std::size_t cols = detail::as_size(A.cols());
    std::vector<detail::value_of<Matrix>> elements;
    if (cols > 0 && rows > elements.max_size() / cols) {
        detail::fail<std::overflow_error>("to_dense: ", rows, " x ", cols, " elements outgrow memory");
    }
    elements.resize(rows * cols);
    const dense_view X(elements.data(), rows, cols, order);
    detail::with_sorted_rows(A, [&](const auto& sorted) {
        detail::for_each_range(policy.threads(), rows, detail::work_before_row(sorted),
                               [&](std::size_t first, std::size_t last) {
                                   for (std::size_t i = first; i < last; ++i) {
                                       const auto row = sorted.row(i);
                                       for (std::size_t k = 0; k < row.columns.size(); ++k) {
                                           X(i, detail::as_size(row.columns[k])) = row.values[k];
                                       }
                                   }
                               });
    });
    return elements;
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::value_of<Matrix>> to_dense(const Matrix& A, dense_order order) {
    return to_dense(serial<>{}, A, order);
}

namespace operations {

/// Whether two matrices, in any formats, have one shape and store equal values at the same places.
template <detail::any_matrix Left, detail::any_matrix Right>
    requires std::same_as<detail::value_of<Left>, detail::value_of<Right>> && (matrix<Left> || matrix<Right>)
[[nodiscard]] bool operator==(const Left& A, const Right& B) {
    const detail::default_arithmetic exact;
    const auto same = [](auto a, auto b) { return std::cmp_equal(a, b); };
    return same(A.rows(), B.rows()) && same(A.cols(), B.cols()) &&
           detail::with_sorted_rows(A, [&](const auto& a) {
               return detail::with_sorted_rows(B, [&](const auto& b) {
                   return std::ranges::equal(a.row_offsets(), b.row_offsets(), same) &&
                          std::ranges::equal(a.col_indices(), b.col_indices(), same) &&
                          std::ranges::equal(a.values(), b.values());
               });
           });
}

} // namespace operations
} // namespace quadsparse
