#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>

namespace quadsparse::detail {

/// Counts a search's steps and their work, and tells the caller of them.
struct step_counter {
    std::int64_t max_steps;
    const std::function<bool(int, double)>& progress;
    int steps = 0;
    double spent = 0;
    /// The last estimate.
    double residual = 1;
    bool is_stopped = false;

    [[nodiscard]] bool has_ended() const {
        return is_stopped || steps >= std::min<std::int64_t>(max_steps, INT32_MAX);
    }

    /// Returns whether the search goes on.
    bool count(double work) {
        spent += work;
        ++steps;
        is_stopped = is_stopped || (progress && !progress(steps, residual));
        return !has_ended();
    }

    /// For a monitor.
    [[nodiscard]] std::function<bool(double)> factor_progress() {
        if (!progress) {
            return nullptr;
        }
        return [this](double /*share*/) {
            is_stopped = !progress(steps, residual);
            return !is_stopped;
        };
    }
};

} // namespace quadsparse::detail
