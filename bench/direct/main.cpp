#include "direct/contender.hpp"
#include "direct/ratios.hpp"
#include "harness/contest.hpp"
#include "harness/memory.hpp"
#include "harness/trial_run.hpp"

#include <quadsparse/convert/entries.hpp>

#include <random>

namespace bench {
namespace {

constexpr const char* usage =
    R"(usage: OMP_THREAD_LIMIT=1 OMP_CANCELLATION=true quadsparse_bench_direct [OPTION] PROBLEM...
Times cholesky, ldl or lu, whichever fits the matrix, on one thread beside its peers. The variables are for CHOLMOD and SPRAL.
  PROBLEM      a Matrix Market file, or a system that docs/matrices.md lists, such as solid:20
  --orderings  compares minimum_degree with AMD, and nested_dissection with METIS
  --alone      leaves the peers out
  --threads    compares two threads with one; do not set OMP_THREAD_LIMIT
  --signs      compares ldl's pivot_signs with QDLDL, on KKT systems
  --schur      compares schur_complement with MUMPS and PARDISO
  --halves     compares solve_lower and solve_upper with one solve, on definite matrices
)";

constexpr std::size_t rounds = 5;
/// Seconds from which a call needs no warming, and gets fewer rounds.
constexpr double long_call = 0.2;
constexpr std::size_t long_rounds = 3;
constexpr std::size_t many = 32;
/// A peer that is this many times slower than the fastest at everything takes no more turns.
constexpr double hopeless = 1.5;
/// A peer whose first solve takes this many times as long as the fastest is stopped.
constexpr double outclassed = 8;
constexpr int max_refinements = 3;

enum job : std::uint8_t { first_solve, new_values, one_vector, many_vectors, jobs };

struct record {
    std::array<std::vector<double>, jobs> seconds;
    double megabytes = 0;
    double backward_error = 0;
    int refinements = 0;
    std::string failure;
};

/// The largest |b - A x| / (|A| |x| + |b|) of the vectors, in the infinity norm.
double backward_error_of(const problem& p, std::span<const double> B, std::span<const double> X) {
    const std::size_t rows = p.b.size();
    const auto largest = [](std::span<const double> v) {
        return std::accumulate(v.begin(), v.end(), 0.0, [](double most, double value) {
            return std::abs(value) <= most ? most : std::isnan(value) ? HUGE_VAL : std::abs(value);
        });
    };
    double worst = 0;
    for (std::size_t first = 0; first < B.size(); first += rows) {
        const std::vector<double> r = p.residuals(B.subspan(first, rows), X.subspan(first, rows));
        std::vector<double> sizes(rows);
        quadsparse::detail::for_each_stored(
            p.A, [&](std::size_t row, std::size_t, double value) { sizes[row] += std::abs(value); });
        worst = largest(std::array{worst, largest(r) / (largest(sizes) * largest(X.subspan(first, rows)) +
                                                        largest(B.subspan(first, rows)))});
    }
    return worst;
}

/// A first call may allocate or prepare, and is left out unless it is long. Short calls are timed together.
double repeated_seconds_of(const std::function<void()>& work) {
    const double first = seconds_of(work);
    const int calls = 1 + static_cast<int>(2e-4 / first);
    const auto repeat = [&] {
        for (int call = 0; call < calls; ++call) {
            work();
        }
    };
    return first > long_call ? first : seconds_of(repeat) / calls;
}

void take_turn(const problem& p, const direct_contender& contender, bool is_peer,
               const std::vector<double>& B, double max_backward_error, record& own) try {
    std::vector<double> X(B.size());
    const std::span<double> x(X.data(), p.b.size());
    if (own.seconds[first_solve].empty()) {
        const std::unique_ptr<factorisation> F = contender.make(p);
        own.megabytes = 1e-6 * static_cast<double>(peak_memory_of([&] { F->start(), F->solve(p.b, x); }));
    }
    const std::unique_ptr<factorisation> F = contender.make(p);
    const auto solve = [&] { solve_refined(p, *F, p.b, x, own.refinements); };
    const std::array<std::function<void()>, jobs> runs{[&] { F->start(), solve(); },
                                                       [&] { F->refactor(), solve(); }, solve,
                                                       [&] { solve_refined(p, *F, B, X, own.refinements); }};
    for (std::size_t j = 0; j < jobs; ++j) {
        std::ranges::fill(x, 0);
        own.seconds.at(j).push_back(j == first_solve ? seconds_of(runs.at(j))
                                                     : repeated_seconds_of(runs.at(j)));
        if (own.seconds.at(j).size() == 1) {
            own.backward_error =
                std::max(own.backward_error,
                         j == many_vectors ? backward_error_of(p, B, X) : backward_error_of(p, p.b, x));
        }
    }
    if (own.backward_error > max_backward_error) {
        if (!is_peer || own.refinements == max_refinements) {
            throw std::runtime_error("its backward error is too large");
        }
        own = {{}, 0, 0, own.refinements + 1, {}};
        take_turn(p, contender, is_peer, B, max_backward_error, own);
    }
} catch (const std::exception& error) {
    own = {};
    own.failure = error.what();
}

/// The least median among the contenders from `first` on.
double best_from(const std::vector<record>& records, std::size_t first, std::size_t j) {
    double least = HUGE_VAL;
    for (const record& own : std::span(records).subspan(first)) {
        least = std::min(least, median_of(own.seconds.at(j)));
    }
    return least;
}

bool starts_within(double seconds, const problem& p, const direct_contender& contender) {
    return trial_run(seconds,
                     [&] {
                         try {
                             contender.make(p)->start();
                         } catch (const std::exception&) {
                             return false;
                         }
                         return true;
                     })
        .has_value();
}

/// Ours comes first.
std::vector<record> race(const problem& p, matrix_class kind, const std::vector<direct_contender>& all,
                         bool has_peers) {
    // Each is A times a vector, so that a singular system has a solution too.
    std::vector<double> X(p.b.size() * many);
    std::ranges::generate(
        X, [engine = std::mt19937(1)]() mutable { return std::uniform_real_distribution<>(-1, 1)(engine); });
    std::vector<double> B(X.size());
    for (std::size_t first = 0; first < B.size(); first += p.b.size()) {
        quadsparse::detail::for_each_stored(p.A, [&](std::size_t row, std::size_t col, double value) {
            B[first + row] += value * X[first + col];
        });
    }
    std::vector<record> records(all.size());
    for (std::size_t round = 0;
         round < (best_from(records, 0, first_solve) < long_call ? rounds : long_rounds); ++round) {
        for (std::size_t c = 0; c < all.size(); ++c) {
            bool may_win = round == 0 || c == 0;
            for (std::size_t j = 0; j < jobs; ++j) {
                may_win =
                    may_win || median_of(records[c].seconds.at(j)) < hopeless * best_from(records, 1, j);
            }
            const bool is_peer = has_peers && c > 0;
            if (is_peer && round == 0 &&
                !starts_within(std::min(outclassed * best_from(records, 0, first_solve) + 0.1, 60.0), p,
                               all[c])) {
                records[c].failure = "stopped, as too slow to win";
            }
            if (may_win && records[c].failure.empty()) {
                take_turn(p, all[c], is_peer, B, kind == matrix_class::definite ? 1e-13 : 1e-12, records[c]);
            }
        }
    }
    std::printf("\n%s: %d rows; %s\n  %-26s %10s %10s %10s %10s %8s  backward error\n", p.name.c_str(),
                p.A.rows(),
                kind == matrix_class::definite    ? describe_our_factor(p).c_str()
                : kind == matrix_class::symmetric ? "ldl"
                                                  : "lu",
                "ms", "first", "new values", "1 vector", "32 vectors", "MB");
    for (std::size_t c = 0; c < all.size(); ++c) {
        std::printf("  %-26s", all[c].name.c_str());
        for (const std::vector<double>& seconds : records[c].seconds) {
            std::printf(" %10.4g", 1e3 * median_of(seconds));
        }
        std::printf(" %8.1f  %.0e %s\n", records[c].megabytes, records[c].backward_error,
                    records[c].failure.c_str());
    }
    std::fflush(stdout);
    return records;
}

/// Ours comes first, and CHOLMOD next.
std::vector<direct_contender> contenders_for(matrix_class kind, bool threads, bool alone) {
    std::vector<direct_contender> all{our_factor(kind, threads ? 2 : 1)};
    if (threads) {
        all.push_back(our_factor(kind, 1));
    } else if (!alone) {
        std::ranges::move(direct_peers(kind), std::back_inserter(all));
    }
    return all;
}

int run(std::vector<std::string> problems) {
    const bool orderings = std::erase(problems, "--orderings") > 0;
    const bool alone = std::erase(problems, "--alone") > 0;
    const bool threads = std::erase(problems, "--threads") > 0;
    const bool signs = std::erase(problems, "--signs") > 0;
    const bool schur = std::erase(problems, "--schur") > 0;
    const bool halves = std::erase(problems, "--halves") > 0;
    if (problems.empty() ||
        std::ranges::any_of(problems, [](const std::string& name) { return name.starts_with('-'); })) {
        std::printf("%s", usage);
        return std::ranges::count(problems, "--help") > 0 ? 0 : 2;
    }
    if (orderings) {
        compare_orderings(problems);
        return 0;
    }
    std::printf("The peers' BLAS is %s\n", blas_name().c_str());
    if (schur || halves) {
        return (schur ? compare_schur_complements : compare_half_solves)(problems) ? 0 : 1;
    }
    ratio_table speeds(threads ? "two threads over one" : "speed over the best peer",
                       {"first solve", "new values", "1 vector", "32 vectors"});
    ratio_table memory("ours over CHOLMOD's least", {"peak memory"}, /*lower_is_better=*/true);
    bool has_memory = false;
    bool is_right = true;
    for (const std::string& name : problems) {
        problem p = load_problem(name);
        const matrix_class kind = class_of(p);
        std::vector<direct_contender> all = contenders_for(kind, threads, alone);
        if (signs) {
            regularise(p);
            all = {our_signed_factor()};
            add_qdldl(all);
        }
        const std::vector<record> records = race(p, kind, all, !threads);
        is_right = is_right && records[0].failure.empty();
        std::vector<double> ratios(jobs);
        for (std::size_t j = 0; j < jobs; ++j) {
            ratios[j] = best_from(records, 1, j) / median_of(records[0].seconds.at(j));
        }
        speeds.add(p.name, ratios);
        if (records.size() > 2 && kind == matrix_class::definite) {
            has_memory = true;
            memory.add(p.name, {records[0].megabytes / std::min(records[1].megabytes, records[2].megabytes)});
        }
    }
    if (has_memory) {
        memory.print();
    }
    if (!alone) {
        speeds.print();
    }
    return is_right ? 0 : 1;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    return bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "quadsparse_bench_direct: %s\n", error.what());
    return 1;
}
