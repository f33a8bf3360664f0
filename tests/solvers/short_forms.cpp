#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/least_squares.hpp>

#include <sstream>

namespace short_forms {

using complex = std::complex<double>;
using doubles = std::vector<double>;

static_assert(std::derived_from<qs::solve_error, std::runtime_error> &&
              std::is_nothrow_copy_constructible_v<qs::solve_error>);
static_assert(std::constructible_from<qs::lu<double>, qs::csr_matrix<float>> &&
              !std::constructible_from<qs::lu<float>, qs::csr_matrix<double>>);

template <class Action>
static qs::solve_report report_thrown_by(const Action& action) {
    try {
        static_cast<void>(action());
    } catch (const qs::solve_error& error) {
        return error.report();
    }
    FAIL("nothing was thrown");
    return {};
}

template <class Value>
static void check_returned_solutions(const test::sample& s) {
    const auto A = test::csr_of(s);
    const std::vector<Value> b = test::random_values<Value>(s.rows);
    const std::vector<test::exact> expected = test::dense_solution(s, b);
    const auto check = [&](const auto& x) { CHECK(test::relative_error(x, expected) < 1e-7); };
    check(qs::solve(A, b));
    check(qs::solve(qs::parallel{}, qs::to_qcsr(A), b, {.tolerance = 1e-12}));
    check(qs::solver(A).solve(b));
    check(qs::solver(A).solve(std::span(b), {.tolerance = 1e-12}));
    check(qs::cholesky(A).solve(b));
    check(qs::ldl(A).solve(qs::parallel{}, b));
    check(qs::lu(A).solve(b));
}

TEST_CASE("each solve returns its answer, also a complex one for a real matrix", "[short forms]") {
    const test::sample s = test::diffusion(7, 2);
    check_returned_solutions<double>(s);
    check_returned_solutions<complex>(s);
}

TEST_CASE("a real factor solves for complex columns in either order, in place too", "[short forms]") {
    const qs::lu F(qs::csr_matrix<double>(2, 2, {0, 2, 3}, {0, 1, 1}, {2, 1, 4}));
    std::vector<complex> Z{{3, 2}, {4, 0}, {0, 1}, {0, 4}};
    const qs::dense_view columns(Z.data(), 2, 2, qs::col_major);
    CHECK(F.solve(qs::dense_view(Z.data(), 2, 2, qs::row_major)) ==
          std::vector<complex>{{1.5, 0.875}, {2, -0.5}, {0, 0.25}, {0, 1}});
    F.solve(columns, columns);
    CHECK(Z == std::vector<complex>{{1, 1}, {1, 0}, {0, 0}, {0, 1}});
    std::vector<complex> z{{2, 4}, {5, 2}};
    F.solve_transposed(z, z);
    CHECK(z == std::vector<complex>{{1, 2}, {1, 0}});
    CHECK_ERROR(std::invalid_argument, "the right-hand side is 4 x 1 and the result is 2 x 1", F.solve(Z));
}

TEST_CASE("a returned solution is wide enough for the matrix and for b", "[short forms]") {
    const auto A = qs::from_diagonals(2, 2, {0}, {4.0});
    CHECK(qs::solve(A, {1, 2}) == doubles{0.25, 0.5});
    CHECK(qs::solve(A, std::vector{1, 2}) == doubles{0.25, 0.5});
    CHECK(qs::solve(qs::from_diagonals(2, 2, {0}, {4}), std::vector{1, 2}) == doubles{0.25, 0.5});
    CHECK(qs::cholesky(A).solve(std::array{1.0F, 2.0F}) == doubles{0.25, 0.5});
    CHECK(qs::solve(qs::csr_matrix<double>(), doubles()).empty());
}

TEST_CASE("a solve that returns x throws its report where it fails", "[short forms]") {
    const test::sample s = test::diffusion(5, 2, {.walls = false});
    const auto A = test::csr_of(s);
    const doubles b(s.rows, 1);
    doubles x(s.rows);
    std::ostringstream printed;
    printed << qs::solve(A, b, x);
    CHECK(test::contains(printed.str(), "Not solved. A is singular"));
    CHECK(test::message_of<qs::solve_error>([&] { return qs::solve(A, b); }) == printed.str());
    CHECK(report_thrown_by([&] { return qs::solver(A).solve(b); }).reason == qs::solve_reason::singular);
    CHECK(report_thrown_by([&] { return qs::ldl(A).solve(b); }).reason == qs::solve_reason::singular);
    const qs::cholesky F(qs::identity(1));
    CHECK(report_thrown_by([&] { return F.solve(doubles{HUGE_VAL}); }).reason ==
          qs::solve_reason::not_finite);
    CHECK_ERROR(qs::solve_error, "cholesky: row 0 of the right-hand side", F.solve(doubles{HUGE_VAL}));
    CHECK_ERROR(std::invalid_argument, "must be square", qs::solve(qs::csr_matrix<double>(1, 2), doubles(1)));
}

TEST_CASE("least_squares returns its fit, or throws", "[short forms]") {
    const qs::csr_matrix<double> line(3, 2, {0, 1, 3, 5}, {0, 0, 1, 0, 1}, {1, 1, 1, 1, 2});
    CHECK(test::relative_error(qs::least_squares(line, doubles{6, 0, 0}), {5, -3}) < 1e-9);
    CHECK(test::relative_error(qs::least_squares(qs::parallel{}, qs::identity(1), doubles{6}, {.damping = 1}),
                               {3}) < 1e-9);

    const auto A = test::csr_of(test::diffusion(20, 2));
    const auto by_A = [&](std::span<const double> x, std::span<double> y) { qs::multiply(A, x, y); };
    const qs::matrix_free<double> op{A.rows(), A.cols(), by_A, by_A};
    const doubles b = test::random_values(400);
    CHECK(report_thrown_by([&] { return qs::least_squares(op, b, {.max_steps = 2}); }).reason ==
          qs::solve_reason::step_limit);
    CHECK_ERROR(qs::solve_error, "Raise max_steps", qs::least_squares(op, b, {.max_steps = 2}));
    CHECK_ERROR(qs::solve_error, "was stopped",
                qs::least_squares(op, b, {.progress = [](int, double) { return false; }}));
}

} // namespace short_forms
