#include "command_line.hpp"
#include "read_graph.hpp"

#include <numeric>

namespace qs = quadsparse;

namespace {

constexpr const char* usage =
    R"(usage: graph [FILE] [--source ID] [--weights no] [--directed no] [--output DISTANCES.mtx]

Finds the shortest paths from one node, and counts the triangles. FILE is an edge list or a Matrix Market file, whose nodes
count from 1. Triangles ignore directions, weights and loops. Without a file, the graph is a small road map.

  --source ID       where the paths start (default: the lowest id)
  --weights no      give every edge the length 1
  --directed no     let every edge go both ways
  --output FILE     write the distances, in the order of the ids
)";

using csr = qs::csr_matrix<double>;

named_graph road_map() {
    return named_graph(qs::from_triplets(6, 6, std::array{0, 0, 0, 1, 1, 2, 2, 3, 5},
                                         std::array{1, 2, 5, 2, 3, 3, 5, 4, 4},
                                         std::array{7.0, 9.0, 14.0, 10.0, 15.0, 11.0, 2.0, 6.0, 9.0}));
}

/// Bellman and Ford's method: each step lets the paths take one more edge.
std::vector<double> distances_from(const csr& edges, std::size_t source, bool directed) {
    const qs::parallel policy;
    std::vector<qs::qcsr_matrix<double>> arriving{qs::to_qcsr(policy, qs::transposed(edges))};
    if (!directed) {
        arriving.push_back(qs::to_qcsr(policy, edges));
    }
    std::vector<double> distances(static_cast<std::size_t>(edges.rows()),
                                  std::numeric_limits<double>::infinity());
    std::vector<double> offers(distances.size());
    distances[source] = 0;
    for (std::size_t step = 1, shortened = 1; shortened > 0; ++step) {
        if (step > distances.size()) {
            throw std::runtime_error("there are no shortest paths: a cycle has a negative length");
        }
        shortened = 0;
        for (const qs::qcsr_matrix<double>& Q : arriving) {
            qs::multiply(policy, qs::min_plus, Q, distances, offers);
            for (std::size_t node = 0; node < distances.size(); ++node) {
                shortened += offers[node] < distances[node] ? 1U : 0U;
                distances[node] = std::min(distances[node], offers[node]);
            }
        }
        if (std::has_single_bit(step)) {
            std::cout << "step " << step << ": " << shortened << " paths got shorter" << std::endl;
        }
    }
    return distances;
}

/// Each edge points to its end of the higher degree. A triangle is then one path of two edges beside a third,
/// and no row is long.
double count_triangles(const csr& edges) {
    const qs::parallel policy;
    const csr G = undirected<double>(edges);
    const auto rank = [&](int node) { return std::pair(G.row(node).columns.size(), node); };
    const csr upward = qs::pruned(policy, G, [&](int row, int col, double) { return rank(col) < rank(row); });
    const csr closed = qs::masked_multiply(policy, upward, upward, upward);
    return std::reduce(closed.values().begin(), closed.values().end());
}

int run(const command_line& line) {
    const std::string output = line.output("--output");
    const bool weighted = line.is_on("--weights");
    named_graph graph =
        line.files.empty() ? road_map() : read_graph(line.files[0], weighted, qs::duplicates::minimum);
    if (graph.ids.empty()) {
        throw std::invalid_argument("the graph has no nodes");
    }
    if (!weighted) {
        std::ranges::fill(graph.edges.values(), 1.0);
    }
    std::cout << graph.ids.size() << " nodes, " << graph.edges.nnz() << " edges" << std::endl;

    std::istringstream id_text(line.options.at("--source"));
    std::int64_t id = graph.ids[0];
    if (!id_text.view().empty() && (!(id_text >> id) || !id_text.eof())) {
        throw std::invalid_argument("--source takes a node's id");
    }
    const std::vector<double> distances =
        distances_from(graph.edges, graph.node_of(id), line.is_on("--directed"));
    const auto finite = [](double distance) { return std::isfinite(distance) ? distance : -HUGE_VAL; };
    const auto farthest = std::ranges::max_element(distances, {}, finite);
    std::cout << "node " << id << " reaches "
              << std::ranges::count_if(distances, [](double d) { return std::isfinite(d); })
              << " nodes; the farthest is "
              << graph.ids[static_cast<std::size_t>(farthest - distances.begin())] << ", at " << *farthest
              << std::endl;
    if (!output.empty()) {
        qs::write_matrix_market(output, distances);
    }
    std::cout << static_cast<std::int64_t>(count_triangles(graph.edges)) << " triangles\n";
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, run,
                       {{"--source", ""}, {"--weights", "yes"}, {"--directed", "yes"}, {"--output", ""}});
}
