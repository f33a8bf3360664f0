#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/graph/levels.hpp>
#include <quadsparse/graph/transpose.hpp>

#include <set>

TEST_CASE("the undirected graph has each entry off the diagonal both ways, once", "[graph]") {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const test::sample s = test::random_matrix(30, 30, 10 * seed, test::values::constant, seed);
        std::vector<std::set<int>> expected(30);
        for (const test::entry& e : s.entries) {
            if (e.row != e.col) {
                expected[e.row].insert(static_cast<int>(e.col));
                expected[e.col].insert(static_cast<int>(e.row));
            }
        }
        const auto A = test::csr_of(s);
        const auto G = qs::detail::undirected_graph(30, A.row_offsets().data(), A.col_indices().data());
        for (std::size_t node = 0; node < 30; ++node) {
            CHECK(std::ranges::equal(G.row(node), expected[node]));
        }
    }
}

TEST_CASE("a pattern finds the first row in which another differs", "[graph]") {
    const qs::csr_matrix<int> A(3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 1});
    const auto kept = qs::detail::pattern_of(1, A.view());
    CHECK(kept.first_differing_row(1, A) == 3);
    CHECK(kept.first_differing_row(1, qs::csr_matrix<int>(3, 3, {0, 1, 2, 3}, {0, 1, 0}, {1, 1, 1})) == 2);
    CHECK(kept.first_differing_row(1, qs::csr_matrix<int>(3, 3, {0, 1, 1, 3}, {0, 1, 2}, {1, 1, 1})) == 1);
    CHECK(kept.first_differing_row(1, qs::csr_matrix<int>(3, 3)) == 0);
}

TEST_CASE("a search from the periphery of a path starts at one of its ends", "[graph]") {
    const std::array offsets{0, 1, 2, 3, 4, 4};
    const std::array columns{1, 2, 3, 4};
    const auto path = qs::detail::undirected_graph(5, offsets.data(), columns.data());
    qs::detail::level_search search(path.view(), /*by_degree=*/false);
    search.search_from_periphery(2);
    CHECK(search.levels.size() == 5);
    CHECK(search.order[0] % 4 == 0);
}
