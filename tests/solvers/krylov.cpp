#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/solvers.hpp>

#define ALL_METHODS                                                                                          \
    decltype(qs::conjugate_gradients), decltype(qs::minres), decltype(qs::bicgstab), decltype(qs::gmres)

namespace {

template <class Method>
constexpr bool needs_symmetry =
    std::same_as<Method, decltype(qs::conjugate_gradients)> || std::same_as<Method, decltype(qs::minres)>;

/// A user's own, which keeps count.
struct halving {
    int calls = 0;

    void apply(std::span<const double> r, std::span<double> z) {
        ++calls;
        std::ranges::transform(r, z.begin(), [](double value) { return value / 2; });
    }
};

template <class Value, class Method>
void check_method(const Method& method, const test::sample& s, double tolerance) {
    INFO(s.name);
    const auto A = test::csr_of<Value>(s);
    const std::vector<Value> b = test::random_values<Value>(s.rows);
    const auto check = [&](const auto&... M) {
        std::vector<Value> x = test::random_values<Value>(s.rows, 2);
        std::vector<Value> threaded = x;
        const qs::solve_report report = method(A, b, x, M..., {.tolerance = tolerance, .restart = 7});
        CHECK(report.converged);
        CHECK(report.residual <= tolerance);
        CHECK(std::abs(report.residual - test::relative_residual(s, b, x)) < tolerance / 10);
        const test::thread_watch eager(true);
        CHECK(method(qs::parallel(3), A, b, threaded, M..., {.tolerance = tolerance, .restart = 7}).steps ==
              report.steps);
        CHECK(threaded == x);
    };
    check();
    check(qs::jacobi(A));
    check(qs::gauss_seidel(A));
}

} // namespace

TEMPLATE_TEST_CASE("a Krylov method solves real and complex systems, with the same bits on threads",
                   "[krylov]", ALL_METHODS) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        const test::sample s =
            test::dominant(seed == 0 ? test::grid(60, test::values::distinct) : test::random_sample(seed),
                           needs_symmetry<TestType>);
        check_method<double>(TestType{}, s, 1e-11);
        check_method<float>(TestType{}, s, 1e-4);
        check_method<std::complex<double>>(TestType{}, s, 1e-11);
    }
}

TEMPLATE_TEST_CASE("a Krylov method takes any operator, preconditioner and vectors", "[krylov]",
                   ALL_METHODS) {
    const TestType method{};
    const test::sample s = test::diffusion(150, 2, {.shift = 1});
    const auto A = test::csr_of(s);
    const auto Q = qs::to_qcsr(A);
    const std::vector<double> b = test::random_values(s.rows);
    const auto format_of = [&](const auto& op, auto&&... M) {
        std::vector<double> x(s.rows);
        const qs::solve_report report = THREADED(method(qs::parallel(2), op, b, x, M...));
        CHECK(test::relative_residual(s, b, x) < 1.01e-8);
        return std::string(report.format) + ", " + std::string(report.preconditioner);
    };
    halving own;
    CHECK(format_of(Q, qs::incomplete_cholesky(Q)) == "qcsr, incomplete_cholesky");
    CHECK(format_of(qs::transposed(A), own) == "csr, custom");
    CHECK(own.calls > 5);
    CHECK(format_of(test::coo_of<double>(s, true)) == "coo, none");
    CHECK(format_of(test::csr_of<float>(s), qs::jacobi<double>(test::csr_of<float>(s))) == "csr, jacobi");
    CHECK(format_of([&](std::span<const double> x, std::span<double> y) { qs::multiply(A, x, y); }) ==
          "custom, none");

    std::vector<double> right(2 * s.rows);
    std::vector<double> unknowns(2 * s.rows, 1);
    std::ranges::copy(b, right.begin() + std::ssize(b));
    const qs::dense_view X(unknowns.data(), s.rows, 2, qs::row_major);
    CHECK(method(A, qs::dense_view(right.data(), s.rows, 2, qs::col_major), X).steps > 5);
    std::vector<double> x(s.rows);
    for (std::size_t row = 0; row < s.rows; ++row) {
        x[row] = X(row, 0) == 0 ? X(row, 1) : 0;
    }
    CHECK(test::relative_residual(s, b, x) < 1.01e-8);

    CHECK_ERROR(std::invalid_argument, "the result is 45000 x 1, but A is 22500 x 22500",
                method(A, b, unknowns));
    CHECK_ERROR(std::invalid_argument, "overlap", method(A, x, x));
    CHECK_ERROR(std::invalid_argument, "tolerance is negative", method(A, b, x, {.tolerance = -1}));
    CHECK_ERROR(std::invalid_argument, "but A is 4 x 4",
                method(A, b, x, qs::jacobi(test::csr_of(test::diffusion(2, 2))), {.tolerance = 0}));
}

TEMPLATE_TEST_CASE("a Krylov method names why it ends, and never claims a false success", "[krylov]",
                   ALL_METHODS) {
    const test::sample s = test::diffusion(20, 2);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x;
    const auto ending = [&](const test::sample& system, const std::vector<double>& right,
                            const qs::solve_options& options = {}) {
        x.assign(system.rows, 0);
        qs::solve_report report = TestType{}(test::csr_of(system), right, x, options);
        CHECK(report.converged == (report.reason == qs::solve_reason::converged));
        CHECK(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
        CHECK(report.steps < 1000);
        return report;
    };
    const qs::solve_report limited = ending(s, b, {.max_steps = 5});
    CHECK((limited.reason == qs::solve_reason::step_limit && limited.steps == 5));
    CHECK(std::abs(limited.residual - test::relative_residual(s, b, x)) < 1e-14);

    std::vector<double> seen;
    const auto stop_at_five = [&](int step, double residual) {
        seen.push_back(residual);
        return step < 5;
    };
    CHECK(ending(s, b, {.progress = stop_at_five}).reason == qs::solve_reason::stopped);
    REQUIRE(seen.size() == 5);
    CHECK(std::abs(seen.back() - limited.residual) < 1e-12);

    CHECK(ending(s, b, {.tolerance = 1e-19}).reason == qs::solve_reason::stagnation);
    CHECK(test::relative_residual(s, b, x) < 1e-13);
    CHECK(!ending(test::diffusion(20, 2, {.walls = false}), b).converged);
    CHECK(!ending(test::dense_sample({{0, 0}, {0, 0}}), {1, 1}).converged);

    for (const double bad :
         {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
        test::sample broken = s;
        broken.entries[77].value = bad;
        CHECK(ending(broken, b).reason == qs::solve_reason::not_finite);
        CHECK(ending(s, std::vector<double>(s.rows, bad)).reason == qs::solve_reason::not_finite);
    }
    for (const double scale : {1e-200, 1e200}) {
        const std::vector<double> extreme(s.rows, scale);
        CHECK(ending(s, extreme).converged);
        CHECK(test::relative_residual(s, extreme, x) < 1.01e-8);
    }

    const qs::solve_report zero = TestType{}(test::csr_of(s), std::vector<double>(s.rows), x);
    CHECK((zero.converged && zero.steps == 0 && zero.residual == 0));
    CHECK(x == std::vector<double>(s.rows));
}

TEST_CASE("each method meets the matrices that are hard for it", "[krylov]") {
    const auto reason = [](const auto& method, const test::sample& s, const qs::solve_options& options = {}) {
        std::vector<double> b(s.rows);
        std::vector<double> x(s.rows);
        b[0] = 1;
        return method(test::csr_of(s), b, x, options).reason;
    };
    CHECK(reason(qs::conjugate_gradients, test::diffusion(20, 2, {.shift = -1})) ==
          qs::solve_reason::indefinite);
    CHECK(reason(qs::conjugate_gradients, test::diffusion(20, 2, {.walls = false})) ==
          qs::solve_reason::singular);
    CHECK(reason(qs::conjugate_gradients, test::scaled(test::diffusion(20, 2), -1)) ==
          qs::solve_reason::converged);
    CHECK(reason(qs::conjugate_gradients, test::dense_sample({{0, 1}, {1, 0}})) ==
          qs::solve_reason::indefinite);
    const test::sample cycle = test::dense_sample({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}});
    CHECK(reason(qs::gmres, cycle) == qs::solve_reason::converged);
    CHECK(reason(qs::gmres, cycle, {.restart = 2}) == qs::solve_reason::stagnation);
    CHECK(reason(qs::gmres, test::dense_sample({{1, 1}, {1, 1}})) == qs::solve_reason::singular);
    CHECK(reason(qs::bicgstab, cycle) == qs::solve_reason::converged);
    CHECK(reason(qs::bicgstab, test::dense_sample({{0, 1}, {-1, 0}})) == qs::solve_reason::breakdown);
}

TEST_CASE("minres solves indefinite systems, and finds the least residual of singular ones", "[krylov]") {
    const auto residual_of = []<class Value>(Value /*type*/, const test::sample& s, qs::solve_reason wanted,
                                             const auto&... M) {
        const std::vector<Value> b = test::random_values<Value>(s.rows);
        std::vector<Value> x(s.rows);
        CHECK(qs::minres(test::csr_of<Value>(s), b, x, M...).reason == wanted);
        return test::relative_residual(s, b, x);
    };
    constexpr auto converged = qs::solve_reason::converged;
    const test::sample waves = test::diffusion(20, 2, {.shift = -1.01});
    const test::sample grid = test::diffusion(20, 2);
    CHECK(residual_of(0.0, waves, converged) < 1.01e-8);
    CHECK(residual_of(0.0, waves, converged, qs::multigrid(test::csr_of(grid))) < 1.01e-8);
    CHECK(residual_of(0.0, waves, converged, qs::jacobi(test::csr_of(test::scaled(grid, -1)))) < 1.01e-8);
    CHECK(residual_of(0.0, waves, qs::solve_reason::indefinite,
                      qs::incomplete_lu(test::csr_of(test::diffusion(20, 2, {.shift = -2.5})))) <= 1);
    CHECK(residual_of(0.0, test::saddle_point(20, 2), converged) < 1.01e-8);
    CHECK(residual_of(std::complex(0.0), test::diffusion(20, 2, {.twist = 1, .shift = -1.01}), converged) <
          1.01e-8);

    // A constraint stands twice, with two right-hand sides.
    test::sample twice = test::saddle_point(7, 2);
    twice.entries.insert(twice.entries.end(),
                         {{twice.rows, 0, 1}, {0, twice.rows, 1}, {twice.rows, 1, -2}, {1, twice.rows, -2}});
    twice.cols = ++twice.rows;
    const std::vector<double> c = test::random_values(twice.rows);
    CHECK(std::abs(residual_of(0.0, twice, qs::solve_reason::singular) *
                       std::sqrt(2 * std::inner_product(c.begin(), c.end(), c.begin(), 0.0)) -
                   std::abs(c[49] - c.back())) < 1e-6);

    // What is left of b is its mean.
    const std::vector<double> b = test::random_values(400);
    const double least = std::abs(std::accumulate(b.begin(), b.end(), 0.0)) /
                         std::sqrt(400 * std::inner_product(b.begin(), b.end(), b.begin(), 0.0));
    CHECK(std::abs(residual_of(0.0, test::diffusion(20, 2, {.walls = false}), qs::solve_reason::singular) /
                       least -
                   1) < 1e-6);
}
