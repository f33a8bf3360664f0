#pragma once

#include <quadsparse/convert/mirrored_copy.hpp>
#include <quadsparse/system/square_rows.hpp>

namespace quadsparse::detail {

/// with_rows() on the whole square matrix that A stands for, as mirrored_copy() reads it.
template <field Value, any_matrix Matrix, class Action>
void with_whole_rows(const char* caller, int threads, const Matrix& A,
                     std::optional<matrix_symmetry> symmetry, const Action& action) {
    if (const auto mirrored = mirrored_copy(caller, A, symmetry)) {
        with_rows<Value>(caller, threads, *mirrored, action);
    } else {
        with_rows<Value>(caller, threads, A, action);
    }
}

} // namespace quadsparse::detail
