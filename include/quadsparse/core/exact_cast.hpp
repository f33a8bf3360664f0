#pragma once

#include <quadsparse/core/concepts.hpp>

#include <cmath>
#include <limits>
#include <utility>

namespace quadsparse::detail {

/// Sets `to` to `from`, and tells whether it holds that very value. NaN counts as held by a floating type.
template <number To, number From>
bool exact_cast(From from, To& to) {
    using limits = std::numeric_limits<real_of<To>>;
    if constexpr (complex_number<To>) {
        real_of<To> re{};
        real_of<To> im{};
        bool exact = true;
        if constexpr (complex_number<From>) {
            exact = exact_cast(from.real(), re) && exact_cast(from.imag(), im);
        } else {
            exact = exact_cast(from, re);
        }
        to = {re, im};
        return exact;
    } else if constexpr (complex_number<From>) {
        return exact_cast(from.real(), to) && from.imag() == 0;
    } else if constexpr (integer<To> && integer<From>) {
        to = static_cast<To>(from); // NOLINT(bugprone-signed-char-misuse): std::int8_t is a number here.
        return std::in_range<To>(from);
    } else if constexpr (integer<To>) {
        const From bound = std::ldexp(From{1}, limits::digits);
        const bool exact =
            std::trunc(from) == from && from < bound && from >= (limits::is_signed ? -bound : 0);
        to = exact ? static_cast<To>(from) : To{};
        return exact;
    } else if constexpr (integer<From>) {
        to = static_cast<To>(from);
        From back{};
        return exact_cast(to, back) && back == from;
    } else {
        const bool fits = !std::isfinite(from) || static_cast<long double>(std::abs(from)) <=
                                                      static_cast<long double>((limits::max)());
        to = fits ? static_cast<To>(from) : To{};
        return fits && (static_cast<From>(to) == from || std::isnan(from));
    }
}

} // namespace quadsparse::detail
