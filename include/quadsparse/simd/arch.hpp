#pragma once

#include <quadsparse/core/concepts.hpp>
#include <quadsparse/core/precompiled.hpp>

// xsimd has functions of these names, which <windows.h> defines as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <xsimd/xsimd.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

#include <cstddef>

namespace quadsparse {

/// Stands where an xsimd architecture tag would, and selects the plain loops.
struct scalar_arch {
    /// Always true.
    static constexpr bool supported() noexcept { return true; }
    /// Its name, for printing.
    static constexpr const char* name() noexcept { return "scalar"; }
};

namespace detail {

/// A tag whose instructions this file is compiled for.
template <class Arch>
concept architecture = Arch::supported();

#if defined(XSIMD_NO_SUPPORTED_ARCHITECTURE)
using default_arch = scalar_arch;
#else
using default_arch = xsimd::default_arch;
#endif

template <>
inline constexpr bool is_listed<default_arch> = true;

/// How many values fit one register; 1 on the scalar path.
template <number Value, architecture Arch>
inline constexpr std::size_t lanes = [] {
    using real = real_of<Value>;
    if constexpr (one_of<real, float, double> && !std::same_as<Arch, scalar_arch>) {
        if constexpr (xsimd::types::has_simd_register<real, Arch>::value) {
            return xsimd::batch<real, Arch>::size * sizeof(real) / sizeof(Value);
        }
    }
    return std::size_t{1};
}();

template <class Arch>
concept sse_family = std::derived_from<Arch, xsimd::sse2>;
template <class Arch>
concept avx_family = std::derived_from<Arch, xsimd::avx>;
template <class Arch>
concept avx512_family = std::derived_from<Arch, xsimd::avx512f>;

/// The architecture with registers of half the width, which every processor with `Arch` also has.
template <architecture Arch>
using narrower_arch = std::conditional_t<
    avx512_family<Arch>,
    std::conditional_t<xsimd::fma3<xsimd::avx2>::supported(), xsimd::fma3<xsimd::avx2>, xsimd::avx2>,
    std::conditional_t<avx_family<Arch>, xsimd::sse4_2, scalar_arch>>;

/// The architecture for registers that are filled or emptied one lane at a time. Joining two halves into
/// 512 bits costs as much as the wider arithmetic saves.
template <architecture Arch>
using gather_arch = std::conditional_t<avx512_family<Arch>, narrower_arch<Arch>, Arch>;

} // namespace detail
} // namespace quadsparse
