#include "memory/allocations.hpp"
#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/algorithms/structure/extract.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>
#include <quadsparse/solvers/solve.hpp>

#include <sys/resource.h>

TEST_CASE("where a factor cannot be allocated, solve goes on to iterations", "[memory]") {
    const auto A = test::csr_of(test::diffusion(40, 2, {.shift = -1.01}));
    const std::vector<double> b = test::random_values(1600);
    std::vector<double> x(1600);
    REQUIRE(qs::solve(A, b, x).method == "ldl");
    x.assign(1600, 0);
    test::largest_allocation = 120'000;
    const qs::solve_report report = qs::solve(A, b, x);
    test::largest_allocation = test::usual_largest_allocation;
    CHECK((report.converged && report.method == "minres"));
}

TEST_CASE("a control loop allocates nothing after its first update and solve", "[memory]") {
    const auto bytes_of_step = [](auto F, const qs::csr_matrix<double>& A,
                                  const qs::direct_options& options = {}) {
        const std::vector<double> b = test::random_values(static_cast<std::size_t>(A.rows()));
        std::vector<double> x(b.size());
        const auto step = [&] {
            F.update_values(A, options);
            F.solve(b, x);
        };
        step();
        return test::bytes_allocated_by(step);
    };
    for (const test::sample& s : {test::diffusion(10, 1), test::diffusion(10, 2), test::diffusion(10, 3)}) {
        INFO(s.rows);
        const auto A = test::csr_of(s);
        const auto lower = qs::to_triangle(A, qs::triangle::lower);
        const qs::direct_options shifted{.shifts = std::vector<double>(s.rows, 0.5)};
        CHECK(bytes_of_step(qs::cholesky(A), A) == 0);
        CHECK(bytes_of_step(qs::cholesky(lower), lower, shifted) == 0);
        CHECK(bytes_of_step(qs::ldl(A), A) == 0);
        CHECK(bytes_of_step(qs::ldl(lower, {.pivot_signs = std::vector<int>(s.rows, 1)}), lower, shifted) ==
              0);
        CHECK(bytes_of_step(qs::lu(A), A) == 0);
    }
    const auto K = test::csr_of(test::saddle_point(10, 2));
    CHECK(bytes_of_step(qs::ldl(K), K) == 0);
    const auto small_kkt = test::csr_of(test::dense_sample({{2, 0, 1}, {0, 3, 1}, {1, 1, 0}}));
    CHECK(bytes_of_step(qs::ldl(small_kkt, {.order = {0, 1, 2}, .pivot_signs = {1, 1, -1}}), small_kkt) == 0);
}

TEST_CASE("the memory limit follows ulimit", "[memory]") {
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_AS, &before) == 0);
    const rlimit lower{qs::detail::available_memory() - 4096, before.rlim_max};
    // Nothing may allocate meanwhile: a sanitizer's address space is far above this limit.
    setrlimit(RLIMIT_AS, &lower);
    const std::size_t found = qs::detail::available_memory();
    setrlimit(RLIMIT_AS, &before);
    CHECK(found == lower.rlim_cur);
}
