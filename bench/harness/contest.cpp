#include "harness/contest.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace bench {
namespace {

/// Long enough for the clock, and for the caches and the branch predictor to settle.
constexpr double turn_seconds = 0.002;
/// What takes longer than this works far outside the caches, and needs no warming.
constexpr double slow_run_seconds = 0.1;
/// A set-up that is quicker than this is timed again, so that a cold start is not held against it.
constexpr double quick_setup_seconds = 0.1;

/// Repeats `run` for at least a turn, and returns the seconds of one call.
double time_turn(const std::function<void()>& run) {
    double elapsed = 0;
    std::size_t calls = 0;
    for (std::size_t batch = 1; elapsed < turn_seconds; batch = calls / 4 + 1) {
        elapsed += seconds_of([&] {
            for (std::size_t call = 0; call < batch; ++call) {
                run();
            }
        });
        calls += batch;
    }
    return elapsed / static_cast<double>(calls);
}

} // namespace

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double measurement::seconds() const {
    std::vector<double> sorted = samples;
    std::sort(sorted.begin(), sorted.end());
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void contest::add(const std::string& name, role kind, const std::function<prepared()>& prepare) {
    if (name != plain_csr && name != plain_read && !wanted_(name + suffix)) {
        return;
    }
    prepared ready;
    double setup = seconds_of([&] { ready = prepare(); });
    if (setup < quick_setup_seconds) {
        ready = {};
        setup = std::min(setup, seconds_of([&] { ready = prepare(); }));
    }
    if (ready.enter) {
        ready.enter();
    }
    if (!(ready.check ? ready.check() : check(ready.run))) {
        throw std::runtime_error(name + suffix + " gave a wrong result");
    }
    measurements_.push_back({name + suffix, kind, ready.bytes, ready.coded, setup, {}});
    contenders_.push_back(std::move(ready));
}

double contest::run_round() {
    return seconds_of([this] {
        for (std::size_t c = 0; c < contenders_.size(); ++c) {
            const prepared& contender = contenders_[c];
            if (contender.enter) {
                contender.enter();
            }
            if (before_call) {
                before_call();
                measurements_[c].samples.push_back(seconds_of(contender.run));
                continue;
            }
            // The first turn brings back the data that the previous contender has evicted.
            const double first = time_turn(contender.run);
            measurements_[c].samples.push_back(first > slow_run_seconds ? first : time_turn(contender.run));
        }
    });
}

} // namespace bench
