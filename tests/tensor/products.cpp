#include "support/catch.hpp"
#include "support/tensors.hpp"
#include "support/threads.hpp"

#include <quadsparse/tensor/products.hpp>

namespace {

int factor_element(std::size_t mode, std::size_t row, std::size_t col) {
    return static_cast<int>((mode + 2 * row + 3 * col + row * col) % 5) - 2;
}

/// Dense storage with a gap after each line, full of a value that no product may read or leave.
template <class Value>
struct padded {
    static constexpr std::int16_t poison = 9999;
    std::vector<Value> elements;
    qs::dense_view<Value> view;

    padded(std::size_t rows, std::size_t cols, qs::dense_order order, std::size_t gap)
        : elements((rows + gap) * (cols + gap), Value(poison)),
          view(elements.data(), rows, cols, order, (order == qs::row_major ? cols : rows) + gap) {}

    void fill_as_factor(std::size_t mode) {
        for (std::size_t k = 0; k < view.rows() * view.cols(); ++k) {
            view(k / view.cols(), k % view.cols()) =
                Value(static_cast<std::int16_t>(factor_element(mode, k / view.cols(), k % view.cols())));
        }
    }

    /// `expected` is row-major.
    [[nodiscard]] bool holds(const std::vector<int>& expected) const {
        padded other(view.rows(), view.cols(), view.order(),
                     view.stride() - (view.order() == qs::row_major ? view.cols() : view.rows()));
        for (std::size_t k = 0; k < expected.size(); ++k) {
            other.view(k / view.cols(), k % view.cols()) =
                static_cast<Value>(static_cast<float>(expected[k]));
        }
        return expected.size() == view.rows() * view.cols() && elements == other.elements;
    }
};

template <class Value, class Arch>
void check_mttkrp(const test::tensor_sample& s, std::size_t mode, std::size_t rank, qs::dense_order order) {
    std::vector<int> expected(s.extents[mode] * rank);
    for (const auto& [at, value] : s.entries) {
        for (std::size_t r = 0; r < rank; ++r) {
            int term = value;
            for (std::size_t m = 0; m < at.size(); ++m) {
                term *= m == mode ? 1 : factor_element(m, at[m], r);
            }
            expected[at[mode] * rank + r] += term;
        }
    }
    std::vector<padded<Value>> factors;
    std::vector<qs::dense_view<Value>> views;
    factors.reserve(s.extents.size());
    for (std::size_t m = 0; m < s.extents.size(); ++m) {
        factors.emplace_back(s.extents[m], rank, order, rank % 2).fill_as_factor(m);
        views.push_back(factors.back().view);
    }
    qs::mttkrp(qs::parallel<Arch>(3), qs::to_fcoo(s.tensor<Value>(), mode), views, views[mode]);
    CHECK(factors[mode].holds(expected));
}

template <class Value, class Arch>
void check_ttm(const test::tensor_sample& s, std::size_t mode, std::size_t rank, qs::dense_order order) {
    std::map<test::place, std::vector<int>> fibres;
    for (auto [at, value] : s.entries) {
        const std::size_t row = std::exchange(at[mode], 0);
        fibres[at].resize(rank);
        for (std::size_t r = 0; r < rank; ++r) {
            fibres[at][r] += value * factor_element(mode, row, r);
        }
    }
    const auto F = qs::to_fcoo(s.tensor<Value>(), mode, qs::tensor_product::ttm);
    REQUIRE(F.segments() == fibres.size());
    std::vector<int> expected;
    for (std::size_t segment = 0; segment < F.segments(); ++segment) {
        test::place at;
        for (std::size_t m = 0; m < F.order(); ++m) {
            at.push_back(m == mode ? 0 : static_cast<std::size_t>(F.segment_indices(m)[segment]));
        }
        std::ranges::copy(fibres.at(at), std::back_inserter(expected));
        fibres.erase(at);
    }
    padded<Value> U(s.extents[mode], rank, order, 1);
    U.fill_as_factor(mode);
    const padded<Value> out(F.segments(), rank, order, rank % 2);
    qs::ttm(qs::parallel<Arch>(3), F, U.view, out.view);
    CHECK(out.holds(expected));
}

template <class Value, class Arch = qs::serial<>::arch_type>
void check_tensor_products() {
    std::vector<test::tensor_sample> samples = test::tensor_samples();
    samples.emplace_back(test::place{20'000, 2}, 30'000);
    std::size_t turn = 0;
    for (const test::tensor_sample& s : samples) {
        for (std::size_t mode = 0; mode < s.extents.size(); ++mode, ++turn) {
            const std::size_t rank =
                std::array<std::size_t, 11>{16, 1, 3, 0, 10, 35, 8, 15, 2, 25, 5}[turn % 11];
            const qs::dense_order order = turn % 3 == 2 ? qs::col_major : qs::row_major;
            INFO("turn " << turn << ", mode " << mode << ", rank " << rank);
            check_mttkrp<Value, Arch>(s, mode, rank, order);
            check_ttm<Value, Arch>(s, mode, rank, order);
        }
    }
}

} // namespace

TEST_CASE("MTTKRP and TTM agree exactly with dense loops", "[fcoo]") {
    check_tensor_products<double>();
    check_tensor_products<std::complex<float>>();
    check_tensor_products<int, qs::scalar_arch>();
}

TEST_CASE("MTTKRP has the same bits on any threads, and reads only the rows that entries name", "[fcoo]") {
    auto X = test::tensor_sample({2, 300, 400}, 40'000).tensor();
    std::ranges::generate(X.values(), [k = 0]() mutable { return std::sin(++k); });
    const auto F = qs::to_fcoo(X, 0);
    CHECK(F.bytes() < X.bytes() * 17 / 20);
    constexpr std::size_t rank = 11;
    std::vector<double> U(400 * rank);
    std::ranges::generate(U, [k = 0]() mutable { return std::cos(++k); });
    const auto view = [&](std::vector<double>& v, int rows) {
        return qs::dense_view(v.data(), rows, rank, qs::row_major);
    };
    const auto product = [&](const qs::fcoo_tensor<double>& T, const auto& policy) {
        std::vector<double> out(2 * rank, std::numeric_limits<double>::quiet_NaN());
        qs::mttkrp(policy, T, {view(U, 0), view(U, 300), view(U, 400)}, view(out, 2));
        return out;
    };
    for (const int threads : {2, 7}) {
        CHECK(THREADED(product(F, qs::parallel(threads))) == product(F, qs::serial{}));
    }

    qs::coo_tensor<double> single({2, 300, 400});
    single.add({1, 5, 5}, 2);
    std::ranges::fill(U, std::numeric_limits<double>::infinity());
    std::fill_n(&U[5 * rank], rank, 3);
    const std::vector<double> out = product(qs::to_fcoo(qs::parallel{}, single, 0), qs::serial{});
    CHECK((out.front() == 0 && out.back() == 18));
}

TEST_CASE("bad operands of a tensor product throw before anything is written", "[fcoo]") {
    const auto X = test::tensor_sample({2, 3}, 4).tensor();
    const auto F = qs::to_fcoo(X, 0);
    std::vector<double> all(20, 7);
    const auto block = [&](std::size_t first, int rows, int cols) {
        return qs::dense_view(&all[first], rows, cols, qs::row_major);
    };
    const auto out = block(0, 2, 2);
    CHECK_ERROR(std::invalid_argument, "1 factors", qs::mttkrp(F, {out}, out));
    CHECK_ERROR(std::invalid_argument, "mode 1 is 3 x 1, but must be 3 x 2",
                qs::mttkrp(F, {out, block(4, 3, 1)}, out));
    CHECK_ERROR(std::invalid_argument, "out has 1 rows",
                qs::mttkrp(F, {out, block(4, 3, 2)}, block(0, 1, 2)));
    CHECK_ERROR(std::invalid_argument, "overlaps", qs::mttkrp(F, {out, block(3, 3, 2)}, out));
    CHECK_ERROR(std::invalid_argument, "tensor_product::ttm", qs::ttm(F, block(4, 2, 2), out));
    CHECK_ERROR(std::out_of_range, "no mode -1", qs::to_fcoo(X, -1));
    CHECK_ERROR(std::out_of_range, "sums over mode 1", F.segment_indices(1));
    CHECK(all == std::vector<double>(20, 7));
}
