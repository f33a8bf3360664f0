#pragma once

#include <quadsparse/simd/pack.hpp>

namespace quadsparse::detail {

/// For registers of SSE and AVX. Of every 16 bytes, it takes the even lanes of a and then those of b, or with
/// `Odd` the others.
template <bool Odd, std::floating_point Real, architecture Arch>
QUADSPARSE_INLINE xsimd::batch<Real, Arch> every_other_lane(xsimd::batch<Real, Arch> a,
                                                            xsimd::batch<Real, Arch> b) {
#if XSIMD_WITH_AVX
    if constexpr (avx_family<Arch> && std::same_as<Real, double>) {
        return _mm256_shuffle_pd(a, b, Odd ? 0xF : 0);
    } else if constexpr (avx_family<Arch>) {
        return _mm256_shuffle_ps(a, b, Odd ? 0xDD : 0x88);
    }
#endif
#if XSIMD_WITH_SSE2
    if constexpr (sse_family<Arch> && std::same_as<Real, double>) {
        return _mm_shuffle_pd(a, b, Odd ? 3 : 0);
    } else if constexpr (sse_family<Arch>) {
        return _mm_shuffle_ps(a, b, Odd ? 0xDD : 0x88);
    }
#endif
}

template <class Pack>
concept real_sse_or_avx_register =
    std::floating_point<typename Pack::value_type> &&
    (sse_family<typename Pack::batch::arch_type> || avx_family<typename Pack::batch::arch_type>);

/// Gathers from p and from p + 1, with one load for both where a register allows that.
template <class Pack, number Value, integer Index>
QUADSPARSE_INLINE void gather_neighbours(const Value* p, const Index* indices, Pack& left, Pack& right) {
    if constexpr (requires { left.low; }) {
        gather_neighbours(p, indices, left.low, right.low);
        gather_neighbours(p, indices + Pack::size / 2, left.high, right.high);
    } else if constexpr (real_sse_or_avx_register<Pack>) {
        constexpr std::size_t together = 8 / sizeof(Value);
        const auto pairs_from = [&](std::size_t first) QUADSPARSE_INLINE_LAMBDA {
            return gather_pairs<Value, typename Pack::batch::arch_type>([&](std::size_t pair) {
                return p + index_at(indices, first + pair + pair / together * together);
            });
        };
        const typename Pack::batch a = pairs_from(0);
        const typename Pack::batch b = pairs_from(together);
        left = {every_other_lane<false>(a, b)};
        right = {every_other_lane<true>(a, b)};
    } else {
        left = Pack::gather(p, indices);
        right = Pack::gather(p + 1, indices);
    }
}

} // namespace quadsparse::detail
