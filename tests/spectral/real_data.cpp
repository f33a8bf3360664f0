// Built when QUADSPARSE_TEST_DATA names the folder of public test files.

#include "spectral/checks.hpp"

#include <cstdlib>

namespace {

qs::csr_matrix<double> real_matrix(const std::string& name) {
    const char* const folder = std::getenv("QUADSPARSE_TEST_DATA");
    REQUIRE(folder != nullptr);
    return qs::to_csr(qs::read_matrix_market<double>(std::string(folder) + "/matrices/" + name + ".mtx.gz"));
}

} // namespace

TEST_CASE("two real pairs have their known modes", "[data]") {
    for (const int max_bytes : {0, 1}) {
        const auto free = qs::eigenpairs(real_matrix("pairs/NM1_K"), real_matrix("pairs/NM1_M"), 7,
                                         {.max_bytes = max_bytes});
        CHECK(free.converged);
        CHECK((std::abs(free.values[0]) + std::abs(free.values[5]) < 1e-11 &&
               std::abs(free.values[6] - 5.37247e-6) < 1e-11));
        const auto held = qs::eigenpairs(real_matrix("pairs/evsl_fem_K"), real_matrix("pairs/evsl_fem_M"), 4,
                                         {.max_bytes = max_bytes});
        CHECK((held.converged &&
               test::relative_error(held.values, {29.617629, 59.276824, 59.277822, 59.278677}) < 1e-7));
    }
}

TEST_CASE("each component of a real graph has an eigenvalue of 1", "[data]") {
    auto A = real_matrix("real/email-Enron");
    CHECK(qs::connected_components(A).count == 1065);
    for (int row = 0; row < A.rows(); ++row) {
        const auto [cols, values] = A.row(row);
        for (std::size_t k = 0; k < cols.size(); ++k) {
            values[k] = 1 / std::sqrt(static_cast<double>(cols.size() * A.row(cols[k]).columns.size()));
        }
    }
    const auto found = qs::eigenpairs(A, 6);
    CHECK((found.converged && test::relative_error(found.values, std::vector<test::exact>(6, 1)) < 1e-12));
}

TEST_CASE("an ill-conditioned real fit finds its solution", "[data]") {
    const auto A = real_matrix("least-squares/illc1033");
    const std::vector<double> wanted = test::random_values(320);
    std::vector<double> b(1033);
    std::vector<double> x(320);
    qs::multiply(A, wanted, b);
    CHECK(qs::least_squares(A, b, x).converged);
    CHECK(test::relative_error(x, test::exactly(wanted)) < 1e-10);
}
