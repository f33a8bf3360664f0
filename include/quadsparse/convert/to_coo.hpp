#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>

#include <cstdint>

namespace quadsparse {

/// A COO copy of any matrix, or of its transpose, sorted by row and column, with duplicates summed.
template <matrix Matrix>
[[nodiscard]] coo_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>> to_coo(const Matrix& A) {
    const auto sorted = to_csr<std::int64_t>(A);
    coo_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>> coo(A.rows(), A.cols());
    coo.reserve(sorted.nnz());
    detail::for_each_stored(sorted, [&](std::size_t row, std::size_t col, detail::value_of<Matrix> value) {
        coo.add(row, col, value);
    });
    return coo;
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, matrix Matrix>
[[nodiscard]] coo_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>> to_coo(const Policy& /*policy*/,
                                                                                    const Matrix& A) {
    return to_coo(A);
}

} // namespace quadsparse
