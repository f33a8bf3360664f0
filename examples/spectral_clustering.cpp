#include "command_line.hpp"
#include "read_graph.hpp"
#include "search_progress.hpp"

#include <quadsparse/spectral/eigenpairs.hpp>

#include <fstream>
#include <random>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: spectral_clustering [FILE] [--clusters N] [--output LABELS.csv]

Splits the largest component of a graph into clusters. FILE is an edge list or a Matrix Market file, whose nodes count from 1.
Directions, weights and loops are ignored. Without a file, the graph has four hidden groups. Ctrl-C stops the search.

  --clusters N   (default 4)
  --output FILE  writes each node's id and its cluster
)";

using csr = qs::csr_matrix<double>;
using point = std::vector<double>;

/// One edge in ten may leave its group of 1,000 nodes.
named_graph hidden_groups() {
    std::mt19937 engine(1);
    qs::coo_matrix<double> edges(4000, 4000);
    for (unsigned k = 0; k < 40'000; ++k) {
        edges.add(k % 4000, k / 4000 == 0 ? engine() % 4000 : k % 4000 / 1000 * 1000 + engine() % 1000, 1.0);
    }
    return named_graph(qs::to_csr(edges));
}

/// A point for each node, from the leading eigenvectors of D^-1/2 A D^-1/2 (Ng, Jordan and Weiss, 2001). The
/// degrees get their mean added, or the clusters would be a few dangling branches (Qin and Rohe, 2013).
std::vector<point> embedded(csr A, std::size_t count) {
    const double mean = static_cast<double>(A.nnz()) / A.rows();
    const auto root_of = [&](int node) {
        return std::sqrt(static_cast<double>(A.row(node).columns.size()) + mean);
    };
    for (int node = 0; node < A.rows(); ++node) {
        const auto [cols, values] = A.row(node);
        std::ranges::transform(cols, values.begin(),
                               [&](int other) { return 1 / root_of(node) / root_of(other); });
    }
    const auto pairs = qs::eigenpairs(qs::parallel{}, A, count, {.progress = search_progress()});
    if (!pairs.converged) {
        throw std::runtime_error(is_interrupted != 0 ? "stopped" : "the search did not converge");
    }
    std::vector<point> points(static_cast<std::size_t>(A.rows()), point(count));
    for (std::size_t node = 0; node < points.size(); ++node) {
        double length = std::numeric_limits<double>::min();
        for (std::size_t j = 0; j < count; ++j) {
            length = std::hypot(length, points[node][j] = pairs.vector(j)[node]);
        }
        std::ranges::transform(points[node], points[node].begin(),
                               [=](double part) { return part / length; });
    }
    return points;
}

/// The nearest centre, and the square of its distance.
std::pair<double, std::size_t> nearest_of(const std::vector<point>& centres, const point& own) {
    std::pair<double, std::size_t> best{HUGE_VAL, 0};
    for (std::size_t c = 0; c < centres.size(); ++c) {
        best = std::min(best,
                        {std::transform_reduce(own.begin(), own.end(), centres[c].begin(), 0.0, std::plus<>{},
                                               [](double a, double b) { return (a - b) * (a - b); }),
                         c});
    }
    return best;
}

/// Lloyd's method, from centres that lie far apart.
std::vector<std::size_t> k_means(const std::vector<point>& points, std::size_t count) {
    std::vector<point> centres{points[0]};
    while (centres.size() < count) {
        centres.push_back(
            std::ranges::max(points, {}, [&](const point& own) { return nearest_of(centres, own).first; }));
    }
    std::vector<std::size_t> labels(points.size(), count);
    for (std::size_t round = 0, moved = 1; round < 100 && moved > 0; ++round) {
        moved = 0;
        for (std::size_t node = 0; node < points.size(); ++node) {
            const std::size_t label = nearest_of(centres, points[node]).second;
            moved += std::exchange(labels[node], label) != label ? 1U : 0U;
        }
        std::vector<double> members(count);
        for (std::size_t node = 0; node < points.size(); ++node) {
            const double share = 1 / ++members[labels[node]];
            point& centre = centres[labels[node]];
            std::ranges::transform(centre, points[node], centre.begin(),
                                   [=](double old, double part) { return std::lerp(old, part, share); });
        }
    }
    return labels;
}

int run(const command_line& line) {
    const std::string output = line.output("--output");
    const auto count = line.number<std::size_t>("--clusters", 1, 200);
    if (std::error_code absent;
        !line.files.empty() && std::filesystem::equivalent(line.files[0], output, absent)) {
        throw std::invalid_argument("the labels would replace the graph; name another file with --output");
    }
    const named_graph graph =
        line.files.empty() ? hidden_groups() : read_graph(line.files[0], false, qs::duplicates::minimum);
    const csr whole = undirected<double>(graph.edges);
    const qs::graph_components parts = qs::connected_components(whole);
    const auto largest = std::ranges::max_element(parts.size) - parts.size.begin();
    std::vector<std::size_t> nodes;
    for (std::size_t node = 0; node < parts.label.size(); ++node) {
        if (parts.label[node] == largest) {
            nodes.push_back(node);
        }
    }
    std::cout << "the largest of " << parts.count << " components has " << nodes.size() << " of "
              << whole.rows() << " nodes" << std::endl;
    if (nodes.size() < std::max<std::size_t>(count, 2)) {
        throw std::invalid_argument("that is too few for " + std::to_string(count) + " clusters");
    }

    const csr A = qs::select(whole, nodes, nodes);
    const std::vector<std::size_t> labels = k_means(embedded(A, count), count);
    for (std::size_t label = 0; label < count; ++label) {
        std::cout << "cluster " << label + 1 << ": " << std::ranges::count(labels, label) << " nodes\n";
    }
    std::int64_t cut = 0;
    for (const auto [row, col, value] : qs::entries(A)) {
        cut += row < col && labels[static_cast<std::size_t>(row)] != labels[static_cast<std::size_t>(col)]
                   ? 1
                   : 0;
    }
    std::cout << cut << " of " << A.nnz() / 2 << " edges join two clusters\n";
    if (!output.empty()) {
        std::ofstream file(output);
        file << "node,cluster\n";
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            file << graph.ids[nodes[k]] << ',' << labels[k] + 1 << '\n';
        }
        if (!file.flush()) {
            throw std::runtime_error("cannot write " + output);
        }
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, run, {{"--clusters", "4"}, {"--output", ""}});
}
