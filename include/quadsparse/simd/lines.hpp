#pragma once

// Loads and stores of parts of cache lines. A load across two lines costs two, and far more where they miss
// the first-level cache. Only for AVX-512: its register is a line, and its masks touch nothing outside a row.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/simd/arch.hpp>

#include <array>
#include <cstdint>

namespace quadsparse::detail {

template <class Pack>
concept line_pack =
    avx512_family<typename Pack::batch::arch_type> && std::floating_point<typename Pack::value_type>;

template <class Pack>
concept half_line_pack =
    avx_family<typename Pack::batch::arch_type> && std::floating_point<typename Pack::value_type>;

/// A bit for each lane.
using line_mask = std::uint16_t;

/// Compilers would take it through a general register, and so through a port that multiplies.
QUADSPARSE_INLINE line_mask load_mask(const line_mask& stored) {
#if XSIMD_WITH_AVX512F && defined(__GNUC__)
    line_mask loaded = 0;
    // The braces hold the operands in AT&T's order, and in that of -masm=intel.
    asm("kmovw {%1, %0|%0, %1}" : "=k"(loaded) : "m"(stored));
    return loaded;
#else
    return stored;
#endif
}

template <std::floating_point Real>
struct line_ops;

#if XSIMD_WITH_AVX512F
template <>
struct line_ops<float> {

    using lane_number = std::int32_t;

    QUADSPARSE_INLINE static __m512 load(line_mask lanes, const float* p,
                                         __m512 others = _mm512_setzero_ps()) {
        return _mm512_mask_loadu_ps(others, lanes, p);
    }
    QUADSPARSE_INLINE static void store(__m512 values, line_mask lanes, float* p) {
        _mm512_mask_storeu_ps(p, lanes, values);
    }
    /// The listed lanes of two registers.
    QUADSPARSE_INLINE static __m512 pick(const lane_number* lanes, __m512 low, __m512 high) {
        return _mm512_permutex2var_ps(low, _mm512_load_si512(lanes), high);
    }
};

template <>
struct line_ops<double> {

    using lane_number = std::int64_t;

    QUADSPARSE_INLINE static __m512d load(line_mask lanes, const double* p,
                                          __m512d others = _mm512_setzero_pd()) {
        return _mm512_mask_loadu_pd(others, static_cast<__mmask8>(lanes), p);
    }
    QUADSPARSE_INLINE static void store(__m512d values, line_mask lanes, double* p) {
        _mm512_mask_storeu_pd(p, static_cast<__mmask8>(lanes), values);
    }
    QUADSPARSE_INLINE static __m512d pick(const lane_number* lanes, __m512d low, __m512d high) {
        return _mm512_permutex2var_pd(low, _mm512_load_si512(lanes), high);
    }
};
#endif

/// A cache line, cut before one of its elements. It is looked up, since to compute it would take the ports
/// that multiply.
template <std::floating_point Real>
struct alignas(cache_line) line_cut {
    static constexpr std::size_t size = cache_line / sizeof(Real);

    /// Those of two lines that make one register, from the cut on.
    typename line_ops<Real>::lane_number lanes[size];
    line_mask before;
    line_mask after;
};

template <std::floating_point Real>
inline constexpr auto line_cuts = [] {
    std::array<line_cut<Real>, line_cut<Real>::size> cuts{};
    for (std::size_t place = 0; place < cuts.size(); ++place) {
        for (std::size_t i = 0; i < cuts.size(); ++i) {
            cuts[place].lanes[i] = static_cast<typename line_ops<Real>::lane_number>(place + i);
        }
        cuts[place].after = static_cast<line_mask>(~0U << place);
        cuts[place].before = static_cast<line_mask>(~cuts[place].after);
    }
    return cuts;
}();

/// How many elements of its cache line lie before an element.
template <class Element>
QUADSPARSE_INLINE std::size_t place_in_line(const Element* element) {
    return reinterpret_cast<std::uintptr_t>(element) % cache_line / sizeof(Element);
}

template <std::floating_point Real>
QUADSPARSE_INLINE const line_cut<Real>& cut_at(const Real* element) {
    return line_cuts<Real>[place_in_line(element)];
}

/// An address that may lie before its array.
template <class Element>
QUADSPARSE_INLINE Element* before(Element* element, std::size_t count) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<Element*>(reinterpret_cast<std::uintptr_t>(element) - count * sizeof(Element));
}

template <class Element>
QUADSPARSE_INLINE Element* line_of(Element* element) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<Element*>(reinterpret_cast<std::uintptr_t>(element) & ~(cache_line - 1));
}

} // namespace quadsparse::detail
