#pragma once

#include <quadsparse/core/field.hpp>

namespace quadsparse::detail {

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||                     \
    defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST)
template <field Value>
constexpr bool has_exact_arithmetic = false;
#else
template <field Value>
constexpr bool has_exact_arithmetic = true;
#endif

/// Each solver's entry calls this. It is a template so that a file with only products still compiles.
template <field Value>
void require_exact_arithmetic() {
    static_assert(
        has_exact_arithmetic<Value>,
        "quadsparse's solvers check their answers with NaN and exact rounding, so compile this file "
        "without -ffast-math, -Ofast, -ffinite-math-only and -fassociative-math");
}

} // namespace quadsparse::detail
