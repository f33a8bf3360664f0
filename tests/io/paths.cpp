#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/forms.hpp"

#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/read_quadtree_file.hpp>
#include <quadsparse/io/write_matrix_market.hpp>
#include <quadsparse/io/write_quadtree_file.hpp>

TEST_CASE("a path may have letters of any script", "[paths]") {
    const test::scratch_folder scratch;
    const std::filesystem::path folder = scratch.path / u8"\u884c\u5217";
    std::filesystem::create_directory(folder);
    const std::filesystem::path path = folder / u8"\u043c\u00e4.mtx";
    const test::sample s = test::grid(5, test::values::distinct);
    qs::write_quadtree_file(path, test::csr_of(s));
    CHECK(test::holds(qs::read_quadtree_file(path), s));
    qs::write_matrix_market(path, test::csr_of(s));
    CHECK(test::holds(qs::to_csr(qs::read_matrix_market(path)), s));
    CHECK_FALSE(test::contains(test::contents_of(path), "\r"));
    CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 1);
    CHECK_ERROR(qs::parse_error, "\xD0\xB6: cannot open", qs::read_matrix_market(folder / u8"\u0436"));
}
