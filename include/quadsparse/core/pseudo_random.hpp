#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace quadsparse::detail {

/// A number between -1 and 1 that looks random, and follows from `place` alone.
template <std::floating_point Real>
Real pseudo_random(std::size_t place) {
    const std::uint64_t bits = (place + 1) * 0x9E3779B97F4A7C15U;
    return static_cast<Real>(static_cast<std::int32_t>(((bits ^ bits >> 29U) * 0xBF58476D1CE4E5B9U) >> 32U)) *
           Real{0x1p-31F};
}

/// One of the `stride` places from `first` on, and below `end`. Evenly spaced samples would all lie on one
/// edge of a grid whose width divides their stride.
inline std::size_t sampled_place(std::size_t first, std::size_t stride, std::size_t end) {
    const auto room = static_cast<double>(std::min<>(stride, end - first));
    return first + static_cast<std::size_t>((pseudo_random<double>(first) + 1) / 2 * room);
}

} // namespace quadsparse::detail
