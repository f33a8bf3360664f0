#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <sstream>

namespace {

/// The steps to 1e-8, which must be reached.
template <class Value, class Method = decltype(qs::conjugate_gradients)>
int steps_with(const qs::multigrid<Value>& M, const test::sample& s, std::vector<Value> b = {},
               const Method& method = {}) {
    b = b.empty() ? test::random_values<Value>(s.rows) : b;
    std::vector<Value> x(s.rows);
    const qs::solve_report report = method(test::csr_of<Value>(s), b, x, M);
    CHECK(test::relative_residual(s, b, x) < 1.01e-8);
    return report.steps;
}

int multigrid_steps(const test::sample& s, const qs::multigrid_options& options = {}) {
    return steps_with(qs::multigrid(test::csr_of(s), options), s);
}

std::vector<std::vector<double>> plane_motions(std::size_t length, std::size_t height) {
    std::vector<std::vector<double>> motions(3);
    for (std::size_t node = 0; node < length * height; ++node) {
        const std::size_t x = node / height;
        motions[0].insert(motions[0].end(), {1, 0});
        motions[1].insert(motions[1].end(), {0, 1});
        motions[2].insert(motions[2].end(), {-static_cast<double>(node % height), static_cast<double>(x)});
    }
    return motions;
}

} // namespace

TEST_CASE("multigrid's steps hardly grow with the grid", "[multigrid]") {
    for (const test::medium& m : {test::medium{}, test::medium{.across = 1e-3}}) {
        const int small = multigrid_steps(test::diffusion(30, 2, m));
        const int large = multigrid_steps(test::diffusion(300, 2, m));
        CHECK(large <= 16);
        CHECK(2 * large <= 3 * small + 2);
    }
    CHECK(multigrid_steps(test::scaled(test::diffusion(30, 3), -1e-60)) <= 14);
    CHECK(multigrid_steps(test::diffusion(5000, 1)) <= 20);
    const test::sample windy = test::diffusion(100, 2, {.flow = 2});
    CHECK(steps_with(qs::multigrid(test::csr_of(windy)), windy, {}, qs::bicgstab) <= 16);
    const test::sample twisted = test::diffusion(60, 2, {.twist = 0.01});
    CHECK(steps_with(qs::multigrid(test::csr_of<std::complex<double>>(twisted)), twisted) <= 16);
}

TEST_CASE("multigrid uses the block size and the near-null vectors", "[multigrid]") {
    const test::sample s = test::truss(300, 12);
    std::vector<double> b(s.rows);
    b.front() = 1e3;
    b.back() = 1e-3;
    const auto steps = [&](const qs::multigrid_options& options) {
        return steps_with(qs::multigrid(test::csr_of(s), options), s, b);
    };
    qs::multigrid_options options{.block_size = 2, .near_null_vectors = plane_motions(300, 12)};
    const int rigid = steps(options);
    CHECK(rigid <= 20);
    CHECK(steps({.block_size = 2}) > rigid + 5);
    // A vector that adds nothing is left out.
    options.near_null_vectors.push_back(options.near_null_vectors[0]);
    options.near_null_vectors.emplace_back(s.rows);
    CHECK(steps(options) == rigid);

    const auto A = test::csr_of(s);
    CHECK_ERROR(std::invalid_argument, "block size is 7, but must divide the 7200 rows",
                qs::multigrid(A, {.block_size = 7}));
    CHECK_ERROR(std::invalid_argument, "at most 8", qs::multigrid(A, {.block_size = 9}));
    CHECK_ERROR(std::invalid_argument, "has 2 elements", qs::multigrid(A, {.near_null_vectors = {{1, 2}}}));
}

TEST_CASE("multigrid solves a singular system whose b is in its range", "[multigrid]") {
    for (const std::size_t side : {5U, 80U}) {
        const test::sample s = test::diffusion(side, 2, {.walls = false});
        std::vector<double> b(s.rows);
        b.front() = 1;
        b.back() = -1;
        CHECK(steps_with(qs::multigrid(test::csr_of(s)), s, b) <= 16);
    }
}

TEST_CASE("multigrid prints its levels, and follows new values", "[multigrid]") {
    const auto printed = [](const test::sample& s) {
        return (std::ostringstream() << qs::multigrid(test::csr_of(s))).str();
    };
    CHECK(printed(test::diffusion(3, 2)) == "level 0: 9 rows, 33 entries, solved directly\n");
    CHECK(printed(test::diffusion(30, 2, {.shift = 100})) ==
          "level 0: 900 rows, 4380 entries, only smoothed\n");
    CHECK(printed(test::sample{}).empty());
    qs::multigrid M(test::csr_of(test::diffusion(100, 2)));
    CHECK(M.levels() >= 3);
    CHECK_ERROR(std::invalid_argument, "not finite",
                printed(test::dense_sample({{1, std::nan("")}, {0, 1}})));
    const test::sample changed = test::diffusion(100, 2, {.across = 2, .shift = 0.01});
    const int stale = steps_with(M, changed);
    M.update_values(test::csr_of(changed));
    CHECK(steps_with(M, changed) <= multigrid_steps(changed) + 2);
    CHECK(steps_with(M, changed) < stale);
}

TEST_CASE("multigrid's levels stay small on graphs with hubs", "[multigrid]") {
    for (test::sample s :
         {test::frame(3000, 3000), test::random_matrix(8000, 8000, 60'000, test::values::distinct)}) {
        std::ranges::for_each(s.entries, [](test::entry& e) { e.value = -1; });
        s = test::dominant(s, true);
        const qs::multigrid M(test::csr_of(s));
        CHECK(M.levels() > 1);
        CHECK(M.bytes() < 100 * s.entries.size());
        CHECK(steps_with(M, s) <= 30);
    }
}

TEST_CASE("a whole solve with multigrid has the same bits on any number of threads", "[multigrid]") {
    const std::pair<test::sample, qs::multigrid_options> cases[] = {
        {test::diffusion(27, 3, {.across = 0.7, .shift = 0.001}), {}},
        {test::truss(60, 40), {2, plane_motions(60, 40)}}};
    for (const auto& [s, options] : cases) {
        const auto A = test::csr_of(s);
        const std::vector<double> b = test::random_values(s.rows);
        std::vector<double> expected(s.rows);
        REQUIRE(qs::conjugate_gradients(A, b, expected, qs::multigrid(A, options)).converged);
        for (const int threads : {2, 5}) {
            const test::thread_watch watch(true);
            std::vector<double> x(s.rows);
            const qs::parallel policy(threads);
            CHECK(qs::conjugate_gradients(policy, A, b, x, qs::multigrid(policy, A, options)).converged);
            CHECK(watch.reached(threads));
            CHECK(x == expected);
        }
    }
}
