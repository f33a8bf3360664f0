#pragma once

// Scales are powers of two, so they round nothing. They are found as whole-numbered logarithms, which cannot
// overflow, and which a change of units shifts exactly.

#include <quadsparse/core/field.hpp>

#include <algorithm>
#include <bit>

namespace quadsparse::detail {

/// The parts of a factor of 2 in a rough_log().
inline constexpr std::int32_t log_steps = 64;

/// Stands for the logarithm of zero.
inline constexpr std::int32_t no_log = INT32_MIN;

/// It rises with the size, nearly as its logarithm does, and costs no call.
template <field Value>
std::int32_t rough_log(Value value) {
    const auto size = static_cast<double>(rough_size(value));
    return size == 0
               ? no_log
               : static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(size) >> 46U) - 1023 * log_steps;
}

/// The nearest one within the type's range.
template <std::floating_point Real>
Real power_of_two(std::int64_t log) {
    constexpr std::int64_t most = std::min<>(std::numeric_limits<Real>::max_exponent, 1024) - 2;
    return static_cast<Real>(std::bit_cast<double>(
        static_cast<std::uint64_t>(std::clamp((log + log_steps / 2) >> 6U, -most, most) + 1023) << 52U));
}

/// Rounded down, also below zero, so that it commutes with a change of units.
inline std::int32_t half_of(std::int32_t log) {
    return log >> 1U;
}

} // namespace quadsparse::detail
