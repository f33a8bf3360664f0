// Wider vectors and semirings, for the architecture TEST_ARCH.

#include "support/products.hpp"

namespace {

using algebra_arch = TEST_ARCH;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The sample with the values that a matrix of `Stored` holds.
template <class Stored>
test::sample as_stored(test::sample s) {
    for (test::entry& e : s.entries) {
        e.value = static_cast<std::complex<double>>(test::as_exact(test::value_as<Stored>(e.value)));
    }
    return s;
}

template <class Stored, class Value, test::operation Op, std::size_t Vectors = 1>
void check_wider_vectors(std::span<const test::sample> samples) {
    for (const test::sample& given : samples) {
        const test::sample s = as_stored<Stored>(given);
        const test::reference<Value> expected(s, Op, Vectors);
        test::forms<Stored>(s).for_each([&](const std::string& form, const auto& A) {
            INFO(s.name << ", " << form);
            const test::thread_watch watch(/*eager=*/true);
            expected.check(
                [&](int threads, Value alpha, std::span<const Value> x, Value beta, std::span<Value> y) {
                    test::multiply_on<algebra_arch>(threads, alpha, test::apply<Op>(A),
                                                    test::as_columns<Vectors>(x), beta,
                                                    test::as_columns<Vectors>(y));
                });
            REQUIRE((watch.reached(2) || !test::is_shared(A, Op)));
        });
    }
}

/// The widest path: a user's own semiring, with a state and no batches.
struct bottleneck {
    double floor;
    [[nodiscard]] double zero() const { return floor; }
    static double add(double sum, double term) { return term > sum ? term : sum; }
    static double multiply(double entry, double x) { return std::fmin(entry, x); }
};

/// x holds zeros, infinities and NaN. No result depends on the order of the terms, so each must be exact.
template <class Stored, test::operation Op, std::size_t Vectors = 1, class Semiring, class Step>
void check_semiring(const Semiring& semiring, double zero, const Step& step,
                    std::span<const test::sample> samples) {
    constexpr bool forward = Op == test::operation::forward;
    for (const test::sample& s : samples) {
        std::vector<double> x((forward ? s.cols : s.rows) * Vectors);
        for (std::size_t i = 0; i < x.size(); ++i) {
            const double special = std::array{infinity, -infinity, std::nan("")}[i % 3];
            x[i] = i % 41 == 0 ? special : i % 7 < 3 ? 0 : std::sin(static_cast<double>(i));
        }
        std::vector<double> expected((forward ? s.rows : s.cols) * Vectors, zero);
        for (const test::entry& e : as_stored<Stored>(s).entries) {
            for (std::size_t v = 0; v < Vectors; ++v) {
                double& sum = expected[(forward ? e.row : e.col) * Vectors + v];
                sum = step(sum, e.value.real(), x[(forward ? e.col : e.row) * Vectors + v]);
            }
        }
        test::forms<Stored>(s).for_each([&](const std::string& form, const auto& A) {
            INFO(s.name << ", " << form);
            const test::thread_watch watch(/*eager=*/true);
            for (const int threads : {0, 3}) {
                std::vector<double> y(expected.size(), std::nan(""));
                test::multiply_on<algebra_arch>(threads, semiring, test::apply<Op>(A),
                                                test::as_columns<Vectors>(std::span(x)),
                                                test::as_columns<Vectors>(std::span(y)));
                const bool exact = y == expected;
                REQUIRE(exact);
            }
            REQUIRE((watch.reached(2) || !test::is_shared(A, Op)));
        });
    }
}

double least_sum(double sum, double a, double x) {
    return std::fmin(sum, a + x);
}

std::vector<test::sample> algebra_samples() {
    std::vector<test::sample> samples = test::small_samples();
    samples.push_back(test::large_samples()[1]);
    return samples;
}

using enum test::operation;

} // namespace

TEST_CASE("a float matrix takes double vectors, and a real one complex vectors", "[algebras]") {
    check_wider_vectors<float, double, forward>(algebra_samples());
    check_wider_vectors<float, std::complex<float>, forward>(algebra_samples());
}

TEST_CASE("min_plus and or_and are exact, whatever x holds", "[algebras]") {
    check_semiring<float, forward>(qs::min_plus, infinity, least_sum, algebra_samples());
    const auto any = [](double sum, double a, double x) {
        return sum != 0 || (a != 0 && x != 0) ? 1.0 : 0.0;
    };
    check_semiring<float, forward>(qs::or_and, 0, any, algebra_samples());
}

#if defined(TEST_ALL_ALGEBRAS)
TEST_CASE("wider vectors go through transposed products, and several at once", "[algebras]") {
    check_wider_vectors<float, double, transposed>(algebra_samples());
    check_wider_vectors<float, double, forward, 11>(test::small_samples());
    check_wider_vectors<double, std::complex<double>, adjoint>(algebra_samples());
    check_wider_vectors<float, std::complex<float>, forward, 5>(test::small_samples());
    check_wider_vectors<std::complex<float>, std::complex<double>, adjoint>(test::small_samples());
}

TEST_CASE("semirings go through transposed products, and several vectors at once", "[algebras]") {
    check_semiring<double, transposed>(qs::min_plus, infinity, least_sum, algebra_samples());
    check_semiring<float, transposed, 11>(qs::min_plus, infinity, least_sum, test::small_samples());
}

TEST_CASE("max_plus, max_times and a user's semiring are exact", "[algebras]") {
    check_semiring<float, forward>(
        qs::max_plus, -infinity, [](double sum, double a, double x) { return std::fmax(sum, a + x); },
        test::small_samples());
    check_semiring<float, forward>(
        qs::max_times, -infinity, [](double sum, double a, double x) { return std::fmax(sum, a * x); },
        test::small_samples());
    check_semiring<float, transposed>(
        bottleneck{-0.25}, -0.25,
        [](double sum, double a, double x) { return std::fmax(sum, std::fmin(a, x)); }, algebra_samples());
}

TEST_CASE("a real entry makes no NaN of an infinite part", "[algebras]") {
    const qs::csr_matrix<double> A(1, 1, {0, 1}, {0}, {2});
    std::vector<std::complex<double>> y(1);
    qs::multiply(A, std::array{std::complex(infinity, 1.0)}, y);
    CHECK(y[0] == std::complex(infinity, 2.0));
}

TEST_CASE("an integer's infinity stays, and its sums stop at the limit", "[algebras]") {
    constexpr int most = std::numeric_limits<int>::max();
    constexpr int least = std::numeric_limits<int>::min();
    const qs::csr_matrix<int> A(5, 3, {0, 1, 2, 3, 5, 5}, {0, 1, 2, 0, 1}, {-5, 9, -9, 1, -7});
    std::vector<int> y(5);
    qs::multiply(qs::min_plus, A, std::array{most, most - 3, least + 3}, y);
    CHECK(y == std::vector{most, most, least, most - 10, most});
    qs::multiply(qs::max_plus, A, std::array{least, 4, 1}, y);
    CHECK(y == std::vector{least, 13, -8, -3, least});
}
#endif
