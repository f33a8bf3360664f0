#pragma once

#include "direct/contender.hpp"
#include "harness/stopwatch.hpp"

#include <cmath>
#include <functional>

namespace bench {

inline constexpr double tolerance = 1e-8;
/// For the residual with each row divided by its largest entry.
inline constexpr double row_tolerance = 1e-6;
inline constexpr int max_steps = 10'000;

struct attempt {
    /// From the library's own matrix to the answer, set-up included.
    double seconds;
    int steps;
    /// On the first rank.
    std::vector<double> x;
    std::string note = {};
    /// Set by qs::solve.
    bool has_factored = false;
};

/// What a contender is asked for.
struct effort {
    /// It may give up after these.
    double seconds = HUGE_VAL;
    double tolerance = bench::tolerance;
    /// How often its answer has fallen short. A direct solver takes as many steps of refinement.
    int retries = 0;
};

enum class team : std::uint8_t { direct_peer, iterative_peer, ours, automatic };

struct contender {
    std::string name;
    team side;
    std::function<attempt(const effort&)> solve;
    /// Otherwise only the first rank calls it.
    bool on_every_rank = false;
};

void add_ours(const problem& p, matrix_class kind, int threads, std::vector<contender>& all);
void add_direct_peers(const problem& p, matrix_class kind, std::vector<contender>& all);
void add_petsc(const problem& p, matrix_class kind, std::vector<contender>& all);
void add_eigen(const problem& p, matrix_class kind, int threads, std::vector<contender>& all);

/// A line on the time to build a multigrid and to refresh it, and on its memory.
std::string describe_multigrid(const problem& p, int threads);

} // namespace bench
