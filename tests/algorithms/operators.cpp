#include "support/catch.hpp"
#include "support/places.hpp"

#include <quadsparse/quadsparse.hpp>

#include <valarray>

namespace operator_tests {

using complex = std::complex<double>;
using csr = qs::csr_matrix<double>;
using doubles = std::vector<double>;

template <class Left, class Right>
concept has_product = requires(Left a, Right b) { a* b; };
template <class Left, class Right>
concept has_quotient = requires(Left a, Right b) { a / b; };
template <class Left, class Right>
concept has_sum = requires(Left a, Right b) { a + b; };

static_assert(has_product<int, csr> && has_product<csr, float> &&
              has_product<std::size_t, qs::csr_matrix<float>>);
static_assert(has_product<double, qs::qcsr_matrix<complex>> &&
              has_product<std::int64_t, qs::csr_matrix<int>>);
static_assert(!has_product<double, qs::csr_matrix<int>> && !has_product<complex, csr> &&
              !has_product<csr, complex>);
static_assert(has_quotient<csr, int> && !has_quotient<qs::csr_matrix<int>, int> &&
              !has_quotient<double, csr>);
static_assert(!has_sum<csr, qs::csr_matrix<float>> && !has_sum<csr, double>);

template <class Matrix, class X>
using product_type = decltype(std::declval<const Matrix&>() * std::declval<const X&>());

static_assert(std::same_as<product_type<csr, doubles>, doubles>);
static_assert(std::same_as<product_type<csr, std::valarray<double>>, std::valarray<double>>);
static_assert(std::same_as<product_type<csr, std::span<double>>, doubles>);
static_assert(std::same_as<product_type<csr, std::array<double, 2>>, doubles>);
static_assert(std::same_as<product_type<csr, std::vector<float>>, doubles>);
static_assert(std::same_as<product_type<qs::csr_matrix<float>, doubles>, doubles>);
static_assert(std::same_as<product_type<qs::csr_matrix<complex>, doubles>, std::vector<complex>>);

static test::sample combination(std::initializer_list<std::pair<complex, test::sample>> terms) {
    test::placed_values sums;
    for (const auto& [factor, term] : terms) {
        for (const test::entry& e : term.entries) {
            sums[{e.row, e.col}] += factor * e.value;
        }
    }
    return test::from_places(terms.begin()->second.rows, terms.begin()->second.cols, sums);
}

static test::sample transpose(const test::sample& s) {
    test::placed_values places;
    for (const test::entry& e : s.entries) {
        places[{e.col, e.row}] = e.value;
    }
    return test::from_places(s.cols, s.rows, places);
}

template <class Stored, class Value>
static std::vector<Value> product_by_entries(const test::sample& s, const std::vector<Value>& x) {
    std::vector<Value> y(s.rows);
    for (const test::entry& e : s.entries) {
        y[e.row] += test::value_as<Stored>(e.value) * x[e.col];
    }
    return y;
}

template <class Value>
static std::vector<Value> whole_numbers(std::size_t size) {
    std::vector<Value> x(size);
    for (std::size_t i = 0; i < size; ++i) {
        x[i] = test::value_as<Value>({static_cast<double>(i % 13) - 6, static_cast<double>(i % 5)});
    }
    return x;
}

TEST_CASE("A * x returns the product, for every format and for mixed types", "[operators]") {
    for (const test::sample& original : test::varied_samples()) {
        const test::sample s = test::with_whole_values(original);
        const doubles x = whole_numbers<double>(s.cols);
        const doubles expected = product_by_entries<double>(s, x);
        const doubles z = whole_numbers<double>(s.rows);
        test::forms<double>(s).for_each([&](const std::string& name, const auto& A) {
            INFO(name);
            CHECK(A * x == expected);
            CHECK(qs::multiply(qs::parallel(2), A, x) == expected);
            CHECK(qs::transposed(A) * z == product_by_entries<double>(transpose(s), z));
        });
        const csr A = test::csr_of(s);
        CHECK(A * whole_numbers<float>(s.cols) == expected);
        CHECK(qs::row_range(A, 0, s.rows) * x == expected);
        const std::vector<complex> u = whole_numbers<complex>(s.cols);
        CHECK(A * u == product_by_entries<double>(s, u));
        CHECK(test::csr_of<complex>(s) * x ==
              product_by_entries<complex>(s, std::vector<complex>(x.begin(), x.end())));
    }
    CHECK_ERROR(std::invalid_argument, "x has 3 elements, but A is 2 x 2", qs::identity(2) * doubles(3));
}

TEST_CASE("an expression of std::valarray is evaluated", "[operators]") {
    const std::valarray<double> v{1, 2};
    const std::valarray<double> y = qs::from_triplets(2, 2, {0, 1}, {1, 0}, {3, 0.5}) * (v + 2.0 * v);
    CHECK(doubles(std::begin(y), std::end(y)) == doubles{18, 1.5});
}

TEST_CASE("A * X returns the elements in the order of a dense view", "[operators]") {
    const csr A(3, 2, {0, 1, 3, 4}, {0, 0, 1, 1}, {1, 2, 3, 4});
    const std::vector<float> padded{1, 2, -1, 3, 4, -1};
    CHECK(A * qs::dense_view(padded.data(), 2, 2, qs::row_major, 3) == doubles{1, 2, 11, 16, 12, 16});
    CHECK(A * qs::dense_view(padded.data(), 2, 2, qs::col_major, 3) == doubles{1, 8, 8, 3, 18, 16});
}

TEST_CASE("sums and multiples agree with a map of places", "[operators]") {
    for (const test::sample& original : test::varied_samples()) {
        const test::sample a = test::with_whole_values(original);
        const test::sample part =
            test::only(a, [](const test::entry& e) { return (e.row + e.col) % 3 == 0; });
        const test::sample other = test::with_whole_values(
            test::random_matrix(a.rows, a.cols, a.entries.size() / 2, test::values::distinct, 2));
        for (const test::sample& b : {a, part, other}) {
            const csr A = test::csr_of(a);
            const csr B = test::csr_of(b);
            const auto Q = qs::to_qcsr(B);
            const csr T = test::csr_of(transpose(b));
            const test::sample sum = combination({{1, a}, {1, b}});
            const test::sample difference = combination({{1, a}, {-1, b}});
            CHECK(test::holds(A + B, sum));
            CHECK(test::holds(A - Q, difference));
            CHECK(test::holds(csr(A) - qs::transposed(T), difference));
            CHECK(test::holds(A - csr(B), difference));
            CHECK(test::holds(csr(B) - csr(A), combination({{-1, a}, {1, b}})));
            CHECK(test::holds(2 * A + Q / 4 - -(Q * 3.0F), combination({{2, a}, {3.25, b}})));
            csr C = A;
            C += Q;
            C *= 6;
            C -= B;
            C /= 2;
            C += C;
            CHECK(test::holds(C, combination({{6, a}, {5, b}})));
            CHECK(test::holds(complex(0, 2) * test::csr_of<complex>(a) - test::csr_of<complex>(b) / 2,
                              combination({{{0, 2}, a}, {-0.5, b}})));
        }
    }
}

TEST_CASE("a chain works in the storage of its temporaries", "[operators]") {
    const csr A = qs::from_diagonals(9, 9, {-1, 0, 1}, {1.0, 2.0, 3.0});
    const csr I = qs::identity(9);
    const auto reuses = [&](const auto& chain) {
        csr first = A;
        const double* const storage = first.values().data();
        const csr result = chain(std::move(first));
        return result.values().data() == storage;
    };
    CHECK(reuses([&](csr&& T) { return -(2 * std::move(T) * 3 / 4 + 5 * A - I); }));
    CHECK(reuses([&](csr&& T) { return 2 * I - std::move(T); }));
    CHECK(reuses([&](csr&& T) { return I + std::move(T); }));
    CHECK_FALSE(reuses([&](csr&& T) { return std::move(T) + A * A; }));
}

TEST_CASE("operators keep exact values, and refuse a wrong shape before they change anything",
          "[operators]") {
    csr A(1, 2, {0, 1}, {0}, {49});
    CHECK(qs::at(A / 49, 0, 0) == 1);
    CHECK(qs::at(A * qs::transposed(A), 0, 0) == 49 * 49);
    CHECK_ERROR(std::invalid_argument, "A is 1 x 2, but B is 2 x 2", A += qs::identity(2));
    CHECK_ERROR(std::invalid_argument, "A is 1 x 2, but B is 2 x 2", A - qs::identity(2));
    CHECK(qs::at(A, 0, 0) == 49);
    const qs::csr_matrix<complex> infinite(1, 1, {0, 1}, {0}, {{HUGE_VAL, 1}});
    CHECK(qs::at(-infinite * 2, 0, 0) == complex(-HUGE_VAL, -2));
    CHECK(qs::at(3 * qs::identity<int>(1) - 5 * qs::identity<int>(1), 0, 0) == -2);
    CHECK_ERROR(std::invalid_argument, "is not a value of", 1000 * qs::identity<std::int8_t>(1));

    // A view of the same values on another pattern.
    csr C(1, 3, {0, 3}, {0, 1, 2}, {1, 2, 4});
    const std::vector<int> offsets{0, 2};
    const std::vector<int> columns{1, 2};
    C += qs::csr_view(1, 3, offsets, columns, C.values().first(2));
    CHECK(qs::to_dense(C, qs::row_major) == doubles{1, 3, 6});
}

TEST_CASE("from_diagonals puts a value or an array on each offset", "[operators]") {
    const auto dense = [](const csr& A) { return qs::to_dense(A, qs::row_major); };
    CHECK(dense(qs::from_diagonals(3, 3, {1, -1, 0}, {3, 1.0, 2})) == doubles{2, 3, 0, 1, 2, 3, 0, 1, 2});
    const doubles wide{3, 0, 1, 0, 5, 4, 0, 2};
    const std::vector<doubles> arrays{{1, 2}, {3, 4}, {5}};
    CHECK(dense(qs::from_diagonals(2, 4, std::vector{2, 0, -1}, arrays)) == wide);
    CHECK(dense(qs::from_diagonals(2, 4, {2, 0, -1}, {arrays[0], arrays[1], arrays[2]})) == wide);
    CHECK(dense(qs::from_diagonals(2, 4, {2, 0, -1}, {{1.0, 2.0}, {3.0, 4.0}, {5.0}})) == wide);
    CHECK(dense(qs::from_diagonals(3, 1, {-2, 0}, doubles{7, 8})) == doubles{8, 0, 7});
    CHECK(qs::from_diagonals(1, 1, {-1, 0, 1}, {1.0, 0.0, 1.0}).nnz() == 1);
    CHECK(qs::from_diagonals<std::int64_t>(0, 0, {0}, {1.0F}).nnz() == 0);
    CHECK_ERROR(std::invalid_argument,
                "2 values for the offset 1, but that diagonal of a matrix of 2 x 2 has 1",
                qs::from_diagonals(2, 2, {1}, {arrays[0]}));
    CHECK_ERROR(std::invalid_argument, "2 offsets, but values for 1",
                qs::from_diagonals(2, 2, {0, 1}, {1.0}));
    CHECK_ERROR(std::invalid_argument, "offset 0 is given twice",
                qs::from_diagonals(2, 2, {0, 0}, {1.0, 1.0}));
    CHECK_ERROR(std::out_of_range, "offset -3 is outside", qs::from_diagonals(2, 2, {-3}, {1.0}));
}

} // namespace operator_tests
