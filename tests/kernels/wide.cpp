// The paths of a product with many vectors that depend on sizes and addresses.

#include "support/products.hpp"

namespace {

using wide_arch = qs::serial<>::arch_type;
using wide_operands = qs::detail::wide_operands<qs::detail::plus_times<float>>;

wide_operands operands_for(std::size_t vectors) {
    return {{1}, nullptr, nullptr, vectors, vectors, vectors, true};
}

/// Row-major values that start `shift` elements after a cache line does, with NaN all around each row.
struct placed_rows {
    qs::detail::buffer<float> data;
    qs::dense_view<float> view;

    placed_rows(std::span<const float> values, std::size_t cols, std::size_t shift, std::size_t gap)
        : data(values.size() / cols * (cols + gap) + 32, std::numeric_limits<float>::quiet_NaN()),
          view(&data[shift], values.size() / cols, cols, qs::row_major, cols + gap) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            view(i / cols, i % cols) = values[i];
        }
    }

    /// Checks that nothing was written beside the rows.
    [[nodiscard]] std::vector<float> values() const {
        std::vector<float> all;
        for (std::size_t row = 0; row < view.rows(); ++row) {
            all.insert(all.end(), &view(row, 0), &view(row, 0) + view.cols());
        }
        REQUIRE(std::ranges::count_if(data, [](float v) { return !std::isnan(v); }) == std::ssize(all));
        return all;
    }
};

template <class Matrix>
void check_wide(const Matrix& A, const test::reference<float>& expected, std::size_t vectors) {
    expected.check([&](int threads, float alpha, auto x, float beta, auto y) {
        test::multiply_on<wide_arch>(threads, alpha, A,
                                     qs::dense_view(x.data(), A.cols(), vectors, qs::row_major), beta,
                                     qs::dense_view(y.data(), A.rows(), vectors, qs::row_major));
    });
}

} // namespace

TEST_CASE("each vector has the same bits, wherever the rows of X and Y start", "[dense]") {
    const test::sample s = test::blocks(12, test::values::distinct);
    const auto A = test::csr_of<float>(s);
    const auto Q = qs::to_qcsr(A);
    for (const std::size_t vectors :
         {8U, 16U, 17U, 32U, 33U, 47U, 48U, 64U, 65U, 96U, 100U, 112U, 113U, 128U, 144U}) {
        std::vector<float> x(s.cols * vectors);
        std::ranges::generate(
            x, [engine = std::mt19937(1)]() mutable { return static_cast<float>(engine() % 999) / 7; });
        const auto check = [&](const auto& M, test::operation op) {
            check_wide(M, test::reference<float>(s, op, vectors), vectors);
            const auto product = [&](std::size_t x_shift, std::size_t y_shift, std::size_t gap) {
                const placed_rows X(x, vectors, x_shift, gap);
                const placed_rows Y(x, vectors, y_shift, gap);
                qs::multiply(2.0F, M, X.view, static_cast<float>(gap > 0), Y.view);
                return Y.values();
            };
            for (const std::size_t gap : {0U, 3U, 16U}) {
                const std::vector<float> aligned = product(0, 0, gap);
                for (std::size_t shift = 1; shift < 16; ++shift) {
                    INFO(vectors << " vectors, gap " << gap << ", shift " << shift);
                    REQUIRE((product(shift, shift * 5 % 16, gap) == aligned));
                }
            }
        };
        check(A, test::operation::forward);
        check(Q, test::operation::forward);
        check(qs::transposed(Q), test::operation::transposed);
    }
}

TEST_CASE("rows ask ahead for a large X, up to the matrix's last entry", "[dense]") {
    const std::size_t vectors = 64;
    const test::sample s = test::random_matrix(900, 70'000, 9000, test::values::constant);
    REQUIRE(qs::detail::lookahead_for(operands_for(vectors), s.cols) > 0);
    const auto A = test::csr_of<float>(s);
    const test::reference<float> expected(s, test::operation::forward, vectors);
    check_wide(A, expected, vectors);
    check_wide(qs::to_qcsr(A), expected, vectors);
    check_wide(qs::transposed(A), test::reference<float>(s, test::operation::transposed, vectors), vectors);
}
