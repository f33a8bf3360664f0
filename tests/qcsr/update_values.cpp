#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

TEST_CASE("update_values refills every encoding", "[update]") {
    for (const test::sample& s :
         {test::grid(130, test::values::distinct), test::blocks(24, test::values::distinct),
          test::frame(3, 65'537), test::sample{"empty", 2, 2, {}}}) {
        const qs::csr_matrix<double> A = test::csr_of(s);
        qs::csr_matrix<double> ones = A;
        std::ranges::fill(ones.values(), 1.0);
        for (qs::qcsr_options options : test::all_options()) {
            INFO(s.name << ", " << test::describe(options));
            options.updatable = true;
            auto U = qs::to_qcsr(qs::parallel(3), ones, options);
            U.update_values(A);
            CHECK(test::holds(qs::to_csr(U), s));
        }
    }
}

TEST_CASE("update_values takes a view whose rows are not sorted", "[update]") {
    const std::vector<int> offsets{0, 3};
    const std::vector<int> columns{2, 0, 2};
    std::vector<double> values{1, 1, 1};
    const qs::csr_view V(1, 3, offsets, columns, values);
    auto U = qs::to_qcsr(V, {.updatable = true});
    std::ranges::copy(std::array{5.0, 7.0, 1.0}, values.begin());
    U.update_values(V);
    CHECK(test::holds(qs::to_csr(U), {"", 1, 3, {{0, 0, 7}, {0, 2, 6}}}));
}

TEST_CASE("update_values refuses another pattern, and changes nothing", "[update]") {
    using matrix_type = qs::csr_matrix<double>;
    const matrix_type A(2, 3, {0, 1, 3}, {0, 1, 2}, {1, 2, 3});
    CHECK_ERROR(std::invalid_argument, "updatable", qs::to_qcsr(A).update_values(A));
    auto U = qs::to_qcsr(A, {.updatable = true});
    CHECK_ERROR(std::invalid_argument, "for 2 x 4",
                U.update_values(matrix_type(2, 4, {0, 1, 3}, {0, 1, 2}, {9, 9, 9})));
    CHECK_ERROR(std::invalid_argument, "row 0",
                U.update_values(matrix_type(2, 3, {0, 2, 3}, {0, 1, 2}, {9, 9, 9})));
    CHECK_ERROR(std::invalid_argument, "row 1",
                U.update_values(matrix_type(2, 3, {0, 1, 3}, {0, 0, 2}, {9, 9, 9})));
    CHECK_ERROR(std::invalid_argument, "row 1",
                U.update_values(matrix_type(2, 3, {0, 1, 2}, {0, 1}, {9, 9})));
    CHECK(test::holds(qs::to_csr(U), {"", 2, 3, {{0, 0, 1}, {1, 1, 2}, {1, 2, 3}}}));
}

TEST_CASE("update_values takes a policy, and plain values", "[update]") {
    const test::sample s = test::grid(130, test::values::distinct);
    const qs::csr_matrix<double> A = test::csr_of(s);
    auto U = qs::to_qcsr(A, {.updatable = true});
    U.update_values(std::vector<double>(s.entries.size(), 2.0));
    const qs::csr_matrix<double> twos = qs::to_csr(U);
    CHECK(std::ranges::count(twos.values(), 2.0) == A.nnz());
    THREADED(U.update_values(qs::parallel(3), A));
    CHECK(test::holds(qs::to_csr(U), s));
    U.update_values(twos);
    THREADED(U.update_values(qs::parallel(3), A.values()));
    CHECK_ERROR(std::invalid_argument, "3 values for", U.update_values(A.values().first(3)));
    CHECK_ERROR(std::invalid_argument, "updatable", qs::to_qcsr(A).update_values(A.values()));
    CHECK(test::holds(qs::to_csr(U), s));
}
