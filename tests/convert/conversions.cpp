#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/convert/to_coo.hpp>

#include <cstring>

TEMPLATE_TEST_CASE("every format converts back to the same entries", "[convert]", double, float,
                   std::complex<double>, std::int64_t) {
    std::vector<test::sample> samples = test::small_samples();
    samples.insert(samples.end(), test::large_samples().begin(), test::large_samples().end());
    for (unsigned seed = 100; seed < 200; ++seed) {
        samples.push_back(test::random_sample(seed));
    }
    for (const test::sample& s : samples) {
        test::forms<TestType>(s).for_each([&](const std::string& form, const auto& A) {
            INFO(s.name << ", " << form);
            REQUIRE(test::holds(qs::to_csr(A), s));
        });
    }
}

TEST_CASE("COO and QCSR come from every format", "[convert]") {
    const test::sample s = test::every_length(test::values::distinct);
    test::forms<double>(s).for_each([&](const std::string&, const auto& A) {
        const qs::coo_matrix<double> coo = qs::to_coo(A);
        CHECK(coo.sorted_by_row());
        CHECK(test::holds(qs::to_csr(coo), s));
        CHECK(test::holds(qs::to_csr(qs::to_qcsr(A)), s));
    });
}

TEST_CASE("a transposed or adjoint copy swaps rows and columns", "[convert]") {
    const test::sample s{"", 2, 3, {{0, 2, {1, 2}}, {1, 0, {3, 4}}}};
    test::forms<std::complex<double>>(s).for_each([](const std::string&, const auto& A) {
        CHECK(test::holds(qs::to_csr(qs::transposed(A)), {"", 3, 2, {{0, 1, {3, 4}}, {2, 0, {1, 2}}}}));
        CHECK(test::holds(qs::to_csr(qs::adjoint(A)), {"", 3, 2, {{0, 1, {3, -4}}, {2, 0, {1, -2}}}}));
    });
}

TEST_CASE("duplicates are summed in the order given, and a zero stays", "[convert]") {
    for (const int padding : {0, 100}) {
        qs::coo_matrix<double> coo(1, 200);
        for (const double value : {1e16, 1.0, -1e16, 2.0}) {
            coo.add(0, 1, value);
            coo.add(0, 0, value == 1.0 ? -2.0 : value);
            for (int col = padding; col > 1; --col) {
                coo.add(0, col, 1);
            }
        }
        const std::int64_t added = coo.nnz();
        const auto A = qs::to_csr(qs::to_qcsr(coo));
        CHECK(A.values()[0] == 0);
        CHECK(A.values()[1] == 2);
        CHECK(coo.nnz() == added);
    }
}

TEST_CASE("counts and integer sums never wrap", "[convert]") {
    qs::coo_matrix<float, std::int16_t> coo(200, 200);
    qs::coo_matrix<float, std::int16_t> repeated(200, 200);
    for (int k = 0; k < 40'000; ++k) {
        coo.add(k / 200, k % 200, 1);
        repeated.add(0, 0, 1);
    }
    CHECK_ERROR(std::overflow_error, "40000", qs::to_csr(coo));
    CHECK(qs::to_csr<std::int32_t>(qs::parallel{}, coo).nnz() == 40'000);
    CHECK(qs::to_csr(repeated).nnz() == 1);
    CHECK_ERROR(std::overflow_error, "2147483647",
                qs::to_csr(qs::coo_matrix<int>(1, 1, {0, 0}, {0, 0}, {INT32_MAX, 1})));
}

TEST_CASE("two places whose row * cols + col agree in 32 bits stay apart", "[convert]") {
    const test::sample s{"", 70'000, 70'000, {{0, 0, 1}, {61'356, 47'296, 2}}};
    test::forms<double>(s).for_each(
        [&](const std::string&, const auto& A) { CHECK(test::holds(qs::to_csr(A), s)); });
}

TEST_CASE("signed zeros, NaN payloads and subnormals keep their bits", "[convert]") {
    const std::array special{0.0,
                             -0.0,
                             std::bit_cast<double>(0x7FF8'0000'0000'0123U),
                             std::bit_cast<double>(0xFFF0'0000'0000'0001U),
                             5e-324,
                             0x1p-140,
                             1e300,
                             std::numeric_limits<double>::infinity()};
    for (std::size_t kinds = 2; kinds <= special.size(); ++kinds) {
        qs::csr_matrix<double> A = test::csr_of(test::grid(21, test::values::constant));
        for (std::size_t k = 0; k < A.values().size(); ++k) {
            A.values()[k] = special.at(k % 3 == 0 ? kinds - 1 : 0);
        }
        for (const qs::qcsr_options& options : test::all_options()) {
            const auto B = qs::to_csr(qs::to_qcsr(A, options));
            REQUIRE(B.nnz() == A.nnz());
            CHECK(std::memcmp(A.values().data(), B.values().data(), A.values().size_bytes()) == 0);
        }
    }
}

TEST_CASE("threads convert COO, duplicates and all, to the same bits", "[convert][threads]") {
    for (const test::sample& s :
         {test::random_matrix(5000, 700, 60'000, test::values::distinct), test::frame(3, 40'000)}) {
        qs::coo_matrix<double> coo = test::coo_of<double>(s, true);
        for (const test::entry& e : s.entries) {
            coo.add(e.row, e.col / 2, e.value.real() / 3);
        }
        const auto expected = qs::to_csr(coo);
        for (const int threads : {2, 3}) {
            const auto A = THREADED(qs::to_csr(qs::parallel(threads), coo));
            CHECK(std::ranges::equal(A.row_offsets(), expected.row_offsets()));
            CHECK(std::ranges::equal(A.col_indices(), expected.col_indices()));
            CHECK(std::ranges::equal(A.values(), expected.values()));
        }
    }
}

TEST_CASE("threads find the one entry that breaks a symmetry", "[convert][threads]") {
    const test::sample s = test::random_matrix(900, 900, 40'000, test::values::symmetric);
    const auto mirrored = [](const test::sample& given) {
        const auto A = test::csr_of(given);
        return THREADED(qs::detail::is_mirrored(A.view(), std::equal_to<>{}, 4));
    };
    CHECK(mirrored(s));
    for (std::size_t k = 0; k < s.entries.size(); k += 997) {
        test::sample changed = s;
        changed.entries[k].value += 1;
        CHECK(mirrored(changed) == (s.entries[k].row == s.entries[k].col));
        changed.entries.erase(changed.entries.begin() + static_cast<std::ptrdiff_t>(k));
        CHECK(mirrored(changed) == (s.entries[k].row == s.entries[k].col));
    }
}
