// A program of its own, since PETSc's ranks must all take the same turns.

#include "solve/contender.hpp"

#include <petscsys.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thread>

namespace bench {
namespace {

constexpr const char* usage =
    R"(usage: [mpirun -n N --bind-to none] quadsparse_bench_solve [--only=TEXT] [--levels] PROBLEM...
Times solves to a true relative residual of 1e-8, set-up included. PETSc runs on N ranks; Eigen and quadsparse on N threads.
  PROBLEM      a Matrix Market file, or KIND:SIDE for a cubic grid, where KIND is
               poisson, rough, anisotropic, convection or elasticity
  --only=TEXT  only contenders with this in their names; it may be repeated
  --levels     also multigrid's levels, its memory, and the time to refresh it
)";

constexpr std::size_t rounds = 5;
/// A contender this many times slower than the fastest of its team takes no more turns.
constexpr double hopeless = 1.6;
/// A peer's estimate of its residual may be a little low. Ours gets no such allowance.
constexpr double peer_allowance = 1.5;

struct record {
    std::vector<double> samples;
    int steps = 0;
    std::string note;

    [[nodiscard]] double seconds() const {
        return samples.empty() ? HUGE_VAL
                               : (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
    }
};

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

class race {
public:
    race(const problem& p, std::vector<contender> all, bool first_rank)
        : problem_(p), all_(std::move(all)), records_(all_.size()), first_rank_(first_rank) {
        for (std::size_t round = 0; round < rounds; ++round) {
            for (std::size_t c = 0; c < all_.size(); ++c) {
                const double limit = shared(hopeless * best(all_[c].side));
                if (shared(round == 0 || (records_[c].seconds() < limit) ? 1 : 0) > 0 &&
                    (first_rank_ || all_[c].on_every_rank)) {
                    take_turn(c, 2 * limit);
                }
            }
        }
    }

    [[nodiscard]] double best(team side) const {
        double least = HUGE_VAL;
        for (std::size_t c = 0; c < all_.size(); ++c) {
            least = all_[c].side == side ? std::min(least, records_[c].seconds()) : least;
        }
        return least;
    }

    void print() const {
        std::printf("\n%s: %d rows, %lld entries\n", problem_.name.c_str(), problem_.A.rows(),
                    static_cast<long long>(problem_.A.nnz()));
        for (std::size_t c = 0; c < all_.size(); ++c) {
            const record& own = records_[c];
            std::printf("  %-30s %5d steps ", all_[c].name.c_str(), own.steps);
            if (own.samples.empty()) {
                std::printf("%13s  %s\n", "no answer", own.note.c_str());
            } else {
                std::printf("%10.1f ms%s %s\n", 1e3 * own.seconds(),
                            own.seconds() == best(all_[c].side) ? "*" : " ", own.note.c_str());
            }
        }
    }

private:
    void take_turn(std::size_t c, double limit) {
        record& own = records_[c];
        try {
            const attempt result = all_[c].solve(limit);
            own.steps = result.steps;
            own.note = result.note;
            if (first_rank_ && problem_.residual_of(result.x) <=
                                   tolerance * (all_[c].side == team::peer ? peer_allowance : 1.001)) {
                own.samples.insert(std::ranges::upper_bound(own.samples, result.seconds), result.seconds);
            } else if (result.seconds > limit) {
                own.note = "stopped, as too slow to win";
            }
        } catch (const std::exception& error) {
            own.note = error.what();
        }
    }

    const problem& problem_;
    std::vector<contender> all_;
    std::vector<record> records_;
    bool first_rank_;
};

struct ratios {
    std::string name;
    double peer_seconds;
    double best;
    double automatic;
};

void print_summary(const std::vector<ratios>& all) {
    std::printf("\n| %-16s | best peer, ms | our best method | qs::solve |\n| --- | ---: | ---: | ---: |\n",
                "speed over the best peer");
    ratios logs{"", 0, 0, 0};
    double count = 0;
    for (const ratios& own : all) {
        std::printf("| %-24s | %13.1f | %15.2f | %9.2f |\n", own.name.c_str(), 1e3 * own.peer_seconds,
                    own.best, own.automatic);
        if (std::isfinite(own.peer_seconds)) {
            logs.best += std::log(own.best);
            logs.automatic += std::log(own.automatic);
            ++count;
        }
    }
    std::printf("| %-24s | %13s | %15.2f | %9.2f |\n", "geometric mean", "", std::exp(logs.best / count),
                std::exp(logs.automatic / count));
}

int run(const std::vector<std::string>& arguments) {
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    std::vector<std::string> wanted;
    std::vector<std::string> problems;
    for (const std::string& argument : arguments) {
        if (argument.starts_with("--only=")) {
            wanted.push_back(argument.substr(argument.find('=') + 1));
        } else if (argument != "--levels") {
            problems.push_back(argument);
        }
    }
    if (problems.empty() ||
        std::ranges::any_of(problems, [](const std::string& name) { return name.starts_with('-'); })) {
        PetscPrintf(PETSC_COMM_WORLD, "%s", usage);
        return std::ranges::count(problems, "--help") > 0 ? 0 : 2;
    }
    std::vector<ratios> summary;
    for (const std::string& name : problems) {
        const problem p = load_problem(name);
        std::vector<contender> all;
        add_ours(p, ranks, all);
        add_petsc(p, all);
        add_eigen(p, ranks, all);
        std::erase_if(all, [&](const contender& c) {
            return !wanted.empty() && std::ranges::none_of(wanted, [&](const std::string& part) {
                return c.name.find(part) != std::string::npos;
            });
        });
        const race result(p, std::move(all), rank == 0);
        const double peer = result.best(team::peer);
        summary.push_back({p.name, peer,
                           peer / std::min(result.best(team::ours), result.best(team::automatic)),
                           peer / result.best(team::automatic)});
        if (rank == 0) {
            result.print();
            if (std::ranges::count(arguments, "--levels") > 0) {
                std::puts(describe_multigrid(p, ranks).c_str());
            }
            std::fflush(stdout);
        }
    }
    if (rank == 0) {
        print_summary(summary);
    }
    return 0;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    PetscCall(PetscInitializeNoArguments());
    int status = 1;
    try {
        status = bench::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "quadsparse_bench_solve: %s\n", error.what());
    }
    PetscCall(PetscOptionsClear(nullptr));
    PetscCall(PetscFinalize());
    return status;
}
