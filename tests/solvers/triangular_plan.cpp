#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/triangular_plan.hpp>

namespace {

test::sample triangle_of(test::sample s, qs::triangle side,
                         qs::diagonal_kind kind = qs::diagonal_kind::stored) {
    std::erase_if(s.entries, [&](const test::entry& e) {
        return side == qs::triangle::lower ? e.col > e.row : e.col < e.row;
    });
    for (test::entry& e : s.entries) {
        e.value = e.row == e.col && kind == qs::unit_diagonal ? 1 : e.value;
    }
    return s;
}

template <class Value>
void check_plan(const test::sample& s) {
    const auto A = test::csr_of<Value>(s);
    const std::vector<Value> b = test::random_values<Value>(s.rows);
    const double bound =
        100 * static_cast<double>(std::numeric_limits<qs::detail::real_of<Value>>::epsilon());
    for (const qs::triangle side : {qs::triangle::lower, qs::triangle::upper}) {
        INFO(s.name << (side == qs::triangle::lower ? ", lower" : ", upper"));
        std::vector<Value> x(s.rows, std::numeric_limits<float>::quiet_NaN());
        qs::triangular_plan(A, side).solve(b, x);
        CHECK(test::relative_residual(triangle_of(s, side), b, x) < bound);
        std::vector<Value> in_place = b;
        const test::thread_watch eager(true);
        qs::triangular_plan(qs::parallel(3), A, side).solve(in_place, in_place);
        CHECK(in_place == x);
        qs::triangular_solve(A, side, b, x);
        CHECK(test::relative_residual(triangle_of(s, side), b, x) < bound);
    }
}

} // namespace

TEMPLATE_TEST_CASE("a triangular plan solves every structure", "[triangular_plan]", double, float,
                   std::complex<double>) {
    for (const test::sample& s :
         {test::every_length(test::values::distinct), test::blocks(900, test::values::distinct),
          test::paired_columns(test::values::distinct), test::grid(70, test::values::distinct),
          test::frame(300, 300), test::sample{}}) {
        check_plan<TestType>(test::dominant(s));
    }
    for (unsigned seed = 0; seed < 30; ++seed) {
        check_plan<TestType>(test::dominant(test::random_sample(seed)));
    }
}

TEST_CASE("a triangular plan takes columns beyond 16 bits, and threads where rows do not wait",
          "[triangular_plan]") {
    check_plan<double>(test::dominant(test::random_matrix(70'000, 70'000, 140'000, test::values::distinct)));
    const test::sample s = test::diffusion(70, 3);
    const qs::triangular_plan T(test::csr_of(s), qs::triangle::lower);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    std::vector<double> threaded(s.rows);
    T.solve(b, x);
    THREADED(T.solve(qs::parallel(2), b, threaded));
    CHECK(threaded == x);
    CHECK(test::relative_residual(triangle_of(s, qs::triangle::lower), b, x) < 1e-14);
}

TEST_CASE("a triangular plan takes new values, a unit diagonal, any format and several vectors",
          "[triangular_plan]") {
    const test::sample s = test::scaled(test::diffusion(9, 2, {.flow = 1}), 0.25);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    qs::triangular_plan T(test::coo_of<double>(test::scaled(s, 3), true), qs::triangle::upper,
                          qs::unit_diagonal);
    T.update_values(qs::to_qcsr(test::csr_of(s)));
    T.solve(b, x);
    CHECK(test::relative_residual(triangle_of(s, qs::triangle::upper, qs::unit_diagonal), b, x) < 1e-14);

    CHECK_ERROR(std::invalid_argument, "the pattern differs in row",
                T.update_values(test::csr_of(test::dominant(test::frame(81, 81)))));
    std::vector<double> pairs(2 * s.rows);
    for (std::size_t row = 0; row < s.rows; ++row) {
        pairs[2 * row + 1] = b[row];
    }
    const qs::dense_view both(pairs.data(), s.rows, 2, qs::row_major);
    T.solve(both, both);
    for (std::size_t row = 0; row < s.rows; ++row) {
        CHECK((both(row, 0) == 0 && both(row, 1) == x[row]));
    }
    CHECK_ERROR(std::invalid_argument, "the result is 162 x 1, but A is 81 x 81", T.solve(b, pairs));
    CHECK_ERROR(std::invalid_argument, "pivot in row 1 is zero or missing",
                qs::triangular_plan(test::csr_of(test::dense_sample({{1, 0}, {1, 0}})), qs::triangle::lower));
}
