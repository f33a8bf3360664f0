#include "harness/memory.hpp"

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/execution/partition.hpp>

#include <atomic>
#include <fstream>
#include <memory>
#include <numeric>
#include <string>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace bench {
namespace {

using word_array = quadsparse::detail::buffer<std::uint64_t>;

std::uint64_t sum_of(const word_array& words, int threads) {
    std::atomic<std::uint64_t> sum = 0;
    quadsparse::detail::for_each_range(threads, words.size(), [&](std::size_t first, std::size_t last) {
        // One stream alone would get about two thirds of the bandwidth.
        constexpr std::size_t streams = 4;
        const std::size_t length = (last - first) / streams;
        std::uint64_t own =
            std::accumulate(words.data() + first + streams * length, words.data() + last, std::uint64_t{0});
        for (std::size_t i = first; i < first + length; ++i) {
            for (std::size_t s = 0; s < streams; ++s) {
                own += words[i + s * length];
            }
        }
        sum += own;
    });
    return sum;
}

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

prepared streaming_loop(std::size_t bytes, int threads) {
    const auto words = std::make_shared<word_array>(bytes / sizeof(std::uint64_t), 1);
    return {.run = [words, threads] { sum_of(*words, threads); },
            .bytes = bytes,
            .check = [words, threads] { return sum_of(*words, threads) == words->size(); }};
}

void empty_caches(int threads) {
    static const word_array words(std::size_t{1} << 26, 1);
    sum_of(words, threads);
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
