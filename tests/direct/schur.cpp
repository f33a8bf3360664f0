#include "direct/dense.hpp"
#include "support/units.hpp"

#include <quadsparse/solvers/schur_complement.hpp>

namespace {

/// By Gaussian elimination, with pivots among the rows that are not kept.
test::dense_rows dense_complement(const test::dense_rows& given, const std::vector<int>& kept) {
    std::vector<int> order;
    for (int row = 0; row < std::ssize(given); ++row) {
        if (std::ranges::count(kept, row) == 0) {
            order.push_back(row);
        }
    }
    const auto interior = std::ssize(order);
    order.insert(order.end(), kept.begin(), kept.end());
    test::dense_rows A = test::in_order(given, order);
    for (std::size_t k = 0; std::cmp_less(k, interior); ++k) {
        std::swap(A[k], *std::ranges::max_element(&A[k], A.data() + interior, {},
                                                  [&](const auto& row) { return std::norm(row[k]); }));
        for (std::size_t row = k + 1; row < A.size(); ++row) {
            const test::exact factor = A[row][k] / A[k][k];
            for (std::size_t col = k; factor != test::exact{} && col < A.size(); ++col) {
                A[row][col] -= factor * A[k][col];
            }
        }
    }
    std::vector<int> last(kept.size());
    std::iota(last.begin(), last.end(), static_cast<int>(interior));
    return test::in_order(A, last);
}

std::vector<int> random_rows(std::size_t rows, std::size_t count, unsigned seed) {
    std::vector<int> all(rows);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::shuffle(all, std::mt19937(seed));
    all.resize(count);
    return all;
}

template <class Value>
double complement_error(const test::sample& s, const std::vector<int>& kept) {
    const auto A = test::csr_of<Value>(s);
    return test::dense_difference(test::dense_of(qs::schur_complement(A, kept)),
                                  dense_complement(test::dense_of(A), kept));
}

} // namespace

TEMPLATE_TEST_CASE("the Schur complement is that of a dense elimination", "[schur]", FACTOR_TYPES) {
    constexpr double tolerance = test::epsilon<TestType> + 1e-11;
    unsigned seed = 0;
    for (const test::sample& s : test::definite_samples()) {
        INFO(s.name << ", " << s.rows << " rows");
        for (const std::size_t count : {std::size_t{0}, s.rows / 20, s.rows / 2, s.rows}) {
            CHECK(complement_error<TestType>(s, random_rows(s.rows, count, ++seed)) < tolerance);
        }
    }
    for (const test::sample& s :
         {test::diffusion(13, 2, {.shift = -2.02}), test::diffusion(6, 3, {.flow = 2}),
          test::diffusion(13, 2, {.flow = 1, .shift = -3.03})}) {
        CHECK(complement_error<TestType>(s, random_rows(s.rows, 9, ++seed)) < tolerance);
    }
}

TEMPLATE_TEST_CASE("an interior block may need any pivots, in any units", "[schur]", FACTOR_TYPES) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        INFO(seed);
        const auto kind = static_cast<test::symmetry>(seed % 3);
        test::sample s = seed == 1 ? test::saddle_point(5, 3) : test::random_system(seed, kind, 0);
        const bool is_symmetric = seed == 1 || kind != test::symmetry::none;
        std::mt19937 engine(seed);
        std::vector<int> kept;
        for (const std::size_t interior = s.rows; kept.size() < 1 + seed % 5; s.cols = ++s.rows) {
            kept.insert(kept.begin(), static_cast<int>(s.rows));
            for (std::size_t other = engine() % 3; other < interior; other += 1 + engine() % 40) {
                s.entries.push_back({s.rows, other, 1.5});
                s.entries.push_back({other, s.rows, is_symmetric ? 1.5 : -2});
            }
        }
        const std::vector<double> rows = test::random_units<TestType>(s.rows, seed);
        const std::vector<double> cols =
            is_symmetric ? rows : test::random_units<TestType>(s.rows, seed + 100);
        test::dense_rows S =
            test::dense_of(qs::schur_complement(test::csr_of<TestType>(test::in_units(s, rows, cols)), kept));
        for (std::size_t i = 0; i < kept.size(); ++i) {
            for (std::size_t j = 0; j < kept.size(); ++j) {
                S[i][j] /= static_cast<long double>(rows[static_cast<std::size_t>(kept[i])] *
                                                    cols[static_cast<std::size_t>(kept[j])]);
            }
        }
        CHECK(test::dense_difference(S, dense_complement(test::dense_of(test::csr_of<TestType>(s)), kept)) <
              test::epsilon<TestType> + 1e-9);
    }
}

TEST_CASE("a Schur complement is as sparse as the elimination leaves it", "[schur]") {
    std::vector<long> kept;
    for (long row = 0; row < 1000; row += 10) {
        kept.push_back(row);
    }
    for (const double flow : {0.0, 1.0}) {
        CHECK(qs::schur_complement(qs::to_qcsr(test::csr_of(test::diffusion(1000, 1, {.flow = flow}))), kept)
                  .nnz() == 298);
    }
    const qs::csr_matrix<int> whole_numbers(2, 2, {0, 2, 4}, {0, 1, 0, 1}, {2, 1, 1, 2});
    CHECK(qs::diagonal(qs::schur_complement(whole_numbers, {1})) == std::vector{1.5});
}

TEST_CASE("a Schur complement of one triangle needs a symmetry", "[schur]") {
    const auto lower = qs::from_diagonals(3, 3, {-1, 0}, {1.0, 4.0});
    CHECK_ERROR(std::invalid_argument, "only the lower triangle", qs::schur_complement(lower, {1}));
    CHECK(qs::diagonal(qs::schur_complement(lower, {1}, qs::matrix_symmetry::symmetric)) == std::vector{3.5});
    CHECK(qs::diagonal(qs::schur_complement(lower, {1}, qs::matrix_symmetry::general)) == std::vector{4.0});
}

TEST_CASE("threads change no bit of a Schur complement", "[schur]") {
    for (const test::sample& s : {test::diffusion(17, 3), test::diffusion(17, 3, {.flow = 1, .shift = -1})}) {
        const auto A = test::csr_of(s);
        const std::vector<int> kept = random_rows(s.rows, 150, 1);
        CHECK((THREADED(qs::schur_complement(qs::parallel(3), A, kept)) == qs::schur_complement(A, kept)));
    }
}

TEST_CASE("a Schur complement refuses a singular interior and bad rows", "[schur]") {
    const auto A = test::csr_of(test::dense_sample({{1, 1, 5}, {1, 1, 2}, {5, 2, 1}}));
    CHECK_ERROR(qs::factor_error, "not kept is singular", qs::schur_complement(A, {2}));
    CHECK_ERROR(qs::factor_error, "singular: row 0",
                qs::schur_complement(test::csr_of(test::dense_sample({{0, 1}, {3, 1}})), {1}));
    for (const double flow : {0.0, 1.0}) {
        // The kept row does not ground the grid, and only rounding is left of the last pivot.
        test::sample s = test::scaled(test::diffusion(20, 2, {.flow = flow, .walls = false}), 0.1);
        s.entries.insert(s.entries.end(), {{400, 3, 1}, {3, 400, 1}, {400, 400, 1}});
        s.cols = ++s.rows;
        CHECK_ERROR(qs::factor_error, "not kept is singular", qs::schur_complement(test::csr_of(s), {400}));
    }
    CHECK_ERROR(qs::factor_error, "row 1 holds NaN",
                qs::schur_complement(test::csr_of(test::dense_sample({{1, 1}, {1, std::nan("")}})), {1}));
    CHECK_ERROR(std::invalid_argument, "row 1 is kept twice", qs::schur_complement(A, {1, 0, 1}));
    CHECK_ERROR(std::invalid_argument, "no row -1", qs::schur_complement(A, {-1}));
    CHECK_ERROR(std::invalid_argument, "no row 3", qs::schur_complement(A, {3}));
    CHECK_ERROR(std::invalid_argument, "must be square",
                qs::schur_complement(qs::csr_matrix<double>(2, 3), {0}));
}
