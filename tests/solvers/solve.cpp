#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/solvers.hpp>

namespace {

/// What solve() ended with, or why it failed. It checks the answer, and that threads change no bit.
template <class Value = double>
std::string choice_for(const test::sample& s, double tolerance = 1e-8) {
    const auto A = test::csr_of<Value>(s);
    const std::vector<Value> b = test::random_values<Value>(s.rows);
    std::vector<Value> x(s.rows);
    std::vector<Value> threaded(s.rows);
    int last_step = 0;
    const qs::solve_report report = qs::solve(
        A, b, x, {.tolerance = tolerance, .progress = [&](int step, double) { return step == ++last_step; }});
    CHECK(report.steps == last_step);
    const test::thread_watch eager(true);
    CHECK(qs::solve(qs::parallel(3), A, b, threaded, {.tolerance = tolerance}).steps == report.steps);
    CHECK(threaded == x);
    if (!report.converged) {
        CHECK(report.steps < 2000);
        return qs::name_of(report.reason);
    }
    CHECK(test::relative_residual(s, b, x) < 1.1 * tolerance);
    return std::string(report.method) + ", " + std::string(report.preconditioner) + ", " +
           std::string(report.format);
}

} // namespace

TEST_CASE("solve picks by the manual's rules", "[solve]") {
    CHECK(choice_for(test::diffusion(25, 3)).starts_with("conjugate_gradients, multigrid"));
    CHECK(choice_for(test::truss(160, 160)).starts_with("conjugate_gradients, multigrid"));
    CHECK(choice_for(test::diffusion(70, 2)) == "conjugate_gradients, incomplete_cholesky, qcsr");
    CHECK(choice_for(test::diffusion(110, 2, {.shift = 10})) ==
          "conjugate_gradients, incomplete_cholesky, csr");
    CHECK(choice_for(test::scaled(test::diffusion(20, 2), -1))
              .starts_with("conjugate_gradients, gauss_seidel"));
    CHECK(choice_for(test::diffusion(25, 3, {.flow = 1})).starts_with("bicgstab, multigrid"));
    CHECK(choice_for(test::diffusion(30, 2, {.flow = 1})).starts_with("bicgstab, incomplete_lu"));
    CHECK(choice_for(test::diffusion(30, 2, {.flow = 1, .shift = 10})) == "bicgstab, jacobi, csr");
    CHECK(choice_for<std::complex<double>>(test::diffusion(30, 2, {.twist = 1}))
              .starts_with("conjugate_gradients"));
    CHECK(choice_for<float>(test::diffusion(25, 3), 1e-4).starts_with("conjugate_gradients, multigrid"));
}

TEST_CASE("solve picks multigrid whatever the grid's width", "[solve]") {
    // Each width is a stride at which about a thousand samples cover the rows.
    for (const std::size_t width : {11U, 12U, 21U}) {
        test::place_map places;
        for (std::size_t row = 0; row < 1000 * width; ++row) {
            places[{row, row}] = 4;
            for (const std::size_t next : {(row + 1) % width > 0 ? row + 1 : SIZE_MAX, row + width}) {
                if (next < 1000 * width) {
                    places[{row, next}] = places[{next, row}] = -1;
                }
            }
        }
        CHECK(
            choice_for(test::sample_of(1000 * width, places)).starts_with("conjugate_gradients, multigrid"));
    }
}

TEST_CASE("a zero that only one triangle stores leaves a matrix symmetric", "[solve]") {
    test::sample s = test::diffusion(10, 2);
    s.entries.insert(s.entries.begin() + 3, {0, 50, 0});
    CHECK(choice_for(s).starts_with("conjugate_gradients"));
}

TEST_CASE("solve falls back, and else names the reason", "[solve]") {
    CHECK(test::contains(choice_for(test::diffusion(12, 2, {.shift = -1})), "incomplete_lu"));
    CHECK(choice_for(test::dense_sample({{0, 1}, {-1, 0}})) == "gmres, none, csr");
    CHECK(choice_for(test::dense_sample({{0, 1, 2}, {0, 0, 0}, {1, 0, 1}})) == "singular");
    CHECK(choice_for(test::diffusion(20, 2, {.walls = false})) == "singular");
    CHECK(choice_for(test::diffusion(25, 3, {.walls = false})) == "singular");
    CHECK(choice_for<float>(test::diffusion(20, 2)) == "stagnation");
    test::sample cycle{"cycle", 3000, 3000, {}};
    for (std::size_t row = 0; row < cycle.rows; ++row) {
        cycle.entries.push_back({row, (row + 1) % cycle.rows, 1});
    }
    CHECK(choice_for(cycle) == "zero diagonal");
    test::sample broken = test::diffusion(25, 3);
    broken.entries[1].value = std::numeric_limits<double>::quiet_NaN();
    CHECK(choice_for(broken) == "not finite");
    for (unsigned seed = 0; seed < 30; ++seed) {
        CHECK(test::contains(choice_for(test::dominant(test::random_sample(seed), seed % 2 == 0)), "csr"));
    }
}

TEST_CASE("on small matrices of whole numbers, solve succeeds exactly where it should", "[solve]") {
    std::mt19937 engine(1);
    const auto draw = [&] { return static_cast<double>(engine() % 5) - 2; };
    for (int trial = 0; trial < 20'000; ++trial) {
        std::vector<std::vector<double>> a(3, std::vector<double>(3));
        for (std::size_t k = 0; k < 9; ++k) {
            a[k / 3][k % 3] = trial % 2 == 0 && k % 3 < k / 3 ? a[k % 3][k / 3] : draw();
        }
        double determinant = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            determinant +=
                a[0][i] * (a[1][(i + 1) % 3] * a[2][(i + 2) % 3] - a[1][(i + 2) % 3] * a[2][(i + 1) % 3]);
        }
        const test::sample s = test::dense_sample(a);
        const std::vector<double> b{1, draw(), draw()};
        std::vector<double> x(3);
        if (qs::solve(test::csr_of(s), b, x).converged ? test::relative_residual(s, b, x) > 2e-7
                                                       : determinant != 0) {
            FAIL_CHECK("trial " << trial << ", determinant " << determinant);
        }
    }
    std::vector<double> x(3);
    CHECK(!qs::solve(test::csr_of(test::dense_sample({{0, 1, 0}, {1, 1, -1}, {-1, 1, 1}})),
                     std::vector<double>{-1, 0, 0}, x)
               .converged);
}

TEST_CASE("a bad column leaves the others solved, and a stop ends all", "[solve]") {
    const auto A = test::csr_of(test::diffusion(10, 2));
    std::vector<double> right(200, 1);
    std::vector<double> unknowns(200);
    const qs::dense_view B(right.data(), 100, 2, qs::col_major);
    const qs::dense_view X(unknowns.data(), 100, 2, qs::col_major);
    int calls = 0;
    CHECK(qs::solve(A, B, X, {.progress = [&](int, double) { return ++calls < 0; }}).reason ==
          qs::solve_reason::stopped);
    CHECK(calls == 1);
    right[0] = std::numeric_limits<double>::quiet_NaN();
    CHECK(qs::solve(A, B, X).reason == qs::solve_reason::not_finite);
    CHECK(test::relative_residual<double>(test::diffusion(10, 2), {right.begin() + 100, right.end()},
                                          {unknowns.begin() + 100, unknowns.end()}) < 1.01e-8);
}

TEST_CASE("solve takes any format, starts from x, and keeps to the step limit", "[solve]") {
    const test::sample s = test::diffusion(30, 2);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    const qs::solve_report limited = qs::solve(test::coo_of<double>(s, true), b, x, {.max_steps = 3});
    CHECK((limited.reason == qs::solve_reason::step_limit && limited.steps == 3));
    CHECK(qs::solve(qs::to_qcsr(test::csr_of(s)), b, x).format == "qcsr");
    CHECK(test::relative_residual(s, b, x) < 1.01e-8);
    const qs::solve_report again = qs::solve(test::csr_of<float>(s), b, x);
    CHECK((again.converged && again.steps == 0));
    CHECK(qs::solve(test::csr_of(s), std::vector<double>(s.rows), x).converged);
    CHECK(x == std::vector<double>(s.rows));
    CHECK_ERROR(std::invalid_argument, "solve: A is 3 x 4, but must be square",
                qs::solve(test::csr_of(test::frame(3, 4)), b, x));
}
