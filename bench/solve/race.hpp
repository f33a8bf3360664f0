#pragma once

#include "solve/contender.hpp"

#include <cmath>

namespace bench {

/// Times the contenders on one problem. Every rank takes the same turns.
class race {
public:
    /// No contender gets more than `max_seconds`.
    race(const problem& p, std::vector<contender> all, double max_seconds);

    /// Infinite where none has an answer.
    [[nodiscard]] double best(team side) const;
    [[nodiscard]] double best_peer() const {
        return std::min(best(team::direct_peer), best(team::iterative_peer));
    }
    /// Whether qs::solve ended with no factorisation.
    [[nodiscard]] bool has_only_iterated() const;
    void print() const;

private:
    enum class standing : std::uint8_t { too_slow, wrong, right };

    /// What a contender needs for a right answer.
    struct trial {
        standing result = standing::too_slow;
        double seconds = HUGE_VAL;
        effort needed;
    };

    struct record {
        trial tried;
        std::vector<double> samples;
        attempt last = {};

        [[nodiscard]] double seconds() const;
    };

    void qualify(double max_seconds);
    [[nodiscard]] trial try_out(const contender& own, double limit) const;
    [[nodiscard]] double excess_of(const contender& own, const attempt& result) const;
    void take_turn(std::size_t c);

    const problem& problem_;
    std::vector<contender> all_;
    std::vector<record> records_;
    int rank_ = 0;
    int ranks_ = 1;
};

} // namespace bench
