// solve() and the Krylov methods in any units, and where a small residual hides a large error.

#include "support/units.hpp"
#include "support/catch.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <sstream>

constexpr unsigned solve_seeds = 40;

namespace {

/// A cube or a square whose first face is held at 300, with a conductivity for each layer along the first
/// axis. The temperature is 300 everywhere.
std::pair<test::sample, std::vector<double>> layered(std::size_t side, std::size_t axes,
                                                     const std::function<double(std::size_t)>& conductivity) {
    const std::size_t rows = axes == 2 ? side * side : side * side * side;
    test::place_map places;
    std::vector<double> b(rows);
    for (std::size_t cell = 0; cell < rows; ++cell) {
        for (std::size_t stride = 1; stride < rows; stride *= side) {
            if (cell / stride % side > 0) {
                test::tie(places, cell, cell - stride,
                          2 / (1 / conductivity(cell % side) + 1 / conductivity((cell - stride) % side)));
            }
        }
        if (cell % side == 0) {
            places[{cell, cell}] += 1;
            b[cell] = 300;
        }
    }
    return {test::sample_of(rows, places), b};
}

template <class Value>
double error_from(const std::vector<Value>& x, double expected) {
    return test::relative_error(x, std::vector<test::exact>(x.size(), expected));
}

} // namespace

TEMPLATE_TEST_CASE("solve says the same in any units", "[units]", double, float) {
    constexpr bool is_float = std::same_as<TestType, float>;
    std::map<bool, int> iterated;
    for (unsigned seed = 0; seed < solve_seeds; ++seed) {
        INFO("seed " << seed);
        const std::array<std::function<test::sample()>, 10> kinds{
            [&] { return test::diffusion(12 + seed % 7, 3); },
            [&] { return test::diffusion(20 + seed % 30, 2, {.shift = 3}); },
            [&] {
                return test::dominant(test::random_system(seed, test::symmetry::hermitian, 0, 1500), true);
            },
            [&] { return test::barrier_kkt(200 + seed % 100, 80, 2, 0, seed); },
            [&] { return test::random_system(seed, test::symmetry::hermitian, 0); },
            [&] { return test::resistors(5 + seed % 23, 2, seed); },
            [&] { return test::diffusion(12 + seed % 7, 3, {.flow = 1}); },
            [&] { return test::diffusion(20 + seed % 30, 2, {.flow = 1, .shift = 3}); },
            [&] { return test::dominant(test::random_system(seed, test::symmetry::none, 0, 1500)); },
            [&] { return test::random_system(seed, test::symmetry::none, 0, 150); }};
        const std::size_t kind = seed % kinds.size();
        const test::sample s = kinds.at(kind)();
        const bool is_singular = kind == 5;
        const bool has_solution = !is_singular || seed / 10 % 2 == 0;
        const std::vector<TestType> b = has_solution
                                            ? test::product_of(s, test::random_values<TestType>(s.rows, seed))
                                            : std::vector<TestType>(s.rows, 1);
        std::vector<TestType> plain(s.rows);
        CHECK(qs::solve(test::csr_of<TestType>(s), b, plain).converged == has_solution);
        for (const unsigned own_seed : {2 * seed, 2 * seed + 1}) {
            INFO("units " << own_seed);
            const std::vector<double> rows = test::random_units<TestType>(s.rows, own_seed);
            const std::vector<double> cols =
                kind > 5 || seed / 20 % 2 == 1 ? test::random_units<TestType>(s.rows, own_seed + 1000) : rows;
            std::vector<TestType> x(s.rows);
            const qs::solve_report report =
                qs::solve(test::csr_of<TestType>(test::in_units(s, rows, cols)), test::in_units(b, rows), x);
            INFO(report);
            CHECK(report.converged == has_solution);
            x = test::in_units(x, cols);
            if (has_solution) {
                CHECK((is_singular
                           ? test::relative_residual(s, b, x)
                           : test::relative_error(x, test::exact_values(plain))) < (is_float ? 1e-3 : 1e-5));
            }
            ++iterated[report.method != "cholesky" && report.method != "ldl" && report.method != "lu"];
        }
    }
    CHECK((iterated[true] > 5 && iterated[false] > 5));
}

TEST_CASE("a region behind an insulating wall gets its temperature", "[units]") {
    int successes = 0;
    for (const auto& [side, axes] : {std::pair<std::size_t, std::size_t>{24, 3}, {15, 3}, {110, 2}}) {
        for (const double contrast : {1e-4, 1e-6, 1e-8, 1e-10}) {
            const auto third = [side = side](std::size_t layer) { return 3 * layer / side; };
            const std::array<std::function<double(std::size_t)>, 3> media{
                [&](std::size_t layer) { return third(layer) != third(layer + 1) ? contrast : 1; },
                [&](std::size_t layer) { return third(layer) == 1 ? 1 / contrast : 1; },
                [&, side = side](std::size_t layer) {
                    return std::pow(contrast,
                                    std::sin(3.1 * static_cast<double>(layer) / static_cast<double>(side)));
                }};
            for (const auto& medium : media) {
                INFO(side << ", " << contrast << ", medium " << &medium - media.data());
                const auto [s, b] = layered(side, axes, medium);
                const auto A = test::csr_of(s);
                std::vector<double> x(s.rows);
                CHECK(qs::solve(A, b, x).converged);
                CHECK(error_from(x, 300) < std::max(1e-5, 1e-12 / contrast));
                if (side == 15) {
                    x.assign(s.rows, 0);
                    const bool converged =
                        qs::conjugate_gradients(A, b, x, qs::incomplete_cholesky(A)).converged;
                    CHECK((!converged || error_from(x, 300) < std::max(1e-5, 1e-12 / contrast)));
                    successes += converged ? 1 : 0;
                }
            }
        }
    }
    CHECK(successes >= 10);
}

TEST_CASE("a body that is weakly tied to the ground gets its level, also from a guess", "[units]") {
    const test::sample s = test::diffusion(22, 3, {.shift = 0x1p-30, .walls = false});
    std::vector<double> expected = test::random_values(s.rows);
    std::vector<double> guess = expected;
    std::ranges::for_each(expected, [](double& value) { value += 2; });
    for (std::vector<double> x : {std::vector<double>(s.rows), guess}) {
        CHECK(qs::solve(test::csr_of(s), test::product_of(s, expected), x).converged);
        CHECK(test::relative_error(x, test::exact_values(expected)) < 1e-4);
    }
}

TEST_CASE("solve answers a finely meshed beam, and a coarse one in float", "[units]") {
    const auto tip = []<class Value>(Value load, std::size_t elements) {
        std::vector<Value> b(2 * elements);
        std::vector<Value> x(2 * elements);
        b[2 * elements - 2] = load;
        CHECK(qs::solve(test::csr_of<Value>(test::beam(elements, false)), b, x).converged);
        return static_cast<double>(x[2 * elements - 2]);
    };
    CHECK(std::abs(tip(3.0, 5000) - 1) < 1e-3);
    CHECK(std::abs(tip(3.0, 8000) - 1) < 1e-3);
    CHECK(std::abs(tip(3.0F, 200) - 1) < 1e-5);
}

TEMPLATE_TEST_CASE("on a singular system, x stays finite and no larger than it must be", "[units]",
                   decltype(qs::bicgstab), decltype(qs::gmres), decltype(qs::minres),
                   decltype(qs::conjugate_gradients), decltype(nullptr)) {
    const auto check = [](const std::vector<std::vector<double>>& a, const std::vector<double>& b) {
        std::vector<double> x(b.size());
        const test::sample s = test::dense_sample(a);
        qs::solve_report report;
        if constexpr (std::is_null_pointer_v<TestType>) {
            report = qs::solve(test::csr_of(s), b, x);
        } else {
            report = TestType{}(test::csr_of(s), b, x);
        }
        INFO(report);
        const double residual = test::relative_residual(s, b, x);
        CHECK(std::ranges::all_of(x, [&](double value) {
            return std::abs(value) < (report.converged || residual > 1e-3 ? 1e8 : 1e14);
        }));
        CHECK(residual <= (report.converged ? 1e-7 : 1));
    };
    check({{-3, 4, 0}, {4, 0, 0}, {0, 3, 0}}, {1, 2, 3});
    std::mt19937 engine(1);
    for (std::size_t trial = 0; trial < 50 * solve_seeds; ++trial) {
        INFO(trial);
        const std::size_t rows = 2 + trial % 4;
        std::vector<std::vector<double>> a(rows, std::vector<double>(rows));
        std::vector<double> b(rows, 1);
        for (std::size_t k = 0; k < rows * rows; ++k) {
            const auto [row, col] = std::array{k / rows, k % rows};
            const double drawn = static_cast<double>(engine() % 9) - 4;
            a[row][col] = col + 1 == rows                   ? static_cast<double>(trial / 4 % 2) * a[row][0]
                          : trial / 8 % 2 == 0 && col < row ? a[col][row]
                                                            : drawn;
            b[row] = row == 0 ? 1 : drawn;
        }
        check(a, b);
    }
}

TEST_CASE("solve keeps to a limit on its factor, and says what it did with a zero b", "[units]") {
    const auto A = test::csr_of(test::diffusion(30, 2, {.shift = -1.01}));
    std::vector<double> x(900);
    CHECK(qs::solve(A, test::random_values(900), x, {.max_bytes = 10'000}).method == "minres");
    std::ostringstream text;
    text << qs::solve(A, std::vector<double>(900), x);
    CHECK(text.str() == "The solve converged, at a residual of 0.\n");
}
