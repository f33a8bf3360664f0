#include "fuzz/readers.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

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
    for (const std::string name : {"small.mtx", "small.mtx.gz", "hermitian.mtx", "array.mtx", "version1.mqt",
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
        CHECK((accepted > 0 || name.ends_with(".gz")));
        CHECK(accepted < trials);
    }
}
