#pragma once

#include <chrono>
#include <csignal>
#include <iostream>

inline volatile std::sig_atomic_t is_interrupted = 0;

/// A progress function that prints twice a second, and stops the search at Ctrl-C.
inline auto search_progress() {
    using clock = std::chrono::steady_clock;
    static_cast<void>(std::signal(SIGINT, [](int) { is_interrupted = 1; }));
    return [shown = clock::now()](int step, double residual) mutable {
        if (clock::now() > shown + std::chrono::milliseconds(500)) {
            shown = clock::now();
            std::cout << "step " << step << ": residual " << residual << std::endl;
        }
        return is_interrupted == 0;
    };
}
