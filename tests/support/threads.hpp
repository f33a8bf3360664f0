#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/execution/tasks.hpp>

namespace test {

/// While it lives, watches the threads that this thread's operations ask for.
class thread_watch {
public:
    /// With `eager`, small jobs take threads too.
    explicit thread_watch(bool eager = false) { quadsparse::detail::probe = {.eager = eager}; }
    thread_watch(const thread_watch&) = delete;
    thread_watch& operator=(const thread_watch&) = delete;
    ~thread_watch() { quadsparse::detail::probe = {}; }

    /// Whether one step has run on so many threads, or on the one thread of a build without OpenMP.
    [[nodiscard]] bool reached(int threads) const {
        return quadsparse::detail::probe.widest_team >= quadsparse::parallel(threads).threads();
    }
};

} // namespace test

/// Returns the expression's value, and checks that it took threads to compute.
#define THREADED(...)                                                                                        \
    [&] {                                                                                                    \
        const struct checked_watch : test::thread_watch {                                                    \
            ~checked_watch() {                                                                               \
                CHECK(reached(2));                                                                           \
            }                                                                                                \
        } watch;                                                                                             \
        return __VA_ARGS__;                                                                                  \
    }()
