// Prints the time of each call that returns its result, over that of the call that takes a new vector.

#include <quadsparse/solvers/solvers.hpp>

#include <chrono>
#include <iostream>

namespace qs = quadsparse;

namespace {

using doubles = std::vector<double>;

/// The median over rounds in which the two take turns. Throws if their results differ.
double time_over(int calls, const std::function<doubles()>& returning,
                 const std::function<doubles()>& taking) {
    if (returning() != taking()) {
        throw std::runtime_error("the two forms differ");
    }
    const auto seconds_of = [&](const std::function<doubles()>& call) {
        const auto start = std::chrono::steady_clock::now();
        for (int k = 0; k < calls; ++k) {
            call();
        }
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    doubles ratios(21);
    std::ranges::generate(ratios, [&] { return seconds_of(returning) / seconds_of(taking); });
    std::ranges::sort(ratios);
    return ratios[ratios.size() / 2];
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): a failure should end the run
    for (const int side : {4, 30, 300}) {
        const auto T = qs::from_diagonals(side, side, {-1, 0, 1}, {-1.0, 2.0, -1.0});
        const auto A = qs::kronecker(T, qs::identity(side)) + qs::kronecker(qs::identity(side), T);
        const doubles b(static_cast<std::size_t>(A.rows()), 1.0);
        const auto multiply_into = [&] {
            doubles y(b.size());
            qs::multiply(A, b, y);
            return y;
        };
        const auto solve_into = [&] {
            doubles x(b.size());
            return qs::solve(A, b, x).converged ? std::move(x) : doubles();
        };
        std::cout << A.rows() << ' '
                  << time_over(
                         2'000'000 / A.rows(), [&] { return A * b; }, multiply_into)
                  << ' '
                  << time_over(1 + 20'000 / A.rows(), [&] { return qs::solve(A, b); }, solve_into) << '\n';
    }
}
