#pragma once

#include "solve/problems.hpp"

#include <chrono>
#include <functional>

namespace bench {

inline constexpr double tolerance = 1e-8;
inline constexpr int max_steps = 10'000;

class stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct attempt {
    /// From the library's own matrix to the answer, set-up included.
    double seconds;
    int steps;
    /// On the first rank.
    std::vector<double> x;
    std::string note = {};
};

enum class team : std::uint8_t { peer, ours, automatic };

struct contender {
    std::string name;
    team side;
    /// It may give up after the seconds that it is given.
    std::function<attempt(double)> solve;
    /// Otherwise only the first rank calls it.
    bool on_every_rank = false;
};

void add_ours(const problem& p, int threads, std::vector<contender>& all);
void add_petsc(const problem& p, std::vector<contender>& all);
void add_eigen(const problem& p, int threads, std::vector<contender>& all);

/// A line on the time to build a multigrid and to refresh it, and on its memory.
std::string describe_multigrid(const problem& p, int threads);

} // namespace bench
