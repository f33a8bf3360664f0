#include "support/catch.hpp"
#include "support/systems.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <set>
#include <sstream>

namespace {

/// Solves from zero for a new right-hand side, and checks the answer.
template <class Value>
qs::solve_report solve_next(qs::solver<Value>& S, const test::sample& s, unsigned seed = 1) {
    const std::vector<Value> b = test::random_values<Value>(s.rows, seed);
    std::vector<Value> x(s.rows);
    qs::solve_report report = S.solve(b, x);
    CHECK(report.converged);
    CHECK(test::relative_residual(s, b, x) < 1.1e-8);
    return report;
}

std::string printed(const qs::solve_report& report) {
    std::ostringstream text;
    text << report;
    return text.str();
}

} // namespace

TEST_CASE("a solver owns its matrix, and factors for many solves what it iterates on for one", "[solver]") {
    const test::sample s = test::diffusion(16, 3);
    qs::solver once(test::csr_of(s));
    CHECK(solve_next(once, s).method == "minres");
    qs::solver many(qs::parallel{2}, test::coo_of<double>(s, true), {.solves = 100});
    CHECK(solve_next(many, s).method == "cholesky");
    CHECK(solve_next(many, s, 2).attempts.size() == 1);

    // With no hint, it learns that many solves come.
    qs::solver moved = std::move(once);
    std::string_view method;
    for (unsigned seed = 0; seed < 40; ++seed) {
        method = solve_next(moved, s, seed).method;
    }
    CHECK(method == "cholesky");
    std::vector<double> none;
    CHECK(qs::solver<double>().solve(std::vector<double>(), none).converged);
}

TEST_CASE("a solver follows new values of any kind", "[solver]") {
    for (const std::size_t side : {8U, 40U, 110U}) {
        INFO(side);
        qs::solver S(test::csr_of(test::diffusion(side, 2)));
        for (const test::sample& s :
             {test::diffusion(side, 2), test::scaled(test::diffusion(side, 2), 3),
              test::diffusion(side, 2, {.shift = -1.01}), test::diffusion(side, 2, {.shift = -2.02}),
              test::diffusion(side, 2, {.flow = 1}), test::diffusion(side, 2, {.flow = 2}),
              test::scaled(test::diffusion(side, 2), -1), test::diffusion(side, 2, {.shift = 10}),
              test::diffusion(side, 2)}) {
            S.update_values(test::csr_of(s));
            std::ignore = solve_next(S, s);
            std::ignore = solve_next(S, s, 2);
        }
    }
}

TEST_CASE("a solver that iterates often multiplies by QCSR, also with new values", "[solver]") {
    const test::sample s = test::diffusion(25, 3, {.shift = 10});
    qs::solver S(test::csr_of(s), {.solves = 50, .max_bytes = 1});
    CHECK(solve_next(S, s).format == "qcsr");
    const test::sample doubled = test::scaled(s, 2);
    S.update_values(test::csr_of(doubled));
    CHECK(solve_next(S, doubled).format == "qcsr");
}

TEST_CASE("a solver refuses another pattern and bad hints, and goes on after bad values", "[solver]") {
    test::sample s = test::diffusion(20, 2);
    qs::solver S(test::csr_of(s), {.solves = 50});
    std::ignore = solve_next(S, s);
    test::sample other = s;
    other.entries.push_back({399, 0, 1});
    CHECK_ERROR(std::invalid_argument, "the pattern differs in row 399",
                S.update_values(test::csr_of(other)));
    std::ignore = solve_next(S, s);
    other = s;
    std::erase_if(other.entries, [](const test::entry& e) { return e.row + e.col == 21; });
    S.update_values(test::csr_of(other));
    std::ignore = solve_next(S, other);
    other = s;
    other.entries[1].value = std::numeric_limits<double>::infinity();
    S.update_values(test::csr_of(other));
    std::vector<double> x(s.rows);
    CHECK(S.solve(test::random_values(s.rows), x).reason == qs::solve_reason::not_finite);
    S.update_values(test::csr_of(s));
    std::ignore = solve_next(S, s);
    CHECK_ERROR(std::invalid_argument, "solver: the block size is 3",
                qs::solver(test::csr_of(s), {.block_size = 3}));
    CHECK_ERROR(std::invalid_argument, "solver: a near-null vector has 2 elements",
                qs::solver(test::csr_of(s), {.near_null_vectors = {{1, 2}}}));
    CHECK_ERROR(std::invalid_argument, "but A is 400 x 400", S.solve(std::vector<double>(3), x));
}

TEST_CASE("a factor beyond the memory limit is never started", "[solver]") {
    const test::sample s = test::diffusion(30, 2, {.shift = -1.01});
    qs::solver free(test::csr_of(s));
    CHECK(solve_next(free, s).method == "ldl");
    qs::solver limited(test::csr_of(s), {.max_bytes = 10'000});
    CHECK(solve_next(limited, s).method == "minres");

    test::sample cycle{"cycle", 3000, 3000, {}};
    for (std::size_t row = 0; row < cycle.rows; ++row) {
        cycle.entries.push_back({row, (row + 1) % cycle.rows, 1});
        cycle.entries.push_back({row, (row * row + 7) % cycle.rows, 1.5});
    }
    std::vector<double> x(cycle.rows);
    const qs::solve_report report =
        qs::solver(test::csr_of(cycle), {.max_bytes = 10'000})
            .solve(test::random_values(cycle.rows), x, {.max_steps = 50, .factor_progress = [](double) {
                                                            FAIL_CHECK("it factors");
                                                            return true;
                                                        }});
    CHECK(report.reason == qs::solve_reason::step_limit);
    CHECK(test::contains(printed(report), "lu does not fit in memory (the factor needs about "));
    CHECK(test::contains(printed(report), "raise max_bytes"));
}

TEST_CASE("a factorisation in a solve tells its progress, and can be stopped", "[solver]") {
    for (const test::sample& s : {test::diffusion(60, 2), test::diffusion(60, 2, {.shift = -1.01}),
                                  test::diffusion(60, 2, {.flow = 1})}) {
        qs::solver S(test::csr_of(s), {.solves = 1000});
        const std::vector<double> b = test::random_values(s.rows);
        std::vector<double> x(s.rows);
        CHECK(S.solve(b, x, {.factor_progress = [](double share) { return share < 0.5; }}).reason ==
              qs::solve_reason::stopped);
        double last = 0;
        CHECK(S.solve(b, x, {.factor_progress = [&](double share) { return (last = share) > 0; }}).converged);
        CHECK(last == 1);
        CHECK(test::relative_residual(s, b, x) < 1e-8);
    }
}

TEST_CASE("a solver takes many columns in either order, and keeps one that is right", "[solver]") {
    const test::sample s = test::diffusion(20, 2, {.flow = 1});
    constexpr std::size_t cols = 70;
    const std::vector<double> right = test::random_values(s.rows * cols);
    for (const qs::dense_order order : {qs::row_major, qs::col_major}) {
        std::vector<double> unknowns(right.size());
        const qs::dense_view B(right.data(), s.rows, cols, order);
        const qs::dense_view X(unknowns.data(), s.rows, cols, order);
        qs::solver S(test::csr_of(s));
        const qs::solve_report report = S.solve(B, X);
        CHECK((report.converged && report.method == "lu" && report.attempts.size() <= 2));
        for (std::size_t col = 0; col < cols; ++col) {
            std::vector<double> b(s.rows);
            std::vector<double> x(s.rows);
            for (std::size_t row = 0; row < s.rows; ++row) {
                b[row] = B(row, col);
                x[row] = X(row, col);
            }
            CHECK(test::relative_residual(s, b, x) < 1e-8);
        }
        const double nearly = X(0, 0) += 1e-13;
        X(0, 40) = 0;
        CHECK(S.solve(B, X).converged);
        CHECK((X(0, 0) == nearly && X(0, 40) != 0));
    }
}

TEST_CASE("rigid motions strain no spring, and save steps", "[solver]") {
    const std::vector<float> corners{1, 2, 3, 4, 2, 5, 0, 7, 1};
    for (const std::size_t axes : {2U, 3U}) {
        const qs::dense_view points(corners.data(), 3, axes, qs::row_major, 3);
        const std::vector<std::vector<double>> motions = qs::rigid_motions(points);
        CHECK(std::set(motions.begin(), motions.end()).size() == 3 * (axes - 1));
        for (const std::vector<double>& motion : motions) {
            for (std::size_t node = 0; node < 3; ++node) {
                double strain = 0;
                for (std::size_t axis = 0, next = (node + 1) % 3; axis < axes; ++axis) {
                    strain += (motion[node * axes + axis] - motion[next * axes + axis]) *
                              static_cast<double>(points(node, axis) - points(next, axis));
                }
                CHECK(strain == 0);
            }
        }
    }
    CHECK_ERROR(std::invalid_argument, "the points are 1 x 9",
                qs::rigid_motions(qs::dense_view(corners.data(), 1, 9, qs::row_major)));

    constexpr std::size_t length = 300;
    constexpr std::size_t width = 20;
    const test::sample s = test::truss(length, width);
    std::vector<double> places;
    for (std::size_t node = 0; node < length * width; ++node) {
        const std::size_t along = node / width;
        places.insert(places.end(), {static_cast<double>(along), static_cast<double>(node % width)});
    }
    qs::solver blind(test::csr_of(s), {.max_bytes = 1});
    qs::solver told(test::csr_of(s), {.block_size = 2,
                                      .near_null_vectors = qs::rigid_motions(
                                          qs::dense_view(places.data(), length * width, 2, qs::row_major)),
                                      .max_bytes = 1});
    const qs::solve_report quick = solve_next(told, s);
    CHECK(quick.preconditioner == "multigrid");
    CHECK(2 * quick.steps < solve_next(blind, s).steps);
}

TEST_CASE("a report prints each attempt, and advice after a failure", "[solver]") {
    const test::sample s = test::diffusion(50, 2, {.shift = -1.01});
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    const std::string solved = printed(qs::solve(test::csr_of(s), b, x));
    CHECK(solved.starts_with("minres with gauss_seidel was left for a faster way after "));
    CHECK(test::contains(solved, ".\nldl converged, at a residual of "));
    CHECK(std::ranges::count(solved, '\n') == 2);

    x.assign(s.rows, 0);
    CHECK(printed(qs::minres(test::csr_of(s), b, x, {.max_steps = 1}))
              .starts_with("minres reached the step limit after 1 step, at a residual of 0."));
    CHECK(test::contains(printed(qs::conjugate_gradients(test::csr_of(s), b, x)),
                         "Not solved. This method does not suit A."));
    std::vector<double> y(2);
    const std::string failed =
        printed(qs::solve(test::csr_of(test::dense_sample({{1, 2}, {3, 6}})), std::vector<double>{1, 0}, y));
    CHECK(test::contains(failed, "(the matrix is singular: row "));
    CHECK(test::contains(failed, "Not solved. A is singular, and b seems not to be in its range."));
}
