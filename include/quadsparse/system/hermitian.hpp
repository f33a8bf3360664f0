#pragma once

#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/system/rows.hpp>

namespace quadsparse::detail {

/// An entry that differs from its mirror image, or with `conjugates` from the conjugate of that. Rounding is
/// judged by the entry, and by the square roots of the sizes of its row and its column.
template <field Value>
QUADSPARSE_NOINLINE auto first_asymmetry(const rows_view<Value>& A,
                                         function_ref<real_of<Value>(std::size_t)> root_of_size,
                                         bool conjugates) {
    return first_unmirrored(A, [&](std::size_t row, std::size_t col, Value a, Value given) {
        const Value b = conjugates ? conjugated(given) : given;
        const real_of<Value> excess = rough_size(a - b) * (1 / (4 * noise<Value>));
        return a == b || excess <= rough_size(a) || excess <= root_of_size(row) * root_of_size(col);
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
