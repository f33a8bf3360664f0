#include "fuzz/readers.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

#include <quadsparse/algorithms/structure/access.hpp>

namespace {

std::string mutated(std::string bytes, std::mt19937& engine) {
    constexpr std::array<std::string_view, 8> words{"\n", " ", "-", "e9", "0", "%", "99999999999", "\r"};
    for (std::size_t edits = 1 + engine() % 3; edits > 0 && !bytes.empty(); --edits) {
        const std::size_t place = engine() % bytes.size();
        switch (engine() % 4) {
        case 0:
            bytes[place] = static_cast<char>(bytes[place] ^ 1 << engine() % 8);
            break;
        case 1:
            bytes[place] = bytes[engine() % bytes.size()];
            break;
        case 2:
            bytes.erase(place, engine() % 4);
            break;
        default:
            bytes.insert(place, words.at(engine() % words.size()));
        }
    }
    return bytes;
}

} // namespace

TEST_CASE("seeded mutations of the samples are refused or read consistently", "[fuzz]") {
    constexpr int trials = 1500;
    for (const std::string name : {"small.mtx", "hermitian.mtx", "array.mtx", "version1.mqt",
                                   "version1-constant.mqt", "small.tns", "edges.csv", "edges.txt"}) {
        const std::string sample = test::contents_of(test::data_file(name));
        std::mt19937 engine(1);
        int accepted = 0;
        for (int trial = 0; trial < trials; ++trial) {
            INFO(name << ", trial " << trial);
            accepted += (name.ends_with(".mqt")      ? test::try_quadtree_file
                         : name.ends_with(".tns")    ? test::try_tns
                         : name.starts_with("edges") ? test::try_edge_list
                                                     : test::try_matrix_market)(mutated(sample, engine))
                            ? 1
                            : 0;
        }
        CHECK(accepted > 0);
        CHECK(accepted < trials);
    }
}

#ifdef QUADSPARSE_WITH_ZLIB
TEST_CASE("a damaged gzip file is refused, or gives the matrix that it held", "[fuzz]") {
    const std::string sample = test::contents_of(test::data_file("small.mtx.gz"));
    const auto whole = quadsparse::read_matrix_market(std::istringstream(sample));
    std::mt19937 engine(1);
    std::array<int, 2> verdicts{};
    for (int trial = 0; trial < 1500; ++trial) {
        INFO("trial " << trial);
        try {
            const auto read = quadsparse::read_matrix_market(std::istringstream(mutated(sample, engine)));
            CHECK((read == whole));
            ++verdicts[0];
        } catch (const quadsparse::parse_error&) {
            ++verdicts[1];
        }
    }
    // The checksum does not cover the time and the name in the header.
    CHECK((verdicts[0] > 0 && verdicts[1] > verdicts[0]));
}
#endif
