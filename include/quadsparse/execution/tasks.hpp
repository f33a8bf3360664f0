#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/function_ref.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>

namespace quadsparse::detail {

/// Lets a test see the threads that the calling thread's operations ask for.
struct thread_probe {
    /// Small jobs take threads too.
    bool eager = false;
    int widest_team = 1;
};

inline thread_local thread_probe probe;

/// Runs task(0) to task(count - 1) on up to `threads` threads, however many OpenMP grants.
/// Each thread takes the same neighbouring tasks at every call, and so finds their data in its cache.
/// If tasks throw, the first one's exception is rethrown once all have ended.
QUADSPARSE_NOINLINE inline void for_each_task([[maybe_unused]] int threads, std::size_t count,
                                              function_ref<void(std::size_t)> task) {
#if defined(_OPENMP)
    if (threads > 1 && count > 1) {
        const int team = static_cast<int>(std::min<>(as_size(threads), count));
        probe.widest_team = std::max<>(probe.widest_team, team);
        const auto last = static_cast<std::ptrdiff_t>(count);
        std::ptrdiff_t failed = last;
        std::exception_ptr failure;
#pragma omp parallel for schedule(static) num_threads(team)
        for (std::ptrdiff_t index = 0; index < last; ++index) {
            try {
                task(as_size(index));
            } catch (...) {
#pragma omp critical(quadsparse_failure)
                if (index < failed) {
                    failed = index;
                    failure = std::current_exception();
                }
            }
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
        return;
    }
#endif
    for (std::size_t index = 0; index < count; ++index) {
        task(index);
    }
}

} // namespace quadsparse::detail
