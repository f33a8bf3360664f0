#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <set>

namespace {

/// What a solve took. Which method it took is left open, so that the rule can change.
struct effort {
    qs::solve_reason reason;
    int steps;
    bool has_factored;

    [[nodiscard]] bool iterates_within(int most) const {
        return reason == qs::solve_reason::converged && !has_factored && steps <= most;
    }
    [[nodiscard]] bool factors_within(int most) const {
        return reason == qs::solve_reason::converged && has_factored && steps <= most;
    }
    [[nodiscard]] bool converges() const { return reason == qs::solve_reason::converged; }
};

/// It checks the answer, and that threads change no bit.
template <class Value = double>
effort effort_for(const test::sample& s, double tolerance = 1e-8) {
    const auto A = test::csr_of<Value>(s);
    const std::vector<Value> b = test::random_values<Value>(s.rows);
    std::vector<Value> x(s.rows);
    std::vector<Value> threaded(s.rows);
    int last_step = 0;
    bool has_factored = false;
    const qs::solve_report report =
        qs::solve(A, b, x,
                  {.tolerance = tolerance,
                   .progress = [&](int step, double) { return step == ++last_step; },
                   .factor_progress =
                       [&](double share) {
                           has_factored = has_factored || share > 0.5;
                           return true;
                       }});
    CHECK(report.steps == last_step);
    const test::thread_watch eager(true);
    CHECK(qs::solve(qs::parallel(3), A, b, threaded, {.tolerance = tolerance}).steps == report.steps);
    CHECK(threaded == x);
    CHECK(report.steps < 2000);
    if (report.converged) {
        CHECK(test::relative_residual(s, b, x) < 1.1 * tolerance);
        CHECK(report.method == report.attempts.back().method);
    }
    return {report.reason, report.steps, has_factored};
}

} // namespace

TEST_CASE("solve ends an easy system in few steps, with no factor", "[solve]") {
    CHECK(effort_for(test::diffusion(25, 3)).iterates_within(35));
    CHECK(effort_for(test::diffusion(125, 2)).iterates_within(15));
    CHECK(effort_for(test::diffusion(25, 3, {.flow = 1})).iterates_within(15));
    CHECK(effort_for<float>(test::diffusion(25, 3), 1e-4).iterates_within(15));
    CHECK(effort_for(test::diffusion(110, 2, {.shift = 10})).iterates_within(15));
    CHECK(effort_for(test::diffusion(30, 2, {.flow = 1, .shift = 10})).iterates_within(15));
    CHECK(effort_for(test::diffusion(16, 3)).iterates_within(40));
    CHECK(effort_for(test::scaled(test::diffusion(16, 3), -1)).iterates_within(40));
    CHECK(effort_for(test::diffusion(25, 3, {.shift = -0.1})).converges());
    CHECK(effort_for<std::complex<double>>(test::diffusion(16, 3, {.twist = 1})).iterates_within(40));
    CHECK(effort_for(test::diffusion(16, 3, {.flow = 1})).iterates_within(40));
}

TEST_CASE("solve wastes few steps on a hard system with a cheap factor", "[solve]") {
    CHECK(effort_for(test::diffusion(10, 2)).factors_within(0));
    CHECK(effort_for(test::truss(160, 160)).factors_within(40));
    CHECK(effort_for(test::truss(200, 5)).factors_within(40));
    CHECK(effort_for(test::diffusion(50, 2, {.shift = -1.01})).factors_within(40));
    CHECK(effort_for(test::saddle_point(30, 2)).factors_within(40));
    CHECK(effort_for(test::diffusion(50, 2, {.flow = 1, .shift = -1.01})).factors_within(40));
    CHECK(effort_for<std::complex<double>>(test::random_system(1, test::symmetry::symmetric, 0, 300))
              .factors_within(40));
}

TEST_CASE("solve tries incomplete LU before a factor that costs far more", "[solve]") {
    // Drift across a junction, with rows that span twelve orders of magnitude.
    constexpr std::size_t side = 24;
    const auto potential = [](std::size_t cell) {
        return 14 * std::tanh(static_cast<double>(6 * (cell % side) + 3 * (cell / side % side)) / side - 5);
    };
    test::place_map places;
    for (const test::entry& e : test::diffusion(side, 3).entries) {
        const double step = potential(e.col) - potential(e.row);
        const double flow = e.row == e.col ? 0 : step == 0 ? 1 : step / std::expm1(step);
        places[{e.row, e.col}] -= flow * std::exp(potential(e.row));
        places[{e.col, e.col}] +=
            (e.row == e.col && e.col % side % (side - 1) == 0 ? 6 : flow) * std::exp(potential(e.col));
    }
    const test::sample s = test::sample_of(side * side * side, places);
    const auto A = test::csr_of(s);
    std::vector<double> x(s.rows);
    const qs::solve_report report = qs::solve(A, qs::multiply(A, test::random_values(s.rows)), x);
    CHECK((report.converged && report.method == "bicgstab"));
}

TEST_CASE("solve factors a matrix that is triangular in another order", "[solve]") {
    constexpr std::size_t rows = 5003;
    test::place_map places;
    for (std::size_t row = 0; row < rows; ++row) {
        for (const std::size_t back : {0U, 1U, 7U, 90U}) {
            places[{row * 1000 % rows, (row - std::min(row, back)) * 1000 % rows}] += back == 0 ? 3.1 : -1;
        }
    }
    const test::sample s = test::sample_of(rows, places);
    const std::vector<double> b = test::random_values(rows);
    std::vector<double> x(rows);
    const qs::solve_report report = qs::solve(test::csr_of(s), b, x);
    CHECK((report.attempts.size() == 1 && report.method == "lu" && test::relative_residual(s, b, x) < 1e-12));
}

TEST_CASE("one entry makes a matrix unsymmetric", "[solve]") {
    for (const std::size_t side : {10U, 60U, 110U}) {
        test::sample s = test::diffusion(side, 2, {.shift = side == 60 ? -1.01 : 0});
        s.entries[s.entries.size() - 2].value *= 3;
        CHECK(effort_for(s).converges());
    }
}

TEMPLATE_TEST_CASE("solve answers random systems of every kind", "[solve]", double, std::complex<double>,
                   float) {
    std::set<std::string_view> methods;
    for (unsigned seed = 0; seed < 60; ++seed) {
        INFO("seed " << seed);
        test::sample s = test::random_system(seed, static_cast<test::symmetry>(seed / 2 % 3),
                                             sizeof(TestType) == 4 ? 1 : 6, 150);
        s = seed % 7 < 2 ? test::dominant(s, seed % 7 == 0) : s;
        const auto A = test::csr_of<TestType>(s);
        std::vector<TestType> b(s.rows);
        std::vector<TestType> x(s.rows);
        qs::multiply(A, test::random_values<TestType>(s.rows), b);
        const qs::solve_report report = qs::solve(A, b, x);
        CHECK(report.converged);
        CHECK(test::relative_residual(s, b, x, true) < (sizeof(TestType) == 4 ? 1e-4 : 1.01e-8));
        methods.insert(report.method);
    }
    CHECK(methods.size() >= 4);
}

TEST_CASE("a singular system that has a solution gets one", "[solve]") {
    // A tree's adjacency matrix, whose leaves depend on each other; a skew-symmetric matrix of odd size; and
    // a flow with no walls.
    test::place_map tree;
    test::place_map skew;
    for (std::size_t node = 1; node < 1001; ++node) {
        tree[{node, node / 5}] = tree[{node / 5, node}] = 1;
        skew[{node, node - 1}] = -(skew[{node - 1, node}] = 1 + 0.1 * static_cast<double>(node % 7));
    }
    for (const test::sample& s : {test::sample_of(1001, tree), test::sample_of(1001, skew),
                                  test::diffusion(40, 2, {.flow = 1, .walls = false})}) {
        const auto A = test::csr_of(s);
        std::vector<double> b(s.rows);
        std::vector<double> x(s.rows);
        qs::multiply(A, test::random_values(s.rows), b);
        CHECK(qs::solve(A, b, x).converged);
        CHECK(test::relative_residual(s, b, x) < 1.01e-8);
        CHECK(std::ranges::all_of(x, [](double value) { return std::abs(value) < 1e4; }));
        x.assign(s.rows, 0);
        CHECK(qs::solve(A, test::random_values(s.rows), x).reason == qs::solve_reason::singular);
        CHECK(std::ranges::all_of(x, [](double value) { return std::abs(value) < 1e10; }));
    }
}

TEST_CASE("a singular unsymmetric system is solved exactly where it has a solution", "[solve]") {
    std::vector<double> y(3);
    CHECK(qs::solve(test::csr_of(test::dense_sample({{1, -1, 0}, {-2, 5, -3}, {0, -1, 1}})),
                    std::vector{1.0, -2.0, 1e-5}, y)
              .reason == qs::solve_reason::singular);
    CHECK(std::abs(y[0]) < 1e6);
    std::mt19937 engine(1);
    for (std::size_t trial = 0; trial < 300; ++trial) {
        INFO(trial);
        const std::size_t rows = 2 + trial % 30;
        test::place_map places;
        for (std::size_t k = 0; k < 2 * rows; ++k) {
            const std::size_t row = engine() % rows;
            places[{row, engine() % rows}] += static_cast<double>(1 + k % 3);
        }
        const test::sample s = test::sample_of(rows, places);
        std::vector<double> b(rows);
        std::vector<double> x(rows);
        qs::multiply(test::csr_of(s), test::random_values(rows), b);
        CHECK(qs::solve(test::csr_of(s), b, x).converged);
        CHECK(test::relative_residual(s, b, x) < 1.01e-8);
    }
}

TEST_CASE("solve takes few steps whatever the grid's width", "[solve]") {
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
        CHECK(effort_for(test::sample_of(1000 * width, places)).steps <= 20);
    }
}

TEST_CASE("rounding in float leaves a complex matrix Hermitian or symmetric for a factor in double",
          "[solve]") {
    for (const bool is_hermitian : {true, false}) {
        test::sample s{"rounded", 30, 30, {}};
        for (std::size_t row = 0; row < s.rows; ++row) {
            s.entries.push_back({row, row, {4, is_hermitian ? 1e-7 : 1}});
            if (row > 0) {
                s.entries.push_back({row, row - 1, {-1, 0.5}});
                s.entries.push_back({row - 1, row, {-1 - 0x1p-23, is_hermitian ? -0.5 : 0.5}});
            }
        }
        CHECK(effort_for<std::complex<float>>(s, 1e-5).factors_within(0));
    }
}

TEST_CASE("a zero that only one triangle stores leaves a matrix symmetric", "[solve]") {
    test::sample s = test::diffusion(10, 2);
    s.entries.insert(s.entries.begin() + 3, {0, 50, 0});
    std::vector<double> x(s.rows);
    CHECK(qs::solve(test::csr_of(s), test::random_values(s.rows), x).method != "lu");
}

TEST_CASE("solve names the reason of a failure", "[solve]") {
    CHECK(effort_for(test::dense_sample({{0, 1}, {-1, 0}})).converges());
    CHECK(effort_for(test::dense_sample({{0, 1, 2}, {0, 0, 0}, {1, 0, 1}})).reason ==
          qs::solve_reason::singular);
    CHECK(effort_for(test::diffusion(20, 2, {.walls = false})).reason == qs::solve_reason::singular);
    CHECK(effort_for(test::diffusion(25, 3, {.walls = false})).reason == qs::solve_reason::singular);
    CHECK(effort_for<float>(test::diffusion(20, 2)).reason == qs::solve_reason::stagnation);
    test::sample cycle{"cycle", 3000, 3000, {}};
    for (std::size_t row = 0; row < cycle.rows; ++row) {
        cycle.entries.push_back({row, (row + 1) % cycle.rows, 1});
    }
    CHECK(effort_for(cycle).converges());
    test::sample broken = test::diffusion(25, 3);
    broken.entries[1].value = std::numeric_limits<double>::quiet_NaN();
    CHECK(effort_for(broken).reason == qs::solve_reason::not_finite);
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
    const test::sample s = test::diffusion(10, 3);
    const auto A = test::csr_of(s);
    std::vector<double> right(2000, 1);
    std::vector<double> unknowns(2000);
    const qs::dense_view B(right.data(), 1000, 2, qs::col_major);
    const qs::dense_view X(unknowns.data(), 1000, 2, qs::col_major);
    int calls = 0;
    CHECK(qs::solve(A, B, X, {.progress = [&](int, double) { return ++calls < 0; }, .max_bytes = 1}).reason ==
          qs::solve_reason::stopped);
    CHECK(calls == 1);
    right[0] = std::numeric_limits<double>::quiet_NaN();
    CHECK(qs::solve(A, B, X).reason == qs::solve_reason::not_finite);
    CHECK(test::relative_residual<double>(s, {right.begin() + 1000, right.end()},
                                          {unknowns.begin() + 1000, unknowns.end()}) < 1.01e-8);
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

TEST_CASE("diffusion on a large tree takes no iteration, since its factor has no fill", "[solve]") {
    constexpr int nodes = 20'000;
    qs::coo_matrix<double> tree(nodes, nodes);
    tree.add(0, 0, 1.0);
    for (int node = 1; node < nodes; ++node) {
        qs::add_block(tree, {std::max(0, node - 1 - node % 3), node}, std::array{1.0, -1.0, -1.0, 1.0});
    }
    const std::vector<double> b(nodes, 1.0);
    std::vector<double> x(nodes);
    const qs::solve_report report = qs::solve(tree, b, x);
    CHECK((report.converged && report.steps == 0));
    // The whole load leaves through the root.
    CHECK(std::abs(x[0] / nodes - 1) < 1e-8);
}
