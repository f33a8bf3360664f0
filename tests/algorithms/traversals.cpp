#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/systems.hpp"

#include <quadsparse/algorithms/structure/traversals.hpp>
#include <quadsparse/io/read_edge_list.hpp>

namespace {

using distance_table = std::vector<std::vector<double>>;

/// Floyd and Warshall's method.
distance_table all_distances(const test::sample& s, bool weighted, bool directed = true) {
    distance_table D(s.rows, std::vector<double>(s.rows, HUGE_VAL));
    for (const test::entry& e : s.entries) {
        D[e.row][e.col] = weighted ? test::value_as<int>(e.value) : 1;
        D[e.col][e.row] = directed ? D[e.col][e.row] : 1;
    }
    for (std::size_t via = 0; via < s.rows; ++via) {
        D[via][via] = 0;
        for (std::size_t k = 0; k < s.rows * s.rows; ++k) {
            D[k / s.rows][k % s.rows] =
                std::min(D[k / s.rows][k % s.rows], D[k / s.rows][via] + D[via][k % s.rows]);
        }
    }
    return D;
}

void check_components(const qs::graph_components& found, const distance_table& D) {
    for (std::size_t k = 0; k < D.size() * D.size(); ++k) {
        const auto [a, b] = std::pair(k / D.size(), k % D.size());
        if ((found.label[a] == found.label[b]) != std::isfinite(D[a][b] + D[b][a]) ||
            (std::isfinite(D[a][b]) && found.label[a] < found.label[b])) {
            FAIL_CHECK("nodes " << a << " and " << b);
        }
    }
    CHECK(std::reduce(found.size.begin(), found.size.end()) == std::ssize(D));
    for (int label = 0; label < found.count; ++label) {
        CHECK(found.size.at(static_cast<std::size_t>(label)) ==
              std::max<std::ptrdiff_t>(std::ranges::count(found.label, label), 1));
    }
}

template <class Distance>
void check_paths(const qs::graph_paths<Distance>& found, const distance_table& D, std::size_t source) {
    for (std::size_t node = 0; node < D.size(); ++node) {
        const bool is_reached = std::isfinite(D[source][node]);
        CHECK(static_cast<double>(found.distance[node]) ==
              (is_reached || std::floating_point<Distance> ? D[source][node] : -1));
        const auto parent = static_cast<std::size_t>(found.parent[node]);
        CHECK((is_reached && node != source
                   ? parent != node && D[source].at(parent) + D[parent][node] == D[source][node]
                   : found.parent[node] == -1));
    }
}

} // namespace

TEST_CASE("traversals agree with the table of all distances", "[traversals]") {
    std::mt19937 engine(1);
    for (std::size_t trial = 0; trial < 60; ++trial) {
        INFO(trial);
        const std::size_t nodes = 1 + trial;
        test::place_map places;
        for (std::size_t k = 0; k < nodes * (1 + trial % 7) / 2; ++k) {
            const std::size_t from = engine() % nodes;
            places[{from, engine() % nodes}] = static_cast<double>(k % 9);
        }
        const test::sample s = test::sample_of(nodes, places);
        const auto check = [&](const auto& A) {
            check_components(qs::connected_components(A), all_distances(s, false, false));
            check_components(qs::strong_components(qs::parallel{}, A), all_distances(s, false));
            check_paths(qs::breadth_first(A, trial / 2), all_distances(s, false), trial / 2);
            check_paths(qs::shortest_paths(A, trial / 2), all_distances(s, true), trial / 2);
        };
        check(test::csr_of<int>(s));
        check(test::coo_of<int>(s));
    }
}

TEST_CASE("traversals bear a long cycle, and refuse bad input", "[traversals]") {
    test::sample s{"cycle", 300'000, 300'000, {}};
    for (std::size_t node = 0; node < s.rows; ++node) {
        s.entries.push_back({node, (node + 1) % s.rows, 1});
    }
    const auto A = test::csr_of(s);
    CHECK((qs::strong_components(A).count == 1 &&
           qs::breadth_first(qs::transposed(A), 0).distance[1] == 299'999));
    CHECK(qs::connected_components(qs::csr_matrix<double>()).count == 0);
    CHECK_ERROR(std::out_of_range, "the source is -1, but the graph has 300000 nodes",
                qs::breadth_first(A, -1));
    CHECK_ERROR(std::invalid_argument, "must be square",
                qs::connected_components(test::csr_of(test::frame(3, 4))));
    s.entries[7].value = 0.5;
    CHECK(qs::shortest_paths(test::csr_of(s), 5).distance[9] == 3.5);
    s.entries[7].value = -1;
    CHECK_ERROR(std::invalid_argument, "the weight at (7, 8) is negative",
                qs::shortest_paths(test::csr_of(s), 9));
}

TEST_CASE("an edge that is listed twice is two edges", "[traversals]") {
    const auto G = qs::read_edge_list(test::data_file("faults/parallel-edges.txt"));
    CHECK(qs::shortest_paths(G, 0).distance == std::vector<double>{0, 3, 4});
    CHECK(qs::shortest_paths(qs::transposed(G), 2).distance == std::vector<double>{4, 1, 0});
    CHECK(qs::shortest_paths(qs::read_edge_list(std::istringstream("0 1\n0 1\n")), 0).distance[1] == 1);
}
