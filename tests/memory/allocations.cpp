#include "memory/allocations.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

// Out of line, or g++ takes the pairs of new and free for mismatches.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
    test::bytes_asked_for += bytes;
    void* memory = nullptr;
    if (test::allocations_left-- == 0 || bytes > test::largest_allocation ||
        posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof(void*)), bytes) != 0) {
        throw std::bad_alloc();
    }
    return memory;
}

void* operator new(std::size_t bytes) {
    return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return std::malloc(bytes);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    operator delete(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    operator delete(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
    operator delete(memory);
}
