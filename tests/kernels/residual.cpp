#include "support/products.hpp"

#include <quadsparse/algorithms/residual.hpp>
#include <quadsparse/algorithms/structure/extract.hpp>

namespace {

/// residual() must give the bits of the product that subtracts, which the reference has vouched for.
template <std::size_t Vectors, class Matrix>
void check_residual(const Matrix& A, bool shared) {
    const auto filled = [](int rows, double frequency) {
        std::vector<double> v(static_cast<std::size_t>(rows) * Vectors);
        for (std::size_t i = 0; i < v.size(); ++i) {
            v[i] = std::cos(frequency * static_cast<double>(i));
        }
        return v;
    };
    const auto columns = [](auto& v) { return test::as_columns<Vectors>(std::span(v)); };
    const std::vector<double> x = filled(A.cols(), 1.3);
    const std::vector<double> b = filled(A.rows(), 0.7);
    std::vector<double> expected = b;
    qs::multiply(-1, A, columns(x), 1, columns(expected));
    std::vector<double> apart(b.size(), std::nan(""));
    std::vector<double> in_place = b;
    qs::residual(A, columns(x), columns(b), columns(apart));
    const test::thread_watch watch(/*eager=*/true);
    qs::residual(qs::parallel(3), A, columns(x), columns(in_place), columns(in_place));
    const bool same = apart == expected && in_place == expected;
    REQUIRE(same);
    REQUIRE((watch.reached(2) || !shared));
}

} // namespace

TEST_CASE("a residual is b - A x, in place or apart", "[residual]") {
    std::vector<test::sample> samples = test::small_samples();
    samples.insert(samples.end(), test::large_samples().begin(), test::large_samples().begin() + 2);
    for (const test::sample& s : samples) {
        test::forms<double>(s).for_each([&](const std::string& form, const auto& A) {
            INFO(s.name << ", " << form);
            check_residual<1>(A, test::is_shared(A, test::operation::forward));
            check_residual<1>(qs::transposed(A), test::is_shared(A, test::operation::transposed));
            check_residual<11>(A, test::is_shared(A, test::operation::forward));
        });
    }
}

TEST_CASE("a residual takes wider vectors, and views in any order", "[residual]") {
    const qs::csr_matrix<float> A(2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2, 3});
    std::vector<double> r(2);
    qs::residual(A, std::array{1e-12, 1.0}, std::array{2.0, 4.0}, r);
    CHECK(std::abs(r[0] + 1e-12) < 1e-15);
    CHECK(r[1] == 1);

    const std::array<double, 4> X{1, 2, 3, 4};
    const std::array<double, 4> B{10, 20, 30, 40};
    std::array<double, 4> R{};
    qs::residual(qs::to_value_type<double>(A), qs::dense_view(X.data(), 2, 2, qs::row_major),
                 qs::dense_view(B.data(), 2, 2, qs::col_major),
                 qs::dense_view(R.data(), 2, 2, qs::row_major));
    CHECK(R == std::array<double, 4>{3, 20, 11, 28});
}

TEST_CASE("a residual refuses wrong sizes and overlaps", "[residual]") {
    qs::csr_matrix<double> A(2, 2, {0, 1, 2}, {0, 1}, {1, 2});
    std::vector<double> data{1, 2, 3, 4, 5};
    const auto part = [&](std::size_t first, std::size_t count = 2) {
        return std::span(data).subspan(first, count);
    };
    using std::invalid_argument;
    CHECK_ERROR(invalid_argument, "b has 3 elements", qs::residual(A, part(0), part(0, 3), part(3)));
    CHECK_ERROR(invalid_argument, "r has 3 elements", qs::residual(A, part(0), part(0), part(2, 3)));
    CHECK_ERROR(invalid_argument, "x and r overlap", qs::residual(A, part(0), part(3), part(0)));
    CHECK_ERROR(invalid_argument, "not the same", qs::residual(A, part(0), part(2), part(3)));
    CHECK_ERROR(invalid_argument, "own arrays", qs::residual(A, part(0), part(2), A.values()));
    CHECK_ERROR(invalid_argument, "not the same",
                qs::residual(A, qs::dense_view(A.values().data(), 2, 1, qs::col_major),
                             qs::dense_view(&data[0], 2, 1, qs::col_major),
                             qs::dense_view(&data[1], 2, 1, qs::col_major)));
    CHECK(data == std::vector<double>{1, 2, 3, 4, 5});
}
