// That each encoding and coding is really used on the samples which the product tests run through it.

#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/algorithms/multiply.hpp>

namespace {

using test::values;
using encoding = qs::leaf_encoding;
using coding = qs::value_coding;

template <class Kind>
double share(const test::sample& s, const qs::qcsr_options& options, Kind kind) {
    return static_cast<double>(qs::to_qcsr(test::csr_of(s), options).statistics().of(kind).entries) /
           static_cast<double>(s.entries.size());
}

/// The share of the entries that lie in the pairs of lane tiles.
template <class Value = double>
double paired_share(const test::sample& s, const qs::qcsr_options& options = {}) {
    const auto Q = qs::to_qcsr(test::csr_of<Value>(s), options);
    const auto& storage = qs::detail::qcsr_access::storage(Q);
    std::size_t paired = 0;
    for (const qs::detail::run& r : storage.runs) {
        qs::detail::walk_places(storage, r, [&](const auto& tile) {
            if constexpr (requires { tile.pairs; }) {
                paired += 2 * tile.pairs * tile.height;
            }
        });
    }
    return static_cast<double>(paired) / static_cast<double>(s.entries.size());
}

} // namespace

TEST_CASE("the builder picks the encoding that suits the structure", "[leaves]") {
    CHECK(share(test::every_length(values::distinct), {}, encoding::slices) == 1);
    CHECK(share(test::grid(130, values::distinct), {}, encoding::diagonals) > 0.85);
    CHECK(share(test::blocks(24, values::distinct), {}, encoding::row_groups) > 0.9);
    CHECK(share(test::random_matrix(30'000, 1'000'000, 60'000, values::distinct), {},
                encoding::column_order) == 1);
    CHECK(share(test::random_matrix(30'000, 30'000, 60'000, values::distinct), {}, encoding::column_order) ==
          0);
}

TEST_CASE("short row groups of both heights lie side by side", "[leaves]") {
    const auto Q = qs::to_qcsr(test::csr_of(test::short_groups(values::distinct)));
    std::array<std::int64_t, 4> by_depth{};
    for (const qs::detail::run& r : qs::detail::qcsr_access::storage(Q).runs) {
        by_depth.at(qs::detail::run_shapes.at(r.shape).height / qs::detail::tile_height) += r.entries;
    }
    CHECK(by_depth[2] > Q.nnz() / 3);
    CHECK(by_depth[3] > Q.nnz() / 4);
    CHECK(share(test::short_groups(values::constant), {}, coding::constant) == 1);
}

TEST_CASE("neighbouring columns are paired, where a leaf of real values has many", "[leaves]") {
    for (const values kind : {values::distinct, values::constant, values::float_exact}) {
        CHECK(paired_share(test::paired_columns(kind)) > 0.6);
    }
    CHECK(paired_share(test::paired_columns(values::few), {.coding = coding::table}) > 0.6);
    CHECK(paired_share<float>(test::paired_columns(values::distinct)) > 0.6);
    CHECK(paired_share(test::paired_groups()) > 0.5);
    CHECK(paired_share<std::complex<double>>(test::paired_columns(values::distinct)) == 0);
    CHECK(paired_share(test::random_matrix(900, 900, 40'000, values::distinct)) == 0);
}

TEST_CASE("a band clears only the rows that no run opens, where those are few", "[leaves]") {
    const auto unopened = [](const test::sample& s) {
        const auto Q = qs::to_qcsr(test::csr_of(s));
        const qs::detail::band& first = qs::detail::qcsr_access::storage(Q).bands[0];
        return first.lists_unopened ? std::int64_t{first.unopened} : -1;
    };
    CHECK(unopened(test::short_groups(values::distinct)) == 12);
    CHECK(unopened(test::every_length(values::distinct)) == 9);
    CHECK(unopened(test::grid(130, values::distinct)) == 0);
    CHECK(unopened(test::random_matrix(150, 150, 50, values::distinct)) == -1);
}

TEST_CASE("an encoding can be forced", "[leaves]") {
    const test::sample s = test::blocks(24, values::distinct);
    for (const encoding forced : {encoding::csr, encoding::slices, encoding::column_order}) {
        CHECK(share(s, {.encoding = forced}, forced) == 1);
    }
    CHECK(share(s, {.encoding = encoding::row_groups}, encoding::row_groups) > 0.9);
    CHECK(share(test::grid(21, values::distinct), {.encoding = encoding::diagonals}, encoding::diagonals) >
          0.6);
}

TEST_CASE("the builder picks the coding that suits the values", "[leaves]") {
    CHECK(share(test::grid(130, values::distinct), {}, coding::plain) == 1);
    CHECK(share(test::every_length(values::constant), {}, coding::constant) == 1);
    CHECK(share(test::every_length(values::float_exact), {}, coding::narrow) == 1);
    CHECK(share(test::grid(170, values::per_diagonal), {}, coding::per_diagonal) > 0.6);
    CHECK(share(test::grid(50, values::per_diagonal), {}, coding::per_diagonal) == 0);
    CHECK(share(test::grid(50, values::per_diagonal), {.coding = coding::per_diagonal},
                coding::per_diagonal) > 0.6);
    CHECK(share(test::every_length(values::few), {.coding = coding::table}, coding::table) > 0.8);
    CHECK(share(test::every_length(values::constant), {.coding = coding::plain}, coding::plain) == 1);
    CHECK(share(test::every_length(values::constant), {.updatable = true}, coding::plain) == 1);
}

TEST_CASE("a table holds 256 values and no more", "[leaves]") {
    const qs::qcsr_options forced{.leaf_size = 5000, .coding = coding::table};
    for (const std::size_t distinct : {256U, 257U}) {
        test::sample s = test::frame(5000, 1);
        for (test::entry& e : s.entries) {
            e.value = 0.1 * static_cast<double>(e.row % distinct);
        }
        CHECK(share(s, forced, coding::table) == (distinct == 256 ? 1 : 0));
        CHECK(test::holds(qs::to_csr(qs::to_qcsr(test::csr_of(s), forced)), s));
    }
}

TEST_CASE("one triangle is stored only if the other has the same bits", "[leaves]") {
    const qs::qcsr_options options{.symmetry = qs::symmetric_storage::one_triangle};
    qs::csr_matrix<double> A = test::csr_of(test::blocks(600, values::symmetric));
    const auto Q = qs::to_qcsr(A, options);
    CHECK(Q.statistics().one_triangle);
    CHECK(Q.nnz() == A.nnz());
    CHECK(Q.statistics().of(encoding::automatic).entries == A.nnz());
    CHECK(Q.bytes() < A.bytes() / 2);
    A.values()[1] = std::nextafter(A.values()[1], 2.0);
    CHECK(!qs::to_qcsr(A, options).statistics().one_triangle);
    for (const test::sample& s :
         {test::sample{"signed zeros", 2, 2, {{0, 1, 0.0}, {1, 0, -0.0}}},
          test::sample{"upper only", 2, 2, {{0, 1, 0.0}}}, test::sample{"lower only", 2, 2, {{1, 0, 0.0}}}}) {
        CHECK(!qs::to_qcsr(test::csr_of(s), options).statistics().one_triangle);
    }
}

TEST_CASE("the statistics account for the bytes, which are fewer than CSR's", "[leaves]") {
    for (const values kind : {values::distinct, values::constant, values::float_exact}) {
        const auto A = test::csr_of(test::every_length(kind));
        const auto Q = qs::to_qcsr(A);
        CHECK(Q.bytes() < A.bytes());
        CHECK(Q.bytes() - Q.statistics().of(coding::automatic).bytes < 500);
    }
}

TEST_CASE("a matrix that outgrows the caches gets a table, or one triangle, by itself", "[leaves]") {
    constexpr int size = 170'000;
    constexpr int reach = 6;
    for (const bool few_values : {true, false}) {
        qs::coo_matrix<double> band(size, size);
        std::vector<double> x(size);
        std::vector<double> expected(size);
        std::ranges::generate(x, [i = 0]() mutable { return ++i % 7; });
        for (int row = 0; row < size; ++row) {
            for (int col = std::max(0, row - reach); col < std::min(size, row + reach + 1); ++col) {
                // Too long for a float, but short enough to sum exactly.
                const double value = 0x1p30 + (few_values ? (row + col) % 11 : row + col);
                band.add(row, col, value);
                expected[static_cast<std::size_t>(row)] += value * x[static_cast<std::size_t>(col)];
            }
        }
        const auto Q = qs::to_qcsr(band);
        CHECK(Q.statistics().one_triangle == !few_values);
        CHECK((Q.statistics().of(coding::table).entries > Q.nnz() * 9 / 10) == few_values);
        std::vector<double> y(size);
        THREADED(qs::multiply(qs::parallel(3), Q, x, y));
        CHECK((y == expected));
    }
}
