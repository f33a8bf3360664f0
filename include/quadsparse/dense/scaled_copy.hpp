#pragma once

// Element by element, so the bits depend neither on the instruction set nor on where a range ends.

#include <quadsparse/simd/pack.hpp>

namespace quadsparse::detail {

/// to[i] = combine(to[i], from[i]), for values or registers.
template <number Value, class Combine>
void combine_into(Value* to, const Value* from, std::size_t count, const Combine& combine) {
    using wide = pack<Value, lanes<Value, default_arch>, default_arch>;
    const std::size_t whole = count - count % wide::size;
    for (std::size_t i = 0; i < whole; i += wide::size) {
        wide::load(to + i).combine(wide::load(from + i), combine).store(to + i);
    }
    for (std::size_t i = whole; i < count; ++i) {
        to[i] = combine(to[i], from[i]);
    }
}

/// Out of line: a vectorised loop could fuse a complex product differently in its body and in its tail.
template <complex_number Value>
QUADSPARSE_NOINLINE Value one_product(Value a, Value b) {
    return times(a, b);
}

/// to[i] = factor * from[i]. The arrays are the same, or apart.
template <number Value>
void copy_scaled(Value factor, const Value* from, std::size_t count, Value* to) {
    if (factor == Value{1}) {
        if (to != from && count > 0) {
            std::memcpy(static_cast<void*>(to), from, count * sizeof(Value));
        }
    } else if constexpr (complex_number<Value>) {
        for (std::size_t i = 0; i < count; ++i) {
            to[i] = one_product(factor, from[i]);
        }
    } else if constexpr (integer<Value>) {
        for (std::size_t i = 0; i < count; ++i) {
            to[i] = times(factor, from[i]);
        }
    } else {
        combine_into(to, from, count, [factor]<class T>(T /*old*/, T value) { return T(factor) * value; });
    }
}

} // namespace quadsparse::detail
