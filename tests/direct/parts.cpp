// The factor itself, half solves, fixed signs, and updates with fewer entries.

#include "direct/dense.hpp"
#include "support/units.hpp"

#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

namespace {

test::dense_rows dense_product(const test::dense_rows& A, const test::dense_rows& B) {
    test::dense_rows C(A.size(), std::vector<test::exact>(B.empty() ? 0 : B[0].size()));
    for (std::size_t row = 0; row < A.size(); ++row) {
        for (std::size_t k = 0; k < B.size(); ++k) {
            for (std::size_t col = 0; A[row][k] != test::exact{} && col < B[k].size(); ++col) {
                C[row][col] += A[row][k] * B[k][col];
            }
        }
    }
    return C;
}

test::dense_rows mirror_of(test::dense_rows A, bool conjugates) {
    for (std::size_t row = 0; row < A.size(); ++row) {
        for (std::size_t col = 0; col <= row; ++col) {
            const test::exact lower = A[row][col];
            A[row][col] = conjugates ? std::conj(A[col][row]) : A[col][row];
            A[col][row] = conjugates ? std::conj(lower) : lower;
        }
    }
    return A;
}

double largest_in(const std::ranges::range auto& values) {
    return static_cast<double>(
        std::abs(std::ranges::max(values, {}, [](auto value) { return std::abs(value); })));
}

/// Checks that L, and any D, multiply to the permuted matrix, and that each half solve inverts its triangle.
template <class Factor, class Value>
void check_parts(const Factor& F, const qs::csr_matrix<Value>& A, double tolerance, bool conjugates = true) {
    const qs::csr_matrix<Value> lower = F.lower();
    CHECK(lower == qs::to_triangle(lower, qs::triangle::lower));
    const test::dense_rows L = test::dense_of(lower);
    const test::dense_rows U = mirror_of(L, conjugates);
    test::dense_rows right = mirror_of(L, conjugates);
    if constexpr (requires { F.block_diagonal(); }) {
        CHECK(qs::diagonal(lower) == std::vector<Value>(L.size(), 1));
        const qs::csr_matrix<Value> D = F.block_diagonal();
        for (const auto [row, col, value] : qs::entries(D)) {
            CHECK(std::abs(row - col) <= 1);
        }
        right = dense_product(test::dense_of(D), U);
    }
    const std::vector<int> order = F.order();
    CHECK(test::dense_difference(dense_product(L, right), test::in_order(test::dense_of(A), order)) <
          tolerance);
    const std::size_t rows = L.size();
    for (const std::size_t count : {1U, 11U}) {
        const std::vector<Value> given = test::random_values<Value>(rows * count);
        std::vector<Value> y = given;
        std::vector<Value> x = given;
        const auto view = [&](std::vector<Value>& v) {
            return qs::dense_view(v.data(), rows, count, qs::row_major);
        };
        F.solve_lower(view(y), view(y));
        F.solve_upper(qs::parallel(2), view(x), view(x));
        const auto dense = [&](const std::vector<Value>& v, bool permutes) {
            test::dense_rows V(rows);
            for (std::size_t k = 0; k < rows * count; ++k) {
                V[k / count].push_back(test::as_exact(
                    v[(permutes ? static_cast<std::size_t>(order[k / count]) : k / count) * count +
                      k % count]));
            }
            return V;
        };
        // The rounding of a triangular solve grows with its terms.
        const auto allowed = [&](const std::vector<Value>& found) {
            return rows == 0 ? tolerance
                             : tolerance * std::max(1.0, largest_in(lower.values()) * largest_in(found));
        };
        CHECK(test::dense_difference(dense_product(L, dense(y, false)), dense(given, true)) < allowed(y));
        CHECK(test::dense_difference(dense_product(U, dense(x, true)), dense(given, false)) < allowed(x));
    }
}

std::vector<int> shuffled_rows(std::size_t rows) {
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(1));
    return order;
}

/// Turns a definite matrix into [H B; B^H -G], with the rows mixed.
std::vector<int> make_quasi_definite(test::sample& s) {
    std::vector<int> signs(s.rows);
    std::ranges::generate(signs, [engine = std::mt19937(2)]() mutable { return engine() % 3 == 0 ? -1 : 1; });
    for (test::entry& e : s.entries) {
        e.value *= signs[e.row] < 0 && signs[e.col] < 0 ? -1 : 1;
    }
    return signs;
}

} // namespace

TEMPLATE_TEST_CASE("a Cholesky factor shows its L, in a picked order and in a given one", "[parts]",
                   FACTOR_TYPES) {
    for (const test::sample& s : test::definite_samples()) {
        INFO(s.name << ", " << s.rows << " rows");
        const auto A = test::csr_of<TestType>(s);
        for (const std::vector<int>& order : {std::vector<int>(), shuffled_rows(s.rows)}) {
            const qs::cholesky F(A, {.order = order});
            check_parts(F, A, 1000 * test::epsilon<TestType>);
            CHECK(F.lower().nnz() <= F.nnz());
        }
    }
    const qs::cholesky F(test::csr_of<TestType>(test::diffusion(9, 2)));
    CHECK(F.lower().nnz() == F.nnz());
}

TEMPLATE_TEST_CASE("an LDL factor shows its L and D, with pairs, delays and scales", "[parts]",
                   FACTOR_TYPES) {
    bool has_pairs = false;
    for (unsigned seed = 0; seed < 24; ++seed) {
        INFO(seed);
        const bool conjugates = seed % 3 != 2;
        const test::sample s =
            seed == 0   ? test::saddle_point(5, 3)
            : seed == 1 ? test::diffusion(60, 1, {.shift = -3})
                        : test::random_system(
                              seed, conjugates ? test::symmetry::hermitian : test::symmetry::symmetric, 1);
        const auto A = test::csr_of<TestType>(test::scaled(s, 300));
        const qs::ldl F(A, {.order = seed % 2 == 0 ? std::vector<int>() : shuffled_rows(s.rows)});
        check_parts(F, A, 10000 * test::epsilon<TestType>, conjugates);
        has_pairs = has_pairs || F.block_diagonal().nnz() > F.rows();
    }
    CHECK(has_pairs);
}

TEMPLATE_TEST_CASE("a small pivot costs the parts and the determinant of an LDL factor no digits", "[parts]",
                   FACTOR_TYPES) {
    constexpr double epsilon = test::epsilon<TestType>;
    for (const int rows : {2, 40}) {
        // The first pivot is small, and the others are not.
        const auto matrix_with = [&](double pivot) {
            qs::coo_matrix<double> entries(rows, rows);
            for (int k = 0; k < rows * rows; ++k) {
                const int row = k / rows;
                const int col = k % rows;
                entries.add(row, col, k == 0 ? pivot : (row == col ? 1.7 : 0) + 0.9 / (1 + row + col));
            }
            return qs::to_value_type<TestType>(entries);
        };
        std::vector<int> order(static_cast<std::size_t>(rows));
        std::iota(order.begin(), order.end(), 0);
        qs::ldl F(matrix_with(1), {.order = order});
        for (const double power : {0.3, 0.45, 0.6, 0.0}) {
            INFO(rows << " rows, and a pivot of epsilon to the power of " << power);
            const auto A = matrix_with(std::pow(epsilon, power));
            F.update_values(A);
            const auto b = test::random_values<TestType>(order.size());
            const std::vector<TestType> x = F.solve(b);
            const std::size_t bytes = F.bytes();
            check_parts(F, A, 3000 * epsilon);
            CHECK(std::abs(F.log_determinant() - qs::lu(A).log_determinant()) < 3000 * epsilon);
            CHECK(F.solve(b) == x);
            CHECK((power != 0.6 || F.bytes() > bytes));
            CHECK((power != 0.0 || F.bytes() == bytes));

            // The same in other units, which have the determinant 1.
            std::vector<TestType> units(order.size(), 1);
            units[0] = 1024;
            units[1] = 1.0F / 1024;
            const auto scaled = qs::from_diagonal(units) * A * qs::from_diagonal(units);
            CHECK(std::abs(qs::ldl(scaled, {.order = order}).log_determinant() - F.log_determinant()) <
                  3000 * epsilon);
        }
    }
}

TEST_CASE("the determinant of an LU factor whose terms have grown comes from stricter pivots", "[parts]") {
    // The transpose of Wilkinson's matrix doubles its last row at each step.
    constexpr int rows = 24;
    qs::coo_matrix<double> A(rows, rows);
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < rows; ++col) {
            if (row <= col || row + 1 == rows) {
                A.add(row, col, row == col || row + 1 == rows ? 1 : -1);
            }
        }
    }
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    const qs::lu F(A, {.order = order});
    const std::size_t bytes = F.bytes();
    CHECK(std::abs(F.log_determinant() - (rows - 1) * std::log(2)) < 1e-13);
    CHECK(F.determinant_sign() == 1);
    CHECK(F.bytes() > bytes);
}

TEST_CASE("half solves take complex vectors and threads, and refuse NaN", "[parts]") {
    const test::sample s = test::diffusion(16, 3);
    const qs::cholesky F(qs::parallel(3), test::csr_of(s));
    std::vector<std::complex<double>> x = test::random_values<std::complex<double>>(s.rows);
    const auto whole = F.solve(x);
    THREADED(F.solve_lower(x, x));
    THREADED(F.solve_upper(x, x));
    CHECK(x == whole);
    x[5] = std::nan("");
    CHECK_ERROR(qs::factor_error, "row 5 of the right-hand side", F.solve_lower(x, x));
    CHECK_ERROR(std::invalid_argument, "but A is 4096 x 4096", F.solve_upper(std::span(x).first(3), x));
}

TEMPLATE_TEST_CASE("with pivot signs, a quasi-definite matrix is factored in its order", "[signs]",
                   FACTOR_TYPES) {
    for (test::sample s : test::definite_samples()) {
        INFO(s.name << ", " << s.rows << " rows");
        const std::vector<int> signs = make_quasi_definite(s);
        const auto A = test::csr_of<TestType>(s);
        const std::vector<int> order = s.rows % 2 == 0 ? shuffled_rows(s.rows) : std::vector<int>();
        qs::ldl F(test::csr_of<TestType>(test::scaled(s, 3)), {.order = order, .pivot_signs = signs});
        F.update_values(A);
        CHECK((F.replaced_pivots() == 0 && F.inertia().negative == std::ranges::count(signs, -1)));
        CHECK((order.empty() || F.order() == order));
        check_parts(F, A, 3000 * test::epsilon<TestType>);
        const qs::ldl pivoted(A);
        CHECK(std::abs(F.log_determinant() - pivoted.log_determinant()) <=
              1e4 * test::epsilon<TestType> * static_cast<double>(s.rows));
        CHECK(std::abs(F.determinant_sign() - pivoted.determinant_sign()) < 1e-3F);
        const auto b = test::random_values<TestType>(s.rows);
        const qs::ldl half(test::csr_of<TestType>(test::triangle_in(s, qs::triangle::upper)),
                           {.pivot_signs = signs});
        CHECK((s.rows == 0 ||
               test::relative_residual(s, b, test::solution(half, b)) < 3000 * test::epsilon<TestType>));
    }
}

TEST_CASE("threads and units change no bit of a factor with pivot signs", "[signs]") {
    test::sample s = test::diffusion(19, 3);
    const std::vector<int> signs = make_quasi_definite(s);
    const std::vector<double> b = test::random_values(s.rows);
    const qs::ldl alone(test::csr_of(s), {.pivot_signs = signs});
    CHECK(test::relative_residual(s, b, test::solution(alone, b)) < 1e-13);
    const auto F = THREADED(qs::ldl(qs::parallel(3), test::csr_of(s), {.pivot_signs = signs}));
    CHECK(test::solution(F, b) == test::solution(alone, b));
    const std::vector<double> units = test::random_units<double>(s.rows, 2);
    const qs::ldl scaled(test::csr_of(test::in_units(s, units, units)), {.pivot_signs = signs});
    CHECK(scaled.replaced_pivots() == 0);
    CHECK(test::relative_residual(
              s, b, test::in_units(test::solution(scaled, test::in_units(b, units)), units)) < 1e-13);
}

TEST_CASE("a pivot that is zero or has the wrong sign is replaced, and refinement makes up for it",
          "[signs]") {
    for (const std::size_t axes : {1U, 3U}) {
        const test::sample s = test::saddle_point(axes == 1 ? 40 : 7, axes);
        std::vector<int> signs(s.rows, -1);
        for (const test::entry& e : s.entries) {
            signs[e.row] = e.row == e.col && e.value.real() > 0 ? 1 : signs[e.row];
        }
        // The constraints come first, where their pivots are zero.
        std::vector<int> order(s.rows);
        std::iota(order.rbegin(), order.rend(), 0);
        for (const unsigned seed : {0U, 2U, 3U}) {
            const std::vector<double> units =
                seed == 0 ? std::vector<double>(s.rows, 1) : test::random_units<double>(s.rows, seed);
            const qs::ldl F(test::csr_of(test::in_units(s, units, units)),
                            {.order = order, .pivot_signs = signs});
            CHECK(F.replaced_pivots() == std::ranges::count(signs, -1));
            const std::vector<double> b = test::random_values(s.rows);
            CHECK(test::relative_residual(
                      s, b, test::in_units(test::solution(F, test::in_units(b, units)), units)) < 1e-10);
        }
    }
    const auto A = test::csr_of(test::dense_sample({{2, 1}, {1, 3}}));
    qs::ldl F(A, {.pivot_signs = {1, -1}});
    CHECK(F.replaced_pivots() == 1);
    CHECK(std::abs(test::solution(F, {1.0, 1.0})[0]) < 1e9);
    F.update_values(A, {.pivot_signs = {1, 1}});
    CHECK(F.replaced_pivots() == 0);
    CHECK_ERROR(std::invalid_argument, "has 0 for row 1", qs::ldl(A, {.pivot_signs = {1, 0}}));
    CHECK_ERROR(std::invalid_argument, "are 1 pivot_signs", qs::ldl(A, {.pivot_signs = {1}}));
    CHECK_ERROR(std::invalid_argument, "only ldl", qs::lu(A, {.pivot_signs = {1, 1}}));
    qs::ldl pivoted(A);
    CHECK_ERROR(std::invalid_argument, "need a new factorisation",
                pivoted.update_values(A, {.pivot_signs = {1, 1}}));
    CHECK(std::abs(test::solution(pivoted, {3.0, 4.0})[0] - 1) < 1e-14);
}

TEMPLATE_TEST_CASE("an update may have fewer entries, but none outside the pattern", "[parts]",
                   qs::cholesky<double>, qs::ldl<double>, qs::lu<double>) {
    const test::sample s = test::diffusion(12, 2);
    TestType F(test::csr_of(s));
    test::sample fewer = s;
    std::erase_if(fewer.entries,
                  [](const test::entry& e) { return e.row != e.col && (e.row + e.col) % 3 == 0; });
    const std::vector<double> b = test::random_values(s.rows);
    for (const test::sample& own : {fewer, s, fewer}) {
        F.update_values(test::csr_of(own));
        CHECK(test::relative_residual(own, b, test::solution(F, b)) < 1e-13);
    }
    test::sample outside = fewer;
    outside.entries.push_back({40, 7, 1});
    CHECK_ERROR(std::invalid_argument, "no entry at (40, 7)", F.update_values(test::csr_of(outside)));
    CHECK_ERROR(std::invalid_argument, "shift of row 2 is not finite",
                F.update_values(test::csr_of(s), {.shifts = {0.0, 0.0, HUGE_VAL}}));
    if constexpr (!std::same_as<TestType, qs::lu<double>>) {
        CHECK_ERROR(std::invalid_argument, "the first matrix had both",
                    F.update_values(qs::to_triangle(test::csr_of(s), qs::triangle::upper)));
    }
    CHECK(test::relative_residual(fewer, b, test::solution(F, b)) < 1e-13);
    F.update_values(qs::identity<double>(s.rows));
    CHECK(test::solution(F, b) == b);
}
