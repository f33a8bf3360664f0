#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/qcsr/builder/build.hpp>

namespace quadsparse {

/// Analyses any matrix and lays it out for fast products. Nothing is lost: to_csr() returns every bit.
/// The layout follows from the matrix and the options alone, not from the policy.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] qcsr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>>
to_qcsr(const Policy& policy, const Matrix& A, const qcsr_options& options = {}) {
    if constexpr (detail::csr_like<Matrix>) {
        // Before the entries are read to see whether they are sorted.
        detail::check_qcsr_limit(A.row_offsets());
    }
    return detail::with_sorted_rows(policy, A, [&](const auto& sorted) {
        return detail::builder_for(sorted)(policy.threads(), sorted, options);
    });
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] qcsr_matrix<detail::value_of<Matrix>, detail::index_of<Matrix>>
to_qcsr(const Matrix& A, const qcsr_options& options = {}) {
    return to_qcsr(serial<>{}, A, options);
}

} // namespace quadsparse
