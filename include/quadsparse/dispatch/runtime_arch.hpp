#pragma once

#include <quadsparse/simd/arch.hpp>

namespace quadsparse {

/// Stands where an xsimd architecture tag would, in a target that quadsparse_add_dispatch() has prepared.
/// Products then use the best of the compiled instruction sets that the processor and the system support.
struct runtime_arch {
    /// Always true.
    static constexpr bool supported() noexcept { return true; }

    /// The instruction set in use. The first call, or the first product, picks it for good.
    /// Throws std::invalid_argument if QUADSPARSE_ARCH names one that is unknown or cannot run here.
    [[nodiscard]] static const char* name();
};

namespace detail {

#if defined(QUADSPARSE_DISPATCH)
template <architecture Arch>
inline constexpr bool is_linked = true;
#else
template <architecture Arch>
inline constexpr bool is_linked = !std::same_as<Arch, runtime_arch>;
#endif

/// The instructions for whatever is not dispatched.
template <architecture Arch>
using baseline_of = std::conditional_t<std::same_as<Arch, runtime_arch>, default_arch, Arch>;

} // namespace detail
} // namespace quadsparse
