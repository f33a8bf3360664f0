#include "spectral/checks.hpp"

namespace {

/// Its last `repeats` columns are copies of the first.
test::sample fit_sample(std::size_t rows, std::size_t cols, std::size_t repeats, unsigned seed) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    test::place_map places;
    for (std::size_t k = 0; k < 3 * (rows + cols); ++k) {
        const std::size_t row = k < rows ? k : engine() % rows;
        const std::size_t col = (k < rows ? k : engine()) % (cols - repeats);
        const std::complex<double> value = places[{row, col}] +=
            std::complex(draw(engine) + (k < rows ? 3 : 0), draw(engine));
        if (col < repeats) {
            places[{row, cols - 1 - col}] = value;
        }
    }
    test::sample s = test::sample_of(rows, places);
    s.cols = cols;
    return s;
}

/// The shortest solution, from dense normal equations in long double. With no damping, a tiny one stands in
/// for it.
template <class Value>
std::vector<test::exact> dense_fit(const test::sample& s, const std::vector<Value>& b, double damping) {
    test::dense_rows A(s.rows, std::vector<test::exact>(s.cols + 1));
    for (const test::entry& e : s.entries) {
        A[e.row][e.col] = test::as_exact(test::value_as<Value>(e.value));
    }
    test::dense_rows N(s.cols, std::vector<test::exact>(s.cols + 1));
    for (std::size_t row = 0; row < s.rows; ++row) {
        A[row].back() = test::as_exact(b[row]);
        for (std::size_t k = 0; k < s.cols * (s.cols + 1); ++k) {
            N[k % s.cols][k / s.cols] += std::conj(A[row][k % s.cols]) * A[row][k / s.cols];
        }
    }
    for (std::size_t step = 0; step < s.cols; ++step) {
        N[step][step] += static_cast<long double>(damping * damping + 1e-9);
        for (std::size_t i = 0; i < s.cols; ++i) {
            const test::exact factor = i == step ? 0 : N[i][step] / N[step][step];
            std::ranges::transform(N[i], N[step], N[i].begin(),
                                   [=](test::exact own, test::exact other) { return own - factor * other; });
        }
    }
    std::vector<test::exact> x(s.cols);
    for (std::size_t k = 0; k < s.cols; ++k) {
        x[k] = N[k].back() / N[k][k];
    }
    return x;
}

} // namespace

TEMPLATE_TEST_CASE("a fit is the shortest dense one: tall, wide, rank-deficient and damped", "[fit]",
                   SPECTRAL_TYPES) {
    for (unsigned seed = 0; seed < 48; ++seed) {
        INFO("seed " << seed);
        const std::size_t few = 4 + seed % 23;
        const test::sample s = fit_sample(seed % 2 == 0 ? 3 * few : few, seed % 2 == 0 ? few : 2 * few,
                                          seed % 4 < 2 ? 0 : 2, seed);
        const auto A = test::csr_of<TestType>(s);
        const std::vector<TestType> b = test::random_values<TestType>(s.rows);
        const double damping = seed % 3 == 0 ? 0.3 : 0;
        const std::vector<test::exact> wanted = dense_fit(s, b, damping);
        const auto check = [&](const auto& own, int max_bytes, std::string_view preconditioner) {
            std::vector<TestType> x(s.cols, TestType{7});
            const qs::least_squares_report report =
                qs::least_squares(own, b, x, {.damping = damping, .max_bytes = max_bytes});
            CHECK((report.converged && report.preconditioner == preconditioner));
            const test::wide_vector exact(wanted.begin(), wanted.end());
            CHECK(test::distance_of(exact, 1, x) <
                  10 * test::spectral_error<TestType> * test::distance_of(exact, 0, x));
            const test::wide_vector image = test::image_of<TestType>(s, x);
            CHECK(std::abs(report.residual - test::distance_of(image, 1, b) /
                                                 test::distance_of(test::wide_vector(s.rows), 1, b)) < 1e-5);
        };
        check(A, 0, "cholesky");
        check(A, 1, "none");
        check(test::operator_of(A), 0, "none");
    }
}

TEST_CASE("a fit keeps the accuracy that the normal equations lose", "[fit]") {
    // A polynomial through 200 points. Its matrix has the condition number 4e6, or 7e8.
    for (const std::size_t terms : {10U, 13U}) {
        test::sample s{"powers", 200, terms, {}};
        std::vector<double> b(s.rows);
        for (std::size_t k = 0; k < s.rows * terms; ++k) {
            const std::size_t row = k / terms;
            s.entries.push_back({row, k % terms, std::pow(static_cast<double>(row) / 199, k % terms)});
            b[row] += s.entries.back().value.real();
        }
        std::vector<double> x(terms);
        CHECK(qs::least_squares(test::csr_of(s), b, x).converged);
        CHECK(test::relative_error(x, std::vector<test::exact>(terms, 1)) < (terms == 10 ? 1e-8 : 1e-5));
    }
}

TEST_CASE("a large fit factors only where that pays, whatever its units", "[fit]") {
    const auto solved = [](const test::sample& s, const qs::least_squares_options& options = {}) {
        const auto A = test::csr_of(s);
        const std::vector<double> wanted = test::random_values(s.cols);
        std::vector<double> b(s.rows);
        qs::multiply(A, wanted, b);
        std::vector<double> x(s.cols);
        std::vector<double> threaded(s.cols);
        const qs::least_squares_report report = qs::least_squares(A, b, x, options);
        const test::thread_watch eager(true);
        CHECK((qs::least_squares(qs::parallel(3), A, b, threaded, options).converged && eager.reached(3) &&
               threaded == x));
        CHECK(test::relative_error(x, test::exactly(wanted)) < 1e-6);
        return report.preconditioner;
    };
    test::sample easy = fit_sample(9000, 3000, 0, 1);
    CHECK(solved(easy) == "none");
    for (const double unit : {1.0, 1e-100, 1e100}) {
        CHECK(solved(test::scaled(test::diffusion(40, 2), unit)) == "cholesky");
    }
    for (const double unit : {1e-170, 1e170}) {
        CHECK(solved(test::scaled(test::diffusion(8, 2), unit)) == "none");
    }
    for (test::entry& e : easy.entries) {
        e.value *= e.col % 2 == 0 ? 1e4 : 1;
    }
    CHECK(solved(easy, {.tolerance = 1e-12}) == "jacobi");
}

TEST_CASE("a fit takes columns and a transpose, and refuses bad input", "[fit]") {
    const auto A =
        test::csr_of(test::sample{"line", 2, 3, {{0, 0, 1}, {0, 1, 1}, {0, 2, 1}, {1, 1, 1}, {1, 2, 2}}});
    const std::vector<double> right{1, 0, 3, 0, 5, 0};
    std::vector<double> x(4, 1);
    CHECK(qs::least_squares(qs::transposed(A), qs::dense_view(right.data(), 3, 2, qs::row_major),
                            qs::dense_view(x.data(), 2, 2, qs::col_major))
              .converged);
    CHECK(test::relative_error(x, {1, 2, 0, 0}) < 1e-14);
    CHECK_ERROR(std::invalid_argument, "b is 6 x 1 and x is 4 x 1, but A is 2 x 3",
                qs::least_squares(A, right, x));
    x.resize(3);
    CHECK_ERROR(std::invalid_argument, "row 1 of b holds NaN",
                qs::least_squares(A, std::vector{1, HUGE_VAL}, x));
    CHECK_ERROR(std::invalid_argument, "damping is negative",
                qs::least_squares(A, std::vector{1.0, 1.0}, x, {.damping = -1}));
    const auto grid = test::csr_of(test::diffusion(30, 2));
    x.resize(900);
    CHECK(!qs::least_squares(grid, test::random_values(900), x, {.max_steps = 2, .max_bytes = 1}).converged);
    CHECK(
        !qs::least_squares(grid, test::random_values(900), x, {.progress = [](int, double) { return false; }})
             .converged);
    CHECK(!qs::least_squares(grid, test::random_values(900), x, {.tolerance = 1e-30}).converged);
}

TEMPLATE_TEST_CASE("a fit stays out of the null space where b is outside the range", "[fit]",
                   SPECTRAL_TYPES) {
    // A regression on four groups, an intercept, which is their sum, and one feature.
    for (unsigned seed = 0; seed < 20; ++seed) {
        INFO("seed " << seed);
        std::mt19937 engine(seed);
        test::sample s{"groups", 200, 6, {}};
        for (std::size_t row = 0; row < s.rows; ++row) {
            s.entries.insert(
                s.entries.end(),
                {{row, engine() % 4, 1}, {row, 4, 1}, {row, 5, std::normal_distribution<double>()(engine)}});
        }
        const std::vector<TestType> b = test::random_values<TestType>(s.rows);
        std::vector<TestType> x(s.cols);
        const qs::least_squares_report report = qs::least_squares(test::csr_of<TestType>(s), b, x);
        CHECK((report.converged && report.preconditioner == std::string_view("cholesky")));
        const std::vector<test::exact> wanted = dense_fit(s, b, 0);
        CHECK(test::distance_of({wanted.begin(), wanted.end()}, 1, x) < test::spectral_error<TestType>);
    }
}
