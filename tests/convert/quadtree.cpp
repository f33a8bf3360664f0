#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

namespace {

std::array<std::int64_t, 6> summary(const qs::qcsr_leaf& leaf) {
    return {leaf.first_row, leaf.first_col, leaf.rows, leaf.cols, leaf.depth, leaf.nnz};
}

qs::qcsr_matrix<double> paper_form(const test::sample& s, std::size_t leaf_size) {
    return qs::to_qcsr(test::csr_of(s), {.leaf_size = leaf_size, .encoding = qs::leaf_encoding::csr});
}

} // namespace

TEST_CASE("the paper's worked example", "[quadtree]") {
    const test::sample s{"", 4, 4, {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {2, 1, 1}, {2, 3, 1}}};
    const auto A = test::csr_of(s);
    CHECK(std::ranges::equal(A.row_offsets(), std::array{0, 1, 3, 5, 5}));
    const auto Q = paper_form(s, 2);
    const std::vector<qs::qcsr_leaf> leaves = Q.leaves();
    REQUIRE(leaves.size() == 3);
    CHECK(summary(leaves[0]) == std::array<std::int64_t, 6>{0, 0, 2, 2, 1, 3});
    CHECK(summary(leaves[1]) == std::array<std::int64_t, 6>{2, 0, 2, 2, 1, 1});
    CHECK(summary(leaves[2]) == std::array<std::int64_t, 6>{2, 2, 2, 2, 1, 1});
    const qs::qcsr_statistics statistics = Q.statistics();
    CHECK(statistics.inner_nodes == 1);
    CHECK(statistics.empty_nodes == 1);
    CHECK(statistics.full_leaves == 0);
    CHECK(statistics.of(qs::leaf_encoding::csr).entries == 5);
}

TEST_CASE("a long block is split in two, and a dense leaf is full", "[quadtree]") {
    const qs::qcsr_statistics statistics = paper_form(test::frame(2, 16), 2).statistics();
    CHECK(statistics.leaves == 8);
    CHECK(statistics.full_leaves == 8);
    CHECK(statistics.inner_nodes == 7);
    CHECK(statistics.empty_nodes == 0);
    CHECK(statistics.depth == 3);
}

TEST_CASE("leaves keep their size, and hold exactly the entries within their bounds", "[quadtree]") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        const test::sample s = seed < 2 ? test::random_matrix(9000, 200'000, 3000, test::values::distinct)
                                        : test::random_sample(seed);
        const std::int64_t leaf_size = seed % 2 == 0 ? 0 : seed < 2 ? 30'000 : 1 + seed % 20;
        std::int64_t total = 0;
        for (const qs::qcsr_leaf& leaf : qs::to_qcsr(test::csr_of(s), {.leaf_size = leaf_size}).leaves()) {
            const auto inside = std::ranges::count_if(s.entries, [&](const test::entry& e) {
                return e.row - static_cast<std::size_t>(leaf.first_row) <
                           static_cast<std::size_t>(leaf.rows) &&
                       e.col - static_cast<std::size_t>(leaf.first_col) < static_cast<std::size_t>(leaf.cols);
            });
            REQUIRE(inside > 0);
            REQUIRE(leaf.nnz == inside);
            REQUIRE(std::max(leaf.rows, leaf.cols) <= (leaf_size == 0 ? 65'536 : leaf_size));
            total += leaf.nnz;
        }
        CHECK(total == std::ssize(s.entries));
    }
}

TEST_CASE("memory follows the entries, not the shape", "[quadtree]") {
    const test::sample s = test::random_matrix(1'000'000, 2'000'000'000, 2000, test::values::distinct);
    for (const qs::qcsr_options& options : test::all_options()) {
        const auto Q = qs::to_qcsr(test::csr_of(s), options);
        CHECK((options.updatable || Q.bytes() < 300 * s.entries.size()));
        CHECK(test::holds(qs::to_csr(Q), s));
    }
}

TEST_CASE("the layout does not depend on the builder's threads", "[quadtree]") {
    for (const test::sample& s : test::large_samples()) {
        const auto A = test::csr_of(s);
        const auto serial = qs::to_qcsr(A);
        for (const int threads : {2, 5}) {
            const auto Q = THREADED(qs::to_qcsr(qs::parallel(threads), A));
            CHECK(Q.bytes() == serial.bytes());
            CHECK(std::ranges::equal(Q.leaves(), serial.leaves(), {}, summary, summary));
            CHECK(test::holds(qs::to_csr(Q), s));
        }
    }
}

TEST_CASE("a negative leaf size is refused", "[quadtree]") {
    CHECK_ERROR(std::invalid_argument, "-16", qs::qcsr_options{.leaf_size = -16});
}

TEST_CASE("rows too full for QCSR are refused before an entry is read", "[qcsr]") {
    constexpr std::int64_t too_many = std::int64_t{1} << 32;
    // Never touched, so it takes no memory.
    const qs::detail::buffer<std::int8_t> unread(too_many);
    const std::vector<std::int64_t> offsets{0, 5, too_many - 1, too_many};
    const qs::csr_view A(3, 9, offsets, unread, unread, qs::unchecked);
    CHECK_ERROR(std::overflow_error, "rows 0 to 2 hold 4294967296 entries", qs::to_qcsr(A));
}

TEST_CASE("QCSR's limit is on neighbouring rows, not on the matrix", "[qcsr]") {
    const auto full_at_both_ends = [](std::size_t rows, std::int64_t entries) {
        std::vector<std::int64_t> offsets(rows + 1, entries / 2);
        offsets.front() = 0;
        offsets.back() = entries;
        qs::detail::check_qcsr_limit<std::int64_t>(offsets);
    };
    CHECK_NOTHROW(full_at_both_ends(65'536, 0xFFFF'FFFF));
    CHECK_NOTHROW(full_at_both_ends(65'537, 0x1'0000'0000));
    CHECK_ERROR(std::overflow_error, "rows 0 to 65535", full_at_both_ends(65'536, 0x1'0000'0000));
}
