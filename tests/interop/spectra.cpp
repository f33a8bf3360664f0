#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/convert/from_arrays.hpp>
#include <quadsparse/convert/from_diagonals.hpp>
#include <quadsparse/interop/spectra.hpp>

#include <Spectra/GenEigsRealShiftSolver.h>
#include <Spectra/SymEigsShiftSolver.h>
#include <Spectra/SymEigsSolver.h>

#include <numbers>

TEST_CASE("Spectra finds the known eigenvalues of a chain of springs", "[spectra]") {
    constexpr int n = 60;
    qs::coo_matrix<double> coo(n, n);
    for (int i = 0; i < n; ++i) {
        coo.add(i, i, 2);
        if (i > 0) {
            coo.add(i, i - 1, -1);
            coo.add(i - 1, i, -1);
        }
    }
    const auto A = qs::to_csr(coo);
    qs::spectra_operator op(A.view());
    Spectra::SymEigsSolver<decltype(op)> solver(op, 3, 20);
    solver.init();
    REQUIRE(solver.compute(Spectra::SortRule::LargestAlge) == 3);
    for (int k = 0; k < 3; ++k) {
        CHECK(std::abs(solver.eigenvalues()[k] - 2 - 2 * std::cos((k + 1) * std::numbers::pi / (n + 1))) <
              1e-9);
    }
}

TEST_CASE("Spectra finds the eigenvalues near a target on our LU", "[spectra]") {
    constexpr int n = 60;
    const auto exact = [](double coupling, int k) {
        return 2 - 2 * coupling * std::cos(k * std::numbers::pi / (n + 1));
    };
    qs::spectra_shift_solver general(qs::from_diagonals(n, n, {-1, 0, 1}, {-1.1, 2.0, -0.9}));
    std::vector<double> x(n);
    CHECK_ERROR(std::invalid_argument, "call set_shift", general.perform_op(x.data(), x.data()));
    for (const int k : {20, 33}) {
        Spectra::GenEigsRealShiftSolver<decltype(general)> solver(general, 2, 12,
                                                                  exact(std::sqrt(0.99), k) + 0.01);
        solver.init();
        REQUIRE(solver.compute() == 2);
        CHECK((solver.eigenvalues().array() - exact(std::sqrt(0.99), k)).abs().minCoeff() < 1e-9);
    }
    const auto lower = qs::from_diagonals(n, n, {-1, 0}, {-1.0, 2.0});
    CHECK_ERROR(std::invalid_argument, "only the lower triangle", qs::spectra_shift_solver(lower));
    qs::spectra_shift_solver symmetric(qs::parallel(2), lower, qs::matrix_symmetry::symmetric);
    Spectra::SymEigsShiftSolver<decltype(symmetric)> solver(symmetric, 1, 8, exact(1, 7) + 0.001);
    solver.init();
    REQUIRE(solver.compute() == 1);
    CHECK(std::abs(solver.eigenvalues()[0] - exact(1, 7)) < 1e-10);
}

TEST_CASE("an eigenproblem must be square", "[spectra]") {
    const qs::csr_matrix<double> A(2, 3);
    CHECK_ERROR(std::invalid_argument, "2 x 3, but must be square", qs::spectra_operator(A.view()));
}

TEST_CASE("one triangle is mirrored, taken as it is, or refused", "[spectra]") {
    const auto lower =
        qs::from_triplets(2, 2, std::array{0, 1, 1}, std::array{0, 0, 1}, std::array{1.0, 2.0, 4.0});
    const auto row_sums = [](const auto& op) {
        const std::array ones{1.0, 1.0};
        std::array<double, 2> sums{};
        op.perform_op(ones.data(), sums.data());
        return sums;
    };
    using enum qs::matrix_symmetry;
    CHECK_ERROR(std::invalid_argument, "only the lower triangle", qs::spectra_operator(lower.view()));
    CHECK(row_sums(qs::spectra_operator(lower, symmetric)) == std::array{3.0, 6.0});
    CHECK(row_sums(qs::spectra_operator(qs::parallel(2), qs::transposed(lower), symmetric)) ==
          std::array{3.0, 6.0});
    CHECK(row_sums(qs::spectra_operator(lower, general)) == std::array{1.0, 6.0});
}
