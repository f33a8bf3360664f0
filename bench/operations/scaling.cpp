// What would limit many cores, counted on a machine that has few.

#include "harness/jobs.hpp"

#include <quadsparse/algorithms/add.hpp>
#include <quadsparse/algorithms/extract.hpp>
#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/convert/to_coo.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <chrono>
#include <cstdio>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;

/// Prints the threads that a product takes of 64, and its work over its longest chain of ranges.
void print_bounds(const char* name, const std::function<void(qs::parallel<>)>& product) {
    std::printf("  %-20s", name);
    for (const int threads : {16, 64}) {
        qs::detail::probe = {.counts_work = true};
        product(qs::parallel(threads));
        std::printf(" bound on %d: %4.1f,", threads,
                    static_cast<double>(qs::detail::probe.work) /
                        static_cast<double>(qs::detail::probe.longest_path));
    }
    std::printf(" takes %d threads\n", std::exchange(qs::detail::probe, {}).widest_team);
}

/// Prints the share of the work that is done outside any team, taking every member to work while the team
/// runs.
void print_serial_share(const char* name, int threads, const std::function<void()>& operation) {
    static std::vector<std::chrono::steady_clock::time_point> marks;
    std::vector<double> shares;
    for (int round = 0; round < 5; ++round) {
        marks.clear();
        qs::detail::probe = {.around_team = [] { marks.push_back(std::chrono::steady_clock::now()); }};
        const double all = seconds_of(operation);
        double in_teams = 0;
        for (std::size_t m = 0; m < marks.size(); m += 2) {
            in_teams += std::chrono::duration<double>(marks[m + 1] - marks[m]).count();
        }
        shares.push_back((all - in_teams) / (all - in_teams + threads * in_teams));
    }
    qs::detail::probe = {};
    std::ranges::sort(shares);
    std::printf("  %-20s serial share: %.1f%%\n", name, 100 * shares[shares.size() / 2]);
}

void print_scaling(const csr& A, int threads) {
    const qs::parallel policy(threads);
    const auto Q = qs::to_qcsr(policy, A);
    std::vector<double> x(static_cast<std::size_t>(A.cols()));
    std::vector<double> y(static_cast<std::size_t>(A.rows()));
    print_bounds("product", [&](qs::parallel<> many) { qs::multiply(many, Q, x, y); });
    print_bounds("transposed", [&](qs::parallel<> many) { qs::multiply(many, qs::transposed(Q), y, x); });
    const auto coo = qs::to_coo(A);
    auto updatable = qs::to_qcsr(policy, A, {.updatable = true});
    csr sum = A;
    print_serial_share("to_qcsr", threads, [&] { static_cast<void>(qs::to_qcsr(policy, A.view())); });
    print_serial_share("to_qcsr from COO", threads, [&] { static_cast<void>(qs::to_qcsr(policy, coo)); });
    print_serial_share("update_values", threads, [&] { updatable.update_values(policy, A); });
    print_serial_share("add", threads, [&] { static_cast<void>(qs::add(policy, 1, A, 2, A)); });
    print_serial_share("add into a pattern", threads, [&] { qs::add(policy, 1, A, 2, A, sum); });
    print_serial_share("pruned", threads, [&] { static_cast<void>(qs::pruned(policy, A, 0.75)); });
}

const job_registration registration{{"scaling", "bounds on the speed-up of many cores, and serial shares",
                                     [](const any_matrix& matrix, int threads, contest&, outcome& result) {
                                         if (const csr* const A = std::get_if<csr>(&matrix);
                                             A != nullptr && threads > 1) {
                                             std::printf("%s, %d threads\n", result.matrix.c_str(), threads);
                                             print_scaling(*A, threads);
                                         }
                                     }}};

} // namespace
} // namespace bench
