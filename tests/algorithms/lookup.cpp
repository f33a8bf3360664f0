// A user's functions may have the names of ours.

#include "support/catch.hpp"

#include <quadsparse/quadsparse.hpp>

namespace user {

using numbers = std::span<const double>;

static int residual(const qs::csr_matrix<double>& /*A*/, numbers /*b*/, numbers /*x*/) {
    return 1;
}
static int multiply(const qs::csr_matrix<double>& /*A*/, numbers /*x*/) {
    return 2;
}
static int select(const qs::csr_matrix<double>& /*A*/, std::span<const std::uint8_t> /*rows*/) {
    return 3;
}

TEST_CASE("an unqualified call finds a user's function, and ours where only that fits", "[lookup]") {
    auto A = qs::identity<double>(2);
    std::vector<double> x{1, 2};
    std::vector<double> y(2);
    CHECK(residual(A, y, x) == 1);
    CHECK(multiply(A, x) == 2);
    CHECK(select(A, std::vector<std::uint8_t>(2)) == 3);
    multiply(qs::transposed(A), x, y);
    CHECK(y == x);
    residual(A.view(), x, x, y);
    CHECK(y == std::vector<double>(2));
}

} // namespace user
