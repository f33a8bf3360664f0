#include "support/products.hpp"

#include <list>
#include <thread>

namespace {

using vector = std::vector<double>;

struct foreign_vector {
    std::array<double, 2> storage;
};

template <class Y>
concept writable_result =
    requires(qs::csr_matrix<double> A, vector x, Y&& y) { qs::multiply(A, x, std::forward<Y>(y)); };

static_assert(!writable_result<std::vector<float>&>);
static_assert(writable_result<vector&> && writable_result<std::span<double>>);
static_assert(!writable_result<vector> && !writable_result<const vector&> &&
              !writable_result<std::vector<float>&> && !writable_result<std::list<double>&>);

template <class Matrix>
concept transposes = requires(Matrix&& A) { qs::transposed(std::forward<Matrix>(A)); };

static_assert(transposes<qs::qcsr_matrix<double>&> && transposes<qs::csr_view<double>>);
static_assert(!transposes<qs::qcsr_matrix<double>> && !transposes<const qs::csr_matrix<double>>);

} // namespace

template <>
struct quadsparse::vector_adapter<foreign_vector> {
    static auto span_of(auto& v) { return std::span(v.storage); }
};

TEST_CASE("bad operands throw before anything is written", "[multiply]") {
    test::forms<double>(test::frame(5, 9)).for_each([](const std::string&, const auto& A) {
        vector all(14, 7);
        const std::span<double> v = all;
        CHECK_ERROR(std::invalid_argument, "multiply: x has 7 elements, but A is 5 x 9",
                    qs::multiply(A, v.first(7), v.last(5)));
        CHECK_ERROR(std::invalid_argument, "y has 4 elements", qs::multiply(A, v.first(9), v.last(4)));
        CHECK_ERROR(std::invalid_argument, "A is 9 x 5",
                    qs::multiply(qs::transposed(A), v.first(9), v.last(5)));
        CHECK_ERROR(std::invalid_argument, "overlap", qs::multiply(A, v.first(9), v.subspan(8, 5)));
        CHECK(all == vector(14, 7));
    });
}

TEST_CASE("alpha = 0 only scales y", "[multiply]") {
    test::forms<double>(test::frame(2, 2)).for_each([](const std::string&, const auto& A) {
        vector y{1, 2};
        qs::multiply(0, A, vector(2, std::numeric_limits<double>::quiet_NaN()), 3, y);
        CHECK(y == vector{3, 6});
    });
}

TEST_CASE("a view with no entries and null arrays clears y", "[multiply]") {
    const std::vector<int> offsets(3);
    vector y{7, 7};
    qs::multiply(qs::csr_view(2, 4, offsets, std::span<int>(), std::span<double>()), vector(4, 1), y);
    CHECK(y == vector{0, 0});
}

TEST_CASE("a vector type joins through its adapter", "[multiply]") {
    foreign_vector y{};
    qs::multiply(qs::csr_matrix<double>(2, 2, {0, 1, 2}, {1, 0}, {2, 3}), foreign_vector{{5, 7}}, y);
    CHECK(y.storage == std::array<double, 2>{14, 15});
}

TEST_CASE("transposing twice gives the matrix back", "[multiply]") {
    const qs::csr_matrix<double> A(1, 2, {0, 1}, {1}, {2});
    CHECK(&qs::transposed(qs::transposed(A)) == &A);
    CHECK(qs::adjoint(qs::adjoint(A.view())).values().data() == A.values().data());
}

TEST_CASE("a CSR product sees new values at once", "[multiply]") {
    qs::csr_matrix<double> A(1, 1, {0, 1}, {0}, {2});
    const qs::csr_view<double> V = A.view();
    vector y(1);
    qs::multiply(V, vector{3}, y);
    A.values()[0] = 5;
    qs::multiply(1, V, vector{3}, 1, y);
    CHECK(y[0] == 21);
}

TEST_CASE("a sum that depends on its order has the same bits on any threads", "[multiply][threads]") {
    test::sample s{"cancelling", 60'000, 2, {}};
    for (std::size_t row = 0; row < s.rows; ++row) {
        s.entries.push_back({row, 0, std::array{1e16, 1.0, -1e16, 1.0}[row % 4]});
    }
    test::forms<double>(s).for_each([&](const std::string&, const auto& A) {
        const test::thread_watch watch;
        const vector x(s.rows, 1);
        vector serial(2);
        qs::multiply(qs::transposed(A), x, serial);
        for (const int threads : {1, 2, 7}) {
            vector y(2);
            qs::multiply(qs::parallel(threads), qs::transposed(A), x, y);
            CHECK(y == serial);
        }
        CHECK((watch.reached(2) || !test::is_shared(A, test::operation::transposed)));
    });
}

TEST_CASE("more threads than rows compute every row", "[multiply][threads]") {
    // Rows this long are worth a thread each.
    constexpr std::size_t length = 20'000;
    test::sample s{"three long rows", 3, length, {}};
    for (std::size_t k = 0; k < 3 * length; ++k) {
        const std::size_t row = k / length;
        s.entries.push_back({row, k % length, static_cast<double>(row + 1)});
    }
    test::forms<double>(s).for_each([&](const std::string& form, const auto& A) {
        INFO(form);
        const test::thread_watch watch;
        vector y(3);
        qs::multiply(qs::parallel(160), A, vector(length, 1), y);
        CHECK(y == vector{20'000, 40'000, 60'000});
        CHECK((watch.reached(3) || !test::is_shared(A, test::operation::forward)));
    });
}

TEST_CASE("an output in the matrix's own arrays is refused", "[multiply]") {
    qs::csr_matrix<double> A(2, 2, {0, 1, 2}, {1, 0}, {2, 3});
    qs::coo_matrix<double> coo(2, 2, {0, 1}, {1, 0}, {2, 3});
    const vector x{5, 7};
    const char* const refusal = "overlaps the matrix's own arrays";
    CHECK_ERROR(std::invalid_argument, refusal, qs::multiply(1, A, x, 2, A.values()));
    CHECK_ERROR(std::invalid_argument, refusal, qs::multiply(0, qs::transposed(A), x, 2, A.values()));
    CHECK_ERROR(std::invalid_argument, refusal, qs::multiply(coo, x, coo.values()));
    CHECK_ERROR(std::invalid_argument, refusal,
                qs::multiply(A.view(), qs::dense_view(x.data(), 2, 1, qs::row_major),
                             qs::dense_view(A.values().data(), 2, 1, qs::row_major)));
    CHECK((std::ranges::equal(A.values(), vector{2, 3}) && std::ranges::equal(coo.values(), vector{2, 3})));

    std::vector<int> offsets{0, 1, 2};
    std::vector<int> columns{1, 0};
    const std::vector<int> ones{1, 1};
    const qs::csr_view V(2, 2, offsets, columns, ones);
    CHECK_ERROR(std::invalid_argument, refusal, qs::multiply(V, ones, columns));
    CHECK_ERROR(std::invalid_argument, refusal, qs::multiply(V, ones, std::span(offsets).last(2)));

    vector y(2);
    qs::multiply(A, A.values(), y);
    CHECK(y == vector{6, 6});
}

TEST_CASE("one matrix serves many callers, inside their parallel region too", "[multiply][threads]") {
    const test::sample& s = test::large_samples().front();
    test::forms<double>(s).for_each([&](const std::string&, const auto& A) {
        vector x(s.cols);
        std::iota(x.begin(), x.end(), 0.5);
        const auto both_products = [&](int threads) {
            vector y(s.rows);
            qs::multiply(qs::parallel(threads), A, x, y);
            qs::multiply(qs::parallel(threads), 1, qs::transposed(A), x, 1, y);
            return y;
        };
        std::vector<vector> results(4);
        std::thread other([&] { results[3] = both_products(2); });
        qs::detail::for_each_task(3, 3, [&](std::size_t caller) { results[caller] = both_products(4); });
        other.join();
        const test::thread_watch watch;
        CHECK(std::ranges::count(results, both_products(4)) == 4);
        CHECK((watch.reached(2) || !test::is_shared(A, test::operation::forward)));
    });
}
