#pragma once

// The value types that solvers take.

#include <quadsparse/core/arithmetic.hpp>

namespace quadsparse::detail {

template <class Value>
concept field = number<Value> && !integer<Value>;

/// The type in which a preconditioner may store a `Value`.
template <field Value>
using single_of = std::conditional_t<
    std::same_as<Value, double>, float,
    std::conditional_t<std::same_as<Value, std::complex<double>>, std::complex<float>, Value>>;

/// A sum that cancels to less than this share of its terms may be all rounding.
template <field Value>
inline constexpr real_of<Value> noise = 4096 * std::numeric_limits<real_of<Value>>::epsilon() /
                                        (sizeof(real_of<Value>) == sizeof(float) ? 128 : 1);

template <field Value>
QUADSPARSE_INLINE bool is_finite(Value value) {
    return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Within a factor of 1.5 of the absolute value, and with no square root.
template <field Value>
QUADSPARSE_INLINE real_of<Value> rough_size(Value value) {
    if constexpr (complex_number<Value>) {
        return std::abs(value.real()) + std::abs(value.imag());
    } else {
        return std::abs(value);
    }
}

/// Whether one can divide by it.
template <field Value>
bool is_pivot(Value value) {
    return is_finite(value) && rough_size(value) >= std::numeric_limits<real_of<Value>>::min();
}

} // namespace quadsparse::detail
