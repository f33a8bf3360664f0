#include "support/catch.hpp"
#include "support/places.hpp"

#include <quadsparse/algorithms/structure/orderings.hpp>
#include <quadsparse/algorithms/structure/permutation.hpp>

namespace {

using ints = std::vector<int>;

ints shuffled_order(std::size_t size, unsigned seed) {
    ints order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(seed));
    return order;
}

} // namespace

TEST_CASE("a permutation lists the old position of each new one", "[reorder]") {
    CHECK(qs::permuted(ints{10, 20, 30}, ints{2, 0, 1}) == ints{30, 10, 20});
    CHECK(qs::inverse_permutation(ints{2, 0, 1}) == ints{1, 2, 0});
    for (const test::sample& s : test::varied_samples()) {
        const ints rows = shuffled_order(s.rows, 1);
        const ints cols = shuffled_order(s.cols, 2);
        test::placed_values moved;
        for (const test::entry& e : s.entries) {
            moved[{std::ranges::find(rows, static_cast<int>(e.row)) - rows.begin(),
                   std::ranges::find(cols, static_cast<int>(e.col)) - cols.begin()}] = e.value;
        }
        CHECK(
            test::holds(qs::permuted(test::csr_of(s), rows, cols), test::from_places(s.rows, s.cols, moved)));
    }
}

TEST_CASE("what is no permutation is refused", "[reorder]") {
    const qs::csr_matrix<double> A(2, 2);
    CHECK_ERROR(std::invalid_argument, "lists 1 twice", qs::permuted(A, ints{1, 1}));
    CHECK_ERROR(std::out_of_range, "is -1", qs::permuted(A, ints{0, -1}));
    CHECK_ERROR(std::invalid_argument, "has 1 elements", qs::permuted(A, ints{0}));
    CHECK_ERROR(std::invalid_argument, "square", qs::reverse_cuthill_mckee(qs::csr_matrix<double>(2, 3)));
}

TEST_CASE("reverse Cuthill-McKee recovers narrow bands, in every connected part", "[reorder]") {
    const auto restored_bandwidth = [](const test::sample& s) {
        const auto A = qs::permuted(test::csr_of(s), shuffled_order(s.rows, 3));
        return qs::bandwidth(qs::permuted(A, qs::reverse_cuthill_mckee(A)));
    };
    // One-way paths of 10 vertices, with lone vertices between them.
    test::sample paths{"paths", 120, 120, {}};
    for (std::size_t i = 0; i < 120; ++i) {
        if (i % 12 < 9) {
            paths.entries.push_back({i, i + 1, 1});
        }
    }
    CHECK(restored_bandwidth(paths) == 1);
    CHECK(restored_bandwidth(test::grid(30, test::values::distinct)) <= 31);
    CHECK(restored_bandwidth({"empty", 0, 0, {}}) == 0);
}
