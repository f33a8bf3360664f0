#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/forms.hpp"

#include <quadsparse/io/file_info.hpp>
#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/write_quadtree_file.hpp>

namespace {

const test::sample version_1{"", 3, 5, {{0, 0, 1.5}, {1, 4, -150}, {2, 1, 0.1}, {2, 2, 0}}};

template <class Matrix>
std::string bytes_of(const Matrix& A) {
    std::ostringstream bytes;
    qs::write_quadtree_file(bytes, A);
    return bytes.str();
}

template <class Value = double, class Index = std::int32_t>
qs::csr_matrix<Value, Index> read_binary(const std::string& bytes) {
    return qs::read_quadtree_file<Value, Index>(qs::parallel(2), std::istringstream(bytes));
}

} // namespace

// tools/make_version1_files.py writes these samples from the specification.
TEST_CASE("files of version 1 open, whole", "[quadtree file]") {
    CHECK(test::holds(qs::read_quadtree_file<double>(test::data_file("version1.mqt")), version_1));
    CHECK(test::holds(qs::read_quadtree_file<int>(test::data_file("version1-constant.mqt")),
                      {"", 2, 9, {{0, 8, -1}, {1, 0, -1}}}));
    CHECK(bytes_of(test::csr_of(version_1)) == test::contents_of(test::data_file("version1.mqt")));
}

TEMPLATE_TEST_CASE("a quadtree file gives back every entry", "[quadtree file]", float, std::complex<double>,
                   std::int64_t) {
    for (const test::sample& s : test::small_samples()) {
        INFO(s.name);
        REQUIRE(test::holds(read_binary<TestType>(bytes_of(test::coo_of<TestType>(s, true))), s));
    }
}

TEST_CASE("any damaged, shortened or lengthened quadtree file is refused", "[quadtree file]") {
    const std::string good = bytes_of(test::csr_of(test::frame(4, 7)));
    for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
        std::string bad = good;
        bad[bit / 8] = static_cast<char>(bad[bit / 8] ^ 1 << bit % 8);
        REQUIRE_THROWS_AS(read_binary(bad), qs::parse_error);
    }
    for (std::size_t size = 0; size < good.size(); ++size) {
        CHECK_ERROR(qs::parse_error, "cut short", read_binary(good.substr(0, size)));
    }
    CHECK_ERROR(qs::parse_error, "bytes follow", read_binary(good + '\0'));
    CHECK_ERROR(qs::parse_error, "version 2", read_binary(std::string(good).replace(8, 1, "\2")));
}

TEST_CASE("a quadtree file is read as any types that hold it exactly", "[quadtree file]") {
    const auto one = [](auto value) {
        return bytes_of(qs::coo_matrix<decltype(value)>(1, 1, {0}, {0}, {value}));
    };
    CHECK(test::holds(read_binary<std::complex<double>>(one(0.25F)), {"", 1, 1, {{0, 0, 0.25}}}));
    CHECK(test::holds(read_binary<float, std::int64_t>(one(std::uint8_t{200})), {"", 1, 1, {{0, 0, 200}}}));
    CHECK_ERROR(qs::parse_error, "64-bit real", read_binary<float>(one(0.1)));
    CHECK_ERROR(qs::parse_error, "64-bit real", read_binary<float>(one(1e300)));
    CHECK_ERROR(qs::parse_error, "64-bit real", read_binary<int>(one(0.5)));
    CHECK_ERROR(qs::parse_error, "64-bit integer", read_binary<double>(one(INT64_MAX)));
    CHECK_ERROR(qs::parse_error, "32-bit integer", read_binary<unsigned>(one(-1)));
    CHECK_ERROR(qs::parse_error, "complex", read_binary<double>(one(std::complex(1.0, 1.0))));
    CHECK_ERROR(qs::parse_error, "rows is 40000",
                read_binary<double, std::int16_t>(bytes_of(qs::coo_matrix<double>(40'000, 1))));
}

TEST_CASE("each kind of file is told from the other", "[quadtree file]") {
    CHECK_ERROR(qs::parse_error, "not a quadtree file", qs::read_quadtree_file(test::data_file("small.mtx")));
    CHECK_ERROR(qs::parse_error, ".npy file", read_binary("\x93NUMPY"));
    CHECK_ERROR(qs::parse_error, "read_quadtree_file",
                qs::read_matrix_market(test::data_file("version1.mqt")));
    const qs::file_info binary = qs::read_file_info(test::data_file("version1.mqt"));
    CHECK((binary.binary && binary.rows == 3 && binary.cols == 5 && binary.entries == 4 &&
           binary.field == qs::value_field::real));
    const qs::file_info text = qs::read_file_info(test::data_file("hermitian.mtx"));
    CHECK((!text.binary && text.field == qs::value_field::complex &&
           text.symmetry == qs::matrix_symmetry::hermitian));
}
