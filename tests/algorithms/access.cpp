#include "support/catch.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/algorithms/structure/entry_range.hpp>
#include <quadsparse/algorithms/structure/extract.hpp>
#include <quadsparse/io/print.hpp>

#include <sstream>

namespace {

template <class Matrix>
concept iterable = requires(Matrix&& A) { qs::entries(std::forward<Matrix>(A)); };

static_assert(iterable<qs::csr_matrix<double>&> && !iterable<qs::csr_matrix<double>>);
static_assert(std::ranges::forward_range<decltype(qs::entries(qs::csr_view<double>()))>);

template <class Matrix>
std::string printed(const Matrix& A) {
    std::ostringstream text;
    text << A;
    return text.str();
}

} // namespace

TEST_CASE("every format gives its elements, entries, diagonal and dense copy", "[access]") {
    for (const test::sample& s :
         {test::blocks(6, test::values::symmetric), test::random_matrix(9, 23, 40, test::values::distinct),
          test::sample{"", 2, 2, {}}}) {
        std::vector<double> dense(s.rows * s.cols);
        for (const test::entry& e : s.entries) {
            dense[e.row * s.cols + e.col] = e.value.real();
        }
        const test::forms<double> all(s);
        all.for_each([&](const std::string& form, const auto& A) {
            INFO(form);
            CHECK(qs::to_dense(A, qs::row_major) == dense);
            CHECK((A == all.shuffled));
            std::vector<double> by_element;
            by_element.reserve(dense.size());
            for (std::size_t k = 0; k < dense.size(); ++k) {
                by_element.push_back(k % 2 == 0 ? qs::at(A, k / s.cols, k % s.cols)
                                                : qs::at(qs::transposed(A), k % s.cols, k / s.cols));
            }
            CHECK(by_element == dense);
            CHECK(qs::diagonal(A).back() == dense[(std::min(s.rows, s.cols) - 1) * (s.cols + 1)]);
            test::placed_values listed;
            for (const auto [row, col, value] : qs::entries(A)) {
                listed[{row, col}] += value;
            }
            CHECK(test::holds(all.csr, test::from_places(s.rows, s.cols, listed)));
            CHECK_ERROR(std::out_of_range, "outside", qs::at(A, 0, s.cols));
        });
    }
}

TEST_CASE("duplicates count as their sum, and a stored zero as an entry", "[access]") {
    const qs::coo_matrix<double> coo(1, 2, {0, 0}, {1, 1}, {1, 2});
    CHECK(qs::at(coo, 0, 1) == 3);
    CHECK(coo == qs::csr_matrix<double>(1, 2, {0, 1}, {1}, {3}));
    CHECK(coo != qs::csr_matrix<double>(1, 2, {0, 2}, {0, 1}, {0, 3}));
    CHECK(coo != qs::csr_matrix<double>(1, 3, {0, 1}, {1}, {3}));
}

TEST_CASE("a row's values are writable", "[access]") {
    qs::csr_matrix<double> A(2, 3, {0, 1, 3}, {0, 1, 2}, {1, 2, 3});
    A.row(1).values[0] = 7;
    CHECK(A.view().row(1).columns[0] == 1);
    CHECK(A.values()[1] == 7);
    CHECK_ERROR(std::out_of_range, "no row 2", A.row(2));
}

TEST_CASE("blocks, triangles and pruning keep exactly the entries asked for", "[access]") {
    for (const test::sample& original : test::varied_samples()) {
        const test::sample s = test::with_whole_values(original);
        const auto A = test::csr_of(s);
        using test::entry;
        const test::thread_watch watch(/*eager=*/true);
        CHECK(test::holds(qs::pruned(A), test::only(s, [](const entry& e) { return e.value.real() != 0; })));
        CHECK(test::holds(qs::pruned(qs::parallel(3), A, 2.0),
                          test::only(s, [](const entry& e) { return std::abs(e.value.real()) > 2; })));
        CHECK((watch.reached(3) || s.rows < 3));
        CHECK(test::holds(qs::to_triangle(A, qs::triangle::lower),
                          test::only(s, [](const entry& e) { return e.col <= e.row; })));
        CHECK(test::holds(qs::to_triangle(A, qs::triangle::upper, 1),
                          test::only(s, [](const entry& e) { return e.col > e.row; })));
        test::sample block{"", s.rows / 2, s.cols / 2, {}};
        for (const entry& e : s.entries) {
            if (e.row - s.rows / 3 < block.rows && e.col - s.cols / 4 < block.cols) {
                block.entries.push_back({e.row - s.rows / 3, e.col - s.cols / 4, e.value});
            }
        }
        CHECK(test::holds(qs::to_block(A, s.rows / 3, s.cols / 4, block.rows, block.cols), block));
        CHECK_ERROR(std::out_of_range, "to_block", qs::to_block(A, 1, 0, s.rows, 0));
    }
    CHECK(qs::pruned(qs::coo_matrix<double>(1, 1, {0}, {0}, {std::nan("")}), 1.0).nnz() == 1);
}

TEST_CASE("another value type rounds, but loses nothing else", "[access]") {
    const auto one = [](auto value) { return qs::csr_matrix<decltype(value)>(1, 1, {0, 1}, {0}, {value}); };
    CHECK(qs::to_value_type<float>(one(0.1)) == one(0.1F));
    CHECK(qs::to_value_type<std::complex<double>>(one(3)) == one(std::complex(3.0, 0.0)));
    CHECK_ERROR(std::overflow_error, "(0, 0)", qs::to_value_type<float>(one(1e300)));
    CHECK_ERROR(std::overflow_error, "(0, 0)", qs::to_value_type<int>(one(0.5)));
    CHECK_ERROR(std::overflow_error, "(0, 0)", qs::to_value_type<double>(one(std::complex(1.0, 1.0))));
    CHECK_ERROR(std::overflow_error, "(0, 0)", qs::to_value_type<float>(one(std::complex(1.0, 1e-60))));
    CHECK(qs::to_value_type<float>(one(3.4028235e38)) == one(std::numeric_limits<float>::max()));
}

TEST_CASE("a small matrix prints as a grid, and a large one as its ends", "[access]") {
    const auto A = test::csr_of({"", 2, 3, {{0, 0, 1.5}, {1, 2, -2}}});
    CHECK(printed(A) == "2 x 3, 2 entries\n  1.5    .    .\n    .    .   -2\n");
    CHECK(printed(qs::transposed(A)).starts_with("3 x 2"));
    const std::string large = printed(test::csr_of(test::frame(100, 100)));
    CHECK(std::ranges::count(large, '\n') == 22);
    CHECK(test::contains(large, "  ...\n  (99, 90)  "));
}
