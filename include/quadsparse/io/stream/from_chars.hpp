#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>

#include <charconv>
#include <cmath>

// libc++ has no std::from_chars for floating types before version 20.
#if !defined(__cpp_lib_to_chars) && __has_include(<fast_float/fast_float.h>)
#include <fast_float/fast_float.h>
#define QUADSPARSE_USES_FAST_FLOAT
#endif

namespace quadsparse::detail {

template <class Real>
concept real_number = integer<Real> || std::floating_point<Real>;

/// Returns where the number at `first` ends; null if there is none, or it is out of range.
template <real_number Real>
QUADSPARSE_INLINE const char* parse_number(const char* first, const char* last, Real& value) {
#if defined(QUADSPARSE_USES_FAST_FLOAT)
    if constexpr (std::floating_point<Real>) {
        const auto [end, error] = fast_float::from_chars(first, last, value);
        // Before version 4, digits that overflow give infinity and no error.
        return error == std::errc{} && !(std::isinf(value) && end[-1] <= '9') ? end : nullptr;
    } else
#endif
    {
        static_assert(
            requires { std::from_chars(first, last, value); },
            "this standard library cannot parse floating-point numbers; put fast_float on the include path");
        const auto [end, error] = std::from_chars(first, last, value);
        return error == std::errc{} ? end : nullptr;
    }
}

} // namespace quadsparse::detail
