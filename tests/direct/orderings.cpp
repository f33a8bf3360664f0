#include "direct/factors.hpp"

namespace {

std::vector<int> natural_order(std::size_t rows) {
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

} // namespace

TEST_CASE("the orderings take any square pattern, and see A + A^T", "[orderings]") {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const std::size_t rows = 17 * seed;
        const test::sample s =
            test::random_matrix(rows, rows, rows * (seed % 5), test::values::constant, seed);
        const auto A = test::csr_of(s);
        const auto both = qs::add(1, A, 1, qs::transposed(A));
        CHECK(qs::minimum_degree(A) == qs::minimum_degree(both));
        CHECK(qs::nested_dissection(qs::to_coo(A)) == qs::nested_dissection(both));
        const std::int64_t unordered = test::plain_fill(s, natural_order(rows));
        CHECK(test::plain_fill(s, qs::minimum_degree(A)) <= unordered);
        CHECK(test::plain_fill(s, qs::nested_dissection(A)) <= unordered);
    }
    CHECK_ERROR(std::invalid_argument, "square", qs::minimum_degree(qs::csr_matrix<double>(2, 3)));
    CHECK(qs::minimum_degree(qs::identity<int, std::uint16_t>(1)) == std::vector<std::uint16_t>{0});
}

TEST_CASE("minimum degree makes no fill in a tree, and puts a dense row last", "[orderings]") {
    test::place_map tree;
    test::place_map star;
    for (std::size_t node = 1; node < 3000; ++node) {
        tree[{node, node / 3}] = star[{node, 0}] = 1;
    }
    for (const test::sample& s : {test::sample_of(3000, tree), test::sample_of(3000, star)}) {
        CHECK(test::plain_fill(s, qs::minimum_degree(test::csr_of(s))) == 2 * 3000 - 1);
    }
    CHECK(qs::nested_dissection(test::csr_of(test::sample_of(3000, star))).back() == 0);
}

TEST_CASE("dissection beats minimum degree on a solid, with the same order on threads", "[orderings]") {
    const test::sample s = test::diffusion(22, 3);
    const auto A = test::csr_of(s);
    const std::vector<int> dissected = qs::nested_dissection(A);
    CHECK(THREADED(qs::nested_dissection(qs::parallel(3), A)) == dissected);
    const qs::cholesky by_degree(A, {.order = qs::minimum_degree(A)});
    // In its natural order, the factor would have 4.9 million entries.
    CHECK(by_degree.nnz() < 1'400'000);
    CHECK(qs::cholesky(A, {.order = dissected}).nnz() < by_degree.nnz() * 9 / 10);
}

TEST_CASE("the analysis dissects only where that repays its cost", "[orderings]") {
    const auto fill_for = [](const auto& A, const std::vector<int>& order) {
        return qs::detail::factor_access::analysed<qs::cholesky<double>>(qs::serial{}, A, {.order = order})
            .nnz();
    };
    const auto sheet = test::csr_of(test::diffusion(100, 2));
    const auto solid = test::csr_of(test::diffusion(30, 3));
    CHECK(fill_for(sheet, {}) == fill_for(sheet, qs::minimum_degree(sheet)));
    CHECK(fill_for(solid, {}) == fill_for(solid, qs::nested_dissection(solid)));
}

TEST_CASE("a wide band is ordered, though all of its rows are long", "[orderings]") {
    constexpr int rows = 1000;
    constexpr int reach = 120;
    qs::coo_matrix<double> band(rows, rows);
    for (int row = 0; row < rows; ++row) {
        for (int col = std::max(row - reach, 0); col <= row; ++col) {
            band.add(row * 377 % rows, col * 377 % rows, row == col ? 300 : 1);
        }
    }
    CHECK(qs::cholesky(qs::add(1, band, 1, qs::transposed(band))).nnz() < band.nnz() * 21 / 20);
}

TEST_CASE("bands, cliques, trees and rings need no search", "[orderings]") {
    const auto peeled = [](const test::sample& s) {
        const auto A = test::csr_of(s);
        const std::vector<std::int64_t> offsets(A.row_offsets().begin(), A.row_offsets().end());
        const qs::detail::merged_graph G =
            qs::detail::merged_graph_of(s.rows, offsets.data(), A.col_indices().data());
        const qs::cholesky F(A);
        CHECK(F.nnz() == test::plain_fill(s, F.order()));
        return std::pair(qs::detail::peeling(G, true).steps.size() == G.rows(), F.nnz());
    };
    const auto linked = [](const std::function<bool(std::size_t, std::size_t)>& has_link) {
        test::sample s{"links", 200, 200, {}};
        for (std::size_t k = 0; k < s.rows * s.rows; ++k) {
            if (k / s.rows > k % s.rows && has_link(k / s.rows, k % s.rows)) {
                s.entries.push_back({k / s.rows, k % s.rows, 1});
            }
        }
        return test::dominant(s, true);
    };
    using found = std::pair<bool, std::int64_t>;
    CHECK(peeled(linked([](std::size_t i, std::size_t j) { return i - j <= 4; })) == found(true, 990));
    CHECK(peeled(linked([](std::size_t i, std::size_t j) { return i % 40 == j % 40; })) == found(true, 600));
    CHECK(peeled(linked([](std::size_t i, std::size_t j) { return (i - 1) / 3 == j; })) == found(true, 399));
    CHECK(peeled(linked([](std::size_t i, std::size_t j) { return (i - j) % 198 == 1; })) ==
          found(true, 597));
    CHECK(!peeled(test::diffusion(12, 2)).first);
}
