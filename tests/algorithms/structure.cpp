#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/places.hpp"
#include "support/threads.hpp"

#include <quadsparse/quadsparse.hpp>

namespace {

test::sample whole_sample(std::size_t rows, std::size_t cols, std::size_t entries, unsigned seed) {
    return test::with_whole_values(test::random_matrix(rows, cols, entries, test::values::distinct, seed));
}

/// Checks make(policy) on one thread and on three.
template <class Make>
void check_result(std::size_t rows, std::size_t cols, const test::placed_values& expected, const Make& make) {
    for (const int threads : {1, 3}) {
        const test::thread_watch watch(true);
        CHECK(test::holds(make(qs::parallel(threads)), test::from_places(rows, cols, expected)));
        CHECK(watch.reached(threads));
    }
}

test::placed_values places_of(const test::sample& s, std::size_t down = 0, std::size_t across = 0,
                              test::placed_values all = {}) {
    for (const test::entry& e : s.entries) {
        all[{e.row + down, e.col + across}] = e.value.real();
    }
    return all;
}

} // namespace

TEST_CASE("a masked product is the product at the mask's places", "[structure]") {
    // A narrow one has a sum for each column, a wide one searched, and the frame has rows far longer than the
    // mask's.
    for (const test::sample& b : {whole_sample(90, 70, 900, 1), whole_sample(90, 900'000, 900, 1),
                                  test::with_whole_values(test::frame(90, 1200))}) {
        const test::sample a = whole_sample(60, 90, 700, 2);
        test::placed_values product;
        for (const test::entry& left : a.entries) {
            for (const test::entry& right : b.entries) {
                if (left.col == right.row && (left.row * 7 + right.col) % (b.cols / 30 % 97 + 1) == 0) {
                    product[{left.row, right.col}] += left.value.real() * right.value.real();
                }
            }
        }
        qs::coo_matrix<float> M(a.rows, b.cols + 1);
        for (const auto& [place, value] : product) {
            M.add(place.first, place.second, 0);
            M.add(place.first, b.cols, 0);
        }
        test::sample wider = b;
        ++wider.cols;
        check_result(a.rows, wider.cols, product, [&](auto policy) {
            return qs::masked_multiply(policy, M, test::csr_of(a), test::csr_of(wider));
        });
    }
    const qs::csr_matrix<double> A(2, 3);
    CHECK_ERROR(std::invalid_argument, "but M is 2 x 3", qs::masked_multiply(A, A, qs::transposed(A)));
}

TEST_CASE("what a masked product leaves out reaches no later row", "[structure]") {
    using matrix_type = qs::csr_matrix<double>;
    const matrix_type A(3, 2, {0, 1, 2, 3}, {0, 1, 1}, {1, 2, 3});
    const matrix_type B(2, 3, {0, 3, 4}, {0, 1, 2, 1}, {5, std::nan(""), 7, 10});
    const matrix_type M(3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 1});
    CHECK(qs::masked_multiply(M, A, B) == matrix_type(3, 3, {0, 1, 2, 2}, {0, 1}, {5, 20}));
}

TEMPLATE_TEST_CASE("a sampled product has a dot product at each place", "[structure]", float,
                   std::complex<double>) {
    const test::sample s = test::every_length(test::values::distinct);
    for (const std::size_t width : {0U, 1U, 7U, 64U, 70U}) {
        const auto element = [](std::size_t k) {
            return test::value_as<TestType>(
                {static_cast<double>(k * 5 % 11) - 5, static_cast<double>(k % 3)});
        };
        std::vector<TestType> data(std::max(s.rows, s.cols) * width);
        std::ranges::generate(data, [&, k = std::size_t{0}]() mutable { return element(k++); });
        const qs::dense_view X(data.data(), s.rows, width, qs::row_major);
        const qs::dense_view Y(data.data(), s.cols, width, qs::col_major);
        test::placed_values dots;
        for (const test::entry& e : s.entries) {
            std::complex<double>& dot = dots[{e.row, e.col}];
            for (std::size_t k = 0; k < width; ++k) {
                dot += static_cast<std::complex<double>>(X(e.row, k) * Y(e.col, k));
            }
        }
        auto C = test::csr_of<TestType>(s);
        const test::thread_watch watch(true);
        qs::sampled_multiply(qs::parallel(3), X, Y, C);
        CHECK(test::holds(C, test::from_places(s.rows, s.cols, dots)));
        CHECK((width == 0 || watch.reached(3)));
        CHECK_ERROR(std::invalid_argument, "but C is", qs::sampled_multiply(Y, X, C));
    }
}

TEST_CASE("select takes rows and columns in any order, with repeats", "[structure]") {
    const test::sample s = test::with_whole_values(test::every_length(test::values::distinct));
    const auto A = test::csr_of(s);
    std::mt19937 engine(1);
    std::vector<std::size_t> rows(200);
    std::vector<short> cols(150);
    std::ranges::generate(rows, [&] { return engine() % s.rows; });
    std::ranges::generate(cols, [&] { return static_cast<short>(engine() % s.cols); });
    test::placed_values whole;
    test::placed_values part;
    for (const test::entry& e : s.entries) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t j = 0; rows[i] == e.row && j < cols.size(); ++j) {
                whole[{i, e.col}] = e.value.real();
                if (std::cmp_equal(cols[j], e.col)) {
                    part[{i, j}] = e.value.real();
                }
            }
        }
    }
    check_result(rows.size(), s.cols, whole,
                 [&](auto policy) { return qs::select(policy, A, rows, qs::all); });
    check_result(rows.size(), cols.size(), part,
                 [&](auto policy) { return qs::select(policy, A, rows, cols); });
    CHECK(qs::select(A, qs::all, qs::all) == A);
    CHECK(qs::select(A, std::vector<int>{}, std::vector<int>{}) == qs::csr_matrix<double>(0, 0));
    CHECK(qs::select(A, qs::all, std::vector<int>{}).nnz() == 0);
    CHECK_ERROR(std::out_of_range, "there is no column -1", qs::select(A, {0}, {-1}));
}

TEST_CASE("matrices are stacked, and joined from a grid", "[structure]") {
    const test::sample a = whole_sample(30, 20, 100, 1);
    const test::sample b = whole_sample(30, 9, 60, 2);
    const test::sample c = whole_sample(7, 9, 20, 3);
    const auto A = test::csr_of(a);
    const auto B = test::coo_of<double>(b, true);
    const auto C = qs::to_csr<std::int64_t>(test::csr_of(c));
    check_result(37, 9, places_of(c, 30, 0, places_of(b)),
                 [&](auto policy) { return qs::stack_rows(policy, B, qs::csr_matrix<double>(0, 9), C); });
    check_result(30, 49, places_of(a, 0, 29, places_of(b, 0, 20, places_of(a))),
                 [&](auto policy) { return qs::stack_cols(policy, A, B, A); });
    check_result(37, 29, places_of(c, 30, 20, places_of(b, 0, 20, places_of(a))),
                 [&](auto policy) { return qs::from_blocks(policy, {{A, B}, {{}, test::csr_of(c)}}); });
    CHECK(qs::stack_rows(A) == A);
    CHECK_ERROR(std::invalid_argument, "stack_rows: block (1, 0) is 30 x 9, but those before it need 30 x 20",
                qs::stack_rows(A, B));
    CHECK_ERROR(std::invalid_argument, "column 1 of the grid is empty", qs::from_blocks({{A, {}}, {A, {}}}));
    const qs::csr_matrix<double, std::int8_t> narrow(100, 100);
    CHECK_ERROR(std::overflow_error, "200", qs::stack_cols(narrow, narrow));
    CHECK_ERROR(std::overflow_error, "10000", qs::kronecker(narrow, narrow));
}

TEST_CASE("entries multiply place by place, and each by each", "[structure]") {
    const test::sample a = whole_sample(30, 20, 250, 1);
    for (const test::sample& b : {a, whole_sample(30, 20, 90, 2)}) {
        test::placed_values common;
        test::placed_values each;
        for (const test::entry& left : a.entries) {
            for (const test::entry& right : b.entries) {
                const double value = left.value.real() * right.value.real();
                each[{left.row * 30 + right.row, left.col * 20 + right.col}] = value;
                if (left.row == right.row && left.col == right.col) {
                    common[{left.row, left.col}] = value;
                }
            }
        }
        check_result(30, 20, common, [&](auto policy) {
            return qs::multiply_elements(policy, test::csr_of(a), test::csr_of(b));
        });
        check_result(900, 400, each,
                     [&](auto policy) { return qs::kronecker(policy, test::csr_of(a), test::csr_of(b)); });
    }
    CHECK_ERROR(std::invalid_argument, "but B is 1 x 1",
                qs::multiply_elements(test::csr_of(a), qs::identity<double>(1)));
}

TEST_CASE("a range of rows is a matrix that sees its owner's values", "[structure]") {
    auto A = test::csr_of(whole_sample(4000, 300, 60'000, 1));
    const auto R = qs::row_range(A, 2500, 1400);
    std::ranges::transform(A.values(), A.values().begin(), [](double value) { return 2 * value; });
    const auto B = qs::to_block(A, 2500, 0, 1400, 300);
    CHECK((R == B && R.nnz() == B.nnz() && qs::at(R, 3, B.row(3).columns[0]) == B.row(3).values[0]));
    CHECK(qs::norm(R, qs::matrix_norm::one) == qs::norm(B, qs::matrix_norm::one));
    CHECK(std::ranges::distance(qs::entries(R)) == B.nnz());
    for (const std::size_t width : {1U, 20U}) {
        const auto product = [&](const auto& M) {
            const std::vector<double> x(static_cast<std::size_t>(M.cols()) * width, 1);
            std::vector<double> y(static_cast<std::size_t>(M.rows()) * width);
            THREADED(qs::multiply(qs::parallel(2), M,
                                  qs::dense_view(x.data(), M.cols(), width, qs::row_major),
                                  qs::dense_view(y.data(), M.rows(), width, qs::row_major)));
            return y;
        };
        CHECK(product(R) == product(B));
        CHECK(product(qs::transposed(R)) == product(qs::transposed(B)));
    }
    CHECK(qs::row_range(A, 4000, 0).nnz() == 0);
    CHECK_ERROR(std::out_of_range, "no 2 rows from row 3999", qs::row_range(A, 3999, 2));
}

TEST_CASE("threads assemble the bits of a loop, or change nothing", "[structure]") {
    constexpr std::size_t side = 6;
    std::mt19937 engine(1);
    std::vector<int> indices(side * 3000);
    for (std::size_t k = 0; k < indices.size(); ++k) {
        indices[k] = k % 97 == 0  ? -1
                     : k % 2 == 1 ? indices[k - 1] + 1
                                  : static_cast<int>(k / 60 + engine() % 20);
    }
    const auto fill = [](std::size_t element, qs::dense_view<double> block) {
        for (std::size_t k = 0; k < side * side; ++k) {
            block(k / side, k % side) += 1 / static_cast<double>(element + k + 1);
        }
    };
    const auto loop = [&](auto& A) {
        for (std::size_t element = 0; element < indices.size() / side; ++element) {
            std::array<double, side * side> block{};
            fill(element, {block.data(), side, side, qs::row_major});
            qs::add_block(A, std::span(indices).subspan(element * side, side), block);
        }
    };
    qs::coo_matrix<double> coo(400, 400);
    loop(coo);
    const auto expected = qs::to_csr(coo);
    auto A = qs::add(0, expected, 0, expected);
    loop(A);
    CHECK(A == expected);
    std::ranges::fill(A.values(), 0.0);
    THREADED(qs::add_blocks(qs::parallel(3), A, indices, side, fill));
    CHECK(A == expected);
    indices.back() = 399;
    CHECK_ERROR(std::invalid_argument, "is not in the pattern",
                qs::add_blocks(qs::parallel(3), A, indices, side, fill));
    CHECK(A == expected);
}

TEST_CASE("select takes a mask of bool", "[structure]") {
    const auto A = test::csr_of(test::random_matrix(3, 4, 9, test::values::distinct));
    const auto expected = qs::select(A, {0, 2}, {1, 2});
    CHECK(qs::select(A, std::vector{true, false, true}, std::array{false, true, true, false}) == expected);
    CHECK(qs::select(A, {true, false, true}, {1, 2}) == expected);
    CHECK(qs::select(A, std::vector<bool>(3), qs::all).rows() == 0);
    CHECK_ERROR(std::invalid_argument, "the mask has 2 elements, but the matrix has 3 rows",
                qs::select(A, std::vector{true, true}, qs::all));
}

TEST_CASE("select reads a row once, however often it is picked", "[structure]") {
    // Reading the hub each time would take 4e10 steps.
    constexpr int size = 200'000;
    qs::coo_matrix<double> star(size, size);
    for (int leaf = 1; leaf < size; ++leaf) {
        star.add(0, leaf, leaf);
    }
    const auto S = qs::select(qs::to_csr(star), std::vector<int>(size, 0), {7, 0, 5});
    CHECK(S.nnz() == 2 * size);
    CHECK((qs::at(S, size - 1, 0) == 7 && qs::at(S, size - 1, 2) == 5));
}
