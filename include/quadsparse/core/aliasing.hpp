#pragma once

#include <quadsparse/core/dense_view.hpp>

namespace quadsparse::detail {

/// Whether a span or a dense view shares memory with any array of a matrix. No caller can reach QCSR's.
template <class Dense, any_matrix Matrix>
bool lies_in([[maybe_unused]] const Dense& dense, [[maybe_unused]] const Matrix& A) {
    if constexpr (is_transposed<Matrix>) {
        return lies_in(dense, A.source());
    } else if constexpr (foreign_matrix<Matrix>) {
        return overlap(dense, adapter_of<Matrix>::values(A));
    } else if constexpr (requires { A.by_offsets(); }) {
        return lies_in(dense, A.by_offsets());
    } else if constexpr (requires { A.row_offsets(); }) {
        return overlap(dense, A.values()) || overlap(dense, A.col_indices()) ||
               overlap(dense, A.row_offsets());
    } else if constexpr (requires { A.row_indices(); }) {
        return overlap(dense, A.values()) || overlap(dense, A.col_indices()) ||
               overlap(dense, A.row_indices());
    } else {
        return false;
    }
}

/// For an operation that writes one of the two while it reads the other.
template <class Dense, any_matrix Matrix>
void check_apart(const char* caller, const char* name, const Dense& dense, const Matrix& A) {
    if (lies_in(dense, A)) {
        fail<std::invalid_argument>(caller, ": ", name, " overlaps the matrix's own arrays");
    }
}

} // namespace quadsparse::detail
