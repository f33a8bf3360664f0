#include "direct/factors.hpp"

namespace {

template <class Value = double>
qs::factor_error refusal_of(const test::sample& s, int threads = 1) try {
    const qs::cholesky F(qs::parallel{threads}, test::csr_of<Value>(s));
    return {"nothing was thrown", -1};
} catch (const qs::factor_error& error) {
    return error;
}

test::sample with_entry(test::sample s, std::size_t row, std::size_t col, std::complex<double> value) {
    std::ranges::find_if(s.entries, [&](const test::entry& e) {
        return e.row == row && e.col == col;
    })->value = value;
    return s;
}

} // namespace

TEST_CASE("a matrix that is not definite, symmetric or finite is refused with its row", "[cholesky]") {
    const auto check = [](const qs::factor_error& error, const char* cause, std::int64_t row) {
        INFO(error.what());
        CHECK((test::contains(error.what(), cause) && error.row() == row));
    };
    check(refusal_of(test::dense_sample({{4, 1}, {3, 5}})), "not symmetric: the entry at (1, 0)", 1);
    check(refusal_of(test::dense_sample({{4, 1, 0}, {0, 5, 0}, {1, 0, 5}})), "not symmetric", 0);
    check(refusal_of(test::dense_sample({{1, 0, 0}, {0, 0, 0}, {0, 0, 1}})), "singular", 1);
    for (const test::sample& s : {test::diffusion(900, 1), test::diffusion(16, 3)}) {
        for (const int threads : {1, 3}) {
            check(refusal_of(with_entry(s, 777, 777, -1), threads), "not positive definite", 777);
        }
        check(refusal_of(with_entry(s, 777, 777, HUGE_VAL)), "NaN or infinity", 777);
        check(refusal_of(with_entry(s, 777, 778, std::nan(""))), "NaN or infinity", 777);
        check(refusal_of<std::complex<double>>(with_entry(s, 777, 777, {9, 1})), "not Hermitian", 777);
        check(refusal_of(with_entry(s, 777, 778, -1 + 1e-15)), "nothing was thrown", -1);
    }
    const test::sample indefinite = test::diffusion(16, 3, {.shift = -0.2});
    CHECK(refusal_of(indefinite, 3).row() == refusal_of(indefinite).row());
    // Large entries elsewhere excuse nothing.
    check(refusal_of(test::dense_sample({{1e20, 0, 0}, {0, 4, 1}, {0, 3, 5}})), "not symmetric", 2);
}

TEST_CASE("rounding does not hide a singular matrix, and a stiff one is not taken for one", "[cholesky]") {
    CHECK(test::contains(
        refusal_of(test::dense_sample({{0.1, -0.1, 0}, {-0.1, 0.1 + 0.2, -0.2}, {0, -0.2, 0.2}})).what(),
        "singular"));
    for (unsigned seed = 0; seed < 20; ++seed) {
        const test::sample s = test::resistors(3 + 3 * seed, seed % 13, seed);
        CHECK(test::contains(refusal_of(s).what(), "singular"));
        CHECK(test::contains(refusal_of<float>(s).what(), "singular"));
    }
    // Each of three hubs is tied to each of the other nodes.
    for (std::size_t others = 2; others < 500; others += 5) {
        test::place_map hubs;
        for (std::size_t k = 0; k < 3 * others; ++k) {
            hubs[{k % 3, 3 + k / 3}] = hubs[{3 + k / 3, k % 3}] = -0.1;
            hubs[{k % 3, k % 3}] += 0.1;
            hubs[{3 + k / 3, 3 + k / 3}] += 0.1;
        }
        CHECK(test::contains(refusal_of(test::sample_of(3 + others, hubs)).what(), "singular"));
        CHECK(test::contains(refusal_of<float>(test::sample_of(3 + others, hubs)).what(), "singular"));
    }
    CHECK(test::contains(refusal_of(test::steel_plate(4, 0.01)).what(), "singular"));
    CHECK(refusal_of(test::dense_sample({{1e12 + 1, -1e12}, {-1e12, 1e12}})).row() == -1);
    CHECK(refusal_of(test::dense_sample({{1e-150, 0.5}, {0.5, 1e150}})).row() == -1);
}

TEST_CASE("after a failed update the analysis stays, and nothing is solved", "[cholesky]") {
    const test::sample s = test::diffusion(15, 2);
    const auto A = test::csr_of(s);
    std::vector<double> b = test::random_values(s.rows);
    qs::cholesky F(A);
    const std::vector<double> x = test::solution(F, b);
    CHECK_ERROR(std::invalid_argument, "no entry at (0, 2)", F.try_update_values(A * A));
    CHECK_ERROR(std::invalid_argument, "for 2 x 2", F.update_values(qs::identity<double>(2)));
    CHECK_ERROR(std::invalid_argument, "another order", F.update_values(A, {.order = {1, 0}}));
    CHECK_ERROR(std::invalid_argument, "shift is not finite", F.update_values(A, {.shift = HUGE_VAL}));
    CHECK_ERROR(std::invalid_argument, "is 3 x 1", test::solution(F, {1.0, 2.0, 3.0}));
    CHECK(test::solution(F, b) == x);

    CHECK_FALSE(F.try_update_values(A, {.shift = -1}));
    CHECK_ERROR(qs::factor_error, "there is no factor, since the matrix is not positive definite",
                F.solve(b, b));
    CHECK_ERROR(qs::factor_error, "there is no factor", F.log_determinant());
    CHECK_ERROR(qs::factor_error, "there is no factor", F.selected_inverse());
    CHECK_ERROR(qs::factor_error, "row 9 holds NaN",
                F.update_values(test::csr_of(with_entry(s, 9, 9, std::nan("")))));
    CHECK(F.try_update_values(A));
    CHECK(test::solution(F, b) == x);

    CHECK_ERROR(std::invalid_argument, "square", qs::cholesky(qs::csr_matrix<double>(2, 3)));
    CHECK_ERROR(std::invalid_argument, "twice", qs::cholesky(qs::identity<double>(2), {.order = {1, 1}}));
}

TEST_CASE("a factor that cannot fit is refused with its bytes, before it is allocated", "[cholesky]") {
    // With its hub first, a star fills in whole: 5e11 entries.
    constexpr int rows = 1'000'000;
    qs::coo_matrix<double> star(rows, rows);
    std::vector<int> order(rows);
    for (int row = 1; row < rows; ++row) {
        star.add(order[static_cast<std::size_t>(row)] = row, 0, 1);
    }
    CHECK_ERROR(std::bad_alloc, "the factor needs 40005", qs::cholesky(star, {.order = order}));
    CHECK_ERROR(std::bad_alloc, "but the limit is 1000",
                qs::cholesky(test::csr_of(test::diffusion(20, 2)), {.max_bytes = 1000}));
}

TEST_CASE("a long chain needs no deep stack", "[cholesky]") {
    const auto A = test::csr_of(test::diffusion(300'000, 1));
    double sum = 0;
    test::on_small_stack([&] {
        sum = qs::cholesky(A, {.order = qs::nested_dissection(A)}).log_determinant() +
              qs::cholesky(A).log_determinant();
    });
    CHECK(std::abs(sum - 2 * std::log(300'001)) < 1e-4);
}
