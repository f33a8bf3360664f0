#include "memory/allocations.hpp"
#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/quadsparse.hpp>

#include <sstream>

TEST_CASE("a sparse product's scratch follows its work, not its columns or its threads", "[memory]") {
    const auto A = test::csr_of(test::random_matrix(5000, 5000, 20'000, test::values::distinct));
    const auto B = test::csr_of(test::random_matrix(5000, 10'000'000, 25'000, test::values::distinct));
    qs::csr_matrix<double> C;
    const test::thread_watch watch;
    const std::size_t bytes = test::bytes_allocated_by([&] { C = qs::multiply(qs::parallel(16), A, B); });
    CHECK(watch.reached(16));
    CHECK(bytes < 2 * C.bytes());

    using wide = qs::csr_matrix<double, std::int64_t>;
    constexpr std::int64_t cols = std::int64_t{1} << 40;
    CHECK((qs::multiply(wide(2, 2, {0, 2, 2}, {0, 1}, {2, 3}),
                        wide(2, cols, {0, 1, 3}, {cols - 1, 5, cols - 1}, {1, 10, 100})) ==
           wide(2, cols, {0, 2, 2}, {5, cols - 1}, {30, 302})));
}

TEST_CASE("a masked product has a sum for each column where its terms pay for that", "[memory]") {
    const auto bytes_for = [](int threads, const auto& M, const auto& A, const auto& B) {
        return test::bytes_allocated_by(
            [&] { static_cast<void>(qs::masked_multiply(qs::parallel(threads), M, A, B)); });
    };
    constexpr std::size_t cols = 100'000;
    constexpr std::size_t sums = 16 * cols;
    const auto M = test::csr_of(test::random_matrix(2, cols, 2000, test::values::distinct));
    const auto B = test::csr_of(test::random_matrix(400, cols, 80'000, test::values::distinct));
    CHECK(bytes_for(1, M, test::csr_of(test::frame(2, 400)), B) > sums);
    CHECK(bytes_for(1, M, test::csr_of(test::random_matrix(2, 400, 9, test::values::distinct)), B) <
          sums / 8);
    const auto I = qs::identity<double>(cols);
    CHECK(THREADED(bytes_for(32, I, I, I)) < 10 * sums);
}

TEST_CASE("a quadtree file is whole before its rows take memory", "[memory]") {
    const auto header_for = [](std::uint64_t rows) {
        return qs::detail::quadtree_header{qs::detail::stored_kind::real, 8, 8, false, rows, 1, 0, 0};
    };
    const auto read = [](const std::string& bytes) {
        return qs::read_quadtree_file<double, std::int64_t>(qs::parallel(2), std::istringstream(bytes));
    };
    for (const std::uint64_t rows : {std::uint64_t{500'000'000}, std::uint64_t{1} << 40}) {
        const std::array start = header_for(rows).encode();
        const std::size_t bytes = test::bytes_allocated_by(
            [&] { CHECK_ERROR(qs::parse_error, "cut short", read({start.begin(), start.end()})); });
        CHECK(bytes < 100'000);
    }
    const qs::detail::quadtree_header huge = header_for(std::uint64_t{1} << 40);
    std::string whole(huge.encode().data(), huge.size);
    qs::detail::store_little_endian(&whole.append(8, '\0')[huge.size], huge.file_checksum({}, {}));
    CHECK_ERROR(qs::parse_error, "1099511627776 rows", read(whole));
}

TEST_CASE("a product that runs out of memory leaves Y as it was", "[memory]") {
    const auto A = test::csr_of(test::random_matrix(20'000, 20'000, 200'000, test::values::distinct));
    constexpr std::size_t width = 9;
    const std::vector<double> x(20'000 * width, 1);
    const auto check = [&](auto order, int threads) {
        const auto Q = qs::to_qcsr(A);
        std::int64_t failures = 0;
        for (;; ++failures) {
            std::vector<double> y(x.size(), 7);
            test::allocations_left = failures;
            try {
                qs::multiply(qs::parallel(threads), 1.0, Q, qs::dense_view(x.data(), 20'000, width, order),
                             2.0, qs::dense_view(y.data(), 20'000, width, order));
                break;
            } catch (const std::bad_alloc&) {
                REQUIRE(std::ranges::count(y, 7) == std::ssize(y));
            }
        }
        test::allocations_left = -1;
        CHECK(failures > 0);
    };
    for (const int threads : {1, 3}) {
        check(qs::row_major, threads);
        check(qs::col_major, threads);
    }
}
