#pragma once

#include <quadsparse/core/attributes.hpp>

#include <cstddef>
#include <cstdint>

namespace quadsparse::detail {

/// An array of fewer bytes is taken to be in some cache, where asking ahead for it only costs.
inline constexpr std::size_t cached_bytes = std::size_t{8} << 20;

/// Asks for the cache line that lies `bytes` after an address. It need not exist.
QUADSPARSE_INLINE void prefetch([[maybe_unused]] const void* address,
                                [[maybe_unused]] std::size_t bytes = 0) {
#if defined(__GNUC__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
#endif
}

/// The same pointer. The compiler then adds offsets to it, and does not keep a base of its own for each.
template <class Element>
QUADSPARSE_INLINE Element* in_register(Element* pointer) {
#if defined(__GNUC__)
    asm("" : "+r"(pointer));
#endif
    return pointer;
}

} // namespace quadsparse::detail
