#pragma once

#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/solvers/system/rows.hpp>

namespace quadsparse::detail {

/// An entry that differs from its mirror image, or with `conjugates` from the conjugate of that. Rounding is
/// judged by the sizes of its row and its column.
template <field Value>
QUADSPARSE_NOINLINE auto first_asymmetry(const rows_view<Value>& A,
                                         function_ref<real_of<Value>(std::size_t)> size_of, bool conjugates) {
    return first_unmirrored(A, [&](std::size_t row, std::size_t col, Value a, Value given) {
        const Value b = conjugates ? conjugated(given) : given;
        return a == b ||
               rough_size(a - b) <= noise<Value> * std::sqrt(size_of(row)) * std::sqrt(size_of(col));
    });
}

/// The first row whose diagonal entry is not real, to rounding; or else their number.
template <field Value>
std::size_t first_not_real(const buffer<Value>& diagonal) {
    return as_size(
        std::ranges::find_if(diagonal,
                             [](Value v) { return std::abs(std::imag(v)) > noise<Value> * rough_size(v); }) -
        diagonal.begin());
}

} // namespace quadsparse::detail
