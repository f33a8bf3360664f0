// least_squares() in any units, and where a small gradient hides a large error.

#include "spectral/checks.hpp"
#include "support/files.hpp"
#include "support/units.hpp"

#include <quadsparse/io/read_matrix_market.hpp>

constexpr unsigned fit_seeds = 24;

namespace {

/// It has full rank, and is well conditioned.
test::sample full_rank(std::size_t rows, std::size_t cols, unsigned seed) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    test::place_map places;
    for (std::size_t k = 0; k < std::max(rows, cols); ++k) {
        places[{k % rows, k % cols}] += 4;
        places[{k % rows, engine() % cols}] += draw(engine);
        places[{engine() % rows, k % cols}] += draw(engine);
    }
    test::sample s = test::sample_of(rows, places);
    s.cols = cols;
    return s;
}

template <class Value>
std::vector<Value> fitted(const test::sample& s, const std::vector<Value>& b,
                          const qs::least_squares_options& options = {}) {
    std::vector<Value> x(s.cols);
    const qs::least_squares_report report = qs::least_squares(test::csr_of<Value>(s), b, x, options);
    INFO(report.steps << " steps, " << report.preconditioner);
    CHECK(report.converged);
    return x;
}

template <class Value>
constexpr double fit_error = std::same_as<Value, float> ? 1e-4 : 1e-7;

} // namespace

TEMPLATE_TEST_CASE("a fit is the same in any units", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < fit_seeds; ++seed) {
        INFO("seed " << seed);
        const std::size_t few = seed % 3 == 0 ? 400 + seed % 100 : 3 + seed % 40;
        const test::sample tall = full_rank(3 * few, few, seed);
        const test::sample wide = full_rank(few, 2 * few, seed);
        const auto check = [&](const test::sample& s, const std::vector<TestType>& b, bool scales_rows,
                               bool scales_cols) {
            INFO(s.rows << " x " << s.cols << ", rows " << scales_rows << ", columns " << scales_cols);
            const auto units = [&](std::size_t size, bool varies, unsigned own_seed) {
                return varies ? test::random_units<TestType>(size, own_seed)
                              : std::vector(size, test::random_units<TestType>(1, own_seed)[0]);
            };
            const std::vector<double> rows = units(s.rows, scales_rows, seed);
            const std::vector<double> cols = units(s.cols, scales_cols, seed + 1000);
            CHECK(test::relative_error(
                      test::in_units(fitted(test::in_units(s, rows, cols), test::in_units(b, rows)), cols),
                      test::exact_values(fitted(s, b))) < fit_error<TestType>);
        };
        check(tall, test::random_values<TestType>(tall.rows, seed), false, true);
        // The rows' units change nothing where A x = b has a solution.
        check(wide, test::random_values<TestType>(wide.rows, seed), true, false);
        check(tall, test::product_of(tall, test::random_values<TestType>(tall.cols, seed)), true,
              seed % 4 < 2);
    }
}

TEMPLATE_TEST_CASE("a fit with columns of any length is the shortest", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < fit_seeds; ++seed) {
        INFO("seed " << seed);
        // Some columns stand twice, in two units. The shortest x splits their part by the squares of those.
        const std::size_t few = seed % 3 == 0 ? 300 : 20 + seed % 20;
        const std::size_t repeats = seed % 12 == 0 ? 60 : 1 + seed % 19;
        test::sample s = full_rank(3 * few, few, seed);
        const std::vector<TestType> b = test::random_values<TestType>(s.rows, seed);
        const std::vector<TestType> parts = fitted(s, b);
        for (const test::entry e : std::vector(s.entries)) {
            if (e.col < repeats) {
                s.entries.push_back({e.row, few + e.col, e.value});
            }
        }
        s.cols += repeats;
        const std::vector<double> units = test::random_units<float>(s.cols, seed);
        std::vector<test::exact> expected(s.cols);
        for (std::size_t col = 0; col < s.cols; ++col) {
            const std::size_t first = col % few;
            const double squares =
                std::pow(units[first], 2) + (first < repeats ? std::pow(units[few + first], 2) : 0);
            expected[col] = static_cast<double>(parts[first]) * units[col] / squares;
        }
        const test::sample scaled = test::in_units(s, std::vector<double>(s.rows, 1), units);
        CHECK(test::relative_error(fitted(scaled, b), expected) <
              (repeats == 60 ? 1e-3 : 10 * fit_error<TestType>));
        CHECK(test::relative_error(fitted(scaled, b, {.max_bytes = 1}), expected) <
              (repeats == 60 ? 1e-3 : 10 * fit_error<TestType>));
    }
}

TEMPLATE_TEST_CASE("a wide fit with columns of any length meets every row", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < fit_seeds; ++seed) {
        INFO("seed " << seed);
        const std::size_t few = 3 + seed % 40;
        const test::sample s = test::in_units(full_rank(few, 2 * few, seed), std::vector<double>(few, 1),
                                              test::random_units<float>(2 * few, seed));
        const std::vector<TestType> b = test::random_values<TestType>(few, seed);
        CHECK(test::relative_residual(s, b, fitted(s, b)) < 100 * fit_error<TestType>);
    }
}

TEMPLATE_TEST_CASE("a weak link between two parts of a fit is met", "[units]", REAL_TYPES) {
    // Differences within two random graphs, and one between them. Each is measured twice, with errors that
    // cancel.
    constexpr std::size_t nodes = 2000;
    std::mt19937 engine(1);
    test::sample s{"differences", 6 * nodes + 1, nodes, {}};
    for (std::size_t row = 0; row < 6 * nodes; row += 2) {
        const std::size_t from = row / 2 % nodes;
        const std::size_t to = from / 1000 * 1000 + (from + 1 + engine() % 999) % 1000;
        s.entries.insert(s.entries.end(),
                         {{row, from, 1}, {row, to, -1}, {row + 1, from, 1}, {row + 1, to, -1}});
    }
    std::vector<TestType> expected(nodes);
    for (std::size_t node = 0; node < nodes; ++node) {
        expected[node] = static_cast<TestType>((node % 2 == 0 ? -1 : 1) + (node < 1000 ? 0.5 : -0.5));
    }
    for (const double weight :
         std::same_as<TestType, float> ? std::vector{0.1, 0.003} : std::vector{1e-3, 1e-5, 1e-7}) {
        for (const double noise : {0.0, 0x1p-7}) {
            INFO(weight << ", noise " << noise);
            test::sample linked = s;
            linked.entries.insert(linked.entries.end(),
                                  {{s.rows - 1, 0, weight}, {s.rows - 1, nodes - 1, -weight}});
            std::vector<TestType> b = test::product_of(linked, expected);
            for (std::size_t row = 0; row + 1 < s.rows; ++row) {
                b[row] += static_cast<TestType>(row % 2 == 0 ? noise : -noise);
            }
            CHECK(test::relative_error(fitted(linked, b), test::exact_values(expected)) < 1e-4);
            CHECK(test::relative_error(fitted(linked, b, {.max_bytes = 1}), test::exact_values(expected)) <
                  1e-4);
        }
    }
}

TEMPLATE_TEST_CASE("a product of low rank gets the shortest fit, though rounding has raised its rank",
                   "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < fit_seeds; ++seed) {
        INFO("seed " << seed);
        const std::size_t rank = 1 + seed % 9;
        const std::size_t rows = rank + 2 + seed % 31;
        const std::size_t cols = rank + 1 + seed % 23;
        std::vector<double> factors = test::random_values((rows + cols) * rank, seed);
        for (double& value : factors) {
            value = seed % 2 == 0 ? std::round(8 * value) : value;
        }
        test::place_map places;
        for (std::size_t k = 0; k < rows * cols * rank; ++k) {
            const auto [row, col] = std::array{k / rank / cols, k / rank % cols};
            places[{row, col}] += factors[row * rank + k % rank] * factors[(rows + col) * rank + k % rank];
        }
        test::sample s = test::sample_of(rows, places);
        s.cols = cols;
        // With A = B C^T, the shortest x is C z, for the fit z of A C.
        test::place_map reduced;
        for (std::size_t k = 0; k < s.entries.size() * rank; ++k) {
            const test::entry& e = s.entries[k / rank];
            reduced[{e.row, k % rank}] += e.value * factors[(rows + e.col) * rank + k % rank];
        }
        const std::vector<TestType> b = test::random_values<TestType>(rows, seed);
        test::place_map normal;
        std::vector<double> right(rank);
        for (std::size_t k = 0; k < rows * rank * rank; ++k) {
            const auto [row, i, j] = std::array{k / rank / rank, k / rank % rank, k % rank};
            normal[{i, j}] += reduced[{row, i}] * reduced[{row, j}];
            right[i] += j == 0 ? reduced[{row, i}].real() * static_cast<double>(b[row]) : 0;
        }
        const std::vector<test::exact> z = test::dense_solution(test::sample_of(rank, normal), right);
        std::vector<test::exact> expected(cols);
        for (std::size_t k = 0; k < cols * rank; ++k) {
            expected[k / rank] += z[k % rank] * static_cast<long double>(factors[rows * rank + k]);
        }
        CHECK(test::relative_error(fitted(s, b), expected) < 30 * fit_error<TestType>);
        CHECK(test::relative_error(fitted(s, b, {.max_bytes = 1}), expected) < 30 * fit_error<TestType>);
    }
}

TEST_CASE("heavy rows act as constraints on a fit", "[units]") {
    // Each x is measured once, and heavy rows hold the sum of each pair at 4.
    for (const double weight : {1e4, 1e8, 1e11}) {
        INFO(weight);
        test::sample s = test::identity_sample(600);
        std::vector<double> b = test::random_values(600);
        std::vector<test::exact> expected(b.begin(), b.end());
        for (std::size_t col = 0; col < 200; col += 2) {
            s.entries.insert(s.entries.end(), {{s.rows, col, weight}, {s.rows, col + 1, weight}});
            ++s.rows;
            b.push_back(4 * weight);
            expected[col] = 2 + (b[col] - b[col + 1]) / 2;
            expected[col + 1] = 2 - (b[col] - b[col + 1]) / 2;
        }
        CHECK(test::relative_error(fitted(s, b), expected) < 1e-6);
    }
}

TEST_CASE("a saved fit of low rank in float is the shortest", "[units]") {
    const auto A = qs::to_csr(qs::read_matrix_market<float>(test::data_file("faults/low-rank.mtx")));
    std::vector<float> x(35);
    CHECK(qs::least_squares(A, qs::read_matrix_market_vector<float>(test::data_file("faults/low-rank-b.mtx")),
                            x)
              .converged);
    CHECK(std::abs(std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0F)) - 0.0856F) < 1e-4F);
}
