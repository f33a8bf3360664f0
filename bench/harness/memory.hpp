#pragma once

#include <cstddef>
#include <functional>

namespace bench {

/// Bytes a second that this many threads read from an array far larger than the caches.
double memory_bandwidth(int threads);

/// How far `work` raises the resident memory at its peak. 0 on systems that do not tell.
std::size_t peak_memory_of(const std::function<void()>& work);

/// Reads 512 MiB, on the threads whose caches are to forget.
void empty_caches(int threads);

} // namespace bench
