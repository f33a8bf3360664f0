// One case for each family of solvers, for the sanitizers and for Windows, where the whole suite would take
// too long to build.

#if defined(_WIN32)
#include <windows.h>
#endif

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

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

TEST_CASE("each Krylov method and each kind of preconditioner runs on threads", "[platform]") {
    const test::sample s = test::diffusion(12, 3);
    const auto A = test::csr_of(s);
    const std::vector<double> b = test::random_values(s.rows);
    const qs::parallel policy(3);
    const auto solves = [&](const auto& method, const auto& M) {
        const test::thread_watch eager(true);
        std::vector<double> x(s.rows);
        return method(policy, A, b, x, M).converged && eager.reached(2) &&
               test::relative_residual(s, b, x) < 1e-7;
    };
    CHECK(solves(qs::conjugate_gradients, qs::multigrid(policy, A)));
    CHECK(solves(qs::minres, qs::jacobi(policy, A)));
    CHECK(solves(qs::bicgstab, qs::incomplete_lu(policy, A)));
    CHECK(solves(qs::gmres, qs::incomplete_lu(policy, A)));
}

TEST_CASE("the largest eigenvalue and singular value of a grid are exact, on threads", "[platform]") {
    const auto A = test::csr_of(test::diffusion(30, 2));
    const double exact = 4 + 4 * std::cos(std::numbers::pi / 31);
    const test::thread_watch eager(true);
    CHECK(std::abs(qs::eigenpairs(qs::parallel(3), A, 3).values[0] - exact) < 1e-10);
    CHECK(std::abs(qs::singular_triplets(qs::parallel(3), A, 3).values[0] - exact) < 1e-10);
    CHECK(eager.reached(2));
}

TEST_CASE("the system tells how much memory there is", "[platform]") {
    const std::uint64_t bytes = qs::detail::available_memory();
    CHECK(bytes > std::uint64_t{1} << 27);
    CHECK(bytes < std::uint64_t{1} << 46);
}
