// A program of its own, since PETSc's ranks must all take the same turns.

#include "direct/ratios.hpp"
#include "solve/race.hpp"

#include <quadsparse/io/stream/numbers.hpp>

#include <petscsys.h>

namespace bench {
namespace {

constexpr const char* usage =
    R"(usage: OMP_THREAD_LIMIT=1 OMP_CANCELLATION=true quadsparse_bench_solve [OPTION...] PROBLEM...
       mpirun -n N --bind-to none quadsparse_bench_solve [OPTION...] PROBLEM...
Times solves to a true relative residual of 1e-8, set-up included. The variables are for CHOLMOD and SPRAL.
With N ranks for PETSc, Eigen and quadsparse have N threads, and the direct peers are left out.
  PROBLEM      a Matrix Market file, or a system that docs/matrices.md lists, such as poisson:64
  --only=TEXT  only contenders with this in their names; it may be repeated
  --iterative  leaves the direct peers out
  --limit=N    the seconds after which a peer is stopped (default 20)
  --levels     also multigrid's levels, its memory, and the time to refresh it
)";

struct settings {
    std::vector<std::string> wanted;
    std::vector<std::string> problems;
    int max_seconds = 20;
    bool iterative = false;
    bool levels = false;
    bool is_valid = true;

    explicit settings(const std::vector<std::string>& arguments) {
        for (const std::string& argument : arguments) {
            const std::string value = argument.substr(argument.find('=') + 1);
            if (argument.starts_with("--only=")) {
                wanted.push_back(value);
            } else if (argument.starts_with("--limit=")) {
                is_valid = is_valid && quadsparse::detail::parse_whole(value, max_seconds) && max_seconds > 0;
            } else if (argument == "--iterative") {
                iterative = true;
            } else if (argument == "--levels") {
                levels = true;
            } else {
                is_valid = is_valid && !argument.starts_with('-');
                problems.push_back(argument);
            }
        }
    }
};

std::vector<contender> contenders_for(const problem& p, int ranks, const settings& chosen) {
    const matrix_class kind = class_of(p);
    std::vector<contender> all;
    if (ranks == 1 && !chosen.iterative) {
        add_direct_peers(p, kind, all);
    }
    add_petsc(p, kind, all);
    add_eigen(p, kind, ranks, all);
    add_ours(p, kind, ranks, all);
    std::erase_if(all, [&](const contender& c) {
        return !chosen.wanted.empty() && std::ranges::none_of(chosen.wanted, [&](const std::string& part) {
            return c.name.find(part) != std::string::npos;
        });
    });
    return all;
}

int run(const std::vector<std::string>& arguments) {
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    const settings chosen(arguments);
    if (chosen.problems.empty() || !chosen.is_valid) {
        PetscPrintf(PETSC_COMM_WORLD, "%s", usage);
        return std::ranges::count(arguments, "--help") > 0 ? 0 : 2;
    }
    PetscPrintf(PETSC_COMM_WORLD, "The peers' BLAS is %s\n", blas_name().c_str());
    ratio_table automatic("speed over the best peer", {"qs::solve"});
    ratio_table iterative("over the best iterative peer", {"our best iterative method"});
    for (const std::string& name : chosen.problems) {
        const problem p = load_problem(name);
        const race result(p, contenders_for(p, ranks, chosen), chosen.max_seconds);
        if (std::isfinite(result.best_peer())) {
            automatic.add(p.name, {result.best_peer() / result.best(team::automatic)});
        }
        if (const double peer = result.best(team::iterative_peer); std::isfinite(peer)) {
            iterative.add(p.name, {peer / std::min(result.best(team::ours), result.has_only_iterated()
                                                                                ? result.best(team::automatic)
                                                                                : HUGE_VAL)});
        }
        if (rank == 0) {
            result.print();
            std::printf("  best, in ms: qs::solve %.4g, direct peer %.4g, iterative peer %.4g\n",
                        1e3 * result.best(team::automatic), 1e3 * result.best(team::direct_peer),
                        1e3 * result.best(team::iterative_peer));
            if (chosen.levels) {
                std::puts(describe_multigrid(p, ranks).c_str());
            }
        }
    }
    if (rank == 0) {
        automatic.print();
        iterative.print();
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
