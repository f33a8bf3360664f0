#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/io/write_spy_svg.hpp>

#include <sstream>

namespace {

template <class Matrix>
std::string svg_of(const Matrix& A, const std::string& title = "") {
    std::ostringstream svg;
    qs::write_spy_svg(svg, A, {.title = title});
    return svg.str();
}

} // namespace

TEST_CASE("a small matrix is drawn entry by entry, in every format", "[spy]") {
    test::forms<double>({"", 3, 4, {{0, 1, 1}, {0, 2, 1}, {2, 3, 1}}})
        .for_each(
            [](const std::string&, const auto& A) { CHECK(test::contains(svg_of(A), "d='M1 0h2M3 2h1'")); });
    CHECK(test::contains(svg_of(qs::csr_matrix<double>()), "0 x 0, 0 entries"));
    CHECK(test::contains(
        svg_of(qs::coo_matrix<double, std::int64_t>(INT64_MAX, INT64_MAX, {INT64_MAX - 1}, {0}, {1})),
        "d='M0 319h1'"));
}

TEST_CASE("the legend names the encodings of the leaves", "[spy]") {
    const std::string svg = svg_of(qs::to_qcsr(test::csr_of(test::grid(130, test::values::distinct))));
    CHECK(test::contains(svg, ">diagonals</text>"));
    CHECK(!test::contains(svg, "column order"));
    CHECK(test::contains(svg, "darker is denser"));
}

TEST_CASE("the axes have round ticks, and the leaves can be left out", "[spy]") {
    std::ostringstream svg;
    qs::write_spy_svg(svg, qs::to_qcsr(test::csr_of(test::grid(130, test::values::distinct))),
                      {.leaves = false});
    CHECK(test::contains(svg.str(), "text-anchor='end'>15000</text>"));
    CHECK(test::contains(svg.str(), "text-anchor='middle'>5000</text>"));
    CHECK(!test::contains(svg.str(), "leaves"));
}

TEST_CASE("a title stays text", "[spy]") {
    const std::string svg =
        svg_of(qs::csr_matrix<double>(1, 1), "</text><script>&\x01\xFF\xC3\xA9\xED\xA0\x80");
    CHECK(test::contains(
        svg, ">&lt;/text&gt;&lt;script&gt;&amp;&#xFFFD;&#xFFFD;\xC3\xA9&#xFFFD;&#xFFFD;&#xFFFD;</text>"));
}

TEST_CASE("the worst picture stays under 2 MB", "[spy]") {
    // Every cell differs in shade from its neighbours.
    qs::coo_matrix<double> coo(640, 640);
    for (int cell = 0; cell < 320 * 320; ++cell) {
        for (int k = 0; k <= cell % 2; ++k) {
            coo.add(cell / 320 * 2, cell % 320 * 2 + k, 1);
        }
    }
    for (const int leaf_size : {2, 10}) {
        CHECK(svg_of(qs::to_qcsr(coo, {.leaf_size = leaf_size}), std::string(1'000'000, '\1')).size() <
              2'000'000);
    }
}
