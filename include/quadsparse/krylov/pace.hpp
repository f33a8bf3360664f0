#pragma once

#include <quadsparse/core/buffer.hpp>

#include <algorithm>
#include <cmath>

namespace quadsparse::detail {

/// Foresees a method's steps from its residuals so far.
class pace {
public:
    /// Returns whether it is time for a new forecast.
    bool add(double residual) {
        residuals_.push_back(residual);
        const bool is_due = residuals_.size() >= next_look_;
        next_look_ += is_due ? 1 + next_look_ / 8 : 0;
        return is_due;
    }

    [[nodiscard]] double steps() const { return static_cast<double>(residuals_.size()); }

    /// Mostly from the later half of the steps. The pace is expected to slow by the factor `slowing`.
    [[nodiscard]] double steps_left(double tolerance, double slowing) const {
        const std::size_t half = residuals_.size() / 2;
        const auto lowest_before = [&](std::size_t end) {
            return *std::min_element(&residuals_[end - 1 - half / 2], residuals_.data() + end);
        };
        const double now = lowest_before(residuals_.size());
        // A pause after much progress often ends.
        const double fall =
            std::max<>(std::log(lowest_before(residuals_.size() - half) / now) / static_cast<double>(half),
                       0.35 * std::log(residuals_[0] / now) / steps());
        const double left = slowing * std::max<>(std::log(now / tolerance), 0.0);
        return left < reach * steps() * fall ? left / fall : reach * steps();
    }

    /// No forecast goes beyond so many times the steps so far.
    static constexpr double reach = 12;

private:
    buffer<double> residuals_;
    std::size_t next_look_ = 3;
};

} // namespace quadsparse::detail
