// A user's functions may have the names of ours.

#include "support/catch.hpp"

#include <quadsparse/solvers/solvers.hpp>
#include <quadsparse/spectral/spectral.hpp>

namespace qs = quadsparse;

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

template <class Matrix, class Vector>
static int solve(const Matrix& /*A*/, const Vector& /*b*/) {
    return 4;
}
static int least_squares(const qs::csr_matrix<double>& /*A*/, numbers /*b*/) {
    return 5;
}
static int operator*(const qs::csr_matrix<double>& /*A*/, const std::vector<double>& /*x*/) {
    return 6;
}
template <qs::matrix Matrix>
static int operator*(double /*factor*/, const Matrix& /*A*/) {
    return 7;
}
template <class Value>
static int operator+(const qs::csr_matrix<Value>& /*A*/, const qs::csr_matrix<Value>& /*B*/) {
    return 8;
}
static int operator/(const qs::csr_matrix<int>& /*A*/, double /*divisor*/) {
    return 9;
}

TEST_CASE("a user's own short forms and operators win", "[lookup]") {
    auto A = qs::identity<double>(2);
    std::vector<double> x{1, 2};
    CHECK(solve(A, x) == 4);
    CHECK(least_squares(A, x) == 5);
    CHECK(A * x == 6);
    CHECK(2.0 * A == 7);
    CHECK(2.0 * qs::identity<double>(2) == 7);
    CHECK(A + A == 8);
    CHECK(qs::identity<int>(2) / 2 == 9);
    static_assert(std::same_as<decltype(solve(A, std::array{3.0, 4.0}, x)), qs::solve_report>);
}

} // namespace user
