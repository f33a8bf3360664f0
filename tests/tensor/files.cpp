#include "support/files.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

#include <quadsparse/tensor/read_tns.hpp>
#include <quadsparse/tensor/write_tns.hpp>

namespace {

template <class Value = double, class Index = std::int32_t>
qs::coo_tensor<Value, Index> tensor_in(const std::string& text) {
    return qs::read_tns<Value, Index>(qs::parallel(3), std::istringstream(text));
}

/// What is written between the comments that every file has.
template <class Tensor>
std::string text_of(const Tensor& X) {
    std::ostringstream text;
    qs::write_tns(text, X);
    const std::string count = "# quadsparse entries " + std::to_string(X.nnz()) + "\n";
    REQUIRE((text.view().starts_with(count) && text.view().ends_with("# end\n")));
    return text.str().substr(count.size(), text.view().size() - count.size() - 6);
}

} // namespace

TEST_CASE("a .tns file reads the same however it was saved", "[tns]") {
    for (const std::string text :
         {"1 3 2 1.5\n2 1 1 -20\n", "\xEF\xBB\xBF# title\r\n\r\n1\t3\t2\t1.5\r\n 2 1 1 -2D+01 # note",
          "% title\r1 3 2 +1.5\r\r# between\r2.0 1e0 +1 -20.\r\r"}) {
        INFO(text);
        CHECK(text_of(tensor_in(text)) == "1 3 2 1.5\n2 1 1 -20\n");
    }
}

TEST_CASE("other programs' headers, and indices from 0", "[tns]") {
    const auto saved = [](const std::string& name) {
        return text_of(tensor_in(test::contents_of(test::data_file("faults/" + name))));
    };
    CHECK(saved("from-zero.tns") == "1 1 1 1.5\n2 4 3 -2\n4 2 1 7\n");
    CHECK(saved("with-sizes.tns") == "# quadsparse extents 4 5 6\n1 1 1 1.5\n2 4 3 -2\n4 2 5 7\n");
    CHECK(saved("tensor-toolbox.tns") == "# quadsparse extents 4 5 6\n1 1 1 1.5\n2 4 3 -2\n");
    for (const std::string text :
         {"2 1\n4 5\n1 2 7\n", "2\r\n\r\n4 5\r\n1 2 7", "# note\nsptensor\n2\n4 5\n1\n0 1 7\n"}) {
        CHECK(text_of(tensor_in(text)) == "# quadsparse extents 4 5\n1 2 7\n");
    }
    CHECK(text_of(tensor_in("1 1\n4\n2 7\n")) == "# quadsparse extents 4\n2 7\n");
    CHECK(text_of(tensor_in("3 0\n4 5 6\n")) == "# quadsparse extents 4 5 6\n");
    CHECK(text_of(tensor_in("2 1\n4 5\n1 2\n")) == "2 1\n4 5\n1 2\n");

    CHECK(text_of(qs::read_tns(std::istringstream("1 2 7"), {.index_base = 0})) == "2 3 7\n");
    CHECK_ERROR(qs::parse_error, ":3: index 0",
                qs::read_tns(std::istringstream("1 1 1\n\n0 1 1"), {.index_base = 1}));
}

TEST_CASE("a bad .tns file is refused with its line and cause", "[tns]") {
    for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
             {"2 1\n3 3\n0 1 1\n1 1 1\n", ":4: more entries than the 1"},
             {"sptensor\n2\n3 3\n2\n1 1 1\n", "cut short: it has 1 of the 2"},
             {"2\n3 3\n1 1 1\n3 1 1\n1 1 1\n0 1 1\n",
              ":4: an index here reaches the declared extent, but the file counts from 0, as line 6 shows"},
             {"0 2147483647 1\n", ":1: an index here reaches the range"},
             {"tensor\n2\n2 2\n", "dense Tensor Toolbox file"},
             {"4 5 6\n1 1 1 1\n", "needs a line with the order"},
             {"1 1 1 1\n2 2 2", ":2: this line has 3 numbers, but the first entry has 4"},
             {"1 1 1\n2 2 2 2\n", ":2: this line has 4 numbers"},
             {"3\n4 4\n1 1 1 1\n", ":1: a line of one number gives the order"},
             {"% sizes\n9 9 2\n1 1 1\n2 2 2\n", ":2: this looks like a line of sizes"},
             {"1 1 1,5\n", "comma"},
             {"1,1,1.5\n", "comma"},
             {"1 1.5 1\n", "not a whole number"},
             {"-1 1 1\n", "outside the range"},
             {"i j value\n1 1 1\n", ":1: the index \"i\" is not a number"},
             {"2147483648 1 1\n", "the range of the index type"},
             {"1 1 1e999\n", "too large"},
             {"# quadsparse extents 2 2\n3 1 1\n", "the declared extent"},
             {"# quadsparse extents 2 -2\n", "negative"},
             {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n", "read_matrix_market"},
             {"# nothing\n", "no entries"},
             {std::string("\xFF\xFE"
                          "1\0",
                          4),
              "UTF-16"},
             {std::string(2'000'000, '1'), "longer than the limit"}}) {
        CHECK_ERROR(qs::parse_error, refused.second, tensor_in(refused.first));
    }
}

TEST_CASE("a tensor comes back from its file with its extents and every bit", "[tns]") {
    std::vector<test::tensor_sample> samples = test::tensor_samples();
    samples.emplace_back(test::place{900, 800, 700}, 200'000);
    samples.emplace_back(test::place{}, 2);
    for (const test::tensor_sample& s : samples) {
        const auto X = tensor_in(text_of(s.tensor()));
        CHECK(test::place(X.extents().begin(), X.extents().end()) == s.extents);
        CHECK((test::entries_of(X) == s.entries));
    }
    const std::string exact = "127 9007199254740993\n";
    CHECK(text_of(tensor_in<std::int64_t, std::int8_t>(exact)) == exact);
    for (const std::string text :
         {"1 0.30000000000000004\n", "# quadsparse extents 9 9\n9 9 2\n1 1 1\n2 2 2\n"}) {
        CHECK(text_of(tensor_in(text)) == text);
    }
}

TEST_CASE("a path that ends in .gz is compressed", "[tns]") {
    const test::scratch_folder folder;
    const test::tensor_sample s({3, 4, 5}, 20);
#if defined(QUADSPARSE_WITH_ZLIB)
    qs::write_tns(folder.path / "a.tns.gz", s.tensor());
    CHECK(test::contents_of(folder.path / "a.tns.gz").starts_with("\x1F\x8B"));
    std::int64_t reported = 0;
    const auto X = qs::read_tns(folder.path / "a.tns.gz",
                                {.progress = [&](std::int64_t read, std::int64_t) { reported = read; }});
    CHECK((test::entries_of(X) == s.entries && reported == 20));
#else
    CHECK_ERROR(std::invalid_argument, "no zlib", qs::write_tns(folder.path / "a.tns.gz", s.tensor()));
#endif
}

TEST_CASE("a file that we wrote is refused wherever it is cut", "[tns]") {
    for (const char* text : {"1 2 1.25\n2 1 375\n", "# quadsparse extents 40 50\n", "2 1\n4 5\n1 2 7\n"}) {
        std::ostringstream whole;
        qs::write_tns(whole, tensor_in(text));
        for (std::size_t length = 0; length < whole.view().rfind("# end"); ++length) {
            CHECK_THROWS_AS(tensor_in(whole.str().substr(0, length)), qs::parse_error);
        }
        CHECK(text_of(tensor_in(whole.str().substr(0, whole.view().size() - 1))) == text_of(tensor_in(text)));
    }
}
