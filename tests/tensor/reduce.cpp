#include "support/catch.hpp"
#include "support/tensors.hpp"
#include "support/threads.hpp"

#include <quadsparse/tensor/reduce.hpp>

namespace {

/// A subset of a sample's modes, which falls if it has an even number.
struct kept_modes {
    test::place modes;
    std::size_t places = 1;

    kept_modes(const test::tensor_sample& s, unsigned subset) {
        for (std::size_t mode = 0; mode < s.extents.size(); ++mode) {
            if ((subset >> mode & 1U) != 0) {
                modes.push_back(mode);
                places *= s.extents[mode];
            }
        }
        if (modes.size() % 2 == 0) {
            std::ranges::reverse(modes);
        }
    }

    [[nodiscard]] std::pair<test::place, std::size_t> locate(const test::tensor_sample& s,
                                                             const test::place& at) const {
        std::pair<test::place, std::size_t> found;
        for (const std::size_t mode : modes) {
            found.first.push_back(at[mode]);
            found.second = found.second * s.extents[mode] + at[mode];
        }
        return found;
    }
};

} // namespace

TEST_CASE("reductions and broadcasts are right over every subset of the modes", "[tensor]") {
    const auto larger = [](int a, int b) { return std::max(a, b); };
    const auto square = [](double x) { return static_cast<int>(x * x); };
    for (const test::tensor_sample& s : test::tensor_samples()) {
        const auto X = s.tensor();
        const std::map<test::place, int> summed = s.summed();
        for (unsigned subset = 0; subset < 1U << X.order(); ++subset) {
            const kept_modes kept(s, subset);
            std::vector<double> sums(kept.places);
            std::vector<int> peaks(kept.places, -1);
            std::vector<int> operands(kept.places);
            std::iota(operands.begin(), operands.end(), 1);
            std::map<test::place, int> sparse_peaks;
            std::map<test::place, int> shifted;
            for (const auto& [at, value] : summed) {
                const auto [short_place, k] = kept.locate(s, at);
                sums[k] += value;
                sparse_peaks[short_place] = peaks[k] = std::max(peaks[k], value * value);
                shifted[at] = value - operands[k];
            }
            const qs::per_mode along(kept.modes);
            auto Y = X;
            const test::thread_watch watch(/*eager=*/true);
            qs::broadcast_in_place(qs::parallel(3), Y, along, operands, std::minus<>{});
            CHECK(test::holds_in_order(Y, shifted));
            CHECK((qs::reduce(qs::parallel(3), X, along, 0.0, std::plus<>{}) == sums));
            CHECK((watch.reached(2) || Y.nnz() <= 1024));
            CHECK((qs::reduce(X, along, -1, larger, square) == peaks));
            CHECK(test::holds_in_order(qs::reduce_to_tensor(qs::serial{}, X, along, -1, larger, square),
                                       sparse_peaks));
        }
    }
}

TEST_CASE("a tensor's sums have the same bits on any threads", "[tensor]") {
    auto X = test::tensor_sample({5, 300, 400}, 100'000).tensor();
    std::ranges::generate(X.values(), [k = 0]() mutable { return std::sin(++k); });
    for (const int threads : {2, 7}) {
        CHECK(THREADED(qs::reduce(qs::parallel(threads), X, qs::per_mode{0}, 0.0, std::plus<>{})) ==
              qs::reduce(X, qs::per_mode{0}, 0.0, std::plus<>{}));
    }
}

TEST_CASE("bad modes and operands are refused, and the tensor stays as it was", "[tensor]") {
    const test::tensor_sample s({2, 3}, 6);
    auto X = s.tensor();
    CHECK_ERROR(std::out_of_range, "no mode 2", qs::reduce(X, qs::per_mode{2}, 0.0, std::plus<>{}));
    CHECK_ERROR(std::invalid_argument, "twice", qs::reduce(X, qs::per_mode(1, 1), 0.0, std::plus<>{}));
    CHECK_ERROR(std::invalid_argument, "2 elements, but those modes have 3",
                qs::broadcast_in_place(X, qs::per_mode{1}, std::array{1.0, 2.0}, std::plus<>{}));
    CHECK_ERROR(std::invalid_argument, "overlaps",
                qs::broadcast_in_place(X, qs::per_mode{0, 1}, X.values(), std::plus<>{}));
    CHECK(test::entries_of(X) == s.entries);
    const qs::coo_tensor<double> vast({1 << 30, 1 << 30, 1 << 30});
    CHECK_ERROR(std::overflow_error, "places", qs::reduce(vast, qs::per_mode{0, 1, 2}, 0.0, std::plus<>{}));
}
