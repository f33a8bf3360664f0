#pragma once

// The operations on one register that xsimd lacks, or does slowly, in some supported version.
// Each has a generic form, and an overload where an instruction measures faster.
// AVX-512 intrinsics take a full mask, since g++ 12 warns about the unmasked ones.

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/simd/arch.hpp>

#include <array>
#include <utility>

namespace quadsparse::detail {

/// The register whose lane i is lane_value(i). Scalar loads: hardware gather is several times slower on Zen.
template <class Batch, callable<std::size_t> Lane, std::size_t... I>
QUADSPARSE_INLINE Batch from_lanes(const Lane& lane_value, std::index_sequence<I...> /*lanes*/) {
    return Batch{lane_value(I)...};
}

template <class Batch, callable<std::size_t> Lane>
QUADSPARSE_INLINE Batch from_lanes(const Lane& lane_value) {
    return from_lanes<Batch>(lane_value, std::make_index_sequence<Batch::size>{});
}

template <std::floating_point Real, architecture Arch>
QUADSPARSE_INLINE auto to_lanes(xsimd::batch<Real, Arch> batch) {
    std::array<Real, xsimd::batch<Real, Arch>::size> values;
    batch.store_unaligned(values.data());
    return values;
}

/// a * b + c, with one rounding wherever the processor can. xsimd 8 leaves that to the compiler for some
/// registers, which may then round two copies of a kernel differently.
template <std::floating_point Real, architecture Arch>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> fused(xsimd::batch<Real, Arch> a, xsimd::batch<Real, Arch> b,
                                                 xsimd::batch<Real, Arch> c) {
    [[maybe_unused]] constexpr bool doubles = std::same_as<Real, double>;
#if XSIMD_WITH_AVX && defined(__FMA__)
    if constexpr (sse_family<Arch> && doubles) {
        return _mm_fmadd_pd(a, b, c);
    } else if constexpr (sse_family<Arch>) {
        return _mm_fmadd_ps(a, b, c);
    } else if constexpr (avx_family<Arch> && doubles) {
        return _mm256_fmadd_pd(a, b, c);
    } else if constexpr (avx_family<Arch>) {
        return _mm256_fmadd_ps(a, b, c);
    }
#endif
#if XSIMD_WITH_AVX512F
    if constexpr (avx512_family<Arch> && doubles) {
        return _mm512_fmadd_pd(a, b, c);
    } else if constexpr (avx512_family<Arch>) {
        return _mm512_fmadd_ps(a, b, c);
    }
#endif
    // Unqualified, since xsimd declares no function on batches for a target with no SIMD.
    return fma(a, b, c);
}

/// Loads floats into a register of doubles.
template <architecture Arch>
QUADSPARSE_INLINE xsimd::batch<double, Arch> load_widened(const float* values) {
#if XSIMD_WITH_SSE2
    if constexpr (sse_family<Arch>) {
        return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(values))));
    }
#endif
#if XSIMD_WITH_AVX
    if constexpr (avx_family<Arch>) {
        return _mm256_cvtps_pd(_mm_loadu_ps(values));
    }
#endif
#if XSIMD_WITH_AVX512F
    if constexpr (avx512_family<Arch>) {
        return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(values));
    }
#endif
    return from_lanes<xsimd::batch<double, Arch>>(
        [&](std::size_t i) { return static_cast<double>(values[i]); });
}

/// In every pair of lanes, takes the pair's lanes First and Second: <1, 0> swaps real and imaginary parts.
template <int First, int Second, std::floating_point Real, architecture Arch>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> shuffle_pairs(xsimd::batch<Real, Arch> batch) {
    [[maybe_unused]] constexpr int doubles = First | Second << 1;
    [[maybe_unused]] constexpr int floats = First | Second << 2 | (First + 2) << 4 | (Second + 2) << 6;
#if XSIMD_WITH_SSE2
    if constexpr (sse_family<Arch> && std::same_as<Real, double>) {
        return _mm_shuffle_pd(batch, batch, doubles);
    } else if constexpr (sse_family<Arch>) {
        return _mm_shuffle_ps(batch, batch, floats);
    }
#endif
#if XSIMD_WITH_AVX
    if constexpr (avx_family<Arch> && std::same_as<Real, double>) {
        return _mm256_shuffle_pd(batch, batch, doubles | doubles << 2);
    } else if constexpr (avx_family<Arch>) {
        return _mm256_shuffle_ps(batch, batch, floats);
    }
#endif
#if XSIMD_WITH_AVX512F
    if constexpr (avx512_family<Arch> && std::same_as<Real, double>) {
        return _mm512_maskz_shuffle_pd(0xFF, batch, batch, doubles * 0x55);
    } else if constexpr (avx512_family<Arch>) {
        return _mm512_maskz_shuffle_ps(0xFFFF, batch, batch, floats);
    }
#endif
    const auto values = to_lanes(batch);
    return from_lanes<xsimd::batch<Real, Arch>>(
        [&](std::size_t i) { return values[i - i % 2 + (i % 2 == 0 ? First : Second)]; });
}

/// Fills each pair of lanes with the two numbers at place(pair).
template <std::floating_point Real, architecture Arch, callable<std::size_t> Place>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> gather_pairs(const Place& place) {
    const auto parts = [&](std::size_t pair) { return reinterpret_cast<const Real*>(place(pair)); };
#if XSIMD_WITH_SSE2
    if constexpr (sse_family<Arch> && std::same_as<Real, double>) {
        return _mm_loadu_pd(parts(0));
    } else if constexpr (sse_family<Arch>) {
        const __m128i low = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(parts(0)));
        return _mm_loadh_pi(_mm_castsi128_ps(low), reinterpret_cast<const __m64*>(parts(1)));
    }
#endif
#if XSIMD_WITH_AVX
    if constexpr (avx_family<Arch> && std::same_as<Real, double>) {
        return _mm256_loadu2_m128d(parts(1), parts(0));
    } else if constexpr (avx_family<Arch>) {
        using half = narrower_arch<Arch>;
        return _mm256_set_m128(gather_pairs<Real, half>([&](std::size_t pair) { return place(pair + 2); }),
                               gather_pairs<Real, half>(place));
    }
#endif
    return from_lanes<xsimd::batch<Real, Arch>>([&](std::size_t i) { return parts(i / 2)[i % 2]; });
}

/// Declared for every architecture, so that generic code can name them.
template <int Half>
void half_of() = delete;
template <class Arch>
void from_halves() = delete;

/// Whether a register is made of two of the narrower architecture's.
template <class Arch>
concept has_halves = avx_family<Arch> || avx512_family<Arch>;

#if XSIMD_WITH_AVX
template <int Half, std::floating_point Real, avx_family Arch>
QUADSPARSE_INLINE xsimd::batch<Real, narrower_arch<Arch>> half_of(xsimd::batch<Real, Arch> batch) {
    if constexpr (std::same_as<Real, double>) {
        return Half == 0 ? _mm256_castpd256_pd128(batch) : _mm256_extractf128_pd(batch, 1);
    } else {
        return Half == 0 ? _mm256_castps256_ps128(batch) : _mm256_extractf128_ps(batch, 1);
    }
}

template <avx_family Arch, std::floating_point Real>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> from_halves(xsimd::batch<Real, narrower_arch<Arch>> low,
                                                       xsimd::batch<Real, narrower_arch<Arch>> high) {
    if constexpr (std::same_as<Real, double>) {
        return _mm256_set_m128d(high, low);
    } else {
        return _mm256_set_m128(high, low);
    }
}
#endif

#if XSIMD_WITH_AVX512F
template <int Half, std::floating_point Real, avx512_family Arch>
QUADSPARSE_INLINE xsimd::batch<Real, narrower_arch<Arch>> half_of(xsimd::batch<Real, Arch> batch) {
    if constexpr (std::same_as<Real, double>) {
        return _mm512_maskz_extractf64x4_pd(0xFF, batch, Half);
    } else {
        return _mm256_castpd_ps(_mm512_maskz_extractf64x4_pd(0xFF, _mm512_castps_pd(batch), Half));
    }
}

template <avx512_family Arch, std::floating_point Real>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> from_halves(xsimd::batch<Real, narrower_arch<Arch>> low,
                                                       xsimd::batch<Real, narrower_arch<Arch>> high) {
    if constexpr (std::same_as<Real, double>) {
        return _mm512_maskz_insertf64x4(0xFF, _mm512_castpd256_pd512(low), high, 1);
    } else {
        return _mm512_castpd_ps(from_halves<Arch, double>(_mm256_castps_pd(low), _mm256_castps_pd(high)));
    }
}
#endif

/// Lane by lane, the candidate where it is smaller or larger, and else the best: a NaN candidate never wins.
/// xsimd's min and max differ in this from one version and one architecture to the next.
template <bool Smaller, std::floating_point Real, architecture Arch>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> better_lanes(xsimd::batch<Real, Arch> best,
                                                        xsimd::batch<Real, Arch> candidate) {
    [[maybe_unused]] constexpr bool doubles = std::same_as<Real, double>;
#if XSIMD_WITH_SSE2
    if constexpr (sse_family<Arch> && doubles) {
        return Smaller ? _mm_min_pd(candidate, best) : _mm_max_pd(candidate, best);
    } else if constexpr (sse_family<Arch>) {
        return Smaller ? _mm_min_ps(candidate, best) : _mm_max_ps(candidate, best);
    }
#endif
#if XSIMD_WITH_AVX
    if constexpr (avx_family<Arch> && doubles) {
        return Smaller ? _mm256_min_pd(candidate, best) : _mm256_max_pd(candidate, best);
    } else if constexpr (avx_family<Arch>) {
        return Smaller ? _mm256_min_ps(candidate, best) : _mm256_max_ps(candidate, best);
    }
#endif
#if XSIMD_WITH_AVX512F
    if constexpr (avx512_family<Arch> && doubles) {
        return Smaller ? _mm512_maskz_min_pd(0xFF, candidate, best)
                       : _mm512_maskz_max_pd(0xFF, candidate, best);
    } else if constexpr (avx512_family<Arch>) {
        return Smaller ? _mm512_maskz_min_ps(0xFFFF, candidate, best)
                       : _mm512_maskz_max_ps(0xFFFF, candidate, best);
    }
#endif
    // Unqualified, since xsimd declares no function on batches for a target with no SIMD.
    return select(Smaller ? candidate < best : candidate > best, candidate, best);
}

} // namespace quadsparse::detail
