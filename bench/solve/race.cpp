#include "solve/race.hpp"

#include "direct/ratios.hpp"
#include "harness/trial_run.hpp"

#include <petscsys.h>

#include <thread>

namespace bench {
namespace {

constexpr std::size_t rounds = 5;
/// A contender this many times slower than the fastest of its team takes no more turns.
constexpr double hopeless = 1.6;
/// A team this many times slower than the best peer is not waited for.
constexpr double outclassed = 3;
/// A peer's estimate of its residual may be a little low. Ours gets no such allowance.
constexpr double peer_allowance = 1.5;
constexpr int max_retries = 4;

/// Gives every rank the first one's value. The others sleep meanwhile, and leave their cores to its threads.
double shared(double value) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&value, 1, MPI_DOUBLE, 0, PETSC_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE),
             done == 0;) { // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return value; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

bool is_peer(const contender& own) {
    return own.side == team::direct_peer || own.side == team::iterative_peer;
}

} // namespace

double race::record::seconds() const {
    return samples.empty() ? tried.seconds : median_of(samples);
}

race::race(const problem& p, std::vector<contender> all, double max_seconds)
    : problem_(p), all_(std::move(all)), records_(all_.size()) {
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank_);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks_);
    qualify(max_seconds);
    for (std::size_t round = 0; round < rounds; ++round) {
        for (std::size_t c = 0; c < all_.size(); ++c) {
            // A trial run pays for its pages, which matters to a short one.
            const double limit = hopeless * best(all_[c].side) * (round == 0 && best_peer() < 0.1 ? 2 : 1);
            const bool has_rounds_left = round < 3 || records_[c].seconds() < 1;
            if (shared(records_[c].seconds() < limit && has_rounds_left ? 1 : 0) > 0 &&
                (rank_ == 0 || all_[c].on_every_rank)) {
                take_turn(c);
            }
        }
    }
}

/// All get a short time, and then longer ones until each team has an answer.
void race::qualify(double max_seconds) {
    const double to_convert = 0.005 + 5e-8 * static_cast<double>(problem_.A.nnz());
    for (double limit = ranks_ == 1 ? 2 * to_convert : max_seconds, last = 0; last < max_seconds;
         limit *= 4) {
        for (std::size_t c = 0; c < all_.size(); ++c) {
            const contender& own = all_[c];
            const double useful =
                own.side == team::automatic ? 4 * max_seconds
                : own.side == team::ours
                    ? std::min({max_seconds, hopeless * best(own.side),
                                outclassed * std::min(best(team::iterative_peer), best_peer())})
                    : std::min({max_seconds, hopeless * best(own.side), outclassed * best_peer()});
            if (records_[c].tried.result == standing::too_slow && useful > last) {
                const double seconds = own.side == team::automatic ? useful : std::min(limit, useful);
                records_[c].tried = ranks_ > 1 ? try_out(own, seconds) : trial_run(seconds + to_convert, [&] {
                                                                             return try_out(own, HUGE_VAL);
                                                                         }).value_or(trial{});
            }
        }
        last = limit;
    }
}

/// A peer whose answer falls short gets a lower tolerance, or steps of refinement.
race::trial race::try_out(const contender& own, double limit) const {
    for (effort asked{.seconds = limit}; asked.retries <= (is_peer(own) ? max_retries : 0); ++asked.retries) {
        attempt result{};
        double excess = HUGE_VAL;
        try {
            if (rank_ == 0 || own.on_every_rank) {
                result = own.solve(asked);
                excess = rank_ == 0 ? excess_of(own, result) : 0;
            }
        } catch (const std::exception&) {
            excess = HUGE_VAL;
        }
        if (ranks_ > 1) {
            excess = shared(excess);
            result.seconds = shared(result.seconds);
        }
        if (excess <= 1) {
            return {standing::right, result.seconds, asked};
        }
        if (!(excess < 1 / tolerance) || result.steps >= max_steps || result.seconds > limit) {
            break;
        }
        asked.tolerance /= 1.5 * excess;
    }
    return {standing::wrong, HUGE_VAL, {}};
}

double race::excess_of(const contender& own, const attempt& result) const {
    const auto [plain, by_rows] = problem_.residuals_of(result.x);
    return std::max(plain / (tolerance * (is_peer(own) ? peer_allowance : 1.001)), by_rows / row_tolerance);
}

void race::take_turn(std::size_t c) {
    record& own = records_[c];
    own.last = all_[c].solve(own.tried.needed);
    own.samples.push_back(rank_ > 0 || excess_of(all_[c], own.last) <= 1 ? own.last.seconds : HUGE_VAL);
    own.last.x = {};
}

double race::best(team side) const {
    double least = HUGE_VAL;
    for (std::size_t c = 0; c < all_.size(); ++c) {
        least = all_[c].side == side ? std::min(least, records_[c].seconds()) : least;
    }
    return least;
}

bool race::has_only_iterated() const {
    return std::ranges::none_of(records_, [](const record& own) { return own.last.has_factored; });
}

void race::print() const {
    std::printf("\n%s: %d rows, %lld entries\n", problem_.name.c_str(), problem_.A.rows(),
                static_cast<long long>(problem_.A.nnz()));
    for (std::size_t c = 0; c < all_.size(); ++c) {
        const record& own = records_[c];
        std::printf("  %-32s", all_[c].name.c_str());
        if (own.tried.result != standing::right) {
            std::puts(own.tried.result == standing::wrong ? " no answer" : " stopped, as too slow to win");
        } else if (own.samples.empty()) {
            std::printf(" %10.2f ms  in one run\n", 1e3 * own.seconds());
        } else {
            std::printf(" %10.2f ms%s %5d steps  %s\n", 1e3 * own.seconds(),
                        own.seconds() == best(all_[c].side) ? "*" : " ", own.last.steps,
                        own.last.note.c_str());
        }
    }
    std::fflush(stdout);
}

} // namespace bench
