#pragma once

// A kernel's sum of products, while its loop runs.

#include <quadsparse/kernels/algebra.hpp>

namespace quadsparse::detail {

template <class Pack>
struct plain_sum {
    using pack_type = Pack;
    Pack sum;

    template <class Algebra>
    QUADSPARSE_INLINE void clear(const Algebra& algebra) {
        sum = Pack::broadcast(algebra.zero());
    }
    template <class Algebra>
    QUADSPARSE_INLINE void add(const Algebra& algebra, const Pack& a, const Pack& x) {
        sum = algebra.multiply_add(sum, a, x);
    }
    QUADSPARSE_INLINE Pack total() const { return sum; }
};

/// Sums a * real(x) apart from a * imag(x). Neither waits for the other, and `a` needs no shuffle.
template <class Pack>
struct complex_sum {
    using pack_type = Pack;
    Pack by_real;
    Pack by_imag;

    template <class Algebra>
    QUADSPARSE_INLINE void clear(const Algebra& algebra) {
        by_real = by_imag = Pack::broadcast(algebra.zero());
    }
    template <class Algebra>
    QUADSPARSE_INLINE void add(const Algebra& /*algebra*/, const Pack& a, const Pack& x) {
        by_real = by_real.plus_parts(a, x.template parts<0, 0>());
        by_imag = by_imag.plus_parts(a, x.template parts<1, 1>());
    }
    QUADSPARSE_INLINE Pack total() const {
        return by_real.plus_parts(by_imag.template parts<1, 0>(), Pack::broadcast({-1, 1}));
    }
};

template <class Algebra>
inline constexpr bool multiplies_complex = false;
template <complex_number Value, entry_use Use>
inline constexpr bool multiplies_complex<plus_times<Value, Use>> = Use != entry_use::on_both_parts;

/// The form for a loop that keeps `Count` sums. Twice as many registers as four would not fit.
template <class Pack, class Algebra, std::size_t Count>
using running_sum = std::conditional_t<multiplies_complex<Algebra> && Count * Pack::registers <= 4,
                                       complex_sum<Pack>, plain_sum<Pack>>;

} // namespace quadsparse::detail
