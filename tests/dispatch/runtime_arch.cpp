// CTest runs this on several processors, and names the
// instruction set that each must get in TEST_EXPECTED_ARCH.

#include "support/products.hpp"
#include "support/systems.hpp"

#include <quadsparse/dispatch/pick_arch.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/lu.hpp>

#include <cstdlib>

TEST_CASE("the expected instruction set is picked, and its kernels run") {
    const std::string picked = qs::runtime_arch::name();
    if (const char* const expected = std::getenv("TEST_EXPECTED_ARCH")) {
        CHECK(picked == expected);
    }
    // Each row is -1 + (1 + e)(1 - e), which is zero unless the multiplication and the addition are fused.
    constexpr double e = 0x1p-30;
    qs::coo_matrix<double> coo(8, 2);
    for (int row = 0; row < 8; ++row) {
        coo.add(row, 0, -1);
        coo.add(row, 1, 1 + e);
    }
    const auto Q = qs::to_qcsr(coo, {.encoding = qs::leaf_encoding::slices});
    std::vector<double> y(8);
    qs::multiply(qs::serial<qs::runtime_arch>{}, Q, std::array{1.0, 1 - e}, y);
    CHECK(y[0] == (picked.starts_with("sse") || picked == "avx" ? 0 : -e * e));
}

TEST_CASE("dispatched products agree with the reference") {
    std::vector<test::sample> samples{
        test::every_length(test::values::distinct), test::blocks(60, test::values::symmetric),
        test::grid(20, test::values::per_diagonal), test::random_matrix(900, 900, 20'000, test::values::few)};
    for (unsigned seed = 0; seed < 6; ++seed) {
        samples.push_back(test::random_sample(seed));
    }
    test::check_vector_products<qs::runtime_arch, double>(samples);
    test::check_vector_products<qs::runtime_arch, float>({samples[0], samples[1]});
    const test::forms<double> all(samples[1]);
    test::check_block_product<qs::runtime_arch, test::operation::forward>(samples[1], all, 11);
    test::check_block_product<qs::runtime_arch, test::operation::transposed>(samples[1], all, 11);
}

TEST_CASE("a factorisation runs the picked kernels") {
    const test::sample s = test::diffusion(8, 3);
    const qs::cholesky F(qs::parallel<qs::runtime_arch>(2), test::csr_of(s));
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    F.solve(b, x);
    CHECK(test::relative_residual(s, b, x) < 1e-14);
    qs::lu(qs::parallel<qs::runtime_arch>(2), test::csr_of(s)).solve(b, x);
    CHECK(test::relative_residual(s, b, x) < 1e-14);
    const bool is_baseline = qs::detail::factor_kernels_for<qs::runtime_arch, double>().strips ==
                             qs::detail::factor_kernels_for<qs::detail::default_arch, double>().strips;
    CHECK(is_baseline == (qs::runtime_arch::name() == std::string(qs::detail::default_arch::name())));
}

TEST_CASE("other types and operations run on the baseline") {
    const qs::parallel<qs::runtime_arch> policy(2);
    const qs::csr_matrix<int, std::int16_t> A(1, 2, {0, 2}, {0, 1}, {2, 3});
    std::vector<int> y(1);
    qs::multiply(policy, A, std::array{5, 7}, y);
    CHECK(y[0] == 31);
    CHECK(qs::to_qcsr(policy, test::csr_of(test::frame(2, 2))).nnz() == 4);
}

TEST_CASE("a request lowers the choice, or is refused with the choices") {
    const std::array<qs::detail::compiled_arch, 3> compiled{
        {{"sse2", true, {}}, {"sse4_2", true, {}}, {"avx2", false, {}}}};
    const auto pick = [&](const char* request) {
        return std::string(qs::detail::pick_arch(compiled, request).name);
    };
    CHECK(pick(nullptr) == "sse4_2");
    CHECK(pick("") == "sse4_2");
    CHECK(pick("sse2") == "sse2");
    CHECK(pick(" SSE4.2\r") == "sse4_2");
    CHECK_ERROR(std::invalid_argument, "does not support; choose from sse2, sse4_2", pick("avx2"));
    CHECK_ERROR(std::invalid_argument, "\"mmx\", which this program was not built for", pick("mmx"));
}

TEST_CASE("a bad request stops every product before it writes", "[.bad_request]") {
    const qs::csr_matrix<double> A(1, 1);
    std::vector<double> y{7};
    for (int call = 0; call < 2; ++call) {
        CHECK_ERROR(std::invalid_argument, "QUADSPARSE_ARCH is",
                    qs::multiply(qs::serial<qs::runtime_arch>{}, A, std::array{1.0}, y));
    }
    CHECK(y[0] == 7);
}
