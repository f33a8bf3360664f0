#pragma once

// Loads and stores of parts of cache lines. A load across two lines costs two, and far more where they miss
// the first-level cache. Only for AVX-512: its register is a line, and its masks touch nothing outside a row.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/simd/arch.hpp>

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

template <std::floating_point Real>
struct line_ops;

#if XSIMD_WITH_AVX512F
template <>
struct line_ops<float> {
    QUADSPARSE_INLINE static __m512 load(line_mask lanes, const float* p,
                                         __m512 others = _mm512_setzero_ps()) {
        return _mm512_mask_loadu_ps(others, lanes, p);
    }
    QUADSPARSE_INLINE static void store(__m512 values, line_mask lanes, float* p) {
        _mm512_mask_storeu_ps(p, lanes, values);
    }
};

template <>
struct line_ops<double> {
    QUADSPARSE_INLINE static __m512d load(line_mask lanes, const double* p,
                                          __m512d others = _mm512_setzero_pd()) {
        return _mm512_mask_loadu_pd(others, static_cast<__mmask8>(lanes), p);
    }
    QUADSPARSE_INLINE static void store(__m512d values, line_mask lanes, double* p) {
        _mm512_mask_storeu_pd(p, static_cast<__mmask8>(lanes), values);
    }
};
#endif

/// How many elements of its cache line lie before an element.
template <class Element>
QUADSPARSE_INLINE std::size_t place_in_line(const Element* element) {
    return reinterpret_cast<std::uintptr_t>(element) % cache_line / sizeof(Element);
}

/// An address that may lie before its array.
template <class Element>
QUADSPARSE_INLINE Element* before(Element* element, std::size_t count) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<Element*>(reinterpret_cast<std::uintptr_t>(element) - count * sizeof(Element));
}

} // namespace quadsparse::detail
