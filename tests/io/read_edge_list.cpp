#include "support/catch.hpp"
#include "support/edges.hpp"
#include "support/files.hpp"
#include "support/threads.hpp"

#include <quadsparse/io/read_matrix_market.hpp>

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
    CHECK_ERROR(qs::parse_error, "has no edges", edges_in(""));
    CHECK_ERROR(qs::parse_error, "has no edges", edges_in("# nothing\nsource target\n"));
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
    CHECK_ERROR(qs::parse_error, "may mean thousands", edges_in("0;1;2,5\n1;2;1.500\n"));
    CHECK_ERROR(qs::parse_error, "may mean thousands", edges_in("0;1;-12.000;\n", {.decimal_comma = true}));
    CHECK(edges_in("0;1;2.5\n1;2;1.500\n") == "3 0>1=2.5 1>2=1.5");
    CHECK(edges_in("0;1;1,250\n", {.decimal_comma = true}) == "2 0>1=1.25");
    CHECK_ERROR(qs::parse_error, "{.original_ids", edges_in("0 3000000000\n"));
    CHECK_ERROR(qs::parse_error, "the source -1 is outside", edges_in("-1 1\n"));
    CHECK_ERROR(qs::parse_error, "may have lost digits", edges_in("1.23457E+11,1\n"));
    CHECK_ERROR(qs::parse_error, ":2: the source \"carol\" is not a number",
                edges_in("alice bob\ncarol dan\n"));
    CHECK_ERROR(qs::parse_error, ":2: the target is missing", edges_in("0 1\n7\n"));
    CHECK_ERROR(qs::parse_error, "is not a whole number", edges_in("0.5 1\n"));
    CHECK_ERROR(qs::parse_error, ":2: the source \"#N/A\"", edges_in("0 1\n#N/A 2\n"));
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
    const test::sample s = test::random_matrix(90'000, 90'000, 300'000, test::values::constant);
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

TEST_CASE("a tab ends a field", "[edge_list]") {
    CHECK(edges_in("\tsource\ttarget\n0\t5\t6\n1\t6\t7\n") == "8 5>6=1 6>7=1");
    CHECK(edges_in("source\ttarget\tnote\tweight\n0\t1\t\t3\n") == "2 0>1=3");
    CHECK_ERROR(qs::parse_error, ":2: the weight is missing", edges_in("u\tv\tweight\tyear\n0\t1\t\t1999\n"));
    CHECK_ERROR(qs::parse_error, ":2: the weight is missing",
                edges_in("0\t1\t2\t5\n0\t1\t\t5\n", {.ignore_further_columns = true}));
    CHECK(edges_in("0\t\t1\n10\t2\n") == "11 0>1=1 10>2=1");
}

TEST_CASE("KONECT's first line decides the kind of graph", "[edge_list]") {
    CHECK(edges_in("% sym unweighted\n% 2 3 3\n1 2\n2 2\n") == "3 1>2=1 2>2=1 2>1=1");
    CHECK(edges_in("% sym unweighted\n1 2\n", {.mirror = true}) == "3 1>2=1 2>1=1");
    const std::string sides = test::contents_of(test::data_file("faults/konect-bipartite.txt"));
    CHECK(edges_in(sides) == "2 0>0=1 0>1=1 1>2=1");
    CHECK(qs::read_edge_list(std::istringstream(sides)).cols() == 3);
    CHECK(edges_in(sides, {.mirror = true}) == "5 0>2=1 0>3=1 1>4=1 2>0=1 3>0=1 4>1=1");
}

TEST_CASE("a file that is no edge list, or that a spreadsheet has spoilt, is refused by its cause",
          "[edge_list]") {
    const auto sample = [](const std::string& name) {
        return test::contents_of(test::data_file("faults/" + name));
    };
    CHECK_ERROR(qs::parse_error, "Octave", edges_in(sample("octave-triplets.txt")));
    CHECK_ERROR(qs::parse_error, "read_matrix_market", edges_in(sample("one-percent-banner.mtx")));
    CHECK_ERROR(qs::parse_error, "not text", edges_in(sample("petsc.bin")));
    CHECK_ERROR(qs::parse_error, "not text", qs::read_matrix_market(test::data_file("faults/petsc.bin")));
    CHECK_ERROR(qs::parse_error, "lost digits",
                qs::read_matrix_market(test::data_file("faults/shortened-indices.mtx")));
    CHECK_ERROR(qs::parse_error, "HTML", edges_in("<html><body>404 Not Found</body></html>\n"));
    CHECK_ERROR(qs::parse_error, "#SPILL!", edges_in("0,1\n#SPILL!,2\n"));
    CHECK_ERROR(qs::parse_error, "#SPILL!", edges_in("#SPILL!,2\n0,1\n"));
    CHECK_ERROR(qs::parse_error, "####", edges_in("0,1\n####,2\n"));
    CHECK_ERROR(qs::parse_error, "may mean thousands", edges_in("1.000;2.000\n"));
    CHECK_ERROR(qs::parse_error, "lost digits", edges_in("1.23457e+06 1\n"));
    CHECK(edges_in("####\n#### a title\n2e+05 1\n") == "200001 200000>1=1");
}

TEST_CASE("names, labels, attributes and repeated edges are read", "[edge_list]") {
    std::vector<std::string> names;
    CHECK(edges_in("carol,bob\nalice,bob\n", {.original_names = &names}) == "3 2>1=1 0>1=1");
    CHECK(names == std::vector<std::string>{"alice", "bob", "carol"});
    CHECK(edges_in("from;to;weight\n\"Smith; \"\"Al\"\"\";New York;2\n", {.original_names = &names}) ==
          "2 1>0=2");
    CHECK(names == std::vector<std::string>{"New York", "Smith; \"Al\""});
    CHECK(edges_in("source,target,label,weight\n0,1,\"a \"\"b\"\", c\",4\n") == "2 0>1=4");
    CHECK(edges_in("0 1 {'weight': 2.5}\n1 2 {}\n2 0 {'color': 'a, }', 'weight': np.float64(3.0)}\n") ==
          "3 0>1=2.5 1>2=1 2>0=3");
    CHECK(edges_in("0 1\n1 0\n0 1\n", {.mirror = true}) == "2 0>1=1 1>0=1 0>1=1 1>0=1");
}
