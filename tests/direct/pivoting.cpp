#include "direct/check_factor.hpp"

namespace {

using test::check_factor;
using test::has_fronts;
using test::random_system;
using test::saddle_point;
using test::stable;
using test::symmetry;

test::sample mirror_of(test::sample s, bool conjugates) {
    for (test::entry& e : s.entries) {
        e = {e.col, e.row, conjugates ? std::conj(e.value) : e.value};
    }
    return s;
}

template <class Factor>
qs::factor_error refusal_by(const test::sample& s) try {
    const Factor F(test::csr_of<typename Factor::value_type>(s));
    return {"nothing was thrown", -1};
} catch (const qs::factor_error& error) {
    return error;
}

} // namespace

TEMPLATE_TEST_CASE("ldl solves random systems: badly scaled ones, and ones with no diagonal", "[pivoting]",
                   VALUE_TYPES) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        INFO("seed " << seed);
        const test::sample s = random_system(seed, seed % 7 < 4 ? symmetry::hermitian : symmetry::symmetric,
                                             stable<TestType> > 1e-9 ? 4 : 12);
        check_factor(qs::ldl(test::csr_of<TestType>(s)), s);
        if (seed % 7 < 2) {
            check_factor(qs::ldl(test::csr_of<TestType>(test::triangle_in(
                                     s, seed % 7 == 0 ? qs::triangle::lower : qs::triangle::upper)),
                                 {.symmetry = qs::matrix_symmetry::hermitian}),
                         s);
        }
    }
}

TEMPLATE_TEST_CASE("lu solves random systems, their transposes and their adjoints, by both kernels",
                   "[pivoting]", VALUE_TYPES) {
    std::set<bool> kernels;
    for (unsigned seed = 0; seed < 60; ++seed) {
        INFO("seed " << seed);
        const test::sample s = random_system(seed, symmetry::none, stable<TestType> > 1e-9 ? 6 : 24);
        const qs::lu F(test::csr_of<TestType>(s));
        kernels.insert(has_fronts(F));
        check_factor(F, s);
        const std::vector<TestType> b = test::random_values<TestType>(s.rows);
        std::vector<TestType> x(s.rows);
        F.solve_transposed(b, x);
        CHECK(test::backward_error(mirror_of(s, false), b, x) < stable<TestType>);
        F.solve_adjoint(qs::serial{}, b, x);
        CHECK(test::backward_error(mirror_of(s, true), b, x) < stable<TestType>);
    }
    CHECK(kernels.size() == 2);
}

TEMPLATE_TEST_CASE("each column of a block is refined and judged for itself", "[pivoting]", qs::ldl<double>,
                   qs::lu<double>) {
    // ldl keeps this small pivot, so that its first answers are poor.
    const test::sample s = test::dense_sample({{1e-9, 1, 1}, {1, 1, 3}, {1, 3, 1}});
    const TestType F(test::csr_of(s), {.order = {0, 1, 2}});
    for (const std::size_t count : {2U, 5U, 13U}) {
        std::vector<double> B = test::random_values(3 * count);
        std::fill_n(B.begin(), 3, 0.0);
        B.back() = std::nan("");
        std::vector<double> X(B.size());
        F.apply(qs::dense_view(B.data(), 3, count, qs::col_major),
                qs::dense_view(X.data(), 3, count, qs::col_major));
        CHECK((X[0] == 0 && X[1] == 0 && X[2] == 0 && std::isnan(X.back())));
        for (std::size_t k = 3; k + 3 < B.size(); k += 3) {
            CHECK(test::relative_residual<double>(s, {B[k], B[k + 1], B[k + 2]}, {X[k], X[k + 1], X[k + 2]}) <
                  1e-13);
        }
    }
}

TEST_CASE("one column with no solution leaves the whole block as it was", "[pivoting]") {
    const qs::ldl F(test::csr_of(test::dense_sample({{1, 1}, {1, 1}})));
    std::vector<double> X(2 * std::size_t{11}, 1.0);
    X[19] = 2;
    const std::vector<double> given = X;
    const qs::dense_view columns(X.data(), 2, 11, qs::col_major);
    CHECK_ERROR(qs::factor_error, "cannot be met", F.solve(columns, columns));
    CHECK(X == given);
}

TEST_CASE("the inertia is that of the dense eigenvalues", "[pivoting]") {
    std::vector<test::sample> all{saddle_point(6, 2), test::diffusion(7, 2, {.shift = -3.3}),
                                  test::diffusion(7, 2, {.shift = -4}),
                                  test::diffusion(4, 3, {.walls = false})};
    for (unsigned seed = 1; seed < 40; ++seed) {
        if (test::sample s = random_system(seed, symmetry::hermitian, 2); s.rows < 70) {
            all.push_back(std::move(s));
        }
    }
    for (const test::sample& s : all) {
        const std::vector<double> eigenvalues = test::dense_eigenvalues(s);
        const qs::matrix_inertia found = qs::ldl(test::csr_of(s)).inertia();
        CHECK(found.positive ==
              std::ranges::count_if(eigenvalues, [](double value) { return value > 1e-11; }));
        CHECK(found.negative ==
              std::ranges::count_if(eigenvalues, [](double value) { return value < -1e-11; }));
        CHECK(found.positive + found.negative + found.zero == std::ssize(eigenvalues));
    }
}

TEMPLATE_TEST_CASE("a small pivot is not used, at first or with new values", "[pivoting]", qs::ldl<double>,
                   qs::lu<double>) {
    CHECK(
        test::relative_error(
            test::solution(TestType(test::csr_of(test::dense_sample({{1e-17, 1}, {1, 1e-17}}))), {3.0, 2.0}),
            {2, 3}) < 1e-15);
    TestType F(test::csr_of(test::dense_sample({{5, 2}, {2, 1}})));
    F.update_values(test::csr_of(test::dense_sample({{1e-18, 2}, {2, 1}})));
    CHECK(test::relative_error(test::solution(F, {4.0, 4.0}), {1, 2}) < 1e-15);

    for (const std::size_t axes : {2U, 3U}) {
        const std::size_t side = axes == 2 ? 30 : 10;
        const test::sample s =
            test::diffusion(side, axes, {.shift = 0.002 - 2.0 * static_cast<double>(axes)});
        std::vector<double> b(s.rows);
        for (const test::entry& e : s.entries) {
            b[e.row] += e.value.real();
        }
        const auto definite = test::csr_of(test::diffusion(side, axes));
        const std::vector<test::exact> ones(s.rows, 1);
        CHECK(test::relative_error(test::solution(TestType(test::csr_of(s)), b), ones) < 1e-12);
        TestType updated(definite);
        updated.update_values(test::csr_of(s));
        CHECK(test::relative_error(test::solution(updated, b), ones) < 1e-12);
    }
}

TEMPLATE_TEST_CASE("a shift reaches a diagonal that is not stored, and a given order is kept", "[pivoting]",
                   qs::ldl<double>, qs::lu<double>) {
    const test::sample s = saddle_point(7, 3);
    test::sample shifted = s;
    std::vector<int> order;
    for (std::size_t row = 0; row < s.rows; ++row) {
        shifted.entries.push_back({row, row, -0.25});
        order.push_back(static_cast<int>(s.rows - 1 - row));
    }
    const auto A = test::csr_of(s);
    TestType F(A, {.order = order});
    CHECK(TestType(A, {.order = order, .shift = 100}).order() == order);
    check_factor(F, s);
    F.update_values(A, {.shift = -0.25});
    const TestType copy = F;
    F.update_values(A);
    check_factor(copy, shifted);
    check_factor(F, s);
    CHECK(F.bytes() > sizeof(double) * static_cast<std::size_t>(F.nnz()));
    CHECK(std::abs(TestType(test::csr_of(test::dense_sample({{0, 2}, {2, 6}}))).condition() - 16) < 1e-12);
}

TEST_CASE("a null vector among rows with no diagonal is counted", "[pivoting]") {
    const test::sample s{"lower",
                         12,
                         12,
                         {{3, 2, -2},
                          {4, 2, -1},
                          {5, 3, -3},
                          {6, 1, 0},
                          {6, 2, 3},
                          {6, 3, 1},
                          {7, 6, -2},
                          {8, 7, -1},
                          {9, 2, -1},
                          {9, 3, 2},
                          {10, 10, 2},
                          {11, 7, 0},
                          {11, 8, 2},
                          {11, 10, 2}}};
    const qs::matrix_inertia found = qs::ldl(test::csr_of(s)).inertia();
    CHECK((found.positive == 5 && found.negative == 4 && found.zero == 3));
}

TEST_CASE("lu finds a chain singular though no pivot is small", "[pivoting]") {
    test::place_map places;
    for (std::size_t row = 0; row + 1 < 1000; ++row) {
        const double back = row % 2 == 0 ? 0.13 : 0.07;
        places[{row, row}] -= places[{row, row + 1}] = -0.1;
        places[{row + 1, row + 1}] -= places[{row + 1, row}] = -back;
    }
    CHECK(test::contains(refusal_by<qs::lu<double>>(test::sample_of(1000, places)).what(), "singular"));
}

TEST_CASE("as many constraints as unknowns cause few delays", "[pivoting]") {
    // [I K; K 0], as in optimal control.
    const test::sample K = test::diffusion(40, 2);
    test::sample s{"control", 2 * K.rows, 2 * K.rows, {}};
    for (const test::entry& e : K.entries) {
        s.entries.insert(s.entries.end(),
                         {{K.rows + e.row, e.col, e.value}, {e.col, K.rows + e.row, e.value}});
        if (e.row == e.col) {
            s.entries.push_back({e.row, e.row, 1e-4});
        }
    }
    for (const test::sample& given : {s, test::triangle_in(s, qs::triangle::upper)}) {
        const qs::ldl F(test::csr_of(given));
        check_factor(F, s);
        CHECK(F.inertia().negative == 1600);
        CHECK(F.nnz() < 6 * qs::ldl(test::csr_of(K)).nnz());
    }
}

TEST_CASE("the small pivots of a quasi-definite matrix cause no fill", "[pivoting]") {
    const auto regularised = [](double size) {
        test::sample s = saddle_point(30, 2);
        for (std::size_t row = 900; row < s.rows; ++row) {
            s.entries.push_back({row, row, -size});
        }
        return s;
    };
    const qs::ldl F(test::csr_of(regularised(1e-8)));
    check_factor(F, regularised(1e-8));
    CHECK(F.inertia().negative == 300);
    CHECK(F.nnz() == qs::ldl(test::csr_of(regularised(1))).nnz());
}

TEST_CASE("lu refuses a singular matrix with a row, and ldl bears it", "[pivoting]") {
    CHECK(refusal_by<qs::lu<double>>(test::dense_sample({{1, 0, 0}, {0, 0, 0}, {0, 0, 1}})).row() == 1);
    std::vector<test::sample> all{
        test::dense_sample({{0.1, -0.1, 0}, {-0.1, 0.1 + 0.2, -0.2}, {0, -0.2, 0.2}}),
        test::diffusion(11, 3, {.walls = false})};
    for (unsigned seed = 0; seed < 16; ++seed) {
        all.push_back(test::resistors(3 + 3 * seed, seed % 7, seed));
    }
    for (const test::sample& s : all) {
        INFO(s.rows << " rows");
        CHECK(test::contains(refusal_by<qs::lu<double>>(s).what(), "singular"));
        const qs::ldl F(test::csr_of(s));
        CHECK((F.inertia().zero == 1 && F.inertia().negative == 0 && F.determinant_sign() == 0));
        std::vector<double> b(s.rows);
        b.front() = 1;
        CHECK_ERROR(qs::factor_error, "singular", test::solution(F, b));
        b.back() = -1;
        CHECK(test::backward_error(s, b, test::solution(F, b)) < 1e-12);
    }
    // One row becomes a combination of two others.
    for (unsigned seed = 2; seed < 40; ++seed) {
        test::sample s = random_system(seed, symmetry::none, 8);
        std::erase_if(s.entries, [](const test::entry& e) { return e.row == 0; });
        for (const test::entry e : std::vector(s.entries)) {
            if (e.row <= 2) {
                s.entries.push_back({0, e.col, e.value * (e.row == 1 ? 0.3 : -0.7)});
            }
        }
        INFO("seed " << seed);
        CHECK(test::contains(refusal_by<qs::lu<double>>(s).what(), "singular"));
    }
}

TEST_CASE("rounding hides no zero pivot of a product of low rank", "[pivoting]") {
    for (unsigned seed = 0; seed < 300; ++seed) {
        INFO("seed " << seed);
        std::mt19937 engine(seed);
        const std::size_t rows = 5 + seed % 58;
        const std::size_t rank = rows - 1 - seed % 3;
        std::vector<double> B = test::random_values(rows * rank, seed);
        for (std::size_t k = 0; k < B.size(); ++k) {
            B[k] = k / rank == k % rank                                         ? B[k] + 2
                   : engine() % rows <= seed % 7 || k / rank % rank == k % rank ? B[k]
                                                                                : 0;
        }
        std::vector<std::vector<double>> product(rows, std::vector<double>(rows));
        for (std::size_t k = 0; k < rows * rows * rank; ++k) {
            const std::size_t row = k / rank / rows;
            product[row][k / rank % rows] +=
                B[row * rank + k % rank] * B[k % B.size()] * (k % rank % 2 == 0 ? 1 : -1);
        }
        const test::sample s = test::dense_sample(product);
        const qs::matrix_inertia found = qs::ldl(test::csr_of(s)).inertia();
        CHECK((std::cmp_equal(found.zero, rows - rank) && std::cmp_equal(found.negative, rank / 2)));
        CHECK(test::contains(refusal_by<qs::lu<double>>(s).what(), "singular"));
    }
}

TEMPLATE_TEST_CASE("bad values are refused with their row, and the analysis stays", "[pivoting]",
                   qs::ldl<double>, qs::lu<double>) {
    const test::sample s = saddle_point(8, 2);
    auto A = test::csr_of(s);
    TestType F(A);
    A.values().back() = std::nan("");
    CHECK_ERROR(qs::factor_error, "NaN or infinity", F.update_values(A));
    CHECK_ERROR(qs::factor_error, "there is no factor", test::solution(F, test::random_values(s.rows)));
    CHECK(F.try_update_values(test::csr_of(s)));
    check_factor(F, s);
    CHECK_ERROR(std::bad_alloc, "but the limit is 100", TestType(test::csr_of(s), {.max_bytes = 100}));
    CHECK(TestType(qs::csr_matrix<double>(0, 0)).nnz() == 0);
    CHECK(test::contains(refusal_by<qs::ldl<double>>(test::dense_sample({{4, 1}, {3, 5}})).what(),
                         "not symmetric"));
}

TEMPLATE_TEST_CASE("threads change no bit of a pivoted factor", "[pivoting]", qs::ldl<double>,
                   qs::lu<double>) {
    const test::sample s = saddle_point(18, 3);
    const auto A = test::csr_of(s);
    const std::vector<double> b = test::random_values(s.rows);
    const std::vector<double> x = test::solution(TestType(A), b);
    CHECK(test::backward_error(s, b, x) < stable<double>);
    for (const int threads : {2, 5}) {
        const TestType F = THREADED(TestType(qs::parallel(threads), A));
        CHECK((THREADED(test::solution(F, b)) == x));
        // Small fronts are shared too.
        const test::thread_watch eager(true);
        CHECK(test::solution(TestType(qs::parallel(threads), A), b) == x);
    }
}

TEMPLATE_TEST_CASE("a factorisation tells its progress, and can be cancelled", "[pivoting]",
                   qs::cholesky<double>, qs::ldl<double>, qs::lu<double>) {
    for (const test::sample& s : {test::diffusion(5000, 1), test::diffusion(14, 3)}) {
        const auto A = test::csr_of(s);
        std::vector<double> shares;
        TestType F(A, {.progress = [&](double share) { shares.push_back(share); }});
        REQUIRE(shares.size() > 5);
        CHECK((std::ranges::is_sorted(shares) && shares.back() > 0.9 && shares.back() < 1.001));
        const auto cancel = [](double) { throw std::runtime_error("enough"); };
        CHECK_ERROR(std::runtime_error, "enough", TestType(qs::parallel(2), A, {.progress = cancel}));
    }
}

TEST_CASE("lu of a long cycle or chain needs no deep stack", "[pivoting]") {
    for (const bool is_closed : {true, false}) {
        constexpr int rows = 200'000;
        qs::coo_matrix<double> coo(rows, rows);
        for (int row = 0; row < rows; ++row) {
            coo.add(row, row, 2);
            coo.add(row, (row + 1) % rows, row + 1 < rows || is_closed ? -1 : 0);
        }
        std::vector<double> x(rows, 1);
        test::on_small_stack([&] { qs::lu(coo).solve(x, x); });
        CHECK(std::abs(x.front() - 1) < 1e-14);
    }
}
