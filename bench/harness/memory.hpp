#pragma once

#include "harness/contest.hpp"

#include <cstddef>
#include <functional>

namespace bench {

/// Sums an array of so many bytes in huge pages, on so many threads.
prepared streaming_loop(std::size_t bytes, int threads);

/// How far `work` raises the resident memory at its peak. 0 on systems that do not tell.
std::size_t peak_memory_of(const std::function<void()>& work);

/// Reads 512 MiB, on the threads whose caches are to forget.
void empty_caches(int threads);

} // namespace bench
