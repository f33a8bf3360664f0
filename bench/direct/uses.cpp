// What people do with a factor besides solving.

#include "direct/contender.hpp"
#include "direct/ratios.hpp"
#include "harness/contest.hpp"
#include "harness/stopwatch.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/schur_complement.hpp>

namespace bench {
namespace {

namespace qs = quadsparse;

/// One part in `parts` of the rows: six at a time from all over, or else the last ones.
std::vector<int> kept_rows(int rows, int parts, bool scatters) {
    std::vector<int> kept;
    for (int row = 0; row < rows; ++row) {
        if (scatters ? row / 6 % parts == 0 : row >= rows - rows / parts) {
            kept.push_back(row);
        }
    }
    return kept;
}

double our_complement(const problem& p, const std::vector<int>& kept, std::vector<double>& sums) {
    const stopwatch clock;
    const qs::csr_matrix<double> S = qs::schur_complement(p.A, kept);
    const double seconds = clock.seconds();
    sums = S * std::vector<double>(kept.size(), 1);
    return seconds;
}

/// Prints the medians. Returns the speed over the best peer, or 0 if a peer's result differs from ours.
double race_complements(const problem& p, const std::vector<int>& kept,
                        const std::vector<schur_contender>& all) {
    constexpr int turns = 3;
    const double size =
        std::abs(std::ranges::max(p.A.values(), {}, [](double value) { return std::abs(value); }));
    std::vector<std::vector<double>> seconds(all.size());
    std::vector<std::vector<double>> sums(all.size());
    for (int turn = 0; turn < turns; ++turn) {
        for (std::size_t c = 0; c < all.size(); ++c) {
            seconds[c].push_back(all[c].run(p, kept, sums[c]));
        }
    }
    double best = HUGE_VAL;
    bool agrees = true;
    for (std::size_t c = 0; c < all.size(); ++c) {
        const bool is_same = std::ranges::equal(
            sums[c], sums[0], [&](double a, double b) { return std::abs(a - b) <= 1e-8 * size; });
        std::printf("  %-26s %10.2f ms%s\n", all[c].name.c_str(), 1e3 * median_of(seconds[c]),
                    is_same ? "" : ", with another result");
        agrees = agrees && is_same;
        best = c == 0 ? best : std::min(best, median_of(seconds[c]));
    }
    return agrees ? best / median_of(seconds[0]) : 0;
}

} // namespace

bool compare_schur_complements(const std::vector<std::string>& problems) {
    ratio_table speeds("Schur complement", {"1%, scattered", "5%, scattered", "the last 3%"});
    bool is_right = true;
    for (const std::string& name : problems) {
        const problem p = load_problem(name);
        std::vector<schur_contender> all{{"quadsparse", our_complement}};
        const matrix_class kind = class_of(p);
        add_mumps(kind, all);
        add_pardiso(kind, all);
        std::vector<double> ratios;
        for (const auto& [parts, scatters] :
             {std::pair(100, true), std::pair(20, true), std::pair(33, false)}) {
            const std::vector<int> kept = kept_rows(p.A.rows(), parts, scatters);
            std::printf("%s: %zu of %d rows\n", p.name.c_str(), kept.size(), p.A.rows());
            ratios.push_back(race_complements(p, kept, all));
            is_right = is_right && ratios.back() > 0;
        }
        speeds.add(p.name, ratios);
    }
    speeds.print();
    return is_right;
}

bool compare_half_solves(const std::vector<std::string>& problems) {
    constexpr int turns = 21;
    ratio_table times("over one solve", {"both half solves"}, /*lower_is_better=*/true);
    bool is_right = true;
    for (const std::string& name : problems) {
        const problem p = load_problem(name);
        const qs::cholesky F(p.A);
        std::vector<double> x(p.b.size());
        std::vector<double> y(p.b.size());
        std::vector<double> ratios;
        for (int turn = 0; turn < turns; ++turn) {
            const double whole = seconds_of([&] { F.solve(p.b, x); });
            ratios.push_back(seconds_of([&] { F.solve_lower(p.b, y), F.solve_upper(y, y); }) / whole);
        }
        is_right = is_right && p.residuals_of(y)[1] < 1e-12;
        times.add(p.name, {median_of(ratios)});
    }
    times.print();
    return is_right;
}

} // namespace bench
