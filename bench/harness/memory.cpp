#include "harness/memory.hpp"

#include "harness/contest.hpp"

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/execution/partition.hpp>

#include <benchmark/benchmark.h>

#include <fstream>
#include <numeric>
#include <string>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace bench {
namespace {

std::size_t status_bytes(const std::string& key) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != key) {
    }
    std::size_t kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024;
}

} // namespace

double memory_bandwidth(int threads) {
    static const quadsparse::detail::buffer<std::uint64_t> words(std::size_t{1} << 26, 1);
    const double seconds = seconds_of([&] {
        quadsparse::detail::for_each_range(threads, words.size(), [](std::size_t first, std::size_t last) {
            std::uint64_t sum = std::accumulate(words.data() + first, words.data() + last, std::uint64_t{0});
            benchmark::DoNotOptimize(sum);
        });
    });
    return static_cast<double>(quadsparse::detail::bytes_of(words)) / seconds;
}

void empty_caches(int threads) {
    static_cast<void>(memory_bandwidth(threads));
}

std::size_t peak_memory_of(const std::function<void()>& work) {
#if defined(__GLIBC__)
    malloc_trim(0); // Otherwise freed pages would be reused unseen.
#endif
    const bool peak_is_reset = static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
    const std::size_t before = status_bytes("VmRSS:");
    work();
    return peak_is_reset ? std::max(status_bytes("VmHWM:"), before) - before : 0;
}

} // namespace bench
