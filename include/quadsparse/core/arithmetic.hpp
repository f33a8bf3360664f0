#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>
#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/exact_cast.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

namespace quadsparse::detail {

template <integer T>
constexpr std::size_t as_size(T count) {
    return static_cast<std::size_t>(count);
}

constexpr std::size_t divide_up(std::size_t count, std::size_t divisor) {
    return (count + divisor - 1) / divisor;
}

/// A hash of 1 to 63 bits: the top bits of this product depend on every bit of the key.
constexpr std::size_t fibonacci_hash(std::uint64_t key, int bits) {
    return as_size(key * 0x9E3779B97F4A7C15U >> (64 - bits));
}

/// Calls body(0) to body(Count - 1) with no loop, so that small arrays stay in registers.
template <std::size_t Count, callable<std::size_t> Body>
QUADSPARSE_INLINE void unrolled(const Body& body) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(body);
        body(Count - 1);
    }
}

/// Integers compute in an unsigned type, where overflow wraps: a result that fits is right in any order.
template <number T>
QUADSPARSE_INLINE auto wrapping(T value) {
    if constexpr (integer<T>) {
        return static_cast<std::common_type_t<unsigned, std::make_unsigned_t<T>>>(value);
    } else {
        return value;
    }
}

template <number T>
QUADSPARSE_INLINE T plus(T a, T b) {
    return static_cast<T>(wrapping(a) + wrapping(b));
}

/// Adds two values or two registers.
struct sum_of {
    template <class T>
    QUADSPARSE_INLINE T operator()(T a, T b) const {
        if constexpr (integer<T>) {
            return plus(a, b);
        } else {
            return a + b;
        }
    }
};

/// The textbook product: std::complex's own calls a library routine to recover infinities.
template <number T>
QUADSPARSE_INLINE T times(T a, T b) {
    if constexpr (complex_number<T>) {
        return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    } else {
        return static_cast<T>(wrapping(a) * wrapping(b));
    }
}

/// factor * value, where a complex factor of 1 does not turn an infinite part into NaN.
template <number T>
QUADSPARSE_INLINE T scaled(T factor, T value) {
    if constexpr (complex_number<T>) {
        return factor == T{1} ? value : times(factor, value);
    } else {
        return times(factor, value);
    }
}

template <number T>
QUADSPARSE_INLINE T conjugated(T value) {
    if constexpr (complex_number<T>) {
        return std::conj(value);
    } else {
        return value;
    }
}

/// The absolute value, as a floating number so that the lowest integer has one too.
/// Unlike std::abs, it keeps a NaN beside an infinite part.
template <number Value>
auto magnitude(Value value) {
    if constexpr (integer<Value>) {
        return std::abs(static_cast<double>(value));
    } else if constexpr (complex_number<Value>) {
        return std::isnan(value.real()) || std::isnan(value.imag()) ? value.real() + value.imag()
                                                                    : std::abs(value);
    } else {
        return std::abs(value);
    }
}

/// The sum of two entries for one place. Integers throw where they would wrap.
template <number T>
T checked_plus(T a, T b) {
    if constexpr (integer<T>) {
        if (b > 0 ? a > largest_of<T> - b : a < smallest_of<T> - b) {
            fail<std::overflow_error>("the sum of the entries ", a, " and ", b, " outgrows the value type");
        }
    }
    return plus(a, b);
}

/// Whether the bytes of a T are all value bits. long double has padding.
template <class T>
concept bitwise_comparable = number<T> && !std::same_as<real_of<T>, long double>;

/// Unlike ==, tells -0.0 from 0.0 and finds a NaN equal to itself.
template <bitwise_comparable T>
QUADSPARSE_INLINE bool same_bits(T a, T b) {
    if constexpr (complex_number<T>) {
        return same_bits(a.real(), b.real()) && same_bits(a.imag(), b.imag());
    } else if constexpr (integer<T>) {
        return a == b;
    } else {
        using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        return std::bit_cast<bits>(a) == std::bit_cast<bits>(b);
    }
}

/// Unlike == 0, it is false for a subnormal number on a processor that is set to flush them.
template <number T>
QUADSPARSE_INLINE bool is_zero(T value) {
    if constexpr (complex_number<T>) {
        return is_zero(value.real()) && is_zero(value.imag());
    } else if constexpr (one_of<T, float, double>) {
        // Volatile, or clang turns the test of the bits back into == 0.
        const volatile auto bits =
            std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
        return bits << 1U == 0;
    } else {
        return value == T{};
    }
}

/// Whether a `Wide` holds every value of a `Narrow`.
template <class Wide, class Narrow>
concept holds =
    number<Wide> && number<Narrow> && (complex_number<Wide> || !complex_number<Narrow>) &&
    (integer<Narrow> || !integer<Wide>) && (std::is_unsigned_v<Narrow> || !std::is_unsigned_v<Wide>) &&
    std::numeric_limits<real_of<Wide>>::digits >= std::numeric_limits<real_of<Narrow>>::digits;

/// The same value in a type that holds it.
template <number Wide, number Narrow>
QUADSPARSE_INLINE Wide widened(Narrow value) {
    if constexpr (complex_number<Narrow>) {
        return static_cast<Wide>(value);
    } else {
        return static_cast<real_of<Wide>>(value);
    }
}

template <class Factor, class Value>
concept factor_for = number<Value> && number<Factor> && (complex_number<Value> || !complex_number<Factor>);

/// Converts alpha or beta. For an integer matrix, a factor that would change is refused.
template <number Value, factor_for<Value> Factor>
Value as_factor(Factor factor) {
    if constexpr (integer<Value>) {
        if (Value exact{}; !exact_cast(factor, exact)) {
            fail<std::invalid_argument>("the factor ", std::to_string(factor),
                                        " is not a value of the matrix's integer type");
        }
    }
    if constexpr (complex_number<Factor>) {
        return static_cast<Value>(factor);
    } else {
        return static_cast<real_of<Value>>(factor);
    }
}

} // namespace quadsparse::detail
