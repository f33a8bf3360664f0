#pragma once

// An algebra is the arithmetic of a product. The kernels use nothing else, and all of it works on packs:
//
//   value_type                  of the vectors and the sums
//   zero()                      the sum of no terms
//   add                         a function of two values, or of two registers
//   entries<Pack>(values, k)    the matrix's values from k on, as the next two want them
//   product(a, x)               the sum of that one term
//   multiply_add(sum, a, x)
//   scale(sums)                 the factor of the whole product, applied to sums or to x

#include <quadsparse/kernels/value_source.hpp>
#include <quadsparse/simd/pack.hpp>

namespace quadsparse::detail {

/// How an entry of the matrix meets x.
enum class entry_use : std::uint8_t {
    as_stored,
    conjugated,
    /// A real entry scales both parts of a complex x, which takes half the work and makes no NaN of an
    /// infinite part.
    on_both_parts
};

/// Ordinary arithmetic.
template <number Value, entry_use Use = entry_use::as_stored>
struct plus_times {
    using value_type = Value;
    static constexpr sum_of add{};

    Value alpha;

    QUADSPARSE_INLINE static Value zero() { return {}; }

    template <class Pack, value_source Values>
    QUADSPARSE_INLINE static Pack entries(const Values& values, std::size_t k) {
        if constexpr (Use == entry_use::on_both_parts) {
            return Pack::generate([&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
                const auto entry = widened<real_of<Value>>(values.at(k + i));
                return Value{entry, entry};
            });
        } else if constexpr (Use == entry_use::conjugated) {
            return values.template load<Pack>(k).conjugate();
        } else {
            return values.template load<Pack>(k);
        }
    }

    template <class Pack>
    QUADSPARSE_INLINE static Pack product(const Pack& a, const Pack& x) {
        if constexpr (Use == entry_use::on_both_parts) {
            return a.times_parts(x);
        } else {
            return a * x;
        }
    }

    template <class Pack>
    QUADSPARSE_INLINE static Pack multiply_add(const Pack& sum, const Pack& a, const Pack& x) {
        if constexpr (Use == entry_use::on_both_parts) {
            return sum.plus_parts(a, x);
        } else {
            return sum.plus_product(a, x);
        }
    }

    /// A complex factor of 1 or -1 does not turn an infinite part into NaN.
    template <class Pack>
    QUADSPARSE_INLINE Pack scale(const Pack& sums) const {
        if constexpr (complex_number<Value>) {
            if (alpha == Value{1}) {
                return sums;
            }
            if (alpha == Value{-1}) {
                return sums.times_parts(Pack::broadcast({-1, -1}));
            }
        }
        return Pack::broadcast(alpha) * sums;
    }
};

template <class Algebra>
inline constexpr bool is_ordinary = false;
template <number Value, entry_use Use>
inline constexpr bool is_ordinary<plus_times<Value, Use>> = true;

/// Ordinary arithmetic for a matrix of `Stored` under vectors of `Value`.
template <number Value, number Stored, bool Conjugate>
using plus_times_for =
    plus_times<Value, complex_number<Value> && !complex_number<Stored> ? entry_use::on_both_parts
                      : Conjugate                                      ? entry_use::conjugated
                                                                       : entry_use::as_stored>;

} // namespace quadsparse::detail
