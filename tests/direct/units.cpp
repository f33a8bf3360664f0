#include "support/units.hpp"
#include "direct/dense_reference.hpp"
#include "support/files.hpp"

#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

#include <optional>

constexpr unsigned factor_seeds = 64;

namespace {

/// All that a factorisation says of a system, brought back to the system's own units.
template <class Value>
struct verdict {
    bool is_factored = false;
    std::array<std::int64_t, 3> inertia = {};
    double log_determinant = 0;
    Value sign = {};
    /// Empty where solve() has refused b.
    std::vector<Value> x = {};
};

template <class Factor, class Value = typename Factor::value_type>
verdict<Value> verdict_in_units(const test::sample& s, const std::vector<Value>& b,
                                const std::vector<double>& rows, const std::vector<double>& cols) {
    verdict<Value> found;
    try {
        const Factor F(test::csr_of<Value>(test::in_units(s, rows, cols)));
        found = {.is_factored = true, .log_determinant = F.log_determinant(), .sign = F.determinant_sign()};
        for (std::size_t k = 0; k < s.rows; ++k) {
            found.log_determinant -= std::log(rows[k] * cols[k]);
        }
        if constexpr (requires { F.inertia(); }) {
            found.inertia = {F.inertia().positive, F.inertia().negative, F.inertia().zero};
        }
        found.x = test::in_units(test::solution(F, test::in_units(b, rows)), cols);
    } catch (const qs::factor_error&) {
        found.x.clear();
    }
    return found;
}

/// Returns the verdict, once it has checked that other units give the same.
template <class Factor, class Value = typename Factor::value_type>
verdict<Value> verdict_in_any_units(const test::sample& s, const std::vector<Value>& b, unsigned seed) {
    constexpr bool is_float = std::same_as<Value, float>;
    const std::vector<double> ones(s.rows, 1);
    const verdict<Value> plain = verdict_in_units<Factor>(s, b, ones, ones);
    for (const unsigned own_seed : {2 * seed, 2 * seed + 1}) {
        INFO("units " << own_seed);
        const std::vector<double> rows = test::random_units<Value>(s.rows, own_seed);
        const verdict<Value> other = verdict_in_units<Factor>(
            s, b, rows,
            std::same_as<Factor, qs::lu<Value>> ? test::random_units<Value>(s.rows, own_seed + 1000) : rows);
        CHECK(other.is_factored == plain.is_factored);
        CHECK(other.inertia == plain.inertia);
        CHECK(other.sign == plain.sign);
        CHECK(other.x.size() == plain.x.size());
        if (plain.sign != 0 && !plain.x.empty() && !other.x.empty()) {
            CHECK(std::abs(other.log_determinant - plain.log_determinant) < (is_float ? 0.1 : 1e-5));
            CHECK(test::relative_error(other.x, test::exact_values(plain.x)) < (is_float ? 2e-2 : 1e-7));
        }
    }
    return plain;
}

/// A product of a tall and a wide matrix of whole numbers, or of any numbers.
test::sample low_rank(unsigned seed, bool is_symmetric) {
    const std::size_t rows = 3 + seed % 38;
    const std::size_t rank = rows - 1 - seed % 2;
    std::vector<double> factors = test::random_values(2 * rows * rank, seed);
    for (double& value : factors) {
        value = seed % 3 == 0 ? std::round(4 * value) : value;
    }
    std::vector<std::vector<double>> product(rows, std::vector<double>(rows));
    for (std::size_t k = 0; k < rows * rows * rank; ++k) {
        const std::size_t row = k / rank / rows;
        const std::size_t col = k / rank % rows;
        product[row][col] +=
            factors[row * rank + k % rank] * factors[((is_symmetric ? 0 : rows) + col) * rank + k % rank];
    }
    return test::dense_sample(product);
}

} // namespace

TEMPLATE_TEST_CASE("cholesky says the same in any units", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < factor_seeds; ++seed) {
        INFO("seed " << seed);
        const std::array samples{
            test::dominant(test::random_system(seed, test::symmetry::hermitian, 0), true),
            test::truss(2 + seed % 9, 3), test::resistors(3 + seed % 20, seed % 7, seed),
            test::diffusion(9, 2, {.shift = -0.3})};
        const test::sample& s = samples.at(seed % 4);
        const auto found = verdict_in_any_units<qs::cholesky<TestType>>(
            s, test::random_values<TestType>(s.rows, seed), seed);
        CHECK(found.is_factored == (seed % 4 < 2));
    }
}

TEMPLATE_TEST_CASE("ldl says the same in any units", "[units]", REAL_TYPES) {
    using ldl = qs::ldl<TestType>;
    for (unsigned seed = 0; seed < factor_seeds; ++seed) {
        INFO("seed " << seed);
        const auto solved = [&](const test::sample& s) {
            return verdict_in_any_units<ldl>(
                s, test::product_of(s, test::random_values<TestType>(s.rows, seed)), seed);
        };
        CHECK(!solved(test::random_system(seed, test::symmetry::hermitian, 0)).x.empty());
        CHECK(!solved(test::saddle_point(4 + seed % 12, 2)).x.empty());

        const std::int64_t unknowns = 10 + seed % 90;
        const std::int64_t constraints = 3 + unknowns * (seed % 4) / 6;
        const std::int64_t repeated = seed % 3 == 0 ? 1 + seed % 2 : 0;
        const test::sample kkt = test::barrier_kkt(
            static_cast<std::size_t>(unknowns), static_cast<std::size_t>(constraints), seed % 5 == 0 ? 0 : 2,
            seed % 3 == 1 ? 1e-8 : 0, seed, static_cast<std::size_t>(repeated));
        const auto found = solved(kkt);
        CHECK(found.inertia == std::array{unknowns, constraints, repeated});
        CHECK(!found.x.empty());
        CHECK(verdict_in_any_units<ldl>(kkt, test::random_values<TestType>(kkt.rows, seed), seed).x.empty() ==
              (repeated > 0));

        const test::sample network = test::resistors(3 + seed % 20, seed % 3, seed);
        CHECK(!solved(network).x.empty());
        CHECK(verdict_in_any_units<ldl>(network, std::vector<TestType>(network.rows, 1), seed).x.empty());
    }
}

TEMPLATE_TEST_CASE("lu says the same in any units", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < factor_seeds; ++seed) {
        INFO("seed " << seed);
        const auto solved = [&](const test::sample& s) {
            return verdict_in_any_units<qs::lu<TestType>>(s, test::random_values<TestType>(s.rows, seed),
                                                          seed);
        };
        CHECK(!solved(test::random_system(seed, test::symmetry::none, 0)).x.empty());
        CHECK(!solved(test::diffusion(10 + seed % 40, 2, {.flow = static_cast<double>(seed % 3)})).x.empty());
        CHECK(!solved(test::saddle_point(4 + seed % 20, 2)).x.empty());
        CHECK(!solved(test::resistors(3 + seed % 20, seed % 5, seed)).is_factored);
    }
}

TEMPLATE_TEST_CASE("barrier terms of any size leave the inertia and x right", "[units]", REAL_TYPES) {
    constexpr bool is_float = std::same_as<TestType, float>;
    for (unsigned seed = 0; seed < factor_seeds; ++seed) {
        INFO("seed " << seed);
        const test::sample s = test::barrier_kkt(60, 25, is_float ? 16 : 30, 0, seed);
        const std::vector<TestType> b = test::random_values<TestType>(s.rows, seed);
        const qs::ldl F(test::csr_of<TestType>(s));
        CHECK((F.inertia().positive == 60 && F.inertia().negative == 25));
        CHECK(test::relative_error(test::solution(F, b), test::dense_solution(s, b)) <
              (is_float ? 1e-3 : 1e-7));
    }
    const double e = is_float ? 1e-6 : 1e-15;
    const qs::ldl F(test::csr_of<TestType>(test::dense_sample({{e, 0, 1}, {0, e, 1}, {1, 1, 0}})));
    CHECK((F.inertia().positive == 2 && F.inertia().negative == 1));
    CHECK(test::relative_error(test::solution(F, {TestType(e), TestType(-e), 1}), {1.5, -0.5, 0}) < 1e-6);
}

TEMPLATE_TEST_CASE("lu refuses every matrix of low rank", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < 30 * factor_seeds; ++seed) {
        INFO("seed " << seed);
        CHECK_ERROR(qs::factor_error, "singular",
                    qs::lu(test::csr_of<TestType>(low_rank(seed, seed % 5 == 0))));
    }
}

TEMPLATE_TEST_CASE("a huge x is no answer to a singular system", "[units]", REAL_TYPES) {
    for (const auto& [rows, weak] :
         {std::pair<std::size_t, double>{10, std::same_as<TestType, float> ? 0x1p-14 : 0x1p-40}, {2000, 1}}) {
        test::place_map places;
        for (std::size_t k = 1; k < rows; ++k) {
            test::tie(places, k, k - 1, k == rows / 2 ? weak : 1);
        }
        const qs::ldl F(test::csr_of<TestType>(test::sample_of(rows, places)));
        CHECK_ERROR(qs::factor_error, "singular", test::solution(F, std::vector<TestType>(rows, 1)));
        std::vector<TestType> b(rows);
        b.front() = 1;
        b.back() = -0.5;
        CHECK_ERROR(qs::factor_error, "singular", test::solution(F, b));
        b.back() = -1;
        const std::vector<TestType> x = test::solution(F, b);
        CHECK(
            std::abs(static_cast<double>(x.front() - x.back()) / (static_cast<double>(rows - 2) + 1 / weak) -
                     1) < 1e-2);
    }
}

TEMPLATE_TEST_CASE("a finely meshed beam is stiff, and not singular", "[units]", qs::cholesky<double>,
                   qs::ldl<double>, qs::lu<double>) {
    for (const std::size_t elements : {3000U, 5000U, 8000U}) {
        INFO(elements << " elements");
        std::vector<double> b(2 * elements);
        b[2 * elements - 2] = 3;
        CHECK(std::abs(
                  test::solution(TestType(test::csr_of(test::beam(elements, false))), b)[2 * elements - 2] -
                  1) < 1e-3);
    }
}

TEST_CASE("a hub or a dense constraint causes no fill", "[units]") {
    for (const std::size_t rows : {1000U, 20'000U}) {
        test::place_map star;
        test::place_map chain;
        for (std::size_t k = 0; k < rows; ++k) {
            star[{k, k}] = 1e-12 * (1 + static_cast<double>(k) / static_cast<double>(rows));
            star[{k, rows}] = star[{rows, k}] = chain[{k, rows}] = chain[{rows, k}] = 1;
            if (k > 0) {
                test::tie(chain, k, k - 1, 1);
            }
        }
        for (const test::sample& s : {test::sample_of(rows + 1, star), test::sample_of(rows + 1, chain)}) {
            const std::vector<double> b = test::random_values(s.rows);
            const auto check = [&](const auto& F) {
                CHECK(std::cmp_less(F.nnz(), 50 * rows));
                CHECK(test::backward_error(s, b, test::solution(F, b)) < 1e-13);
            };
            check(qs::ldl(test::csr_of(s), {.max_bytes = 1000 * rows}));
            check(qs::lu(test::csr_of(s), {.max_bytes = 1000 * rows}));
        }
    }
}

TEST_CASE("lu pivots harder where its entries double at each step", "[units]") {
    for (const std::size_t rows : {30U, 70U, 200U}) {
        for (const bool is_transposed : {false, true}) {
            std::vector<std::vector<double>> wilkinson(rows, std::vector<double>(rows));
            for (std::size_t k = 0; k < rows * rows; ++k) {
                const std::size_t row = is_transposed ? k % rows : k / rows;
                const std::size_t col = is_transposed ? k / rows : k % rows;
                wilkinson[k / rows][k % rows] = row == col || col + 1 == rows ? 1 : col < row ? -1 : 0;
            }
            const test::sample s = test::dense_sample(wilkinson);
            const std::vector<double> x = test::random_values(rows);
            const qs::lu F(test::csr_of(s));
            CHECK(test::relative_error(test::solution(F, test::product_of(s, x)), test::exact_values(x)) <
                  1e-11);
            CHECK(std::abs(F.log_determinant() - static_cast<double>(rows - 1) * std::log(2)) < 1e-9);
        }
    }
}

TEST_CASE("two saved KKT matrices have no zero pivot", "[units]") {
    const auto saved = [](const std::string& name) { return test::data_file("faults/" + name + ".mtx"); };
    const qs::ldl scaled(qs::read_matrix_market<double>(saved("scaled-kkt")));
    CHECK((scaled.inertia().positive == 93 && scaled.inertia().negative == 18));

    const qs::ldl barrier(qs::read_matrix_market<double>(saved("barrier-kkt")));
    const std::vector<double> right = qs::read_matrix_market_vector<double>(saved("barrier-kkt-x"));
    const std::vector<double> x =
        test::solution(barrier, qs::read_matrix_market_vector<double>(saved("barrier-kkt-b")));
    double error = 0;
    double length = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
        error = std::hypot(error, x[k] - right[k]);
        length = std::hypot(length, right[k]);
    }
    CHECK((barrier.inertia().zero == 0 && error < 1e-10 * length));
}
