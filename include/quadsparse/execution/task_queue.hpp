#pragma once

#include <quadsparse/execution/tasks.hpp>

#include <atomic>

namespace quadsparse::detail {

/// Calls task(thread, index) for each index. Each thread takes the next one once it is free, so a task may
/// wait for earlier ones. Once one has thrown, no more are started.
QUADSPARSE_NOINLINE inline void take_in_turn(int threads, std::size_t count,
                                             function_ref<void(std::size_t, std::size_t)> task) {
    std::atomic<std::size_t> next = 0;
    for_each_task(threads, std::min<>(as_size(threads), count), [&](std::size_t thread) {
        for (std::size_t index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
            try {
                task(thread, index);
            } catch (...) {
                next.store(count, std::memory_order_relaxed);
                throw;
            }
        }
    });
}

/// Lets threads wait until some tasks have ended.
class countdown {
public:
    void start(std::size_t tasks) { left_.store(static_cast<int>(tasks), std::memory_order_relaxed); }

    void count_down() {
        if (left_.fetch_sub(1) == 1) {
            left_.notify_all();
        }
    }

    void wait() const {
        // Most waits end sooner than a thread that sleeps can be woken.
        constexpr int spins = 1 << 16;
        for (int spin = 0, left = 0; (left = left_.load(std::memory_order_acquire)) != 0; ++spin) {
            if (spin >= spins) {
                left_.wait(left);
            }
        }
    }

private:
    std::atomic<int> left_ = 0;
};

} // namespace quadsparse::detail
