#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/simd/arch.hpp>

#include <cstddef>
#include <cstdint>

namespace quadsparse::detail {

/// An array of fewer bytes is taken to be in some cache, where asking ahead for it only costs.
inline constexpr std::size_t cached_bytes = std::size_t{8} << 20;

/// The numbers are the compiler's.
enum class cache_level : std::uint8_t { second = 2, first = 3 };

/// Asks for the cache line that lies `bytes` after an address. It need not exist.
template <cache_level Level = cache_level::first>
QUADSPARSE_INLINE void prefetch([[maybe_unused]] const void* address,
                                [[maybe_unused]] std::size_t bytes = 0) {
#if defined(__GNUC__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0,
                       static_cast<int>(Level));
#endif
}

/// Asks ahead for a line of a stream. It goes to the second-level cache: a request for the first would hold
/// one of the few buffers that loads wait in. A core with AVX-512 gains from a whole page, where its own
/// prefetcher stops. On a narrower one, a request from that far ahead can be slower than none.
template <architecture Arch>
QUADSPARSE_INLINE void prefetch_stream(const void* address, std::size_t bytes = 0) {
    constexpr std::size_t ahead = avx512_family<Arch> ? 4096 : 512;
    prefetch<cache_level::second>(address, ahead + bytes);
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
