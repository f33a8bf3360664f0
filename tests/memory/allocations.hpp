#pragma once

// This program replaces operator new, to count its bytes and to make it fail.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace test {

inline std::atomic<std::size_t> bytes_asked_for = 0;
/// The allocation that finds this at 0 fails.
inline std::atomic<std::int64_t> allocations_left = -1;
inline constexpr std::size_t usual_largest_allocation = std::size_t{1} << 32;
/// Any larger one fails.
inline std::atomic<std::size_t> largest_allocation = usual_largest_allocation;

template <class Action>
std::size_t bytes_allocated_by(const Action& action) {
    bytes_asked_for = 0;
    action();
    return bytes_asked_for;
}

} // namespace test
