#include "support/catch.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/algebra/masked_product.hpp>
#include <quadsparse/algorithms/algebra/product_into_pattern.hpp>
#include <quadsparse/algorithms/algebra/triangular_solve.hpp>
#include <quadsparse/algorithms/structure/access.hpp>

namespace {

using complex = std::complex<double>;
using csr = qs::csr_matrix<double>;
using doubles = std::vector<double>;

test::sample product_of(const test::sample& a, const test::sample& b) {
    test::placed_values sums;
    for (const test::entry& left : a.entries) {
        for (const test::entry& right :
             std::ranges::equal_range(b.entries, left.col, {}, &test::entry::row)) {
            sums[{left.row, right.col}] += left.value * right.value;
        }
    }
    return test::from_places(a.rows, b.cols, sums);
}

} // namespace

TEST_CASE("sums and sparse products agree with a map of places", "[algebra]") {
    for (const test::sample& original : test::varied_samples()) {
        const test::sample a = test::with_whole_values(original);
        const test::sample b = test::with_whole_values(
            test::random_matrix(a.rows, a.cols, a.entries.size() / 2, test::values::distinct, 2));
        const test::sample c = test::with_whole_values(test::random_matrix(
            a.cols, a.cols % 2 == 0 ? 50 : 900'000, 3 * a.cols, test::values::distinct, 3));
        test::placed_values sums;
        for (const auto& [factor, term] : {std::pair(complex(2), a), {complex(0, -3), b}}) {
            for (const test::entry& e : term.entries) {
                sums[{e.row, e.col}] += factor * e.value;
            }
        }
        const test::sample sum = test::from_places(a.rows, a.cols, sums);
        const auto A = test::csr_of<complex>(a);
        const auto B = test::csr_of<complex>(b);
        for (const int threads : {1, 3}) {
            INFO(a.name << ", " << threads << " threads");
            const test::thread_watch watch(/*eager=*/true);
            auto S = qs::add(qs::parallel(threads), 2, A, complex(0, -3), test::coo_of<complex>(b, true));
            CHECK(test::holds(S, sum));
            std::ranges::fill(S.values(), std::nan(""));
            qs::add(qs::parallel(threads), 2, A, complex(0, -3), B, S);
            CHECK(test::holds(S, sum));
            CHECK(test::holds(qs::multiply(qs::parallel(threads), A, test::csr_of<complex>(c)),
                              product_of(a, c)));
            CHECK((watch.reached(threads) || a.rows < 3));
        }
    }
}

TEST_CASE("a sparse product has the same bits on any threads", "[algebra][threads]") {
    const auto A = test::csr_of<complex>(test::blocks(600, test::values::distinct));
    const auto serial = qs::multiply(A, A);
    const auto masked = qs::masked_multiply(A, A, A);
    for (const int threads : {2, 7}) {
        CHECK((THREADED(qs::multiply(qs::parallel(threads), A, A)) == serial));
        CHECK((THREADED(qs::masked_multiply(qs::parallel(threads), A, A, A)) == masked));
    }
    // One thread has the work for a slot a column, and each of seven sums in a table.
    const auto left = test::csr_of<complex>(test::random_matrix(300, 300, 3000, test::values::distinct));
    test::sample spread = test::random_matrix(300, 300, 6000, test::values::distinct, 2);
    spread.cols = 90'000;
    std::ranges::for_each(spread.entries, [](test::entry& e) { e.col *= 300; });
    const auto right = test::csr_of<complex>(spread);
    const auto product = qs::multiply(left, right);
    REQUIRE((4 * product.nnz() > right.cols() && 2 * product.nnz() < right.cols()));
    CHECK((THREADED(qs::multiply(qs::parallel(7), left, right)) == product));
}

TEST_CASE("borrowed rows in any order, and transposes, are operands too", "[algebra]") {
    const std::vector<int> offsets{0, 3};
    const std::vector<int> columns{2, 0, 2};
    const doubles values{2, 7, 3};
    const qs::csr_view V(1, 3, offsets, columns, values);
    CHECK(qs::add(1, V, 1, V) == csr(1, 3, {0, 2}, {0, 2}, {14, 10}));
    CHECK(qs::multiply(V, qs::transposed(V)) == csr(1, 1, {0, 1}, {0}, {74}));
    csr C(1, 3, {0, 3}, {0, 1, 2}, {1, 1, 1});
    CHECK_ERROR(std::invalid_argument, "row 0 of A is not sorted", qs::add(1, V, 1, C, C));
}

TEST_CASE("adding into a pattern may reuse an operand, and checks before it writes", "[algebra]") {
    csr C(2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2, 3});
    qs::add(2, C, 1, csr(2, 2, {0, 0, 1}, {1}, {10}), C);
    CHECK_ERROR(std::invalid_argument, "B has an entry at (1, 0)",
                qs::add(2, C, 1, csr(2, 2, {0, 1, 2}, {0, 0}, {1, 1}), C));
    CHECK_ERROR(std::invalid_argument, "A is 2 x 2, but B is 2 x 3", qs::add(1, C, 1, csr(2, 3)));
    CHECK_ERROR(std::invalid_argument, "A is 2 x 2, but B is 3 x 2", qs::multiply(C, csr(3, 2)));
    CHECK(std::ranges::equal(C.values(), doubles{2, 4, 16}));
}

TEST_CASE("a product goes into a pattern, and checks before it writes", "[algebra]") {
    csr C(2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2, 3});
    qs::multiply(C, C, C);
    CHECK(std::ranges::equal(C.values(), doubles{1, 8, 9}));
    CHECK_ERROR(std::invalid_argument, "an entry at (1, 0), outside the pattern",
                qs::multiply(C, qs::transposed(C), C));
    CHECK_ERROR(std::invalid_argument, "B is 2 x 3, but C is 2 x 2", qs::multiply(C, csr(2, 3), C));
    qs::multiply(csr(2, 2, {0, 1, 1}, {1}, {2}), C, C);
    CHECK(std::ranges::equal(C.values(), doubles{0, 18, 0}));

    // The wide one is searched, and the narrow one is not.
    for (const std::size_t cols : {500U, 9'000'000U}) {
        const auto A = test::csr_of(
            test::with_whole_values(test::random_matrix(3000, 900, 9000, test::values::distinct)));
        const auto B = test::csr_of(
            test::with_whole_values(test::random_matrix(900, cols, 3000, test::values::distinct)));
        const csr expected = qs::multiply(A, B);
        csr again = expected;
        std::ranges::fill(again.values(), std::nan(""));
        THREADED(qs::multiply(qs::parallel(3), A, B, again));
        CHECK(again == expected);
    }
}

TEST_CASE("a result that outgrows its offsets is refused", "[algebra]") {
    const auto column = qs::to_csr(test::coo_of<float, std::int16_t>(test::frame(200, 1)));
    CHECK_ERROR(std::overflow_error, "40000", qs::multiply(column, qs::transposed(column)));
    CHECK(qs::multiply(qs::to_csr<std::int32_t>(column), qs::transposed(column)).nnz() == 40'000);
    qs::coo_matrix<float, std::int16_t> even(200, 200);
    qs::coo_matrix<float, std::int16_t> odd(200, 200);
    for (int k = 0; k < 40'000; ++k) {
        (k % 2 == 0 ? even : odd).add(k / 200, k % 200, 1);
    }
    CHECK_ERROR(std::overflow_error, "40000", qs::add(1, even, 1, odd));
}

TEST_CASE("every triangular solve inverts its triangle", "[algebra]") {
    for (unsigned variant = 0; variant < 48; ++variant) {
        const bool lower = variant % 2 == 0;
        const bool unit = variant / 2 % 2 == 0;
        const unsigned operation = variant / 4 % 3;
        const std::size_t size = 1 + 17 * (variant / 12);
        test::placed_values stored;
        for (const test::entry& e :
             test::random_matrix(size, size, 20 * size, test::values::distinct, variant).entries) {
            stored[{e.row, e.col}] = e.value / 16.0;
        }
        std::vector<complex> wanted;
        for (std::size_t i = 0; i < size; ++i) {
            wanted.emplace_back(static_cast<double>(i % 5), 1);
            if (!unit) {
                stored[{i, i}] = {2, 1};
            }
        }
        std::vector<complex> x = unit ? wanted : std::vector<complex>(size);
        for (const auto& [place, value] : stored) {
            const auto [i, j] = operation == 0 ? place : std::pair(place.second, place.first);
            if (i == j ? !unit : (j < i) == lower) {
                x[i] += (operation == 2 ? std::conj(value) : value) * wanted[j];
            }
        }
        const auto A = test::csr_of<complex>(test::from_places(size, size, stored));
        const std::vector<complex> b = x;
        const auto solve = [&](const auto& M) {
            qs::triangular_solve(qs::parallel{}, M, lower ? qs::triangle::lower : qs::triangle::upper,
                                 std::span<const complex>(variant % 5 < 2 ? b.data() : x.data(), size), x,
                                 unit ? qs::unit_diagonal : qs::diagonal_kind::stored);
        };
        operation == 0 ? solve(A) : operation == 1 ? solve(qs::transposed(A)) : solve(qs::adjoint(A));
        INFO("variant " << variant);
        CHECK(std::ranges::equal(x, wanted, [](complex a, complex c) { return std::abs(a - c) < 1e-12; }));
    }
}

TEST_CASE("a zero or missing pivot names its row", "[algebra]") {
    doubles v{1, 1, 1};
    const std::span<double> x = std::span(v).first(2);
    const csr missing(2, 2, {0, 1, 2}, {0, 0}, {1, 1});
    CHECK_ERROR(std::invalid_argument, "row 1 is missing",
                qs::triangular_solve(missing, qs::triangle::lower, x, x));
    CHECK_ERROR(std::invalid_argument, "row 1 is missing",
                qs::triangular_solve(qs::transposed(missing), qs::triangle::upper, x, x));
    CHECK_ERROR(std::invalid_argument, "row 0 is zero",
                qs::triangular_solve(csr(2, 2, {0, 1, 2}, {0, 1}, {0, 1}), qs::triangle::upper, x, x));
    CHECK_ERROR(std::invalid_argument, "overlap",
                qs::triangular_solve(missing, qs::triangle::lower, x, std::span(v).last(2)));
    CHECK_ERROR(std::invalid_argument, "b has 3", qs::triangular_solve(missing, qs::triangle::lower, v, x));
}

TEST_CASE("a solution in the matrix's own values is refused", "[algebra]") {
    csr A(2, 2, {0, 1, 2}, {0, 1}, {2, 4});
    CHECK_ERROR(std::invalid_argument, "x overlaps the matrix",
                qs::triangular_solve(A, qs::triangle::lower, doubles{1, 1}, A.values()));
    CHECK_ERROR(std::invalid_argument, "x overlaps the matrix",
                qs::triangular_solve(qs::transposed(A), qs::triangle::lower, doubles{1, 1}, A.values()));
    CHECK(std::ranges::equal(A.values(), doubles{2, 4}));
}
