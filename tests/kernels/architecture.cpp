// Compiled once for each architecture, TEST_ARCH, with that architecture's flags.

#include "support/products.hpp"

namespace {

using arch = TEST_ARCH;
using complex_float = std::complex<float>;

} // namespace

#if defined(TEST_SUBSET)
constexpr bool subset = true;
#else
constexpr bool subset = false;
#endif

#if defined(TEST_ALL_TYPES)
#define TYPES double, float, std::complex<double>, complex_float
#else
#define TYPES double, complex_float
#endif

TEMPLATE_TEST_CASE("every format and policy agrees with the reference", "[products]", TYPES) {
    test::check_vector_products<arch, TestType>(test::small_samples());
}

TEMPLATE_TEST_CASE("threads and shapes around 65,536 agree with the reference", "[products]", TYPES) {
    const std::vector<test::sample>& all = test::large_samples();
    test::check_vector_products<arch, TestType>(subset ? std::vector{all[1], all[5]} : all);
}

TEMPLATE_TEST_CASE("random structures agree with the reference", "[products]", TYPES) {
    for (unsigned seed = 0; seed < (subset ? 10 : 40); ++seed) {
        test::check_vector_products<arch, TestType>({test::random_sample(seed)});
    }
}

#if defined(TEST_SEVERAL_VECTORS)
TEMPLATE_TEST_CASE("several vectors at once agree with the reference", "[products]", double, complex_float) {
    std::size_t turn = 0;
    for (const test::sample& s : test::small_samples()) {
        const std::size_t vectors = std::array<std::size_t, 7>{8, 3, 37, 4, 14, 64, 2}[turn++ % 7];
        test::check_block_product<arch, test::operation::forward>(s, test::forms<TestType>(s), vectors);
    }
}
#endif

TEMPLATE_TEST_CASE("an infinite x reaches only the rows that read it", "[products]", TYPES) {
    const test::sample s = test::every_length(test::values::constant);
    std::vector<TestType> x(s.cols, TestType{1});
    x[50] = test::value_as<TestType>(std::numeric_limits<double>::infinity());
    std::vector<bool> expected(s.rows);
    for (const test::entry& e : s.entries) {
        expected[e.row] = expected[e.row] || e.col == 50;
    }
    test::forms<TestType>(s).for_each([&](const std::string& form, const auto& A) {
        std::vector<TestType> y(s.rows);
        qs::multiply(qs::serial<arch>{}, A, x, y);
        INFO(form);
        CHECK(std::ranges::equal(y, expected, [](TestType v, bool infinite) {
            return infinite ? std::isinf(std::real(v)) : std::isfinite(std::abs(v));
        }));
    });
}
