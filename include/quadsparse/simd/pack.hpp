#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/simd/arch.hpp>
#include <quadsparse/simd/registers.hpp>

#include <bit>
#include <cstddef>
#include <cstring>

namespace quadsparse::detail {

// A pack is a fixed number of values, held in as many registers as an architecture needs. Kernels are
// written once over packs. Its three forms share one interface:
//
//   broadcast(v), generate(f)               make one from a value, or with f(i) in lane i
//   load(p), gather(p, indices)             read one; these also widen
//   a.store(p), a.scatter(p, indices)       write one
//   a.scatter_with(p, indices, f)           p[index] = f(p[index], lane), lane by lane: an index may repeat
//   a.combine(b, f), a.fold(f)              f takes two values, or two registers
//   a + b, a * b, c.plus_product(a, b)      arithmetic, with a.conjugate()
//   a.times_parts(b), c.plus_parts(a, b)    the same products, with real and imaginary parts kept apart
//   a.parts<1, 0>()                         picks each value's parts anew: here, it swaps them

/// indices[i], of an even number of them. Gathers are bound by loads, so 16-bit indices are loaded in pairs.
template <integer Index>
QUADSPARSE_INLINE std::size_t index_at(const Index* indices, std::size_t i) {
    if constexpr (std::same_as<Index, std::uint16_t> && std::endian::native == std::endian::little) {
        std::uint32_t pair = 0;
        std::memcpy(&pair, indices + (i - i % 2), sizeof pair);
        return i % 2 == 0 ? pair & 0xFFFFU : pair >> 16U;
    } else {
        return as_size(indices[i]);
    }
}

/// One value in no vector register.
template <number Value>
struct scalar_pack {
    using value_type = Value;
    static constexpr std::size_t size = 1;
    static constexpr std::size_t registers = complex_number<Value> ? 2 : 1;
    Value value;

    QUADSPARSE_INLINE static scalar_pack broadcast(Value v) { return {v}; }
    template <callable<std::size_t> Lane>
    QUADSPARSE_INLINE static scalar_pack generate(const Lane& lane, std::size_t first = 0) {
        return {lane(first)};
    }
    template <number Stored>
    QUADSPARSE_INLINE static scalar_pack load(const Stored* p) {
        return {widened<Value>(*p)};
    }
    template <number Stored, integer Index>
    QUADSPARSE_INLINE static scalar_pack gather(const Stored* p, const Index* indices) {
        return {widened<Value>(p[*indices])};
    }

    QUADSPARSE_INLINE void store(Value* p) const { *p = value; }
    template <integer Index>
    QUADSPARSE_INLINE void scatter(Value* p, const Index* indices) const {
        p[*indices] = value;
    }
    template <integer Index, class Combine>
    QUADSPARSE_INLINE void scatter_with(Value* p, const Index* indices, const Combine& f) const {
        p[*indices] = f(p[*indices], value);
    }

    template <class Combine>
    QUADSPARSE_INLINE scalar_pack combine(scalar_pack b, const Combine& f) const {
        return {f(value, b.value)};
    }
    template <class Combine>
    QUADSPARSE_INLINE Value fold(const Combine& /*f*/) const {
        return value;
    }

    QUADSPARSE_INLINE scalar_pack operator+(scalar_pack b) const { return {plus(value, b.value)}; }
    QUADSPARSE_INLINE scalar_pack operator*(scalar_pack b) const { return {times(value, b.value)}; }
    QUADSPARSE_INLINE scalar_pack plus_product(scalar_pack a, scalar_pack b) const {
        return {plus(value, times(a.value, b.value))};
    }
    QUADSPARSE_INLINE scalar_pack conjugate() const { return {conjugated(value)}; }
    QUADSPARSE_INLINE scalar_pack times_parts(scalar_pack b) const {
        return {{value.real() * b.value.real(), value.imag() * b.value.imag()}};
    }
    QUADSPARSE_INLINE scalar_pack plus_parts(scalar_pack a, scalar_pack b) const {
        return *this + a.times_parts(b);
    }
    template <int First, int Second>
    QUADSPARSE_INLINE scalar_pack parts() const {
        return {{First == 0 ? value.real() : value.imag(), Second == 0 ? value.real() : value.imag()}};
    }
};

/// One full register. Complex values lie in it as in memory, real and imaginary parts in turn.
template <number Value, architecture Arch>
struct register_pack {
    using value_type = Value;
    using real = real_of<Value>;
    using batch = xsimd::batch<real, Arch>;
    static constexpr std::size_t size = lanes<Value, Arch>;
    static constexpr std::size_t registers = 1;
    batch values;

    QUADSPARSE_INLINE static register_pack broadcast(Value v) {
        if constexpr (complex_number<Value>) {
            return {alternating(v.real(), v.imag())};
        } else {
            return {batch(v)};
        }
    }
    template <callable<std::size_t> Lane>
    QUADSPARSE_INLINE static register_pack generate(const Lane& lane, std::size_t first = 0) {
        return {from_lanes<batch>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA -> real {
            if constexpr (complex_number<Value>) {
                return i % 2 == 0 ? lane(first + i / 2).real() : lane(first + i / 2).imag();
            } else {
                return lane(first + i);
            }
        })};
    }
    template <number Stored>
    QUADSPARSE_INLINE static register_pack load(const Stored* p) {
        if constexpr (std::same_as<Stored, Value>) {
            return {batch::load_unaligned(reinterpret_cast<const real*>(p))};
        } else if constexpr (std::same_as<real_of<Stored>, float> && sizeof(Value) == 2 * sizeof(Stored) &&
                             std::same_as<real, double>) {
            return {load_widened<Arch>(reinterpret_cast<const float*>(p))};
        } else {
            return generate([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA { return widened<Value>(p[i]); });
        }
    }
    template <number Stored, integer Index>
    QUADSPARSE_INLINE static register_pack gather(const Stored* p, const Index* indices) {
        if constexpr (complex_number<Value> && avx512_family<Arch>) {
            using half = register_pack<Value, narrower_arch<Arch>>;
            return join(half::gather(p, indices), half::gather(p, indices + half::size));
        } else if constexpr (complex_number<Value>) {
            return {gather_pairs<real, Arch>([&](std::size_t i) { return p + indices[i]; })};
        } else {
            return {
                from_lanes<batch>([&](std::size_t i) { return widened<Value>(p[index_at(indices, i)]); })};
        }
    }

    QUADSPARSE_INLINE void store(Value* p) const { values.store_unaligned(reinterpret_cast<real*>(p)); }
    template <integer Index>
    QUADSPARSE_INLINE void scatter(Value* p, const Index* indices) const {
        scatter_with(p, indices, [](Value /*old*/, Value v) { return v; });
    }
    template <integer Index, class Combine>
    QUADSPARSE_INLINE void scatter_with(Value* p, const Index* indices, const Combine& f) const {
        const auto reals = to_lanes(values);
        unrolled<size>([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
            p[indices[i]] = f(p[indices[i]], value_at(reals, i));
        });
    }

    template <class Combine>
    QUADSPARSE_INLINE register_pack combine(register_pack b, const Combine& f) const {
        return {f(values, b.values)};
    }
    template <class Combine>
    QUADSPARSE_INLINE Value fold(const Combine& f) const {
        if constexpr (has_halves<Arch>) {
            return half<0>().combine(half<1>(), f).fold(f);
        } else {
            const auto reals = to_lanes(values);
            Value folded = value_at(reals, 0);
            unrolled<size - 1>([&](std::size_t i)
                                   QUADSPARSE_INLINE_LAMBDA { folded = f(folded, value_at(reals, i + 1)); });
            return folded;
        }
    }

    /// Only for an architecture that has_halves.
    template <int Half>
    QUADSPARSE_INLINE register_pack<Value, narrower_arch<Arch>> half() const {
        return {half_of<Half>(values)};
    }
    template <class Half>
    QUADSPARSE_INLINE static register_pack join(Half low, Half high) {
        return {from_halves<Arch, real>(low.values, high.values)};
    }

    QUADSPARSE_INLINE register_pack operator+(register_pack b) const { return {values + b.values}; }
    QUADSPARSE_INLINE register_pack operator*(register_pack b) const {
        if constexpr (complex_number<Value>) {
            return {fused(shuffle_pairs<0, 0>(values), b.values,
                          shuffle_pairs<1, 1>(values) *
                              (shuffle_pairs<1, 0>(b.values) ^ alternating(-real{}, 0)))};
        } else {
            return {values * b.values};
        }
    }
    QUADSPARSE_INLINE register_pack plus_product(register_pack a, register_pack b) const {
        if constexpr (complex_number<Value>) {
            // What is done to b alone is shared by the rows of a group.
            const batch turned = shuffle_pairs<1, 1>(b.values) ^ alternating(-real{}, 0);
            return {fused(a.values, shuffle_pairs<0, 0>(b.values),
                          fused(shuffle_pairs<1, 0>(a.values), turned, values))};
        } else {
            return {fused(a.values, b.values, values)};
        }
    }
    QUADSPARSE_INLINE register_pack conjugate() const
        requires complex_number<Value>
    {
        return {values ^ alternating(0, -real{})};
    }
    QUADSPARSE_INLINE register_pack times_parts(register_pack b) const { return {values * b.values}; }
    QUADSPARSE_INLINE register_pack plus_parts(register_pack a, register_pack b) const {
        return {fused(a.values, b.values, values)};
    }
    template <int First, int Second>
    QUADSPARSE_INLINE register_pack parts() const {
        return {shuffle_pairs<First, Second>(values)};
    }

private:
    QUADSPARSE_INLINE static batch alternating(real even, real odd) {
        return from_lanes<batch>([&](std::size_t i) { return i % 2 == 0 ? even : odd; });
    }
    template <std::size_t Count>
    QUADSPARSE_INLINE static Value value_at(const std::array<real, Count>& reals, std::size_t i) {
        if constexpr (complex_number<Value>) {
            return {reals[2 * i], reals[2 * i + 1]};
        } else {
            return reals[i];
        }
    }
};

/// Two packs as one.
template <number Value, class Half>
struct double_pack {
    using value_type = Value;
    static constexpr std::size_t size = 2 * Half::size;
    static constexpr std::size_t registers = 2 * Half::registers;
    Half low;
    Half high;

    QUADSPARSE_INLINE static double_pack broadcast(Value v) {
        const Half both = Half::broadcast(v);
        return {both, both};
    }
    template <callable<std::size_t> Lane>
    QUADSPARSE_INLINE static double_pack generate(const Lane& lane, std::size_t first = 0) {
        return {Half::generate(lane, first), Half::generate(lane, first + Half::size)};
    }
    template <number Stored>
    QUADSPARSE_INLINE static double_pack load(const Stored* p) {
        return {Half::load(p), Half::load(p + Half::size)};
    }
    template <number Stored, integer Index>
    QUADSPARSE_INLINE static double_pack gather(const Stored* p, const Index* indices) {
        return {Half::gather(p, indices), Half::gather(p, indices + Half::size)};
    }

    QUADSPARSE_INLINE void store(Value* p) const {
        low.store(p);
        high.store(p + Half::size);
    }
    template <integer Index>
    QUADSPARSE_INLINE void scatter(Value* p, const Index* indices) const {
        low.scatter(p, indices);
        high.scatter(p, indices + Half::size);
    }
    template <integer Index, class Combine>
    QUADSPARSE_INLINE void scatter_with(Value* p, const Index* indices, const Combine& f) const {
        low.scatter_with(p, indices, f);
        high.scatter_with(p, indices + Half::size, f);
    }

    template <class Combine>
    QUADSPARSE_INLINE double_pack combine(const double_pack& b, const Combine& f) const {
        return {low.combine(b.low, f), high.combine(b.high, f)};
    }
    template <class Combine>
    QUADSPARSE_INLINE Value fold(const Combine& f) const {
        return low.combine(high, f).fold(f);
    }

    template <int Which>
    QUADSPARSE_INLINE Half half() const {
        return Which == 0 ? low : high;
    }
    QUADSPARSE_INLINE static double_pack join(Half first, Half second) { return {first, second}; }

    QUADSPARSE_INLINE double_pack operator+(const double_pack& b) const {
        return {low + b.low, high + b.high};
    }
    QUADSPARSE_INLINE double_pack operator*(const double_pack& b) const {
        return {low * b.low, high * b.high};
    }
    QUADSPARSE_INLINE double_pack plus_product(const double_pack& a, const double_pack& b) const {
        return {low.plus_product(a.low, b.low), high.plus_product(a.high, b.high)};
    }
    QUADSPARSE_INLINE double_pack conjugate() const { return {low.conjugate(), high.conjugate()}; }
    QUADSPARSE_INLINE double_pack times_parts(const double_pack& b) const {
        return {low.times_parts(b.low), high.times_parts(b.high)};
    }
    QUADSPARSE_INLINE double_pack plus_parts(const double_pack& a, const double_pack& b) const {
        return {low.plus_parts(a.low, b.low), high.plus_parts(a.high, b.high)};
    }
    template <int First, int Second>
    QUADSPARSE_INLINE double_pack parts() const {
        return {low.template parts<First, Second>(), high.template parts<First, Second>()};
    }
};

template <number Value, std::size_t Size, architecture Arch>
constexpr auto select_pack() {
    if constexpr (Size > lanes<Value, Arch>) {
        return std::type_identity<
            double_pack<Value, typename decltype(select_pack<Value, Size / 2, Arch>())::type>>{};
    } else if constexpr (Size < lanes<Value, Arch>) {
        return select_pack<Value, Size, narrower_arch<Arch>>();
    } else if constexpr (Size == 1 && (!complex_number<Value> || !sse_family<Arch> || sizeof(Value) != 16)) {
        return std::type_identity<scalar_pack<Value>>{};
    } else {
        return std::type_identity<register_pack<Value, Arch>>{};
    }
}

/// `Size` values, a power of two.
template <number Value, std::size_t Size, architecture Arch>
    requires(std::has_single_bit(Size))
using pack = typename decltype(select_pack<Value, Size, Arch>())::type;

} // namespace quadsparse::detail
