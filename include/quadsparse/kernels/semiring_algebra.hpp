#pragma once

#include <quadsparse/kernels/algebra.hpp>

namespace quadsparse::detail {

/// zero() is a template in a semiring for several value types.
template <class Semiring, class Value>
concept has_generic_zero = requires(const Semiring& semiring) { semiring.template zero<Value>(); };

template <class Semiring, class Value>
concept semiring_for = number<Value> && !complex_number<Value> && std::copy_constructible<Semiring> &&
                       requires(const Semiring& semiring, Value value) {
                           { semiring.add(value, value) } -> std::convertible_to<Value>;
                           { semiring.multiply(value, value) } -> std::convertible_to<Value>;
                       } && (has_generic_zero<Semiring, Value> || requires(const Semiring& semiring) {
                           { semiring.zero() } -> std::convertible_to<Value>;
                       });

/// A semiring's add or multiply, for values and for registers. It goes lane by lane unless it takes_batches.
template <class Semiring, bool Adds>
struct semiring_function {
    Semiring semiring;

    template <class T>
    QUADSPARSE_INLINE T operator()(T a, T b) const {
        if constexpr (!number<T> && !requires { requires Semiring::takes_batches; }) {
            const auto left = to_lanes(a);
            const auto right = to_lanes(b);
            return from_lanes<T>([&](std::size_t i)
                                     QUADSPARSE_INLINE_LAMBDA { return (*this)(left[i], right[i]); });
        } else if constexpr (Adds) {
            return static_cast<T>(semiring.add(a, b));
        } else {
            return static_cast<T>(semiring.multiply(a, b));
        }
    }
};

template <number Value, semiring_for<Value> Semiring>
struct semiring_algebra {
    using value_type = Value;

    explicit semiring_algebra(const Semiring& semiring) : add{semiring}, multiply{semiring} {}

    semiring_function<Semiring, true> add;
    semiring_function<Semiring, false> multiply;

    QUADSPARSE_INLINE Value zero() const {
        if constexpr (has_generic_zero<Semiring, Value>) {
            return add.semiring.template zero<Value>();
        } else {
            return static_cast<Value>(add.semiring.zero());
        }
    }

    template <class Pack, value_source Values>
    QUADSPARSE_INLINE static Pack entries(const Values& values, std::size_t k) {
        return values.template load<Pack>(k);
    }

    /// Added to zero, so that add() sees every term as its second argument, and may pass over a NaN.
    template <class Pack>
    QUADSPARSE_INLINE Pack product(const Pack& a, const Pack& x) const {
        return multiply_add(Pack::broadcast(zero()), a, x);
    }

    template <class Pack>
    QUADSPARSE_INLINE Pack multiply_add(const Pack& sum, const Pack& a, const Pack& x) const {
        return sum.combine(a.combine(x, multiply), add);
    }

    template <class Pack>
    QUADSPARSE_INLINE static Pack scale(const Pack& sums) {
        return sums;
    }
};

} // namespace quadsparse::detail
