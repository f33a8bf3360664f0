#pragma once

#include <quadsparse/core/arithmetic.hpp>

#include <cstdint>
#include <limits>

namespace quadsparse {

/// How a triangle that is left out follows from the one that is given.
enum class matrix_symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

namespace detail {

/// What stands across the diagonal from `value`.
template <number Value>
Value mirror_image(Value value, matrix_symmetry symmetry) {
    return symmetry == matrix_symmetry::skew_symmetric ? static_cast<Value>(-value)
           : symmetry == matrix_symmetry::hermitian    ? conjugated(value)
                                                       : value;
}

/// False where negating an integer would wrap.
template <number Value>
bool has_mirror_image([[maybe_unused]] Value value, [[maybe_unused]] matrix_symmetry symmetry) {
    if constexpr (integer<Value>) {
        return symmetry != matrix_symmetry::skew_symmetric || value == 0 ||
               (std::is_signed_v<Value> && value != smallest_of<Value>);
    } else {
        return true;
    }
}

} // namespace detail
} // namespace quadsparse
