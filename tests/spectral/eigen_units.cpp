// eigenpairs() and a PCA in any units, and on structures whose rows differ widely.

#include "spectral/checks.hpp"
#include "support/files.hpp"
#include "support/units.hpp"

#include <quadsparse/io/read_matrix_market.hpp>

#include <numbers>

constexpr unsigned pair_seeds = 24;

namespace {

/// The k-th eigenvalue of a chain of so many unit masses and springs between two walls.
double chain_value(std::size_t masses, std::size_t k) {
    return 4 *
           std::pow(std::sin(std::numbers::pi * static_cast<double>(k) / static_cast<double>(2 * masses + 2)),
                    2);
}

/// The eigenvalues of a grid of unit masses between walls that are nearest a target, nearest first.
std::vector<double> nearest_of_grid(std::size_t width, std::size_t height, double target, std::size_t count) {
    std::vector<double> all(width * height);
    for (std::size_t k = 0; k < all.size(); ++k) {
        all[k] = chain_value(width, 1 + k % width) + chain_value(height, 1 + k / width);
    }
    std::ranges::sort(all, {},
                      [=](double value) { return std::abs(static_cast<long double>(value) - target); });
    all.resize(count);
    return all;
}

template <class Value>
void check_values(const qs::eigen_result<Value>& found, const std::vector<double>& expected,
                  double zero = 0) {
    INFO(found.method << " in " << found.steps << " steps");
    CHECK(found.converged);
    for (std::size_t k = 0; k < expected.size(); ++k) {
        INFO("value " << k << ": " << found.values[k] << " for " << expected[k]);
        CHECK(std::abs(static_cast<double>(found.values[k]) - expected[k]) <=
              zero + (std::same_as<Value, float> ? 1e-5 : 1e-7) * std::abs(expected[k]));
    }
}

} // namespace

TEMPLATE_TEST_CASE("a pair has the same modes in any units", "[units]", REAL_TYPES) {
    for (unsigned seed = 0; seed < pair_seeds; ++seed) {
        INFO("seed " << seed);
        const std::array<std::function<test::sample()>, 4> kinds{
            [&] { return test::diffusion(8 + seed % 17, 2, {.walls = seed % 8 < 4}); },
            [&] { return test::truss(6 + seed % 30, 4); },
            [&] { return test::random_system(seed, test::symmetry::hermitian, 0, 30); },
            [&] { return test::saddle_point(7 + seed % 9, 2); }};
        const test::sample K = kinds.at(seed % 4)();
        std::vector<double> masses = test::random_values(K.rows, seed);
        const bool has_massless = seed % 4 == 3 || (seed % 4 < 2 && seed % 3 == 0);
        for (std::size_t row = 0; row < K.rows; ++row) {
            const bool is_massless =
                seed % 4 == 3 ? row >= (7 + seed % 9) * (7 + seed % 9) : has_massless && row % 3 == 0;
            masses[row] = is_massless ? 0 : 2 + masses[row];
        }
        const test::sample M = test::diagonal_sample(masses);
        const std::size_t count = 1 + seed % 11;
        for (const qs::eigen_options& options :
             std::vector<qs::eigen_options>{{}, {.target = 1.25}, {.which = qs::spectrum::largest}}) {
            if (has_massless && options.which) {
                continue;
            }
            INFO((options.which ? "largest" : options.target ? "nearest" : "smallest"));
            const auto plain =
                qs::eigenpairs(test::csr_of<TestType>(K), test::csr_of<TestType>(M), count, options);
            CHECK(plain.converged);
            const std::vector<double> units =
                test::random_units<TestType>(K.rows, seed + (options.target ? 1 : 0));
            const auto other =
                qs::eigenpairs(test::csr_of<TestType>(test::in_units(K, units, units)),
                               test::csr_of<TestType>(test::in_units(M, units, units)), count, options);
            check_values(other, {plain.values.begin(), plain.values.end()}, 1e-12);
            const std::vector<TestType> mode = test::in_units<TestType>(
                {other.vector(count - 1).begin(), other.vector(count - 1).end()}, units);
            const test::wide_vector moved = test::image_of<TestType>(M, std::span(mode));
            CHECK(test::distance_of(test::image_of<TestType>(K, std::span(mode)),
                                    static_cast<double>(other.values.back()), moved) <
                  10 * test::spectral_error<TestType> * test::distance_of(moved, 0, moved));
        }
    }
}

TEMPLATE_TEST_CASE("penalties and multipliers give the modes of the structure that they hold", "[units]",
                   REAL_TYPES) {
    constexpr std::size_t side = 30;
    const test::sample grid = test::diffusion(side, 2);
    for (const std::size_t held : {2U, 16U, 27U}) {
        const std::vector<double> expected = nearest_of_grid(side, side - held, 0, 5);
        for (const double penalty : {1e12, 1e20, 1e30}) {
            INFO(held << " lines held by " << penalty);
            test::sample K = grid;
            for (std::size_t row = 0; row < held * side; ++row) {
                K.entries.push_back({row, row, penalty});
            }
            const auto A = test::csr_of<TestType>(K);
            check_values(qs::eigenpairs(A, 5, {.which = qs::spectrum::smallest}), expected);
            check_values(qs::eigenpairs(A, qs::identity<TestType>(grid.rows), 5), expected);
            check_values(qs::eigenpairs(A, 5, {.target = 0.7}), nearest_of_grid(side, side - held, 0.7, 5));
            const auto iterated =
                qs::eigenpairs(A, qs::identity<TestType>(grid.rows), 5, {.max_steps = 300, .max_bytes = 1});
            if (iterated.converged) {
                check_values(iterated, expected);
            }
        }
        INFO(held << " lines held by multipliers");
        test::sample K = grid;
        test::sample M = test::identity_sample(grid.rows);
        for (std::size_t row = 0; row < held * side; ++row) {
            K.entries.insert(K.entries.end(), {{row, grid.rows + row, 1}, {grid.rows + row, row, 1}});
        }
        M.rows = M.cols = K.rows = K.cols = grid.rows + held * side;
        check_values(qs::eigenpairs(test::csr_of<TestType>(K), test::csr_of<TestType>(M), 5), expected);
        check_values(qs::eigenpairs(test::csr_of<TestType>(K), test::csr_of<TestType>(M), 5, {.target = 0.7}),
                     nearest_of_grid(side, side - held, 0.7, 5));
    }
}

TEMPLATE_TEST_CASE("a target may be far away, in a wide gap, or a repeated eigenvalue", "[units]",
                   REAL_TYPES) {
    test::sample s = test::diffusion(40, 2);
    for (const double target : {-1e9, -1000.0, -3.0, 4.0, 20.0, 1e5}) {
        INFO(target);
        check_values(qs::eigenpairs(test::csr_of<TestType>(s), 10, {.target = target}),
                     nearest_of_grid(40, 40, target, 10));
    }
    for (std::size_t row = 0; row < 800; ++row) {
        s.entries.push_back({row, row, 0x1p40});
    }
    check_values(qs::eigenpairs(test::csr_of<TestType>(s), 4, {.target = 1e4}),
                 nearest_of_grid(40, 20, 1e4, 4));
    check_values(
        qs::eigenpairs(test::csr_of<TestType>(test::diffusion(1000, 1)), 4, {.target = chain_value(1000, 4)}),
        {chain_value(1000, 4), chain_value(1000, 3), chain_value(1000, 5), chain_value(1000, 2)});
}

TEMPLATE_TEST_CASE("each value of a graded matrix has its own digits", "[units]", REAL_TYPES) {
    for (const auto& [rows, step] : {std::pair<std::size_t, double>{4, 1e5}, {12, 100}, {200, 1.3}}) {
        INFO(rows);
        std::vector<double> diagonal{1};
        while (diagonal.size() < rows) {
            diagonal.push_back(diagonal.back() * step);
        }
        const auto A = test::csr_of<TestType>(test::diagonal_sample(diagonal));
        const std::size_t count = std::min<std::size_t>(rows, 100);
        check_values(qs::eigenpairs(A, count, {.which = qs::spectrum::smallest}),
                     {diagonal.begin(), diagonal.begin() + static_cast<std::ptrdiff_t>(count)});
        check_values(qs::eigenpairs(A, count),
                     {diagonal.rbegin(), diagonal.rbegin() + static_cast<std::ptrdiff_t>(count)});
    }
}

TEMPLATE_TEST_CASE("a finely meshed beam has its first modes", "[units]", REAL_TYPES) {
    for (const std::size_t elements :
         {200U, std::same_as<TestType, float> ? 256U : 2000U, std::same_as<TestType, float> ? 512U : 5000U}) {
        INFO(elements);
        check_values(qs::eigenpairs(test::csr_of<TestType>(test::beam(elements, false)),
                                    test::csr_of<TestType>(test::beam(elements, true)), 2),
                     {12.362363, 485.518819}, 1e-3);
    }
}

TEST_CASE("a mass matrix of low rank leaves the other modes", "[units]") {
    // Each pair of neighbours shares one mass, which their sum moves.
    const test::sample K = test::diffusion(120, 1);
    test::sample M{"pairs", K.rows, K.rows, {}};
    for (std::size_t k = 0; k < 2 * K.rows; ++k) {
        M.entries.push_back({k / 2, k / 4 * 2 + k % 2, 1});
    }
    for (const std::size_t count : {3U, 30U, 60U}) {
        const auto found = qs::eigenpairs(test::csr_of(K), test::csr_of(M), count);
        const test::wide_vector moved = test::image_of(M, found.vector(count - 1));
        CHECK(found.converged);
        CHECK(test::distance_of(test::image_of(K, found.vector(count - 1)), found.values.back(), moved) <
              1e-7);
    }
}

TEMPLATE_TEST_CASE("a large mean changes no principal axis", "[units]", REAL_TYPES) {
    test::sample s = test::random_matrix(300, 200, 3000, test::values::distinct);
    for (std::size_t row = 0; row < s.rows; ++row) {
        s.entries.push_back({row, 200, static_cast<double>(row % 3)});
    }
    s.cols = 202;
    const auto expected = qs::singular_triplets(test::csr_of<TestType>(s), 5, {.center = true});
    for (std::size_t k = 0; k < 2 * s.rows; ++k) {
        s.entries.push_back({k / 2, 200 + k % 2, std::same_as<TestType, float> ? 1e6 : 1e12});
    }
    const auto found = qs::singular_triplets(test::csr_of<TestType>(s), 5, {.center = true});
    CHECK(found.converged);
    CHECK(test::relative_error(found.values, test::exact_values(expected.values)) <
          test::spectral_error<TestType>);
}

TEST_CASE("a saved pair with massless unknowns has its modes", "[units]") {
    const auto K = qs::to_csr(qs::read_matrix_market<double>(test::data_file("faults/massless-K.mtx")));
    const auto M = qs::to_csr(qs::read_matrix_market<double>(test::data_file("faults/massless-M.mtx")));
    const auto modes = qs::eigenpairs(K, M, 10);
    CHECK((modes.converged && modes.values.size() == 10));
}
