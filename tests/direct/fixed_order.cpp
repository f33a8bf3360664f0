#include "direct/check_factor.hpp"

TEST_CASE("ldl keeps its order until a pivot fails, in a very sparse factor and in strips", "[fixed order]") {
    for (const std::size_t axes : {1U, 3U}) {
        const std::size_t side = axes == 1 ? 40 : 6;
        test::sample s = test::diffusion(side, axes, {.shift = -0.7});
        qs::ldl F(test::csr_of(s));
        CHECK(!test::has_fronts(F));
        test::check_factor(F, s);
        s = test::diffusion(side, axes, {.shift = -2 * static_cast<double>(axes)});
        F.update_values(test::csr_of(s));
        CHECK(test::has_fronts(F));
        test::check_factor(F, s);
        CHECK(std::cmp_equal(F.inertia().negative, s.rows / 2));
    }
}

TEST_CASE("a very sparse factor bears pivots whose inverses overflow", "[fixed order]") {
    const test::sample s = test::diffusion(30, 1);
    const auto tiny = test::csr_of(test::scaled(s, 1e-310));
    const double expected = std::log(31.0) + 30 * std::log(1e-310);
    qs::cholesky F(test::csr_of(s));
    F.update_values(tiny);
    CHECK(std::abs(F.log_determinant() - expected) < 1e-6);
    CHECK(std::abs(qs::ldl(tiny, {.pivot_signs = std::vector<int>(30, 1)}).log_determinant() - expected) <
          1e-6);
}

TEST_CASE("pivots that grow with no cancellation still give a stable solve", "[fixed order]") {
    for (const double diagonal : {1e-9, 1e-13, 1e-20, 1e-40, 1e-100}) {
        INFO(diagonal);
        test::sample s = test::diffusion(40, 1);
        for (test::entry& e : s.entries) {
            e.value = e.row != e.col ? e.value : e.row % 2 == 0 ? diagonal : 0.7;
        }
        const qs::ldl F(test::csr_of(s));
        test::check_factor(F, s);
        CHECK(F.inertia().negative == 20);
    }
}

TEMPLATE_TEST_CASE("from its second values on, a very sparse factor follows a list of its sums",
                   "[fixed order]", VALUE_TYPES) {
    const auto check_updates = [](auto F, test::sample s) {
        const std::size_t first_bytes = F.bytes();
        for (const double factor : {1.5, -0.25}) {
            for (test::entry& e : s.entries) {
                e.value *=
                    e.row == e.col ? 1.25 : factor * (1 - 0.1 * static_cast<double>((e.row + e.col) % 5)) / 2;
            }
            F.update_values(test::csr_of<TestType>(s));
            test::check_factor(F, s);
        }
        return F.bytes() > first_bytes + 4 * s.rows;
    };
    for (unsigned seed = 0; seed < 12; ++seed) {
        INFO("seed " << seed);
        // The larger ones take several windows of the list, and end in rows that are too long for it.
        const std::size_t rows = seed < 10 ? 5 + 4 * seed : 1500;
        test::sample links = test::random_matrix(rows, rows, rows / 3, test::values::distinct, seed);
        for (const test::entry& e :
             test::random_matrix(rows / 60 + 2, rows / 60 + 2, rows / 6, test::values::distinct, seed)
                 .entries) {
            links.entries.push_back({e.row + 1, e.col, e.value});
        }
        test::sample s = test::dominant(links);
        CHECK(check_updates(qs::lu(test::csr_of<TestType>(s)), s));
        s = test::dominant(links, true);
        CHECK(check_updates(qs::cholesky(test::csr_of<TestType>(s)), s));
        for (test::entry& e : s.entries) {
            e.value *= e.row == e.col && e.row % 3 == 0 ? -1 : 1;
        }
        CHECK(check_updates(qs::ldl(test::csr_of<TestType>(s)), s));
        for (test::entry& e : s.entries) {
            e.value = e.row < e.col ? std::conj(e.value) : e.value;
        }
        CHECK(check_updates(qs::ldl(test::csr_of<TestType>(s)), s));
    }
}
