#include "support/products.hpp"
#include "support/threads.hpp"

namespace {

using arch = qs::serial<>::arch_type;

/// A copy of row-major values in another order, with a gap after each line.
struct strided {
    static constexpr double gap_value = -77;
    std::vector<double> data;
    qs::dense_view<double> view;

    strided(std::span<const double> values, std::size_t cols, qs::dense_order order)
        : data((values.size() / cols + 3) * (cols + 3), gap_value),
          view(data.data(), values.size() / cols, cols, order,
               (order == qs::row_major ? cols : values.size() / cols) + 3) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            view(i / cols, i % cols) = values[i];
        }
    }
};

} // namespace

TEMPLATE_TEST_CASE("several vectors multiply the adjoint", "[products][dense]", float, std::complex<double>) {
    for (const test::sample& s : test::small_samples()) {
        test::check_block_product<arch, test::operation::adjoint>(s, test::forms<TestType>(s), 11);
    }
}

TEST_CASE("several vectors keep their bits on threads", "[products][dense]") {
    for (const test::sample& s : std::span(test::large_samples()).first(3)) {
        const test::forms<double> all(s);
        test::check_block_product<arch, test::operation::forward>(s, all, 10);
        test::check_block_product<arch, test::operation::transposed>(s, all, 10);
    }
}

TEST_CASE("dense views take either order and a stride, and leave the gaps alone", "[dense]") {
    const test::sample s = test::every_length(test::values::distinct);
    const test::forms<double> all(s);
    for (const std::size_t vectors : {1U, 2U, 4U, 7U, 8U, 17U}) {
        for (const auto& orders : {std::pair(qs::row_major, qs::row_major),
                                   {qs::row_major, qs::col_major},
                                   {qs::col_major, qs::row_major},
                                   {qs::col_major, qs::col_major}}) {
            const auto check = [&](const auto& A) {
                test::reference<double>(s, test::operation::forward, vectors)
                    .check([&](int threads, double alpha, auto x, double beta, auto y) {
                        const strided X(x, vectors, orders.first);
                        const strided Y(y, vectors, orders.second);
                        test::multiply_on<arch>(threads, alpha, A, X.view, beta, Y.view);
                        for (std::size_t i = 0; i < y.size(); ++i) {
                            y[i] = Y.view(i / vectors, i % vectors);
                        }
                        REQUIRE(std::ranges::count(Y.data, strided::gap_value) ==
                                std::ssize(Y.data) - std::ssize(y));
                    });
            };
            check(all.csr);
            check(all.qcsr.front().second);
        }
    }
}

TEMPLATE_TEST_CASE("every width agrees with the reference, each way", "[dense]", float, double) {
    for (const test::sample& s :
         {test::blocks(40, test::values::distinct), test::grid(41, test::values::per_diagonal),
          test::paired_columns(test::values::float_exact)}) {
        const test::forms<TestType> all(s);
        for (const std::size_t vectors : {5U, 16U, 31U, 32U, 64U, 100U, 128U, 150U}) {
            test::check_block_product<arch, test::operation::forward>(s, all, vectors);
            test::check_block_product<arch, test::operation::transposed>(s, all, vectors);
        }
    }
}

TEST_CASE("a dense matrix multiplies a sparse one", "[dense]") {
    const qs::csr_matrix<double> A(2, 3, {0, 2, 3}, {0, 2, 1}, {1, 2, 3});
    const std::vector<double> x{1, 2, 3, 4, 5, 6};
    std::vector<double> y(9);
    const qs::dense_view Y(y.data(), 3, 3, qs::row_major);
    qs::multiply(qs::dense_view(x.data(), 3, 2, qs::row_major), A, Y);
    CHECK(y == std::vector<double>{1, 6, 2, 3, 12, 6, 5, 18, 10});
    qs::multiply(qs::parallel(2), qs::dense_view(x.data(), 3, 2, qs::col_major), qs::to_qcsr(A), Y);
    CHECK(y == std::vector<double>{1, 12, 2, 2, 15, 4, 3, 18, 6});
    CHECK_ERROR(std::invalid_argument, "X is 2 x 3 and Y is 3 x 3, but A is 2 x 3",
                qs::multiply(qs::dense_view(x.data(), 2, 3, qs::row_major), A, Y));

    using complex = std::complex<double>;
    const qs::csr_matrix<complex> C(1, 2, {0, 2}, {0, 1}, {{0, 1}, {2, 0}});
    const std::vector<complex> u{{1, 0}, {0, 1}};
    complex v;
    qs::multiply(qs::dense_view(u.data(), 1, 2, qs::row_major), qs::adjoint(C),
                 qs::dense_view(&v, 1, 1, qs::row_major));
    CHECK(v == complex(0, 1));
}

TEST_CASE("a large product keeps many threads busy, each way, with the same bits", "[products][threads]") {
    for (const test::sample& s : {test::random_matrix(40'000, 40'000, 500'000, test::values::distinct),
                                  test::grid(330, test::values::distinct)}) {
        const auto Q = qs::to_qcsr(test::csr_of(s));
        const auto check = [&](const auto& A, test::operation op, int busy) {
            test::reference<double>(s, op).check([&](int threads, double alpha, auto x, double beta, auto y) {
                const test::thread_watch watch;
                qs::multiply(qs::parallel(threads > 1 ? 64 : 1), alpha, A, x, beta, y);
                CHECK((threads <= 1 || alpha == 0 || watch.reached(busy)));
            });
        };
        check(Q, test::operation::forward, 32);
        check(qs::transposed(Q), test::operation::transposed, 8);
    }
}

TEST_CASE("dense views may interleave, but not overlap", "[dense]") {
    const qs::csr_matrix<double> A(2, 2, {0, 1, 2}, {1, 0}, {2, 3});
    std::vector<double> data{1, 2, 0, 0, 3, 4, 0, 0};
    const qs::dense_view X(data.data(), 2, 2, qs::row_major, 4);
    qs::multiply(A, X, qs::dense_view(&data[2], 2, 2, qs::row_major, 4));
    CHECK(data == std::vector<double>{1, 2, 6, 8, 3, 4, 3, 6});
    CHECK_ERROR(std::invalid_argument, "overlap",
                qs::multiply(A, X, qs::dense_view(&data[1], 2, 2, qs::row_major, 4)));
    CHECK_ERROR(std::invalid_argument, "overlap",
                qs::multiply(A, X, qs::dense_view(&data[2], 2, 2, qs::col_major)));
    CHECK_ERROR(std::invalid_argument, "Y is 2 x 1",
                qs::multiply(A, X, qs::dense_view(&data[2], 2, 1, qs::col_major)));
    CHECK_ERROR(std::invalid_argument, "the stride is 1",
                qs::dense_view(data.data(), 2, 2, qs::row_major, 1));
    CHECK_ERROR(std::invalid_argument, "negative", qs::dense_view(data.data(), -2, 2, qs::row_major));
}
