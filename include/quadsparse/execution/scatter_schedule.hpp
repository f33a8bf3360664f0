#pragma once

// Transposed and symmetric products write outside their own rows. This schedule follows from the matrix
// alone, so the order of every sum is the same on any number of threads.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/execution/partition.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The elements of y that one band may write, and the work of the bands before it.
struct footprint {
    std::size_t first;
    std::size_t last;
    std::size_t work_before;
};

/// Neighbouring bands form parts that overlap only their own neighbours, so all even parts can run at once
/// and then all odd ones, with no copy of y. Banded matrices have such a schedule.
class alternating_schedule {
public:
    alternating_schedule() = default;

    /// `bands` ends with one more element, which holds the total work. The schedule stays empty unless each
    /// of its phases can keep `threads` threads busy.
    QUADSPARSE_NOINLINE alternating_schedule(const buffer<footprint>& bands, std::size_t outputs,
                                             std::size_t threads) {
        const std::size_t count = bands.size() - 1;
        buffer<std::size_t> first_from(count + 1, outputs);
        for (std::size_t band = count; band-- > 0;) {
            first_from[band] = std::min<>(first_from[band + 1], bands[band].first);
        }
        const std::size_t max_work = bands[count].work_before / (2 * threads) * 5 / 4;
        std::size_t written = 0;
        for (std::size_t band = 0; band < count;) {
            const std::size_t first = band;
            const std::size_t written_before = written;
            do {
                written = std::max<>(written, bands[band++].last);
            } while (band < count && first_from[band] < written_before);
            const std::size_t work = bands[band].work_before - bands[first].work_before;
            if (work > max_work) {
                parts_.clear();
                return;
            }
            const std::size_t phase_work =
                work + (parts_.size() < 2 ? 0 : parts_[parts_.size() - 2].phase_work);
            parts_.push_back({first, band, first == 0 ? 0 : first_from[first], phase_work});
        }
    }

    [[nodiscard]] bool empty() const { return parts_.empty(); }
    [[nodiscard]] std::size_t bytes() const { return parts_.size() * sizeof(part); }

    /// Calls prepare(first, last) on ranges of y that cover it once, each before any band writes there, and
    /// body(first_band, last_band) for each part.
    void run(int threads, std::size_t outputs, range_action prepare, range_action body) const {
        for (std::size_t phase = 0; phase < 2; ++phase) {
            const auto work_before = [&](std::size_t i) {
                return i == 0 ? 0 : parts_[2 * i - 2 + phase].phase_work;
            };
            for_each_range(threads, (parts_.size() + 1 - phase) / 2, work_before,
                           [&](std::size_t first, std::size_t last) {
                               for (std::size_t p = 2 * first + phase; p < 2 * last; p += 2) {
                                   if (phase == 0) {
                                       prepare(parts_[p].first_output,
                                               p + 2 < parts_.size() ? parts_[p + 2].first_output : outputs);
                                   }
                                   body(parts_[p].first_band, parts_[p].last_band);
                               }
                           });
        }
    }

private:
    struct part {
        std::size_t first_band;
        std::size_t last_band;
        /// Neither this part nor a later one writes before it.
        std::size_t first_output;
        /// Of this part and the earlier ones in its phase.
        std::size_t phase_work;
    };

    buffer<part> parts_;
};

} // namespace quadsparse::detail
