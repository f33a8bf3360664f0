// One case for each family of solvers, for a system on which the whole suite would take too long to build.

#if defined(_WIN32)
#include <windows.h>
#endif

#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/spectral.hpp>

#include <numbers>
#include <thread>

TEST_CASE("factors, iterations and fits solve a grid, on a thread that then ends", "[platform]") {
    const test::sample s = test::diffusion(60, 2);
    const auto A = test::csr_of(s);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<std::vector<double>> solutions;
    std::thread([&] {
        const qs::parallel policy(2);
        solutions = {qs::cholesky(policy, A).solve(b),
                     qs::ldl(policy, A).solve(b),
                     qs::lu(policy, A).solve(b),
                     qs::solve(policy, A, b),
                     qs::solve(policy, qs::to_qcsr(A), b, {.max_bytes = 1}),
                     qs::least_squares(policy, A, b)};
    }).join();
    REQUIRE(solutions.size() == 6);
    for (const std::vector<double>& x : solutions) {
        CHECK(test::relative_residual(s, b, x) < 1e-7);
    }
}

TEST_CASE("the lowest mode of a grid has its exact value", "[platform]") {
    const auto modes =
        qs::eigenpairs(test::csr_of(test::diffusion(30, 2)), 1, {.which = qs::spectrum::smallest});
    CHECK(modes.converged);
    CHECK(std::abs(modes.values[0] - (4 - 4 * std::cos(std::numbers::pi / 31))) < 1e-10);
}

TEST_CASE("the system tells how much memory there is", "[platform]") {
    const std::uint64_t bytes = qs::detail::available_memory();
    CHECK(bytes > std::uint64_t{1} << 27);
    CHECK(bytes < std::uint64_t{1} << 46);
}
