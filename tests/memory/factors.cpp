#include "memory/allocations.hpp"
#include "support/catch.hpp"
#include "support/systems.hpp"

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
