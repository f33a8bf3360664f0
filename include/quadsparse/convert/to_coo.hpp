#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>

#include <cstdint>

namespace quadsparse {
namespace detail {

template <csr_like View>
struct to_coo_job : job<conversion_unit, precompiled_for<View>> {
    static coo_matrix<value_of<View>, index_of<View>> run(const View& sorted) {
        coo_matrix<value_of<View>, index_of<View>> coo(sorted.rows(), sorted.cols());
        coo.reserve(sorted.nnz());
        for_each_stored(sorted, [&](std::size_t row, std::size_t col, value_of<View> value) {
            coo.add(row, col, value);
        });
        return coo;
    }
};

} // namespace detail

/// A COO copy of any matrix, or of its transpose, sorted by row and column, with duplicates summed.
template <detail::any_matrix Matrix>
[[nodiscard]] coo_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>> to_coo(const Matrix& A) {
    return detail::with_sorted_rows(A, []<class View>(const View& sorted) {
        return detail::function_of<detail::to_coo_job<View>>()(sorted);
    });
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] coo_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>> to_coo(const Policy& /*policy*/,
                                                                                    const Matrix& A) {
    return to_coo(A);
}

} // namespace quadsparse
