// Compiled once for each value type, BENCH_VALUE.

#include "demo/solve.hpp"

#include "harness/contest.hpp"

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/solvers/solvers.hpp>

#include <chrono>
#include <iostream>

namespace bench {

template <class Value>
void solve_and_report(const quadsparse::csr_matrix<Value>& A) {
    namespace qs = quadsparse;
    constexpr std::chrono::seconds patience{60};
    std::vector<Value> x(static_cast<std::size_t>(A.cols()));
    std::vector<Value> b(x.size());
    qs::multiply(A, std::vector<Value>(x.size(), 1), b);
    const auto goes_on = [end = std::chrono::steady_clock::now() + patience](auto... /*progress*/) {
        return std::chrono::steady_clock::now() < end;
    };
    std::cout << "\nSolving A x = b with qs::solve, for at most " << patience.count()
              << " s. b is A times a vector of ones." << std::endl;
    qs::solve_report report;
    const double seconds = seconds_of([&] {
        report = qs::solve(qs::parallel{}, A, b, x, {.progress = goes_on, .factor_progress = goes_on});
    });
    std::cout << report << "It took " << seconds << " s.\n";
}

template void solve_and_report(const quadsparse::csr_matrix<BENCH_VALUE>&);

} // namespace bench
