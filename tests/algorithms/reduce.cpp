#include "support/catch.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/algebra/norms.hpp>

namespace {

using csr = qs::csr_matrix<double>;
using doubles = std::vector<double>;

template <class Value, class Start>
concept sums =
    requires(qs::csr_matrix<Value> A, Start start) { qs::reduce(A, qs::per_row, start, std::plus<>{}); };

static_assert(sums<double, double> && sums<float, double> && sums<int, std::int64_t> && !sums<double, int> &&
              !sums<std::int64_t, int> && !sums<std::complex<double>, double>);

} // namespace

TEST_CASE("reductions and broadcasts agree with a loop over the entries", "[reduce]") {
    for (const test::sample& original : test::varied_samples()) {
        for (const qs::axis along : {qs::per_row, qs::per_col}) {
            test::sample s = test::with_whole_values(original);
            auto A = test::csr_of(s);
            doubles squares(along == qs::per_row ? s.rows : s.cols);
            doubles lowest(squares.size(), 99);
            std::vector<bool> has_zero(squares.size());
            for (const test::entry& e : s.entries) {
                const std::size_t i = along == qs::per_row ? e.row : e.col;
                squares[i] += e.value.real() * e.value.real();
                lowest[i] = std::min(lowest[i], e.value.real());
                has_zero[i] = has_zero[i] || e.value.real() == 0;
            }
            const qs::parallel policy(3);
            const test::thread_watch watch(/*eager=*/true);
            CHECK(qs::reduce(policy, A, along, 0.0, std::plus<>{}, [](double a) { return a * a; }) ==
                  squares);
            CHECK(qs::reduce(test::coo_of<double>(s, true), along, 99.0,
                             [](double a, double b) { return std::min(a, b); }) == lowest);
            CHECK(qs::reduce(policy, A, along, false, std::logical_or<>{}, [](double a) { return a == 0; }) ==
                  has_zero);

            qs::broadcast_in_place(policy, A, along, squares, std::minus<>{});
            for (test::entry& e : s.entries) {
                e.value -= squares[along == qs::per_row ? e.row : e.col];
            }
            CHECK(test::holds(A, s));
            CHECK((watch.reached(3) || s.rows < 3));
        }
    }
}

TEST_CASE("a reduction has the same bits on any threads", "[reduce][threads]") {
    const auto A = test::csr_of(test::random_matrix(3000, 100, 100'000, test::values::distinct));
    for (const qs::axis along : {qs::per_row, qs::per_col}) {
        CHECK(THREADED(qs::reduce(qs::parallel(7), A, along, 0.0, std::plus<>{})) ==
              qs::reduce(A, along, 0.0, std::plus<>{}));
    }
}

TEST_CASE("a broadcast checks its vector", "[reduce]") {
    csr A(2, 3, {0, 1, 2}, {0, 1}, {1, 2});
    CHECK_ERROR(std::invalid_argument, "v has 2 elements, one per column",
                qs::broadcast_in_place(A, qs::per_col, doubles(2), std::plus<>{}));
    CHECK_ERROR(std::invalid_argument, "overlaps",
                qs::broadcast_in_place(A, qs::per_row, A.values(), std::plus<>{}));
}

TEST_CASE("norms survive huge and tiny values, and keep NaN", "[reduce]") {
    using enum qs::matrix_norm;
    for (const double scale : {1.0, 0x1p900, 0x1p-900}) {
        const csr A(3, 2, {0, 2, 2, 3}, {0, 1, 1}, {3 * scale, -4 * scale, 12 * scale});
        CHECK(qs::norms(A, qs::per_row, qs::vector_norm::two) == doubles{5 * scale, 0, 12 * scale});
        CHECK(qs::norms(A, qs::per_col, qs::vector_norm::infinity) == doubles{3 * scale, 12 * scale});
        CHECK(qs::norm(A, one) == 16 * scale);
        CHECK(qs::norm(A, infinity) == 12 * scale);
        CHECK(qs::norm(A, max) == 12 * scale);
        CHECK(std::abs(qs::norm(A, frobenius) / scale - 13) < 1e-14);
    }
    for (const qs::matrix_norm kind : {one, infinity, frobenius, max}) {
        CHECK(std::isnan(qs::norm(csr(2, 2, {0, 2, 3}, {0, 1, 0}, {std::nan(""), 1, 5}), kind)));
        CHECK(qs::norm(qs::coo_matrix<std::complex<float>>(1, 1, {0, 0}, {0, 0}, {{3, 5}, {0, -1}}), kind) ==
              5);
        CHECK(qs::norm(qs::csr_matrix<int>(), kind) == 0);
    }
}

TEST_CASE("a NaN beside an infinity still gives the norm NaN", "[reduce]") {
    using enum qs::matrix_norm;
    const double inf = std::numeric_limits<double>::infinity();
    const double nan = std::nan("");
    for (const qs::matrix_norm kind : {one, infinity, frobenius, max}) {
        CHECK(std::isnan(qs::norm(csr(2, 2, {0, 2, 3}, {0, 1, 0}, {inf, nan, 1e200}), kind)));
        CHECK(std::isnan(qs::norm(csr(2, 2, {0, 1, 3}, {0, 0, 1}, {1e200, nan, inf}), kind)));
        CHECK(std::isnan(
            qs::norm(qs::coo_matrix<std::complex<float>>(1, 1, {0}, {0}, {{INFINITY, NAN}}), kind)));
        CHECK(qs::norm(csr(1, 2, {0, 2}, {0, 1}, {inf, 1}), kind) == inf);
    }
}

TEST_CASE("a long line of floats has its norms to float's precision", "[reduce]") {
    constexpr int length = 1'000'000;
    qs::coo_matrix<float> column(length, 1);
    for (int row = 0; row < length; ++row) {
        column.add(row, 0, 0.1F);
    }
    CHECK(qs::norm(column, qs::matrix_norm::one) == 100'000);
    CHECK(qs::norm(qs::transposed(column), qs::matrix_norm::infinity) == 100'000);
    CHECK(qs::norm(column, qs::matrix_norm::frobenius) == 100);
    CHECK(qs::norms(column, qs::per_col, qs::vector_norm::two)[0] == 100);
}
