#include "direct/factors.hpp"

#include <quadsparse/solvers/conjugate_gradients.hpp>

#include <numbers>

namespace {

template <class Value>
constexpr double rounding =
    300 * static_cast<double>(std::numeric_limits<decltype(std::abs(Value{}))>::epsilon());

/// The norm of L L^H - A, over A's largest entry.
template <class Value>
double factor_residual(const qs::cholesky<Value>& F, const test::sample& s) {
    if (s.rows == 0) {
        return 0;
    }
    std::vector<test::exact> rest(s.rows * s.rows);
    long double largest = 1;
    for (const test::entry& e : s.entries) {
        largest = std::max(
            largest, std::abs(rest[e.row * s.rows + e.col] = test::as_exact(test::value_as<Value>(e.value))));
    }
    const std::vector<int> order = F.order();
    const auto L = F.lower();
    const auto columns = qs::to_csr(qs::transposed(L));
    for (std::size_t col = 0; col < s.rows; ++col) {
        const auto [rows, values] = columns.row(col);
        const auto row_of = [&, &own = rows](std::size_t k) {
            return static_cast<std::size_t>(order[static_cast<std::size_t>(own[k])]);
        };
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t j = 0; j < rows.size(); ++j) {
                rest[row_of(i) * s.rows + row_of(j)] -=
                    test::as_exact(values[i]) * std::conj(test::as_exact(values[j]));
            }
        }
    }
    long double squares = 0;
    for (const test::exact value : rest) {
        squares += std::norm(value);
    }
    return static_cast<double>(std::sqrt(squares) / largest);
}

template <class Value, class Arch>
void check_samples() {
    std::set<bool> paths;
    for (const test::sample& s : test::definite_samples()) {
        INFO(s.name << ", " << s.rows << " rows");
        const qs::cholesky F(qs::serial<Arch>{}, test::csr_of<Value>(s));
        if (s.rows > 0) {
            paths.insert(test::inside_of(F).is_scalar());
        }
        CHECK(factor_residual(F, s) < rounding<Value>);
        for (const std::size_t count : {1U, 3U, 8U, 33U}) {
            const std::vector<Value> B = test::random_values<Value>(s.rows * count);
            std::vector<Value> X(B.size());
            F.solve(qs::dense_view(B.data(), s.rows, count, qs::col_major),
                    qs::dense_view(X.data(), s.rows, count, qs::row_major));
            for (const std::size_t col : {std::size_t{0}, count / 2, count - 1}) {
                std::vector<Value> x(s.rows);
                std::vector<Value> b(s.rows);
                for (std::size_t row = 0; row < s.rows; ++row) {
                    x[row] = X[row * count + col];
                    b[row] = B[col * s.rows + row];
                }
                CHECK(test::relative_residual(s, b, x) < 10 * rounding<Value>);
            }
        }
    }
    CHECK(paths.size() == 2);
}

} // namespace

TEMPLATE_TEST_CASE("L L^H is A, and solves any number of right-hand sides", "[cholesky]", double, float,
                   std::complex<double>, std::complex<float>) {
    check_samples<TestType, qs::serial<>::arch_type>();
}

TEST_CASE("every instruction set factors", "[cholesky]") {
    check_samples<double, qs::scalar_arch>();
#if XSIMD_WITH_AVX
    check_samples<double, xsimd::sse2>();
#endif
#if XSIMD_WITH_AVX512F
    check_samples<double, xsimd::avx2>();
#endif
}

TEST_CASE("the fill is that of a plain elimination, in a picked order and in a given one", "[cholesky]") {
    for (const test::sample& s : test::definite_samples()) {
        const auto A = test::csr_of(s);
        const qs::cholesky picked(A);
        CHECK(picked.nnz() == test::plain_fill(s, picked.order()));
        std::vector<int> order = picked.order();
        std::ranges::shuffle(order, std::mt19937(1));
        const qs::cholesky given(A, {.order = order});
        CHECK(given.order() == order);
        CHECK(given.nnz() == test::plain_fill(s, order));
        CHECK(factor_residual(given, s) < rounding<double>);
    }
}

TEST_CASE("either triangle, and any format, gives the same factor", "[cholesky]") {
    using complex = std::complex<double>;
    const test::sample s = test::diffusion(12, 2, {.twist = 0.4});
    const std::vector<complex> b = test::random_values<complex>(s.rows);
    const auto A = test::csr_of<complex>(s);
    const qs::cholesky whole(A);
    for (const qs::triangle side : {qs::triangle::lower, qs::triangle::upper}) {
        const qs::cholesky F(test::coo_of<complex>(test::triangle_in(s, side)));
        CHECK(test::solution(F, b) == test::solution(whole, b));
        CHECK(std::abs(F.condition() / whole.condition() - 1) < 1e-12);
    }
    CHECK(test::solution(qs::cholesky(qs::adjoint(A)), b) == test::solution(whole, b));
    const qs::csr_matrix<float, std::int64_t> narrow(1, 1, {0, 1}, {0}, {4});
    CHECK(test::solution(qs::cholesky<double>(qs::to_qcsr(narrow)), {2.0}) == std::vector{0.5});
}

TEST_CASE("threads change no bit, in subtrees and within supernodes", "[cholesky]") {
    const test::sample s = test::diffusion(19, 3);
    const auto A = test::csr_of(s);
    const qs::cholesky alone(A);
    const qs::detail::factor_layout& layout = test::inside_of(alone).analysis.layout;
    REQUIRE((layout.groups > 7 && layout.graph.tasks > layout.groups + 1));
    REQUIRE(std::ranges::max(layout.supernodes, {}, &qs::detail::supernode::height).height >
            qs::detail::row_blocks::max_rows);
    const std::vector<double> B = test::random_values(s.rows * 9);
    const auto solved = [&](const qs::cholesky<double>& F, std::size_t count) {
        std::vector<double> X(s.rows * count);
        F.solve(qs::dense_view(B.data(), s.rows, count, qs::col_major),
                qs::dense_view(X.data(), s.rows, count, qs::col_major));
        return X;
    };
    CHECK(test::relative_residual(s, {B.data(), B.data() + s.rows}, solved(alone, 1)) < 1e-13);
    for (const int threads : {2, 7}) {
        const auto F = THREADED(qs::cholesky(qs::parallel(threads), A));
        CHECK((THREADED(solved(F, 1)) == solved(alone, 1)));
        CHECK((THREADED(solved(F, 9)) == solved(alone, 9)));
    }
}

TEST_CASE("a factor takes new values and a shift, is copied, and preconditions", "[cholesky]") {
    const test::sample s = test::diffusion(15, 2);
    const std::vector<double> b = test::random_values(s.rows);
    const auto A = test::csr_of(s);
    qs::cholesky F(A, {.shift = 0.5});
    CHECK(test::relative_residual(test::diffusion(15, 2, {.shift = 0.5}), b, test::solution(F, b)) < 1e-14);
    const qs::cholesky copy = F;
    const test::sample other = test::diffusion(15, 2, {.across = 7});
    F.update_values(test::csr_of(other));
    CHECK(test::relative_residual(other, b, test::solution(F, b)) < 1e-14);
    F.update_values(qs::parallel(2), A, {.shift = 0.5});
    CHECK(test::solution(F, b) == test::solution(copy, b));
    CHECK(F.bytes() > sizeof(double) * static_cast<std::size_t>(F.nnz()));

    F.update_values(A);
    std::vector<double> x(s.rows);
    const qs::solve_report report = qs::conjugate_gradients(A, b, x, F);
    CHECK((report.converged && report.steps == 1 && report.preconditioner == "cholesky"));
    CHECK(test::solution(qs::cholesky(qs::csr_matrix<double>(2, 2), {.shift = 4}), {1.0, 2.0}) ==
          std::vector{0.25, 0.5});
}

TEST_CASE("the log-determinant is the sum over the eigenvalues", "[cholesky]") {
    constexpr std::size_t side = 40;
    const auto eigenvalue = [](std::size_t k) {
        return 2 - 2 * std::cos(std::numbers::pi * static_cast<double>(k + 1) / (side + 1));
    };
    double expected = 0;
    for (std::size_t k = 0; k < side * side; ++k) {
        expected += std::log(1e200 * (eigenvalue(k / side) + eigenvalue(k % side)));
    }
    const qs::cholesky F(test::csr_of(test::scaled(test::diffusion(side, 2), 1e200)));
    CHECK(std::abs(F.log_determinant() / expected - 1) < 1e-13);
    CHECK(F.determinant_sign() == 1);
}

TEMPLATE_TEST_CASE("the selected inverse and the condition agree with the dense inverse", "[cholesky]",
                   double, std::complex<double>) {
    for (const test::sample& s : test::definite_samples()) {
        INFO(s.name << ", " << s.rows << " rows");
        const qs::cholesky F(test::csr_of<TestType>(s));
        // The solves are checked against the plain residual above.
        std::vector<std::vector<TestType>> inverse;
        std::vector<double> sums(s.rows + 1);
        double inverse_norm = 0;
        for (std::size_t col = 0; col < s.rows; ++col) {
            std::vector<TestType> unit(s.rows);
            unit[col] = 1;
            inverse.push_back(test::solution(F, unit));
            inverse_norm = std::max(
                inverse_norm, std::transform_reduce(inverse[col].begin(), inverse[col].end(), 0.0,
                                                    std::plus<>{}, [](TestType v) { return std::abs(v); }));
        }
        const qs::csr_matrix<TestType> Z = F.selected_inverse();
        REQUIRE(Z.values().size() == s.entries.size());
        double error = 0;
        for (const test::entry& e : s.entries) {
            error += std::abs(qs::at(Z, e.row, e.col) - inverse[e.col][e.row]);
            sums[e.col] += std::abs(test::value_as<TestType>(e.value));
        }
        CHECK(error <= 1e-11 * inverse_norm);
        const double condition = std::ranges::max(sums) * inverse_norm;
        CHECK((F.condition() <= condition * (1 + 1e-10) && F.condition() >= condition / 3));
    }
}
