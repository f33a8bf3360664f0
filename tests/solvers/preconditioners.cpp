#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <thread>

namespace {

using square = std::vector<std::vector<test::exact>>;

/// The matrix whose inverse M applies, by Gauss-Jordan on its columns.
template <class Preconditioner>
square matrix_behind(const Preconditioner& M) {
    using Value = typename Preconditioner::value_type;
    const auto size = static_cast<std::size_t>(M.rows());
    square rows(size, std::vector<test::exact>(2 * size));
    for (std::size_t col = 0; col < size; ++col) {
        std::vector<Value> z(size);
        z[col] = 1;
        M.apply(z, z);
        for (std::size_t row = 0; row < size; ++row) {
            rows[row][col] = test::as_exact(z[row]);
        }
        rows[col][size + col] = 1;
    }
    for (std::size_t step = 0; step < size; ++step) {
        std::ranges::for_each(rows[step], [pivot = rows[step][step]](test::exact& entry) { entry /= pivot; });
        for (std::size_t row = 0; row < size; ++row) {
            const test::exact factor = row == step ? 0 : rows[row][step];
            std::ranges::transform(rows[row], rows[step], rows[row].begin(),
                                   [&](test::exact own, test::exact above) { return own - factor * above; });
        }
    }
    for (std::vector<test::exact>& row : rows) {
        row.erase(row.begin(), row.begin() + std::ssize(rows));
    }
    return rows;
}

/// The largest difference on the sample's pattern, over the diagonal.
template <class Value>
double error_on_pattern(const square& product, const test::sample& s, double shift = 0) {
    long double largest = 0;
    for (const test::entry& e : s.entries) {
        const test::exact expected =
            test::as_exact(test::value_as<Value>(e.value * (e.row == e.col ? 1 + shift : 1)));
        largest = std::max(largest, std::abs((product[e.row][e.col] - expected) / product[e.row][e.row]));
    }
    return static_cast<double>(largest);
}

std::vector<test::sample> small_structures() {
    return {test::grid(7, test::values::distinct), test::blocks(14, test::values::distinct),
            test::frame(100, 100), test::random_matrix(50, 50, 400, test::values::distinct)};
}

} // namespace

TEMPLATE_TEST_CASE("incomplete factors multiply to A on its pattern", "[preconditioners]", double,
                   std::complex<double>) {
    for (const test::sample& structure : small_structures()) {
        INFO(structure.name);
        const test::sample general = test::dominant(structure);
        const test::sample definite = test::dominant(structure, true);
        for (const bool single : {false, true}) {
            const qs::incomplete_lu lu(test::csr_of<TestType>(general), {.single_precision = single});
            const qs::incomplete_cholesky cholesky(test::csr_of<TestType>(definite),
                                                   {.single_precision = single});
            for (const double error : {error_on_pattern<TestType>(matrix_behind(lu), general),
                                       error_on_pattern<TestType>(matrix_behind(cholesky), definite)}) {
                CHECK(error < (single ? 1e-6 : 1e-13));
                CHECK(error >= (single ? 1e-13 : 0));
            }
            CHECK(cholesky.shift() == 0);
        }
    }
}

TEMPLATE_TEST_CASE("Jacobi is D, and Gauss-Seidel (D + L) D^-1 (D + U)", "[preconditioners]", double,
                   std::complex<double>) {
    const test::sample s = test::dominant(test::blocks(10, test::values::distinct));
    square A(s.rows, std::vector<test::exact>(s.rows));
    for (const test::entry& e : s.entries) {
        A[e.row][e.col] = test::as_exact(test::value_as<TestType>(e.value));
    }
    const square diagonal = matrix_behind(qs::jacobi(test::csr_of<TestType>(s)));
    const square sweeps =
        matrix_behind(qs::gauss_seidel(test::csr_of<TestType>(s), {.single_precision = false}));
    long double error = 0;
    for (std::size_t i = 0; i < s.rows; ++i) {
        for (std::size_t j = 0; j < s.rows; ++j) {
            test::exact expected = 0;
            for (std::size_t k = 0; k <= std::min(i, j); ++k) {
                expected += A[i][k] / A[k][k] * A[k][j];
            }
            error += std::abs(sweeps[i][j] - expected) + std::abs(diagonal[i][j] - (i == j ? A[i][i] : 0));
        }
    }
    CHECK(error < 1e-10L);
}

TEST_CASE("incomplete Cholesky shifts where it breaks down, whatever the scale", "[preconditioners]") {
    // Kershaw's matrix is positive definite, but its last pivot is -5.
    const test::sample s = test::dense_sample({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
    for (const double scale : {1.0, 1e-100, 1e100}) {
        const qs::incomplete_cholesky M(test::csr_of(test::scaled(s, scale)));
        CHECK(M.shift() == 0.256);
        CHECK(error_on_pattern<double>(matrix_behind(M), test::scaled(s, scale), M.shift()) < 1e-6);
    }
    CHECK_ERROR(std::invalid_argument, "row 0 is not positive",
                qs::incomplete_cholesky(test::csr_of(test::scaled(s, -1))));
}

TEST_CASE("incomplete LU takes a missing diagonal entry as a zero", "[preconditioners]") {
    test::sample s = test::dense_sample({{2, 1}, {1, 0}});
    for (int stored = 0; stored < 2; ++stored) {
        std::vector<double> z{3, 1};
        qs::incomplete_lu(test::csr_of(s)).apply(z, z);
        CHECK(z == std::vector<double>{1, 1});
        s.entries.push_back({1, 1, 0});
    }
}

TEMPLATE_TEST_CASE("factors outside the range of float are kept in double", "[preconditioners]",
                   qs::incomplete_lu<double>, qs::gauss_seidel<double>) {
    for (const double entry : {1e40, 1e-50}) {
        std::vector<double> z{1, 0};
        TestType(test::csr_of(test::dense_sample({{1, 0}, {entry, 1}}))).apply(z, z);
        CHECK(z == std::vector<double>{1, -entry});
        z = {0, 1};
        TestType(test::csr_of(test::dense_sample({{1, entry}, {0, 1}}))).apply(z, z);
        CHECK(z == std::vector<double>{-entry, 1});
    }
}

TEST_CASE("incomplete Cholesky takes either triangle", "[preconditioners]") {
    const test::sample s = test::diffusion(5, 2, {.twist = 1});
    const auto A = test::csr_of<std::complex<double>>(s);
    const square expected = matrix_behind(qs::incomplete_cholesky(A));
    CHECK(error_on_pattern<std::complex<double>>(expected, s) < 1e-6);
    for (const qs::triangle side : {qs::triangle::lower, qs::triangle::upper}) {
        qs::incomplete_cholesky M(qs::to_triangle(A, side));
        CHECK(matrix_behind(M) == expected);
        M.update_values(A);
        CHECK(matrix_behind(M) == expected);
    }
}

TEMPLATE_TEST_CASE("a preconditioner refreshes, copies, and serves many threads", "[preconditioners]",
                   qs::jacobi<double>, qs::gauss_seidel<double>, qs::incomplete_cholesky<double>,
                   qs::incomplete_lu<double>, qs::multigrid<double>) {
    const test::sample s = test::diffusion(24, 3);
    const std::vector<double> r = test::random_values(s.rows);
    const auto applied = [&](const TestType& M) {
        std::vector<double> z(s.rows);
        M.apply(r, z);
        return z;
    };
    const std::vector<double> expected = applied(TestType(test::csr_of(s)));
    TestType refreshed = THREADED(TestType(qs::parallel(3), test::csr_of(test::scaled(s, 4))));
    CHECK(applied(refreshed) != expected);
    refreshed.update_values(test::coo_of<double>(s, true));
    CHECK(applied(refreshed) == expected);

    test::sample bad = s;
    bad.entries[0].value = 0;
    CHECK_ERROR(std::invalid_argument, "row 0", refreshed.update_values(test::csr_of(bad)));
    CHECK_ERROR(std::invalid_argument, "for 4 x 4",
                refreshed.update_values(test::csr_of(test::diffusion(2, 2))));
    CHECK_ERROR(std::invalid_argument, "must be square", TestType(test::csr_of(test::frame(3, 4))));
    if constexpr (!std::same_as<TestType, qs::jacobi<double>>) {
        bad = s;
        bad.entries.erase(bad.entries.begin() + 4);
        CHECK_ERROR(std::invalid_argument, "the pattern differs in row 1",
                    refreshed.update_values(test::csr_of(bad)));
    }

    TestType copy;
    copy = refreshed;
    const TestType shared = std::move(refreshed);
    std::vector<double> none;
    refreshed.apply(none, none); // NOLINT(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    CHECK(applied(copy) == expected);
    std::array<bool, 4> same{};
    std::vector<std::thread> callers;
    callers.reserve(same.size());
    for (bool& own : same) {
        callers.emplace_back([&] {
            const bool first = applied(shared) == expected;
            own = applied(shared) == expected && first;
        });
    }
    std::ranges::for_each(callers, &std::thread::join);
    CHECK(std::ranges::count(same, true) == 4);
}
