#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/io/read_matrix_market.hpp>

#include <ranges>
#include <sstream>

namespace {

const std::string banner = "%%MatrixMarket matrix coordinate real general\n";

template <class Value = double, class Index = std::int32_t>
qs::csr_matrix<Value, Index> read(const std::string& text, int threads = 1) {
    return qs::to_csr(qs::read_matrix_market<Value, Index>(qs::parallel(threads), std::istringstream(text)));
}

template <class Value>
Value read_value(const std::string& word) {
    const auto A = read<Value>(banner + "1 1 1\n1 1 " + word + "\n");
    return A.values()[0];
}

/// Several mebibytes: entry k is on line 3 + k + k / 1000.
std::string long_file(int entries, int declared, const std::string& line_end) {
    std::string text = banner + "1000 1000 " + std::to_string(declared) + line_end;
    for (int k = 0; k < entries; ++k) {
        text += std::to_string(k / 1000 + 1) + ' ' + std::to_string(k % 1000 + 1) + ' ' + std::to_string(k) +
                line_end;
        text += k % 1000 == 999 ? "% a comment" + line_end : "";
    }
    return text;
}

} // namespace

TEST_CASE("files as people save or type them read like a clean one", "[read]") {
    for (const std::string& text : {
             banner + "2 3 2\n1 1 1.5\n2 3 -150\n",
             "\xEF\xBB\xBF" + banner + "2 3 2\r\n1 1 1.5\r\n2 3 -150",
             std::string("\n %matrixmarket\tMATRIX Coordinate DOUBLE General \r% note\r\r2\t3\t2\r  1 1 "
                         "+.15D+01\r\r2 3 -1.5+002 % why\r\r"),
             "% title\n" + banner + "2 3 3\n+2 03 -100.\n% between\n1.0 1e0 15e-1\n2 3 -50\n\n% end",
         }) {
        INFO(text);
        CHECK(test::holds(read(text), {"", 2, 3, {{0, 0, 1.5}, {1, 2, -150}}}));
    }
}

TEST_CASE("a symmetry mirrors either triangle, and keeps the diagonal as written", "[read]") {
    const auto with = [](const std::string& symmetry) {
        return read<std::complex<double>>("%%MatrixMarket matrix coordinate complex " + symmetry +
                                          "\n3 3 3\n1 1 1 2\n2 1 3 4\n2 3 5 6\n");
    };
    const auto expected = [](double re, double im) {
        return test::sample{"",
                            3,
                            3,
                            {{0, 0, {1, 2}},
                             {0, 1, {3 * re, 4 * im}},
                             {1, 0, {3, 4}},
                             {1, 2, {5, 6}},
                             {2, 1, {5 * re, 6 * im}}}};
    };
    CHECK(test::holds(with("symmetric"), expected(1, 1)));
    CHECK(test::holds(with("skew-symmetric"), expected(-1, -1)));
    CHECK(test::holds(with("Hermitian"), expected(1, -1)));
}

TEST_CASE("arrays, patterns and vectors", "[read]") {
    const std::string start = "%%MatrixMarket ";
    CHECK(test::holds(read(start + "matrix array real general\n2 2\n1\n2\n0\n4\n"),
                      {"", 2, 2, {{0, 0, 1}, {0, 1, 0}, {1, 0, 2}, {1, 1, 4}}}));
    CHECK(test::holds(read(start + "matrix array unsigned-integer symmetric\n2 2\n1\n2\n4\n"),
                      {"", 2, 2, {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 4}}}));
    CHECK(test::holds(read(start + "matrix array real skew-symmetric\n2 2\n7\n"),
                      {"", 2, 2, {{0, 1, -7}, {1, 0, 7}}}));
    CHECK(test::holds(read(start + "matrix coordinate pattern general\n2 2 1\n2 1\n"),
                      {"", 2, 2, {{1, 0, 1}}}));
    CHECK(test::holds(read(start + "vector coordinate real general\n3 1\n2 5\n"), {"", 3, 1, {{1, 0, 5}}}));
    CHECK(test::holds(read(start + "vector array real general\n2\n4\n5\n"),
                      {"", 2, 1, {{0, 0, 4}, {1, 0, 5}}}));
}

TEST_CASE("other programs' spellings of fields and patterns", "[read]") {
    const auto saved = [](const std::string& name) {
        return read(test::contents_of(test::data_file("faults/" + name)));
    };
    CHECK(test::holds(saved("field-float.mtx"), {"", 5, 3, {{1, 0, 1}, {3, 0, 0.25}, {4, 2, 2.75}}}));
    CHECK(test::holds(saved("pattern-both-triangles.mtx"),
                      {"", 3, 3, {{0, 1, 1}, {1, 0, 1}, {1, 2, 1}, {2, 1, 1}}}));
    CHECK(test::holds(saved("pattern-with-ones.mtx"), {"", 3, 3, {{1, 0, 1}, {2, 1, 1}}}));
    CHECK(test::holds(
        read("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 4\n1 2 1.0\n1 3\n2 1 +1e0\n3 3\n"),
        {"", 3, 3, {{0, 1, 1}, {0, 2, 1}, {1, 0, 1}, {2, 0, 1}, {2, 2, 1}}}));
}

TEST_CASE("an option says that a file counts from 0", "[read]") {
    const auto from = [](int base, const std::string& entry) {
        return qs::to_csr(
            qs::read_matrix_market(std::istringstream(banner + "2 2 1\n" + entry), {.index_base = base}));
    };
    CHECK(test::holds(from(0, "0 1 5"), {"", 2, 2, {{0, 1, 5}}}));
    CHECK_ERROR(qs::parse_error, "row index 2 is outside 0 to 1", from(0, "2 1 5"));
    CHECK_ERROR(std::invalid_argument, "must be 0 or 1", from(2, "2 2 5"));
}

TEST_CASE("floating types round to nearest, and refuse overflow", "[read]") {
    CHECK(read_value<double>("5e-324") == 5e-324);
    CHECK(read_value<double>("+4.9D-324") == 5e-324);
    CHECK(std::signbit(read_value<double>("-1e-99999999999999999999")));
    CHECK(read_value<float>("1e-60") == 0);
    CHECK(read_value<float>("1.00000005960464477539062500001") == std::nextafter(1.0F, 2.0F));
    CHECK(std::isinf(read_value<double>("+Inf")));
    CHECK(std::isnan(read_value<double>("NaN")));
    CHECK(read_value<long double>("-inf") == -std::numeric_limits<long double>::infinity());
    CHECK(read_value<long double>("0.1") == 0.1L);
    CHECK_ERROR(qs::parse_error, "too large", read_value<long double>("1e9999"));
    CHECK_ERROR(qs::parse_error, ":3: the value \"1e39\" is too large", read_value<float>("1e39"));
    CHECK_ERROR(qs::parse_error, "too large", read_value<double>("0.0001D+313"));
    for (const std::string word : {"1.5x", "1e", "--1", "+-1", ".", "1-100", "0x10", "1.5-2"}) {
        CHECK_ERROR(qs::parse_error, "is not a number", read_value<double>(word));
    }
}

TEST_CASE("integer types are exact or refused", "[read]") {
    CHECK(read_value<std::int64_t>("9007199254740993") == 9'007'199'254'740'993);
    CHECK(read_value<std::int64_t>("9.007199254740993e15") == 9'007'199'254'740'993);
    CHECK(read_value<unsigned>("-0.0") == 0);
    CHECK_ERROR(qs::parse_error, "outside the range", read_value<std::int32_t>("9007199254740993"));
    CHECK_ERROR(qs::parse_error, "outside the range", read_value<unsigned>("-1"));
    CHECK_ERROR(qs::parse_error, "outside the range", read_value<int>("1e999999999"));
    CHECK_ERROR(qs::parse_error, "not a whole number", read_value<int>("1.5"));
    CHECK_ERROR(
        qs::parse_error, ":3: the mirror image",
        read<int>("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 -2147483648\n"));
}

TEST_CASE("an error gives the line and the cause", "[read]") {
    using namespace std::string_literals;
    const std::string tar = "a.mtx" + std::string(252, '\0') + "ustar" + std::string(250, '\0') + banner;
    for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
             {"", "<stream>: the file is empty"},
             {"2 2 1\n", ":1: expected the banner"},
             {"%%MatrixMarket matrix coordinate real\n", ":1: the banner's symmetry is missing"},
             {"%%MatrixMarket matrix coordinate complex general\n", ":1: the file holds complex values"},
             {"%%MatrixMarket matrix array real symmetric\n2 3\n",
              ":2: a matrix with a symmetry must be square"},
             {"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 1 5\n\n1 2 5\n",
              ":5: both triangles are present"},
             {banner, "cut short before the line of sizes"},
             {banner + "3000000000 1 0\n", ":2: the number of rows is 3000000000, but the index type"},
             {banner + "2 2 1\n0 1 1\n", ":3: row index 0; Matrix Market counts from 1"},
             {banner + "2 2 1\n1 3 1\n", ":3: column index 3 is outside 1 to 2"},
             {banner + "2 2 1\n1 1 1,5\n", ":3: the value \"1,5\" has a comma"},
             {banner + "2 2 1\n1 1\n", ":3: the value is missing"},
             {banner + "2 2 1\n1 1 1 2\n", ":3: unexpected \"2\""},
             {banner + "2 2 1\n1 1 1\n%\n2 2 1\n", ":5: more entries than the 1"},
             {banner + "2 2 9000000000000000000\n1 1 1\n", "cut short: it has 1 of the 9000000000000000000"},
             {banner + "2 2 1\n" + std::string(3 << 20, '1'), ":3: the line is longer than the limit"},
             {"\xFF\xFE%\0%\0"s, "UTF-16"},
             {"%\0%\0M\0"s, "UTF-16"},
             {tar, "tar archive"},
             {"PK\3\4" + std::string(22, '\0') + "\13\0\0\0indices.npy"s, "scipy.sparse.load_npz"},
             {"PK\3\4" + std::string(22, '\0') + "\5\0\0\0a.mtx"s, "zip archive"},
             {"\x93NUMPY", ".npy file"},
             {"BZh91AY&SY", "only gzip"},
             {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1 2\n",
              ":3: an entry of a pattern file has the value \"2\""},
             {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1 -1\n", "only 1 may stand there"},
             {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1 1 1\n", ":3: unexpected"},
             {"%%MatrixMarket matrix coordinate pattern skew-symmetric\n2 2 2\n2 1\n1 2\n",
              ":4: both triangles"},
         }) {
        CHECK_ERROR(qs::parse_error, refused.second, read(refused.first));
    }
    CHECK_ERROR(qs::parse_error, "no/such.mtx: cannot open", qs::read_matrix_market("no/such.mtx"));
    CHECK_ERROR(qs::parse_error, "folder", qs::read_matrix_market("."));
    CHECK(qs::parse_error("a.mtx", 12, "").line() == 12);
}

TEST_CASE("a long file reads the same on any threads, and its errors keep their lines", "[read][threads]") {
    constexpr int entries = 200'500;
    for (const auto& setting : {std::pair<std::string, int>("\n", 1), {"\r\n", 2}, {"\r", 3}}) {
        const std::string text = long_file(entries, entries, setting.first);
        const test::thread_watch watch;
        const auto A = read(text, setting.second);
        CHECK(watch.reached(setting.second));
        CHECK(std::ranges::equal(A.values(), std::views::iota(0, entries)));
        CHECK_ERROR(qs::parse_error, ":150153: more entries",
                    read(long_file(entries, 150'000, setting.first), setting.second));
        CHECK_ERROR(qs::parse_error, ":200703: row index 0", read(text + "0 1 1", setting.second));
    }
}

TEST_CASE("reading reports its progress", "[read]") {
    std::vector<std::int64_t> reports;
    const auto note = [&](std::int64_t done, std::int64_t declared) { reports.push_back(declared - done); };
    CHECK(qs::read_matrix_market(std::istringstream(long_file(200'000, 200'000, "\n")), {.progress = note})
              .nnz() == 200'000);
    REQUIRE(reports.size() > 2);
    CHECK(std::ranges::is_sorted(reports, std::greater<>{}));
    CHECK(reports.back() == 0);
}

#if defined(QUADSPARSE_WITH_ZLIB)
namespace {

std::string gzip(std::string text) {
    z_stream z{};
    deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&z, static_cast<uInt>(text.size())), '\0');
    z.next_in = reinterpret_cast<Bytef*>(text.data());
    z.avail_in = static_cast<uInt>(text.size());
    z.next_out = reinterpret_cast<Bytef*>(packed.data());
    z.avail_out = static_cast<uInt>(packed.size());
    deflate(&z, Z_FINISH);
    packed.resize(z.total_out);
    deflateEnd(&z);
    return packed;
}

} // namespace

TEST_CASE("gzip is read in any number of members, and refused if cut short or damaged", "[read]") {
    CHECK(read(gzip(long_file(200'000, 200'000, "\n")), 2).nnz() == 200'000);
    CHECK(test::holds(read(gzip(banner + "1 1 1\n1 1 1") + gzip(".5\n")), {"", 1, 1, {{0, 0, 1.5}}}));
    std::string packed = gzip(banner + "1 1 1\n1 1 1.5\n");
    for (std::size_t size = 2; size < packed.size(); ++size) {
        CHECK_ERROR(qs::parse_error, "gzip data is cut short", read(packed.substr(0, size)));
    }
    packed[packed.size() - 6] ^= 1;
    CHECK_ERROR(qs::parse_error, "gzip data is damaged", read(packed));
}

TEST_CASE("what follows gzip data is ignored, unless it starts another member", "[read]") {
    using namespace std::string_literals;
    const std::string packed = test::contents_of(test::data_file("faults/newline-after.mtx.gz"));
    const std::string member = packed.substr(0, packed.size() - 1);
    const auto clean = read(member);
    REQUIRE(clean.nnz() > 0);
    for (const std::string& after :
         {"\n"s, "\r\n"s, "\0"s, std::string(200'000, '\0'), "\x1f"s, "\x1f no member"s}) {
        const auto A = read(member + after);
        CHECK(std::ranges::equal(A.values(), clean.values()));
    }
    CHECK_ERROR(qs::parse_error, "cut short", read(member + "\x1f\x8b"));
    CHECK_ERROR(qs::parse_error, "damaged", read(member + "\x1f\x8b no member"));
}
#else
TEST_CASE("gzip is named in a build without zlib", "[read]") {
    CHECK_ERROR(qs::parse_error, "no zlib", read("\x1f\x8b\x08"));
}
#endif
