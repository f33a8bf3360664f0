// The CSR copy that a QCSR matrix keeps for several vectors.

#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/multiply.hpp>

#include <numeric>

namespace {

/// X holds 1, 2, 3 and so on, row by row.
template <class Matrix>
std::vector<double> times_counts(const Matrix& A, std::size_t vectors) {
    std::vector<double> x(static_cast<std::size_t>(A.cols()) * vectors);
    std::iota(x.begin(), x.end(), 1);
    return qs::multiply(A, qs::dense_view(x.data(), A.cols(), vectors, qs::row_major));
}

} // namespace

TEST_CASE("several vectors make QCSR keep a CSR copy, which follows new values", "[qcsr]") {
    const qs::csr_matrix<double> A(2, 3, {0, 1, 3}, {2, 0, 1}, {1, 2, 3});
    auto U = qs::to_qcsr(A, {.updatable = true});
    const std::size_t bytes = U.bytes();
    CHECK(times_counts(U, 1) == std::vector<double>{3, 8});
    CHECK(U.bytes() == bytes);
    CHECK(times_counts(U, 2) == std::vector<double>{5, 6, 11, 16});
    CHECK(U.bytes() == bytes + qs::to_csr<std::int64_t>(A).bytes());

    const auto copy = U;
    CHECK(copy.bytes() == bytes);
    U.update_values(std::vector<double>{10, 20, 40});
    CHECK(times_counts(U, 2) == std::vector<double>{50, 60, 140, 200});
    CHECK(times_counts(qs::transposed(U), 2) == std::vector<double>{60, 80, 120, 160, 10, 20});
    CHECK(times_counts(copy, 2) == std::vector<double>{5, 6, 11, 16});
    U = copy;
    CHECK(times_counts(U, 2) == std::vector<double>{5, 6, 11, 16});
    U = qs::to_qcsr(qs::csr_matrix<double>(1, 1, {0, 1}, {0}, {7}));
    CHECK(times_counts(U, 2) == std::vector<double>{7, 14});
}

TEST_CASE("threads may start the first product with several vectors together", "[qcsr][threads]") {
    const auto A = test::csr_of(test::with_whole_values(test::grid(130, test::values::distinct)));
    const auto Q = qs::to_qcsr(A);
    std::array<std::vector<double>, 4> results;
    THREADED(qs::detail::for_each_task(4, results.size(),
                                       [&](std::size_t k) { results.at(k) = times_counts(Q, 3); }));
    CHECK(std::ranges::count(results, times_counts(A, 3)) == 4);
}
