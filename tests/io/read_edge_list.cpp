#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/io/read_edge_list.hpp>

#include <sstream>

namespace {

/// The size, and then each edge.
std::string edges_in(const std::string& text, const qs::edge_list_options& options = {}) {
    std::istringstream file(text);
    const qs::coo_matrix<double> G = qs::read_edge_list(file, options);
    std::ostringstream listed;
    listed << G.rows();
    qs::detail::for_each_stored(G, [&](std::size_t row, std::size_t col, double weight) {
        listed << ' ' << row << '>' << col << '=' << weight;
    });
    return listed.str();
}

} // namespace

TEST_CASE("an edge list reads the same however it was saved", "[edge_list]") {
    for (const char* text :
         {"0 2\n3 1\n", "# SNAP\n# From\tTo\n0\t2\r\n3\t1",
          "% asym unweighted\n% 2 4 4\n 0  2 \n\n3 1 # last\n", "\xEF\xBB\xBFsource,target\r0,2\r3,1\r",
          "sep=;\nFrom node;To node\n0;2;\n;;\n3; 1;\n", "\"a\",\"b\"\n\"0\",\"2\"\n\" 3\",\"1\"\n",
          ",source,target\n0,0,2\n1,3,1\n", "0.0 2.0\n3e0 +1\n", "node 1\tnode 2\n0\t2\n3\t1\n",
          "0 , 2\n3 , 1\n", "Target;Source\n2;0\n1;3\n", "'0' '2'\n'3' '1'\n"}) {
        INFO(text);
        CHECK(edges_in(text) == "4 0>2=1 3>1=1");
    }
    for (const char* text : {"0 2 0.5\n3 1 -2\n", "0;2;0,5\n3;1;-2\n", "weight,from,to\n0.5,0,2\n-2,3,1\n",
                             "0\t2\t0,500\n3\t1\t-2,0\n", "a,b,w\n0,2,\"0,5\"\n3,1,-2.0D0,\n"}) {
        INFO(text);
        CHECK(edges_in(text) == "4 0>2=0.5 3>1=-2");
    }
    CHECK(edges_in("") == "0");
    CHECK(edges_in("# nothing\nsource target\n") == "0");
}

TEST_CASE("what is ambiguous in an edge list names its option", "[edge_list]") {
    CHECK_ERROR(qs::parse_error,
                ":1: unexpected \"99\" after the weight; skip such columns with {.ignore_further_columns",
                edges_in("0 1 2 99\n"));
    CHECK(edges_in("0 1 2 99\n", {.ignore_further_columns = true}) == "2 0>1=2");
    CHECK_ERROR(qs::parse_error, ":2: the weight is missing", edges_in("0 1 2\n1 0\n"));
    CHECK_ERROR(qs::parse_error, ":2: unexpected \"5\" after the two ids",
                edges_in("0 1\n1 0 5\n", {.ignore_further_columns = true}));
    CHECK_ERROR(qs::parse_error, "no weight, pass {.ignore_weights", edges_in("0,1,friend\n"));
    CHECK(edges_in("0,1,friend\n1,0\n", {.ignore_weights = true}) == "2 0>1=1 1>0=1");
    CHECK_ERROR(qs::parse_error, "may mean thousands", edges_in("0;1;1,250\n"));
    CHECK(edges_in("0;1;1,250\n", {.decimal_comma = true}) == "2 0>1=1.25");
    CHECK_ERROR(qs::parse_error, "{.original_ids", edges_in("0 3000000000\n"));
    CHECK_ERROR(qs::parse_error, "the source -1 is outside", edges_in("-1 1\n"));
    CHECK_ERROR(qs::parse_error, "may have lost digits", edges_in("1.23457E+11,1\n"));
    CHECK_ERROR(qs::parse_error, ":2: the source \"carol\" is not a number",
                edges_in("alice bob\ncarol dan\n"));
    CHECK_ERROR(qs::parse_error, ":2: the target is missing", edges_in("0 1\n7\n"));
    CHECK_ERROR(qs::parse_error, "is not a whole number", edges_in("0.5 1\n"));
    CHECK_ERROR(qs::parse_error, ":2: the source \"#N/A\"", edges_in("0 1\n#N/A 2\n"));
    CHECK_ERROR(qs::parse_error, "no id and no weight", edges_in("id,source,target\n7,0,1\n"));
    CHECK(edges_in("Source,Target,Type,Weight\n0,1,Directed,3\n", {.ignore_further_columns = true}) ==
          "2 0>1=3");
    CHECK_ERROR(qs::parse_error, "do not end", edges_in("0,1\n\"2,3\n"));
    CHECK_ERROR(qs::parse_error, "read_matrix_market",
                edges_in("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n"));
}

TEST_CASE("edges are mirrored once, and ids renumbered in order", "[edge_list]") {
    CHECK(edges_in("0 1 2\n1 0 2\n2 2 3\n2 0 4\n", {.mirror = true}) == "3 0>1=2 1>0=2 2>2=3 2>0=4 0>2=4");
    CHECK_ERROR(qs::parse_error, "from 0 to 1 and back differ", edges_in("0 1 2\n1 0 3\n", {.mirror = true}));
    std::vector<std::int64_t> ids;
    CHECK(edges_in("9000000000000000001 -5\n7 9000000000000000001\n", {.original_ids = &ids}) ==
          "3 2>0=1 1>2=1");
    CHECK(ids == std::vector<std::int64_t>{-5, 7, 9'000'000'000'000'000'001});
}

TEST_CASE("a long edge list is read on threads, with progress and line numbers", "[edge_list]") {
    const test::sample s = test::scattered(90'000, 90'000, 300'000, test::values::constant);
    std::string text = "source,target\n";
    for (const test::entry& e : s.entries) {
        text += std::to_string(e.row) + ',' + std::to_string(e.col) + '\n';
    }
    std::int64_t seen = 0;
    std::istringstream file(text);
    const auto G = THREADED(qs::read_edge_list<float>(
        qs::parallel(3), file, {.progress = [&](std::int64_t read, std::int64_t) { seen = read; }}));
    CHECK(seen == std::ssize(s.entries));
    CHECK(std::ranges::equal(G.row_indices(), s.entries,
                             [](int row, const test::entry& e) { return std::cmp_equal(row, e.row); }));
    CHECK(std::ranges::equal(G.col_indices(), s.entries,
                             [](int col, const test::entry& e) { return std::cmp_equal(col, e.col); }));
    CHECK_ERROR(qs::parse_error, ":" + std::to_string(s.entries.size() + 2) + ": ", edges_in(text + "1,x\n"));
}
