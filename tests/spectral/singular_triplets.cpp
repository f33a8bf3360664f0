#include "spectral/checks.hpp"

namespace {

/// With `scale`, row i is multiplied by scale^i.
test::sample random_rectangle(std::size_t rows, std::size_t cols, unsigned seed, double scale = 1) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 2);
    test::place_map places;
    for (std::size_t k = 0; k < 3 * (rows + cols); ++k) {
        const std::size_t row = engine() % rows;
        places[{row, engine() % cols}] = std::polar(std::pow(scale, row) * (2 + draw(engine)), draw(engine));
    }
    test::sample s = test::sample_of(rows, places);
    s.cols = cols;
    return s;
}

test::sample centred(const test::sample& s) {
    test::sample dense = s;
    for (const test::entry& e : s.entries) {
        for (std::size_t row = 0; row < s.rows; ++row) {
            dense.entries.push_back({row, e.col, -e.value / static_cast<double>(s.rows)});
        }
    }
    return dense;
}

/// The singular values are the eigenvalues of [0 A; A^H 0].
template <class Value>
void check_triplets(const qs::singular_result<Value>& found, const test::sample& s) {
    test::sample both{"both", s.rows + s.cols, s.rows + s.cols, {}};
    for (const test::entry& e : s.entries) {
        both.entries.insert(both.entries.end(),
                            {{e.row, s.rows + e.col, e.value}, {s.rows + e.col, e.row, std::conj(e.value)}});
    }
    const std::vector<double> all = test::hermitian_eigenvalues<Value>(both);
    const double allowed = test::spectral_error<Value> / 5 * all.back() + 1e-300;
    INFO(sizeof(Value) << " bytes; residual " << std::ranges::max(found.residuals) << ", last value "
                       << found.values.back());
    REQUIRE(found.converged);
    CHECK(test::orthogonality_error(found.lefts(), test::identity_sample(s.rows)) <
          test::spectral_error<Value>);
    CHECK(test::orthogonality_error(found.rights(), test::identity_sample(s.cols)) <
          test::spectral_error<Value>);
    for (std::size_t j = 0; j < found.values.size(); ++j) {
        const auto value = static_cast<double>(found.values[j]);
        CHECK(std::abs(value - all[all.size() - 1 - j]) < allowed);
        CHECK(test::distance_of(test::image_of(s, found.right(j)), value, found.left(j)) < allowed);
        CHECK(test::distance_of(test::image_of(s, found.left(j), true), value, found.right(j)) < allowed);
    }
}

} // namespace

TEMPLATE_TEST_CASE("singular triplets agree with dense algebra, centred or not", "[triplets]",
                   SPECTRAL_TYPES) {
    for (unsigned seed = 0; seed < 24; ++seed) {
        INFO("seed " << seed);
        const test::sample s =
            random_rectangle(2 + seed * 7 % 37, 1 + seed * 11 % 29, seed, seed % 3 == 0 ? 0.4 : 1);
        const auto A = test::csr_of<TestType>(s);
        const std::size_t count = std::min({s.rows, s.cols, std::size_t{1} + seed});
        check_triplets(qs::singular_triplets(A, count), s);
        check_triplets(qs::singular_triplets(A, count, {.center = true}), centred(s));
        check_triplets(qs::singular_triplets(test::operator_of(A), count, {.center = true}), centred(s));
    }
}

TEST_CASE("zero and tiny singular values get orthonormal vectors", "[triplets]") {
    for (const std::vector<double>& values :
         {std::vector<double>{3, 2, 0, 0, 0}, {1, 1e-5, 1e-7, 1e-12, 0}, {0, 0, 0}, {3e150, 2e150, 1e150}}) {
        const test::sample s = test::diagonal_sample(values);
        const auto found = qs::singular_triplets(test::csr_of(s), 3);
        check_triplets(found, s);
        CHECK(std::abs(found.values[2] - values[2]) <= 1e-14 * values[0]);
    }
}

TEST_CASE("singular triplets take a transpose and threads, and refuse bad input", "[triplets]") {
    test::sample s = random_rectangle(9000, 3000, 1);
    const auto A = test::csr_of(s);
    const auto found = qs::singular_triplets(A, 20, {.center = true});
    const auto threaded = THREADED(qs::singular_triplets(qs::parallel(2), A, 20, {.center = true}));
    CHECK((found.converged && threaded.values == found.values &&
           std::ranges::equal(threaded.left(19), found.left(19))));
    const auto mirrored = qs::singular_triplets(qs::transposed(A), 20);
    CHECK(
        (mirrored.left(0).size() == 3000 &&
         test::relative_error(mirrored.values, test::exactly(qs::singular_triplets(A, 20).values)) < 1e-12));
    CHECK(!qs::singular_triplets(A, 20, {.progress = [](int step, double) { return step < 5; }}).converged);
    CHECK_ERROR(std::invalid_argument, "has only 3000 singular values", qs::singular_triplets(A, 3001));
    qs::matrix_free<double> forward = test::operator_of(A);
    forward.multiply_adjoint = nullptr;
    CHECK_ERROR(std::invalid_argument, "needs multiply_adjoint", qs::singular_triplets(forward, 1));
    s.entries[0].value = HUGE_VAL;
    CHECK_ERROR(std::invalid_argument, "holds NaN or infinity", qs::singular_triplets(test::csr_of(s), 1));
}

TEST_CASE("a tight cluster of singular values converges behind outliers, which rule out a filter",
          "[triplets]") {
    std::vector<double> values{31, 30};
    for (int k = 2; k < 2000; ++k) {
        values.push_back(k < 90 ? 1 - 1e-7 * k : 0.99 * (2000 - k) / 2000);
    }
    const auto found =
        qs::singular_triplets(test::csr_of(test::diagonal_sample(values)), 10, {.max_steps = 1000});
    CHECK(found.converged);
    CHECK(std::abs(found.values[9] - values[9]) < 1e-8);
}

TEST_CASE("no copy of a singular value is missed, where several values have many", "[triplets]") {
    std::vector<double> values(450);
    for (std::size_t k = 0; k < values.size(); ++k) {
        values[k] = static_cast<double>(1 + k % 15);
    }
    const auto found = qs::singular_triplets(test::csr_of(test::diagonal_sample(values)), 30);
    CHECK((found.converged && std::abs(found.values[29] - 15) < 1e-9));
}
