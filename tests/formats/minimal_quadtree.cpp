#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/convert/from_minimal_quadtree.hpp>
#include <quadsparse/convert/to_minimal_quadtree.hpp>

#include <set>

namespace {

/// The pattern of blocks, with ones.
test::sample blocks_of(const test::sample& s, std::size_t side) {
    std::set<std::pair<std::size_t, std::size_t>> places;
    for (const test::entry& e : s.entries) {
        places.emplace(e.row / side, e.col / side);
    }
    test::sample blocks{s.name, (s.rows + side - 1) / side, (s.cols + side - 1) / side, {}};
    for (const auto& [row, col] : places) {
        blocks.entries.push_back({row, col, 1});
    }
    return blocks;
}

} // namespace

TEST_CASE("the paper's example gives 1011", "[minimal]") {
    const auto A = test::csr_of({"", 4, 4, {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {2, 1, 1}, {2, 3, 1}}});
    CHECK(qs::to_minimal_quadtree(A, 2).to_string() == "1011");
    CHECK(qs::to_minimal_quadtree(A).to_string() == "1011101101000100");
}

TEST_CASE("all 65,536 patterns of order 4 survive, within the size bounds", "[minimal]") {
    std::size_t failures = 0;
    for (unsigned mask = 0; mask < 65'536; ++mask) {
        test::sample s{"", 4, 4, {}};
        for (std::size_t place = 0; place < 16; ++place) {
            if ((mask >> place & 1U) != 0) {
                s.entries.push_back({place / 4, place % 4, 1});
            }
        }
        const qs::minimal_quadtree tree = qs::to_minimal_quadtree(test::coo_of<double>(s));
        const std::size_t n = s.entries.size();
        const std::size_t fewest = 4 * ((n + 3) / 4 + (n + 15) / 16);
        const std::size_t most = 4 * (std::min<std::size_t>(1, n) + std::min<std::size_t>(4, n));
        failures +=
            test::holds(qs::to_csr(tree, 1.0), s) && tree.bit_count() >= fewest && tree.bit_count() <= most
                ? 0U
                : 1U;
    }
    CHECK(failures == 0);
}

TEST_CASE("any shape and block side give back the pattern of blocks", "[minimal]") {
    std::vector<test::sample> samples = test::small_samples();
    samples.push_back(test::random_matrix(70'000, INT32_MAX, 500, test::values::distinct));
    for (unsigned seed = 0; seed < 50; ++seed) {
        samples.push_back(test::random_sample(seed));
    }
    for (const test::sample& s : samples) {
        for (const std::size_t side : {1U, 3U, 16U, 1000U}) {
            INFO(s.name << ", side " << side);
            REQUIRE(test::holds(
                qs::to_csr<std::int64_t>(qs::to_minimal_quadtree(test::coo_of<double>(s, true), side), 1.0),
                blocks_of(s, side)));
        }
    }
}

TEST_CASE("bits that are no tree are refused", "[minimal]") {
    using tree = qs::minimal_quadtree<>;
    CHECK_ERROR(std::invalid_argument, "block side of 0", tree(4, 4, 0, {}, 0));
    CHECK_ERROR(std::invalid_argument, "do not hold exactly", tree(4, 4, 1, {0x11}, 4));
    CHECK_ERROR(std::invalid_argument, "end within level 1", tree(4, 4, 1, {0x13}, 8));
    CHECK_ERROR(std::invalid_argument, "node 1 has no child", tree(4, 4, 1, {0x01}, 8));
    CHECK_ERROR(std::invalid_argument, "ends after 1", tree(2, 2, 1, {0x11}, 8));
    CHECK_ERROR(std::out_of_range, "(3, 0) is outside", tree(3, 3, 1, {0x44}, 8));
    CHECK_ERROR(std::out_of_range, "(0, 3) is outside", tree(3, 3, 1, {0x22}, 8));
}
