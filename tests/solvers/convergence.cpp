// What `converged` means, for solve() and for each method.

#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/solvers/solvers.hpp>

namespace {

/// qs::solve, called as a Krylov method is.
struct automatic {
    template <class Matrix, class Vector>
    qs::solve_report operator()(const Matrix& A, const Vector& b, Vector& x,
                                const qs::solve_options& options = {}) const {
        return qs::solve(A, b, x, options);
    }
};

#define GENERAL_SOLVERS automatic, decltype(qs::bicgstab), decltype(qs::gmres)
#define ALL_SOLVERS GENERAL_SOLVERS, decltype(qs::conjugate_gradients), decltype(qs::minres)

template <class Value>
struct outcome : qs::solve_report {
    std::vector<Value> x;
};

/// Solves from zero, and checks what holds for every report.
template <class Solver, class Value = double>
outcome<Value> solved(const test::sample& s, const std::vector<Value>& b,
                      const qs::solve_options& options = {}) {
    std::vector<Value> x(s.rows);
    const qs::solve_report report = Solver{}(test::csr_of<Value>(s), b, x, options);
    const double residual = test::relative_residual(s, b, x);
    INFO(qs::name_of(report.reason) << " after " << report.steps << " steps");
    CHECK((report.converged || report.residual <= 1));
    CHECK(std::abs(report.residual - residual) <= 0.04 * std::max(residual, 1e-8));
    if (const double worse = std::max(residual, test::relative_residual(s, b, x, true));
        report.converged && worse > 1.02e-8) {
        // A factor is judged row by row, which the rounding of a large row does not disturb.
        CHECK((worse < 1e-3 || report.steps == 0));
        CHECK(report.backward_error < (sizeof(std::real(Value{})) == sizeof(float) ? 1e-6 : 2e-15));
    }
    return {report, x};
}

test::sample listed(const qs::csr_matrix<double>& A) {
    test::sample s{"listed", static_cast<std::size_t>(A.rows()), static_cast<std::size_t>(A.cols()), {}};
    for (const auto [row, col, value] : qs::entries(A)) {
        s.entries.push_back({static_cast<std::size_t>(row), static_cast<std::size_t>(col), value});
    }
    return s;
}

} // namespace

TEMPLATE_TEST_CASE("large rows do not hide small ones", "[convergence]", ALL_SOLVERS) {
    const outcome two = solved<TestType>(test::dense_sample({{1, 0}, {0, 1e-9}}), {1, 1e-9});
    CHECK((two.converged && test::relative_error(two.x, {1, 1}) < 1e-8));

    // Heat flows between two edges at 300 and 400, which are held by large diagonal entries or by rows of the
    // identity.
    constexpr std::size_t side = 21;
    for (const auto& [coefficient, penalty] : {std::pair{1.0, 1e20}, {1e-9, 1e20}, {1e-9, 1.0}}) {
        INFO(coefficient << ", " << penalty);
        test::sample s = test::scaled(test::diffusion(side, 2, {.walls = false}), coefficient);
        std::vector<double> b(s.rows);
        for (test::entry& e : s.entries) {
            if (e.row == e.col && e.row % side % (side - 1) == 0) {
                e.value += penalty;
                b[e.row] = penalty * (e.row % side == 0 ? 300 : 400);
            }
        }
        const outcome heat = solved<TestType>(s, b);
        CHECK(heat.converged);
        CHECK(std::abs(heat.x[s.rows / 2] - 350) < 1e-2);
        std::ranges::transform(b, b.begin(), [&](double given) { return given == 0 ? 1 : 0; });
        CHECK(solved<TestType>(s, b).converged);
    }
}

TEST_CASE("fixed edges hold in any units", "[convergence]") {
    std::vector<int> edges(200);
    std::vector<double> values(200);
    for (std::size_t k = 0; k < 200; ++k) {
        edges[k] = static_cast<int>(k / 2 * 100 + k % 2 * 99);
        values[k] = k % 2 == 0 ? 300 : 400;
    }
    const qs::dirichlet_plan plan(test::csr_of(test::scaled(test::diffusion(100, 2, {.walls = false}), 1e-9)),
                                  edges);
    std::vector<double> b(10'000);
    plan.lift(b, values);
    const outcome heat = solved<automatic>(listed(plan.matrix()), b);
    CHECK(heat.converged);
    CHECK(std::abs(heat.x[5049] + heat.x[5050] - 700) < 1e-3);
}

TEST_CASE("a thin steel plate counts as symmetric, and converges once only rounding is left",
          "[convergence]") {
    const test::sample free = test::steel_plate(8, 2e-4);
    std::vector<int> edge(54);
    std::iota(edge.begin(), edge.end(), 0);
    const qs::dirichlet_plan plan(test::csr_of(free), edge);
    std::vector<double> b(free.rows);
    b[free.rows - 3] = 1;
    plan.lift(b, std::vector<double>(edge.size()));
    const test::sample s = listed(plan.matrix());
    const outcome bent = solved<automatic>(s, b);
    CHECK((bent.converged && bent.method == "cholesky"));
    CHECK(bent.residual > 1e-8);
    CHECK(bent.steps < 2000);
    CHECK(test::relative_error(bent.x, test::dense_solution(s, b)) < 1e-6);
    CHECK(solved<automatic>(s, b, {.tolerance = 1e-8}).reason == qs::solve_reason::stagnation);
}

TEMPLATE_TEST_CASE("float converges with no options, and a given tolerance is held", "[convergence]",
                   ALL_SOLVERS) {
    const test::sample s = test::diffusion(40, 2);
    std::vector<float> source(s.rows);
    source[0] = 1;
    for (const std::vector<float>& b :
         {std::vector<float>(s.rows, 1), test::random_values<float>(s.rows), source}) {
        const outcome single = solved<TestType>(s, b);
        CHECK(single.converged);
        const outcome wide = solved<TestType>(s, std::vector<double>(b.begin(), b.end()));
        CHECK((single.method != wide.method || single.steps <= 1.3 * wide.steps));
        CHECK(!solved<TestType>(s, b, {.tolerance = 1e-8}).converged);
    }
    // Far from the source, x underflows.
    CHECK(solved<TestType>(test::diffusion(40, 2, {.shift = 100}), source).converged);
}

TEMPLATE_TEST_CASE("an x that is far larger than b is kept if it is right", "[convergence]",
                   GENERAL_SOLVERS) {
    for (const double large : {1e9, 1e14}) {
        const outcome far = solved<TestType>(test::dense_sample({{1, -large}, {0, 1}}), {0, 1});
        CHECK((far.converged && test::relative_error(far.x, {large, 1}) < 1e-8));
    }
}

TEST_CASE("a long rod converges", "[convergence]") {
    const outcome rod = solved<automatic>(test::diffusion(80'000, 1), std::vector<double>(80'000, 1));
    CHECK((rod.converged && rod.steps < 100));
    CHECK(std::abs(rod.x[39'999] / (20'000.0 * 40'001) - 1) < 1e-6);
}

TEMPLATE_TEST_CASE("a system with no solution gets a true residual, no worse than the guess's",
                   "[convergence]", ALL_SOLVERS) {
    CHECK(!solved<TestType>(test::dense_sample({{1, 3}, {3, 9}}), {2, 2}).converged);
    CHECK(!solved<TestType>(test::dense_sample({{0, 0, 3}, {-2, 3, 3}, {0, 0, 6}}), {2, 3, 3}).converged);
    std::mt19937 engine(2);
    int solvable = 0;
    int successes = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<std::vector<double>> a(4, std::vector<double>(3));
        for (std::size_t k = 0; k < 12; ++k) {
            a[k / 3][k % 3] =
                k / 3 == 2 ? 3 * a[0][k % 3] : static_cast<double>(engine() % 7) - (k < 9 ? 3 : -1);
        }
        std::vector<double> b = a.back();
        a.pop_back();
        const test::sample s = test::dense_sample(a);
        CHECK((!solved<TestType>(s, b).converged || b[2] == 3 * b[0]));
        for (std::size_t row = 0; row < 3; ++row) {
            b[row] = a[row][0] + 2 * a[row][1] - 4 * a[row][2];
        }
        if (b != std::vector<double>(3)) {
            ++solvable;
            successes += solved<TestType>(s, b).converged ? 1 : 0;
        }
    }
    // With a solution, the same matrices converge, for the methods that need no symmetry.
    constexpr bool needs_symmetry = std::same_as<TestType, decltype(qs::conjugate_gradients)> ||
                                    std::same_as<TestType, decltype(qs::minres)>;
    CHECK(successes >= (std::same_as<TestType, automatic> ? solvable
                        : needs_symmetry                  ? 1
                                                          : solvable * 9 / 10));
}

TEST_CASE("an ungrounded grid is solved as well as its load allows", "[convergence]") {
    for (const auto& [side, seed] : {std::pair{30U, 1U}, {100U, 2U}, {120U, 3U}, {150U, 4U}}) {
        INFO(side);
        const test::sample s = test::resistors(side, 5, seed);
        std::vector<double> b(s.rows);
        b.front() = 1;
        b.back() = -1;
        const outcome balanced = solved<automatic>(s, b);
        CHECK(balanced.converged);
        CHECK(balanced.attempts[0].preconditioner == (side < 100 ? "gauss_seidel" : "multigrid"));
        std::ranges::for_each(b, [](double& load) { load += 1e-8; });
        const outcome off = solved<automatic>(s, b);
        CHECK(off.reason == qs::solve_reason::singular);
        CHECK(off.residual < 1e-7 * side);
        CHECK(std::abs(off.x.front() - balanced.x.front()) < 100);
    }
}

TEST_CASE("an unused node costs no step", "[convergence]") {
    const auto chain = [](std::size_t unused, bool stored) {
        test::place_map places{{{0, 0}, 1}};
        for (std::size_t i = 0; i + 1 < 180; ++i) {
            const double weight = std::pow(10.0, static_cast<double>(i % 5));
            const std::size_t a = i + (i >= unused ? 1 : 0);
            const std::size_t b = i + (i + 1 >= unused ? 2 : 1);
            places[{a, a}] += weight;
            places[{b, b}] += weight;
            places[{a, b}] = places[{b, a}] = -weight;
        }
        if (stored) {
            places[{unused, unused}] = 0;
        }
        std::vector<double> load(unused > 180 ? 180 : 181);
        load[150 + (unused <= 150 ? 1 : 0)] = 1;
        return solved<automatic>(test::sample_of(load.size(), places), load);
    };
    const outcome whole = chain(SIZE_MAX, false);
    CHECK((whole.converged && whole.steps <= 3));
    for (const auto& [unused, stored] : {std::pair{180U, false}, {77U, false}, {77U, true}}) {
        const outcome gapped = chain(unused, stored);
        CHECK((gapped.converged && gapped.steps == whole.steps && gapped.x[unused] == 0));
    }
}

TEMPLATE_TEST_CASE("the scale of A does not matter", "[convergence]", ALL_SOLVERS) {
    constexpr bool is_general = !std::same_as<TestType, decltype(qs::conjugate_gradients)> &&
                                !std::same_as<TestType, decltype(qs::minres)>;
    for (const float s : {1e-30F, 1e-24F, 1e20F, 1e30F}) {
        INFO(s);
        const test::sample two = test::scaled(
            is_general ? test::dense_sample({{0, 1}, {2, 0}}) : test::dense_sample({{4, -1}, {-1, 1.5}}), s);
        const outcome small = solved<TestType, float>(two, {s, s});
        CHECK((small.converged && test::relative_error(small.x, {0.5, 1}) < 1e-6));
        const test::sample grid = test::scaled(test::diffusion(12, 2), s);
        const std::vector<float> b(grid.rows, s);
        CHECK(solved<TestType>(grid, b).converged);
        if constexpr (!std::same_as<TestType, automatic>) {
            const auto A = test::csr_of<float>(grid);
            std::vector<float> x(grid.rows);
            CHECK(
                TestType{}([&](std::span<const float> in, std::span<float> out) { qs::multiply(A, in, out); },
                           b, x)
                    .converged);
            CHECK(test::relative_residual(grid, b, x) < 1e-4);
        }
    }
    CHECK(solved<TestType>(test::scaled(test::diffusion(12, 2), 1e-200), std::vector<double>(144, 1e-190))
              .converged);
}

TEMPLATE_TEST_CASE("with rows scaled over 30 decades, converged means a small error", "[convergence]",
                   GENERAL_SOLVERS) {
    int successes = 0;
    const auto check = [&]<class Value>(Value /*type*/, unsigned seed, double bound) {
        const std::size_t rows = 3 + seed % 40;
        test::sample s = test::dominant(test::random_matrix(rows, rows, 4 * rows, test::values::distinct));
        const std::vector<double> decades = test::random_values(rows, seed);
        std::vector<Value> b = test::random_values<Value>(rows, seed + 1);
        const auto scale = [&](std::size_t row) { return std::pow(10.0, 15 * decades[row]); };
        for (test::entry& e : s.entries) {
            e.value *= scale(e.row);
        }
        // Otherwise, rounding in the large rows is far more than b.
        const bool solvable = seed % 4 != 0;
        for (std::size_t row = 0; row < rows && solvable; ++row) {
            b[row] *= test::value_as<Value>(scale(row));
        }
        const outcome result = solved<TestType>(s, b);
        CHECK((result.converged ? test::relative_error(result.x, test::dense_solution(s, b)) < bound
                                : !solvable));
        successes += result.converged ? 1 : 0;
    };
    for (unsigned seed = 0; seed < 120; ++seed) {
        INFO(seed);
        check(double{}, seed, 1e-6);
        check(float{}, seed, 1e-4);
        check(std::complex<double>{}, seed, 1e-6);
    }
    CHECK(successes >= (std::same_as<TestType, automatic> ? 360 : 270));
}

TEST_CASE("the backward error is that of the x returned, in any format", "[convergence]") {
    const test::sample s = test::dominant(test::grid(9, test::values::distinct), true);
    const std::vector<double> b = test::random_values(s.rows);
    const auto check = [&](const auto& A) {
        std::vector<double> x(s.rows);
        const qs::solve_report report = qs::conjugate_gradients(A, b, x, {.max_steps = 2});
        std::vector<double> left = b;
        std::vector<double> terms(s.rows);
        for (const test::entry& e : s.entries) {
            left[e.row] -= e.value.real() * x[e.col];
            terms[e.row] += std::abs(e.value.real() * x[e.col]);
        }
        double worst = 0;
        for (std::size_t row = 0; row < s.rows; ++row) {
            worst = std::max(worst, std::abs(left[row]) / (terms[row] + std::abs(b[row])));
        }
        CHECK(std::abs(report.backward_error / worst - 1) < 1e-9);
    };
    const auto A = test::csr_of(s);
    check(A);
    check(qs::transposed(A));
    check(qs::to_qcsr(A));
    check(test::coo_of<double>(s, true));
}
