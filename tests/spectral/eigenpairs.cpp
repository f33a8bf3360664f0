#include "spectral/checks.hpp"

#include <numbers>

namespace {

using qs::spectrum;

/// `all` has every eigenvalue. A null M is the identity.
template <class Value>
void check_pairs(const qs::eigen_result<Value>& found, const test::sample& K, std::vector<double> all,
                 spectrum which, double target = 0, const test::sample* M = nullptr) {
    const auto key = [=](double value) {
        return which == spectrum::nearest   ? std::abs(value - target)
               : which == spectrum::largest ? -value
                                            : value;
    };
    const double size = std::ranges::max(all, {}, [](double value) { return std::abs(value); });
    std::ranges::sort(all, {}, key);
    const test::sample mass = M != nullptr ? *M : test::identity_sample(K.rows);
    INFO(found.method << " in " << found.steps << " steps, for " << found.values.size() << " of " << K.rows);
    REQUIRE(found.converged);
    CHECK(test::orthogonality_error(found.vectors(), mass) < test::spectral_error<Value>);
    for (std::size_t j = 0; j < found.values.size(); ++j) {
        const auto value = static_cast<double>(found.values[j]);
        const double allowed =
            test::spectral_error<Value> *
            (std::abs(all[j]) + (test::spectral_error<Value> > 1e-5 ? 0.1 : 1e-5) * std::abs(size));
        const test::wide_vector moved = test::image_of(mass, found.vector(j));
        CHECK(std::abs(key(value) - key(all[j])) <= allowed);
        CHECK(test::distance_of(test::image_of(K, found.vector(j)), value, moved) <=
              allowed * test::distance_of(moved, 0, moved));
    }
}

/// Those of test::diffusion().
std::vector<double> grid_values(std::size_t side, std::size_t axes, bool walls = true) {
    std::vector<double> all{0};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        for (const double rest : std::exchange(all, {})) {
            for (std::size_t k = 0; k < side; ++k) {
                all.push_back(rest + 2 -
                              2 * std::cos(std::numbers::pi * static_cast<double>(k + walls) /
                                           static_cast<double>(side + walls)));
            }
        }
    }
    return all;
}

/// So many copies of a sample, along the diagonal.
test::sample copies_of(const test::sample& s, std::size_t count) {
    test::sample all{"copies", count * s.rows, count * s.rows, {}};
    for (std::size_t first = 0; first < all.rows; first += s.rows) {
        for (const test::entry& e : s.entries) {
            all.entries.push_back({first + e.row, first + e.col, e.value});
        }
    }
    return all;
}

} // namespace

TEMPLATE_TEST_CASE("eigenpairs agree with dense algebra on random matrices", "[eigenpairs]", SPECTRAL_TYPES) {
    for (unsigned seed = 0; seed < 45; ++seed) {
        INFO("seed " << seed);
        const test::sample s = test::random_system(seed, test::symmetry::hermitian, 1);
        if (s.rows > 70) {
            continue;
        }
        const auto A = test::csr_of<TestType>(s);
        const std::vector<double> all = test::hermitian_eigenvalues<TestType>(s);
        const std::size_t count = seed % 4 == 0 ? s.rows : 1 + seed % s.rows;
        check_pairs(qs::eigenpairs(A, count), s, all, spectrum::largest);
        check_pairs(qs::eigenpairs(A, count, {.which = spectrum::smallest}), s, all, spectrum::smallest);
        check_pairs(qs::eigenpairs(test::operator_of(A), count, {.which = spectrum::smallest}), s, all,
                    spectrum::smallest);
        check_pairs(qs::eigenpairs(A, count, {.target = all[1]}), s, all, spectrum::nearest, all[1]);
    }
}

TEMPLATE_TEST_CASE("each way finds the repeated eigenvalues of a grid", "[eigenpairs]", SPECTRAL_TYPES) {
    for (const bool walls : {true, false}) {
        const test::sample s = test::diffusion(12, 3, {.walls = walls});
        const auto A = test::csr_of<TestType>(s);
        const auto check = [&](const qs::eigen_options& options, std::string_view method) {
            const auto found = qs::eigenpairs(A, 23, options);
            CHECK(found.method == method);
            check_pairs(found, s, grid_values(12, 3, walls), *options.which, options.target.value_or(0));
            const test::thread_watch eager(true);
            const auto threaded = qs::eigenpairs(qs::parallel(3), A, 23, options);
            CHECK((eager.reached(3) && threaded.values == found.values &&
                   std::ranges::equal(threaded.vector(22), found.vector(22))));
        };
        check({.which = spectrum::smallest}, "shift_invert");
        check({.which = spectrum::smallest, .max_bytes = 1}, "multigrid");
        check({.which = spectrum::largest, .max_bytes = 1}, "lanczos");
        check({.which = spectrum::nearest, .target = 2.5}, "shift_invert");
    }
}

TEST_CASE("no copy is missed, even where there are more than a block holds", "[eigenpairs]") {
    const test::sample part = test::diffusion(30, 1, {.walls = false});
    for (const std::size_t copies : {8U, 9U, 21U}) {
        INFO(copies);
        const test::sample s = copies_of(part, copies);
        const auto A = test::csr_of(s);
        std::vector<double> all;
        for (const double value : grid_values(30, 1, false)) {
            all.insert(all.end(), copies, value);
        }
        for (const std::size_t count : {std::size_t{6}, copies + 2, 2 * copies + 1}) {
            for (const int max_bytes : {0, 1}) {
                check_pairs(qs::eigenpairs(A, count, {.max_bytes = max_bytes}), s, all, spectrum::largest);
                check_pairs(qs::eigenpairs(A, count, {.which = spectrum::smallest, .max_bytes = max_bytes}),
                            s, all, spectrum::smallest);
            }
            check_pairs(qs::eigenpairs(A, count, {.target = 1.0}), s, all, spectrum::nearest, 1);
        }
    }
    // One start finds eight copies each of several values.
    const auto many =
        qs::eigenpairs(test::csr_of(copies_of(test::diffusion(40, 1), 20)), 17, {.max_bytes = 1});
    CHECK((many.converged && std::abs(many.values[16] - std::ranges::max(grid_values(40, 1))) < 1e-9));
    // The last wanted value has many copies, and close neighbours.
    std::vector<double> crowded = grid_values(900, 1);
    crowded.insert(crowded.end(), 40, crowded[885]);
    check_pairs(
        qs::eigenpairs(test::csr_of(test::diagonal_sample(crowded)), 20, {.max_steps = 1000, .max_bytes = 1}),
        test::diagonal_sample(crowded), crowded, spectrum::largest);
    for (const double value : {0.0, 3.0}) {
        const std::vector<double> all(100, value);
        check_pairs(qs::eigenpairs(test::csr_of(test::diagonal_sample(all)), 20), test::diagonal_sample(all),
                    all, spectrum::largest);
    }
}

TEMPLATE_TEST_CASE("a search starts from two vectors, and still finds every copy", "[eigenpairs]",
                   SPECTRAL_TYPES) {
    constexpr std::size_t rows = 1200;
    const auto spectrum_with = [&](std::size_t copies, double apart) {
        std::vector<double> all(rows);
        for (std::size_t k = 0; k < rows; ++k) {
            all[k] = k >= 3 && k < 3 + copies ? 0.8 + apart * static_cast<double>(k) : std::pow(0.93, k);
        }
        return all;
    };
    for (const std::size_t copies : {1U, 2U, 3U, 5U, 11U}) {
        for (const double apart : {0.0, 1e-7, 1e-5}) {
            INFO(copies << " copies, " << apart << " apart");
            const test::sample s = test::diagonal_sample(spectrum_with(copies, apart));
            check_pairs(qs::eigenpairs(test::csr_of<TestType>(s), 16, {.max_bytes = 1}), s,
                        spectrum_with(copies, apart), spectrum::largest);
        }
    }
    // Four copies each of values that are only fifty times the tolerance apart.
    std::vector<double> chain = spectrum_with(1, 0);
    for (std::size_t k = 0; k < 16; ++k) {
        chain[k] = 2 - 1e-6 * std::floor(static_cast<double>(k) / 4);
    }
    const auto close = qs::eigenpairs(test::csr_of(test::diagonal_sample(chain)), 12, {.max_bytes = 1});
    CHECK((close.converged && std::abs(close.values[11] - chain[11]) < 1e-7));
    // Blocks of eight need over 150 products.
    int products = 0;
    const auto A = test::csr_of(test::diagonal_sample(spectrum_with(1, 0)));
    const qs::matrix_free<double> counted{rows, rows, [&](std::span<const double> x, std::span<double> y) {
                                              ++products;
                                              qs::multiply(A, x, y);
                                          }};
    CHECK((qs::eigenpairs(counted, 6).converged && products < 110));
}

TEST_CASE("a ring has pairs of eigenvalues, and a target may be an eigenvalue", "[eigenpairs]") {
    qs::coo_matrix<int> ring(24, 24);
    for (int node = 0; node < 24; ++node) {
        qs::add_block(ring, {node, (node + 1) % 24}, std::array{1, -1, -1, 1});
    }
    const auto pairs = qs::eigenpairs(ring, 5, {.which = spectrum::smallest});
    CHECK(test::relative_error(pairs.values, {0, 0.0681483, 0.0681483, 0.2679492, 0.2679492}) < 1e-6);
    const auto path = qs::eigenpairs(test::csr_of(test::diffusion(10, 1, {.walls = false})), 3,
                                     {.which = spectrum::nearest});
    CHECK(test::relative_error(path.values, {0, 0.0978870, 0.3819660}) < 1e-6);
    CHECK((pairs.converged && path.converged && std::ranges::min(path.vector(0)) > 0));
}

TEST_CASE("a pair has the eigenvalues of a free rod, in any units", "[eigenpairs]") {
    constexpr std::size_t nodes = 400;
    for (const auto& [stiffness, mass] : {std::pair{1.0, 1.0}, {2e11, 1e-6}, {1e-100, 1e50}}) {
        INFO(stiffness);
        const test::sample K = test::scaled(test::diffusion(nodes, 1, {.walls = false}), stiffness);
        test::sample M = test::diffusion(nodes, 1, {.walls = false});
        for (test::entry& e : M.entries) {
            e.value = mass * (e.row == e.col ? e.value.real() / 3 : 1.0 / 6);
        }
        std::vector<double> all(nodes);
        for (std::size_t k = 0; k < nodes; ++k) {
            const double cosine = std::cos(std::numbers::pi * static_cast<double>(k) / (nodes - 1));
            all[k] = stiffness / mass * 6 * (1 - cosine) / (2 + cosine);
        }
        const auto found = [&](const qs::eigen_options& options) {
            return qs::eigenpairs(test::csr_of(K), test::csr_of(M), 10, options);
        };
        check_pairs(found({}), K, all, spectrum::smallest, 0, &M);
        check_pairs(found({.max_bytes = 1}), K, all, spectrum::smallest, 0, &M);
        check_pairs(found({.which = spectrum::largest}), K, all, spectrum::largest, 0, &M);
        check_pairs(found({.target = all[77]}), K, all, spectrum::nearest, all[77], &M);
    }
}

TEST_CASE("unknowns with no mass, and a penalty, change no mode", "[eigenpairs]") {
    // Between two masses, `step` springs in a row act as one.
    for (const auto& [masses, step] : {std::pair<std::size_t, std::size_t>{100, 3}, {7, 20}}) {
        const std::size_t nodes = (masses + 1) * step - 1;
        std::vector<double> diagonal(nodes);
        for (std::size_t node = step - 1; node < nodes; node += step) {
            diagonal[node] = 1 / static_cast<double>(step);
        }
        const test::sample K = test::diffusion(nodes, 1);
        const test::sample M = test::diagonal_sample(diagonal);
        check_pairs(qs::eigenpairs(test::csr_of(K), test::csr_of(M), 7), K, grid_values(masses, 1),
                    spectrum::smallest, 0, &M);
    }
    test::sample held = test::diffusion(302, 1, {.walls = false});
    held.entries.front().value = held.entries.back().value = 1e20;
    const auto found = qs::eigenpairs(test::csr_of(held), 5, {.which = spectrum::smallest});
    std::vector<double> wanted = grid_values(300, 1);
    wanted.resize(5);
    CHECK((found.converged && test::relative_error(found.values, test::exactly(wanted)) < 1e-8));
}

TEST_CASE("eigenpairs refuses bad input, and claims no false success", "[eigenpairs]") {
    using std::invalid_argument;
    test::sample s = test::diffusion(20, 2);
    const auto A = test::csr_of(s);
    const auto flow = test::csr_of(test::diffusion(20, 2, {.flow = 1}));
    CHECK_ERROR(invalid_argument, "eigenpairs: the matrix is not symmetric: the entry at (1, 0)",
                qs::eigenpairs(flow, 3));
    CHECK_ERROR(invalid_argument, "the operator is not Hermitian",
                qs::eigenpairs(test::operator_of(flow), 3));
    CHECK_ERROR(invalid_argument, "in M: the matrix is not symmetric", qs::eigenpairs(A, flow, 3));
    CHECK_ERROR(invalid_argument, "M is not positive semidefinite",
                qs::eigenpairs(A, test::csr_of(test::scaled(s, -1)), 3));
    CHECK_ERROR(invalid_argument, "M is 4 x 4, but K is 400 x 400",
                qs::eigenpairs(A, qs::identity<double>(4), 3));
    CHECK_ERROR(invalid_argument, "the count is 401", qs::eigenpairs(A, 401));
    CHECK_ERROR(invalid_argument, "the count is -1", qs::eigenpairs(A, -1));
    CHECK_ERROR(invalid_argument, "must be square", qs::eigenpairs(test::csr_of(test::frame(3, 4)), 1));
    CHECK_ERROR(invalid_argument, "only for spectrum::nearest",
                qs::eigenpairs(A, 3, {.which = spectrum::largest, .target = 1}));
    CHECK_ERROR(invalid_argument, "need a factor", qs::eigenpairs(test::operator_of(A), 3, {.target = 1}));
    CHECK_ERROR(std::bad_alloc, "the limit is 10", qs::eigenpairs(A, 3, {.target = 1, .max_bytes = 10}));
    s.entries[5].value = std::numeric_limits<double>::quiet_NaN();
    CHECK_ERROR(invalid_argument, "row 1 holds NaN", qs::eigenpairs(test::csr_of(s), 3));

    const auto none = qs::eigenpairs(A, 0);
    CHECK((none.converged && none.values.empty()));
    CHECK_ERROR(std::out_of_range, "no vector 0", none.vector(0));
    for (const spectrum which : {spectrum::largest, spectrum::smallest}) {
        const auto limited = qs::eigenpairs(A, 20, {.which = which, .max_steps = 4});
        CHECK((!limited.converged && limited.steps == 4 && limited.values.size() == 20 &&
               limited.residuals[19] > 1e-8));
        const auto strict = qs::eigenpairs(A, 3, {.which = which, .tolerance = 1e-30});
        CHECK((!strict.converged && strict.steps < 1000 && strict.residuals[0] < 1e-10));
        for (const int last : {1, 5}) {
            int calls = 0;
            CHECK(!qs::eigenpairs(A, 20,
                                  {.which = which, .progress = [&](int, double) { return ++calls < last; }})
                       .converged);
            CHECK(calls == last);
        }
    }
}
