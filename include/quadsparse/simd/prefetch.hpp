#pragma once

#include <quadsparse/core/attributes.hpp>

#include <cstddef>
#include <cstdint>

namespace quadsparse::detail {

/// Asks for the cache line that lies `bytes` after an address. It need not exist.
QUADSPARSE_INLINE void prefetch([[maybe_unused]] const void* address,
                                [[maybe_unused]] std::size_t bytes = 0) {
#if defined(__GNUC__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
#endif
}

} // namespace quadsparse::detail
