// What ends a factorisation or a solve early: memory, the caller, and input with two readings or none.

#include "direct/factors.hpp"
#include "support/files.hpp"

#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

#include <fstream>

TEST_CASE("one complex triangle with a real diagonal needs its symmetry", "[limits]") {
    using complex = std::complex<double>;
    const auto lower =
        test::csr_of<complex>(test::sample{"lower", 2, 2, {{0, 0, 2}, {1, 0, {0, 1}}, {1, 1, 3}}});
    CHECK_ERROR(qs::factor_error, "set the option symmetry", qs::ldl(lower));
    const auto determinant = [&](qs::matrix_symmetry symmetry) {
        qs::ldl F(lower, {.symmetry = symmetry});
        F.update_values(lower);
        return F.determinant_sign() * std::exp(F.log_determinant());
    };
    CHECK(std::abs(determinant(qs::matrix_symmetry::hermitian) - 5.0) < 1e-13);
    CHECK(std::abs(determinant(qs::matrix_symmetry::symmetric) - 7.0) < 1e-13);
    CHECK(qs::ldl(test::csr_of<complex>(test::dense_sample({{2, 0}, {1, 3}}))).inertia().positive == 2);
}

TEMPLATE_TEST_CASE("a right-hand side that is not finite is refused", "[limits]", qs::cholesky<double>,
                   qs::ldl<double>, qs::lu<double>) {
    const TestType F(test::csr_of(test::diffusion(3, 1)));
    for (const double bad : {std::nan(""), HUGE_VAL}) {
        CHECK_ERROR(qs::factor_error, "row 1 of the right-hand side", test::solution(F, {1.0, bad, 1.0}));
    }
}

TEMPLATE_TEST_CASE("each row has its own shift, stored or not, and in either triangle", "[limits]",
                   qs::cholesky<double>, qs::ldl<double>, qs::lu<double>) {
    const std::vector<float> shifts{3, 0, 5};
    const test::sample whole = test::dense_sample({{4, 1, 0}, {1, 3, 2}, {0, 2, 7}});
    std::vector<test::sample> forms{test::dense_sample({{0, 1, 0}, {1, 2, 2}, {0, 2, 1}})};
    if (!std::same_as<TestType, qs::lu<double>>) {
        forms.push_back(test::dense_sample({{0, 1, 0}, {0, 2, 2}, {0, 0, 1}}));
        forms.push_back(test::dense_sample({{0, 0, 0}, {1, 2, 0}, {0, 2, 1}}));
    }
    for (const test::sample& s : forms) {
        const auto A = test::csr_of(s);
        TestType F(A, {.shift = 9});
        F.update_values(A, {.shift = 1, .shifts = shifts});
        CHECK(test::relative_residual<double>(whole, {1, 2, 3}, test::solution(F, {1.0, 2.0, 3.0})) < 1e-15);
        CHECK_ERROR(std::invalid_argument, "there are 2 shifts, but A has 3 rows",
                    F.update_values(A, {.shifts = {1, 2}}));
        CHECK_ERROR(std::invalid_argument, "not finite", F.update_values(A, {.shifts = {1, 2, HUGE_VAL}}));
        CHECK(std::abs(F.log_determinant() - std::log(61.0)) < 1e-14);
    }
}

TEST_CASE("progress is called during the ordering, and never after it has cancelled", "[limits]") {
    const auto A = test::csr_of(test::diffusion(24, 3));
    std::vector<double> shares;
    const auto cancel = [&](double share) {
        shares.push_back(share);
        if (share > 0.05) {
            throw std::runtime_error("cancelled");
        }
    };
    const test::thread_watch watch;
    CHECK_ERROR(std::runtime_error, "cancelled", qs::cholesky(qs::parallel(3), A, {.progress = cancel}));
    CHECK(watch.reached(2));
    CHECK(shares.at(0) < 0.002);
    CHECK(std::ranges::count_if(shares, [](double share) { return share > 0.05; }) == 1);
}

TEMPLATE_TEST_CASE("max_bytes holds while pivots are delayed", "[limits]", qs::ldl<double>, qs::lu<double>) {
    const auto A = test::csr_of(test::diffusion(12, 3, {.shift = -6}));
    const std::size_t needed = TestType(A).bytes();
    int refused = 0;
    for (std::size_t tenths = 1; tenths < 20; ++tenths) {
        try {
            const TestType F(A, {.max_bytes = needed * tenths / 10});
            CHECK(static_cast<std::size_t>(F.nnz()) * sizeof(double) <= needed * tenths / 10);
        } catch (const std::bad_alloc&) {
            ++refused;
        }
    }
    CHECK((refused >= 3 && refused < 19));
}

TEST_CASE("the memory limit is the smallest of the control groups above the process", "[limits]") {
    const test::scratch_folder root;
    const auto set = [&](const std::string& file, const char* limit) {
        std::filesystem::create_directories((root.path / file).parent_path());
        std::ofstream(root.path / file) << limit << '\n';
    };
    set("a/memory.max", "5000");
    set("a/b/memory.max", "max");
    set("memory/c/memory.limit_in_bytes", "9223372036854771712");
    set("memory/memory.limit_in_bytes", "3000");
    CHECK(qs::detail::control_group_limit("0::/a/b\n", root.path.string()) == 5000);
    CHECK(qs::detail::control_group_limit("5:cpu:/a\n4:memory:/c\n0::/a\n", root.path.string()) == 3000);
    CHECK(qs::detail::control_group_limit("0::/\n", root.path.string()) == UINT64_MAX);
}
