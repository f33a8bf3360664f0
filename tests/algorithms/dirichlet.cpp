#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/places.hpp"

#include <quadsparse/quadsparse.hpp>

namespace {

using ints = std::vector<int>;
using doubles = std::vector<double>;

qs::csr_matrix<double> rod_of_three(double stiffness) {
    const double k = stiffness;
    return {3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {k, -k, -k, 2 * k, -k, -k, k}};
}

} // namespace

TEST_CASE("Dirichlet conditions keep the pattern and the symmetry", "[assembly]") {
    qs::csr_matrix<double> A(3, 3, {0, 2, 5, 6}, {0, 1, 0, 1, 2, 1}, {2, -1, -1, 2, -3, -3});
    doubles b{1, 1, 1};
    CHECK_ERROR(std::invalid_argument, "row 2 has no diagonal",
                qs::apply_dirichlet(A, b, ints{0, 2}, doubles{5, 5}));
    CHECK_ERROR(std::invalid_argument, "two different values",
                qs::apply_dirichlet(A, b, ints{0, 0}, doubles{5, 6}));
    CHECK_ERROR(std::out_of_range, "(3, 3)", qs::apply_dirichlet(A, b, ints{3}, doubles{5}));
    qs::apply_dirichlet(A, b, {0, 0}, {5, 5});
    CHECK(std::ranges::equal(A.values(), doubles{2, 0, 0, 2, -3, -3}));
    CHECK(b == doubles{10, 6, 1});
}

TEST_CASE("a Dirichlet plan lifts each new right-hand side", "[assembly]") {
    qs::coo_matrix<double> chain(4, 4);
    for (int node = 0; node < 3; ++node) {
        qs::add_block(chain, {node, node + 1}, doubles{1, -1, -1, 1});
    }
    const qs::dirichlet_plan plan(chain, {0, 3});
    CHECK(qs::to_dense(plan.matrix(), qs::row_major) ==
          doubles{1, 0, 0, 0, 0, 2, -1, 0, 0, -1, 2, 0, 0, 0, 0, 1});
    for (const double right : {2.0, 2.0, -5.0}) {
        doubles b(4);
        plan.lift(b, {1, right});
        CHECK(b == doubles{1, 1, right, right});
    }
    doubles b{7, 0, 0, 9};
    CHECK_ERROR(std::invalid_argument, "2 indices for 1 values", plan.lift(b, {1}));
    CHECK_ERROR(std::out_of_range, "(4, 4)", qs::dirichlet_plan(chain, {4}));
    CHECK_ERROR(std::invalid_argument, "square", qs::dirichlet_plan(qs::csr_matrix<double>(2, 3), {0}));
    plan.lift(b, std::span(b).first(2));
    CHECK(b == doubles{7, 7, 0, 0});
}

TEST_CASE("a Dirichlet plan fixes rows that store no diagonal", "[assembly]") {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const test::sample s =
            test::with_whole_values(test::random_matrix(9, 9, 25, test::values::distinct, seed));
        const ints fixed{static_cast<int>(seed % 9), static_cast<int>(seed * 5 % 9)};
        const auto is_fixed = [&](std::size_t i) {
            return std::ranges::count(fixed, static_cast<int>(i)) > 0;
        };
        test::placed_values expected;
        doubles lifted(9, 1);
        for (const test::entry& e : s.entries) {
            expected[{e.row, e.col}] = is_fixed(e.row) || is_fixed(e.col) ? 0 : e.value.real();
            lifted[e.row] -= is_fixed(e.col) ? 3 * e.value.real() : 0;
        }
        const auto A = test::csr_of(s);
        const qs::dirichlet_plan plan(A, fixed);
        for (const int i : fixed) {
            const double diagonal = qs::at(plan.matrix(), i, i);
            CHECK((diagonal != 0 && std::ranges::count(A.values(), diagonal) > 0));
            CHECK((qs::at(A, i, i) == 0 || qs::at(A, i, i) == diagonal));
            expected[{i, i}] = diagonal;
            lifted[static_cast<std::size_t>(i)] = 3 * diagonal;
        }
        doubles b(9, 1);
        plan.lift(b, {3, 3});
        CHECK(test::holds(plan.matrix(), test::from_places(9, 9, expected)));
        CHECK(b == lifted);
    }
}

TEST_CASE("a fixed row keeps the units of its matrix", "[assembly]") {
    for (const double stiffness : {2e11, 1e-9}) {
        const qs::dirichlet_plan plan(rod_of_three(stiffness), {0});
        CHECK(qs::diagonal(plan.matrix()) == doubles{stiffness, 2 * stiffness, stiffness});
    }
    const qs::csr_matrix<double> lacking(4, 4, {0, 1, 2, 3, 4}, {1, 1, 2, 3}, {9, 3e8, -5e8, 7e8});
    const qs::dirichlet_plan plan(lacking, {0});
    CHECK(qs::at(plan.matrix(), 0, 0) == -5e8);
}

TEST_CASE("the same unknowns cannot be fixed twice in place, but others can", "[assembly]") {
    auto A = rod_of_three(1);
    doubles b(3);
    qs::apply_dirichlet(A, b, {0}, {30});
    qs::apply_dirichlet(A, b, {2}, {10});
    CHECK(b == doubles{30, 40, 10});
    doubles second(3);
    CHECK_ERROR(std::invalid_argument, "as if they were fixed before",
                qs::apply_dirichlet(A, second, {0, 2}, {30, 10}));
    CHECK(second == doubles(3));

    // A is now diagonal, as a lumped mass matrix on the pattern of K is.
    qs::dirichlet_plan(A, {0}).lift(second, {4});
    CHECK(second == doubles{4, 0, 0});
}

TEST_CASE("a Dirichlet plan takes new values", "[assembly]") {
    qs::dirichlet_plan plan(rod_of_three(1), {0, 2});
    const double* const values = plan.matrix().values().data();
    plan.update_values(rod_of_three(4));
    CHECK(plan.matrix().values().data() == values);
    CHECK_ERROR(std::invalid_argument, "pattern differs in row 0",
                plan.update_values(qs::csr_matrix<double>(3, 3)));
    CHECK_ERROR(std::invalid_argument, "for 2 x 2", plan.update_values(qs::csr_matrix<double>(2, 2)));
    doubles b(3);
    plan.lift(b, {30, 10});
    CHECK(qs::to_dense(plan.matrix(), qs::row_major) == doubles{4, 0, 0, 0, 8, 0, 0, 0, 4});
    CHECK(b == doubles{120, 160, 40});
}
