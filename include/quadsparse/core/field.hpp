#pragma once

// The value types that solvers take.

#include <quadsparse/core/arithmetic.hpp>

namespace quadsparse::detail {

template <class Value>
concept field = number<Value> && !integer<Value>;

/// Whole numbers count as double.
template <class Value>
using as_field = std::conditional_t<field<Value>, Value, double>;

/// The type in which a preconditioner may store a `Value`.
template <field Value>
using single_of = std::conditional_t<
    std::same_as<Value, double>, float,
    std::conditional_t<std::same_as<Value, std::complex<double>>, std::complex<float>, Value>>;

/// The type that solvers compute in where that of the data could lose the answer.
template <field Value>
using double_of = std::conditional_t<
    std::same_as<Value, float>, double,
    std::conditional_t<std::same_as<Value, std::complex<float>>, std::complex<double>, Value>>;

template <field Value>
inline constexpr double epsilon_of = static_cast<double>(std::numeric_limits<real_of<Value>>::epsilon());

/// A sum that cancels to less than this share of its terms may be all rounding.
template <field Value>
inline constexpr real_of<Value> noise = 4096 * std::numeric_limits<real_of<Value>>::epsilon() /
                                        (sizeof(real_of<Value>) == sizeof(float) ? 128 : 1);

template <field Value>
QUADSPARSE_INLINE bool is_finite(Value value) {
    return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Returns their number if all are finite.
template <field Value>
std::size_t first_not_finite(const Value* values, std::size_t count) {
    // A block has no branch, and so becomes vector instructions.
    constexpr std::size_t block = 64;
    std::size_t k = 0;
    for (; k + block <= count; k += block) {
        std::size_t finite = 0;
        for (std::size_t i = k; i < k + block; ++i) {
            finite += is_finite(values[i]) ? 1U : 0U;
        }
        if (finite < block) {
            break;
        }
    }
    while (k < count && is_finite(values[k])) {
        ++k;
    }
    return k;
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
    return is_finite(value) && rough_size(value) >= smallest_of<real_of<Value>>;
}

} // namespace quadsparse::detail
