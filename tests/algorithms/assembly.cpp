#include "support/catch.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/assembly/assembly_plan.hpp>
#include <quadsparse/algorithms/assembly/finite_elements.hpp>
#include <quadsparse/convert/from_arrays.hpp>

namespace {

using ints = std::vector<int>;
using doubles = std::vector<double>;

const test::sample wide{"", 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}}};

} // namespace

TEST_CASE("every kind of array gives the same matrix", "[assembly]") {
    CHECK(test::holds(
        qs::from_triplets(2, 3, std::array<std::size_t, 3>{1, 0, 0}, ints{1, 2, 0}, doubles{3, 2, 1}), wide));
    CHECK(test::holds(qs::from_triplets<std::int64_t>(2, 3, ints{2, 1, 1}, ints{2, 3, 1}, doubles{3, 2, 1},
                                                      {.one_based = true}),
                      wide));
    CHECK(test::holds(qs::from_csr(2, 3, ints{1, 3, 4}, ints{3, 1, 2}, doubles{2, 1, 3}, {.one_based = true}),
                      wide));
    CHECK(test::holds(qs::from_csc(2, 3, ints{0, 1, 2, 3}, ints{0, 1, 0}, doubles{1, 3, 2}), wide));
    const doubles dense{1, 0, 0, 3, 2, 0};
    CHECK(test::holds(qs::from_dense(qs::dense_view(dense.data(), 2, 3, qs::col_major)), wide));
    CHECK(test::holds(qs::identity(2), {"", 2, 2, {{0, 0, 1}, {1, 1, 1}}}));
    CHECK(test::holds(qs::from_diagonal(doubles{0, 5}), {"", 2, 2, {{0, 0, 0}, {1, 1, 5}}}));
}

TEST_CASE("one triangle is mirrored, and two are refused", "[assembly]") {
    constexpr qs::array_options upper{.one_based = true, .symmetry = qs::matrix_symmetry::symmetric};
    CHECK(test::holds(qs::from_csr(2, 2, ints{1, 3, 4}, ints{1, 2, 2}, doubles{4, 5, 6}, upper),
                      {"", 2, 2, {{0, 0, 4}, {0, 1, 5}, {1, 0, 5}, {1, 1, 6}}}));
    CHECK_ERROR(std::invalid_argument, "both triangles",
                qs::from_triplets(2, 2, ints{1, 2}, ints{2, 1}, doubles{5, 5}, upper));
    CHECK_ERROR(std::invalid_argument, "square", qs::from_triplets(2, 3, ints{}, ints{}, doubles{}, upper));
    CHECK(test::holds(qs::from_edges(2, 2, ints{0, 1}, ints{1, 0}, 1.0, {.symmetry = upper.symmetry}),
                      {"", 2, 2, {{0, 1, 1}, {1, 0, 1}}}));
}

TEST_CASE("malformed arrays are named", "[assembly]") {
    CHECK_ERROR(std::out_of_range, "(0, 1) is outside a matrix of 2 x 2 that counts from 1",
                qs::from_triplets(2, 2, ints{0}, ints{1}, doubles{1}, {.one_based = true}));
    CHECK_ERROR(std::out_of_range, "(2, 0)", qs::from_edges(2, 2, ints{2}, ints{0}, 1.0));
    CHECK_ERROR(std::invalid_argument, "1 row indices, 0 column",
                qs::from_triplets(2, 2, ints{0}, ints{}, doubles{1}));
    CHECK_ERROR(std::invalid_argument, "run from 1 to 2, but must run from 0 to 1",
                qs::from_csr(1, 1, ints{1, 2}, ints{1}, doubles{1}));
    CHECK_ERROR(std::invalid_argument, "never fall", qs::from_csc(1, 2, ints{0, 5, 1}, ints{0}, doubles{1}));
}

TEST_CASE("each rule for duplicates", "[assembly]") {
    using enum qs::duplicates;
    const qs::coo_matrix<double> coo(1, 2, {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 1, 4, 3});
    for (const auto& [rule, value] :
         {std::pair(sum, 10.0), {keep_first, 2}, {keep_last, 3}, {minimum, 1}, {maximum, 4}}) {
        CHECK(test::holds(qs::to_csr(coo, rule), {"", 1, 2, {{0, 1, value}}}));
    }
    for (const qs::duplicates rule : {minimum, maximum}) {
        const auto A = qs::to_csr(
            qs::coo_matrix<double>(1, 2, {0, 0, 0, 0}, {0, 0, 1, 1}, {1, std::nan(""), std::nan(""), 1}),
            rule);
        CHECK((std::isnan(A.values()[0]) && std::isnan(A.values()[1])));
    }
    CHECK_ERROR(std::invalid_argument, "(0, 1) is given more than once", qs::to_csr(coo, refuse));
}

TEST_CASE("element blocks skip marked indices, and a bad one adds nothing", "[assembly]") {
    const doubles block{1, 2, 3, 4, 5, 6, 7, 8, 9};
    qs::coo_matrix<double> coo(3, 3);
    qs::add_block(coo, {2, -1, 0}, block);
    CHECK_ERROR(std::out_of_range, "(0, 3)", qs::add_block(coo, ints{0, 1, 3}, block));
    CHECK_ERROR(std::invalid_argument, "9 values for 2 x 2", qs::add_block(coo, ints{0, 1}, block));
    auto A = qs::to_csr(coo);
    qs::add_block(A, std::array{0U, ~0U}, ints{2}, qs::dense_view(block.data(), 2, 1, qs::row_major));
    CHECK_ERROR(std::invalid_argument, "(0, 1) is not in the pattern",
                qs::add_block(A, ints{0, 1, 2}, block));
    CHECK(test::holds(A, {"", 3, 3, {{0, 0, 9}, {0, 2, 8}, {2, 0, 3}, {2, 2, 1}}}));
}

TEST_CASE("a block whose integer sum overflows adds nothing", "[assembly]") {
    qs::csr_matrix<int> A(2, 2, {0, 2, 4}, {0, 1, 0, 1}, {0, 0, 0, INT32_MAX});
    const ints ones(4, 1);
    CHECK_ERROR(std::overflow_error, "outgrows",
                qs::add_block(A, ints{0, 1}, qs::dense_view(ones.data(), 2, 2, qs::row_major)));
    CHECK(A.values()[0] == 0);
}

TEST_CASE("a plan refills with the bits of a fresh conversion", "[assembly]") {
    std::mt19937 engine(1);
    for (const unsigned side : {1U, 7U, 300U}) {
        qs::coo_matrix<double> coo(side, side);
        for (int k = 0; k < 30'000; ++k) {
            const auto row = engine() % side;
            coo.add(row, engine() % side, 0);
        }
        const qs::assembly_plan plan(coo);
        auto A = qs::to_csr(coo);
        std::ranges::generate(coo.values(), [&] { return std::normal_distribution<>()(engine); });
        const test::thread_watch watch;
        plan.refill(qs::parallel(3), A, coo);
        CHECK((watch.reached(3) || side == 1));
        CHECK((A == qs::to_csr(coo)));
        CHECK_ERROR(std::invalid_argument, "the plan has 30000", plan.refill(A, doubles(5)));
        qs::csr_matrix<double> other(side, side);
        CHECK_ERROR(std::invalid_argument, "pattern in row 0", plan.refill(other, coo.values()));
    }
}

TEST_CASE("a refill from a COO matrix checks its places", "[assembly]") {
    const qs::coo_matrix<double> coo(3, 3, {0, 1, 2}, {0, 1, 2}, {1, 2, 3});
    const qs::assembly_plan plan(coo);
    auto A = qs::to_csr(coo);
    CHECK_ERROR(std::invalid_argument, "entry 0 is at (2, 2), but the plan has it at (0, 0)",
                plan.refill(A, qs::coo_matrix<double>(3, 3, {2, 1, 0}, {2, 1, 0}, {3, 2, 1})));
    CHECK_ERROR(std::invalid_argument, "entry 1 is at (1, 0)",
                plan.refill(A, qs::coo_matrix<double>(3, 3, {0, 1, 2}, {0, 0, 2}, {7, 7, 7})));
    CHECK_ERROR(std::invalid_argument, "for 3 x 4",
                plan.refill(A, qs::coo_matrix<double>(3, 4, {0, 1, 2}, {0, 1, 2}, {7, 7, 7})));
    CHECK(std::ranges::equal(A.values(), doubles{1, 2, 3}));
}

TEST_CASE("what assembly reads may not lie in what it writes", "[assembly]") {
    qs::coo_matrix<double> coo(2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 2, 3, 4});
    auto A = qs::to_csr(coo);
    CHECK_ERROR(std::invalid_argument, "overlap", qs::add_block(A, ints{1, 0}, A.values()));
    CHECK_ERROR(std::invalid_argument, "overlap", qs::add_block(coo, ints{1, 0}, coo.values()));
    CHECK_ERROR(std::invalid_argument, "overlap", qs::add_block(coo, coo.col_indices().first(2), doubles(4)));
    CHECK_ERROR(std::invalid_argument, "overlap", qs::apply_dirichlet(A, A.values().first(2), {0}, {1}));
    qs::add_block(A, A.row(0).columns, doubles(4, 1));
    CHECK(std::ranges::equal(A.values(), doubles{2, 3, 4, 5}));
}
