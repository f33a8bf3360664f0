#pragma once

#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/solvers/system/rows.hpp>

namespace quadsparse::detail {

/// An entry that is not the conjugate of its mirror image. That is to rounding, which is judged by the diagonal entries of an entry's row and column.
template <field Value>
auto first_not_hermitian(const rows_view<Value>& A, const buffer<Value>& diagonal) {
    return first_unmirrored(A, [&](std::size_t row, std::size_t col, Value a, Value b) {
        return a == conjugated(b) ||
               rough_size(a - conjugated(b)) <=
                   noise<Value> * std::max(rough_size(a), std::sqrt(rough_size(diagonal[row])) *
                                                              std::sqrt(rough_size(diagonal[col])));
    });
}

} // namespace quadsparse::detail
