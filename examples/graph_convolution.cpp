#include "command_line.hpp"
#include "convolution_model.hpp"
#include "read_graph.hpp"

namespace qs = quadsparse;

namespace {

constexpr const char* usage =
    R"(usage: graph_convolution [GRAPH LABELS [FEATURES.mtx]] [--hidden N] [--epochs N] [--train SHARE]

Trains a two-layer graph convolution on some labelled nodes, and prints its accuracy on the others.
GRAPH is an edge list or a Matrix Market file, whose nodes count from 1; directions and weights are ignored.
LABELS has a node's id and its class, a whole number from 0, on each line. FEATURES.mtx has a row for each node, in the order
of the ids; without it, each node is its own feature. Without files, the graph has four planted communities.

  --hidden N      the width of the hidden layer (default 16)
  --epochs N      (default 100)
  --train SHARE   of the labelled nodes (default 0.1)
)";

struct data_set {
    qs::csr_matrix<double> edges;
    qs::csr_matrix<float> features;
    std::vector<labelled_node> labels;
};

/// Most edges stay within a community. A few of each node's words are its community's own.
data_set planted_communities() {
    constexpr std::size_t nodes = 4000;
    constexpr std::size_t words = 200;
    constexpr std::size_t communities = 4;
    std::mt19937 engine(1);
    const auto draw = [&](std::size_t count, std::size_t community, std::size_t percent_own) {
        const std::size_t any = engine() % count;
        return engine() % 100 < percent_own ? any - any % communities + community : any;
    };
    qs::coo_matrix<double> edges(nodes, nodes);
    qs::coo_matrix<float> features(nodes, words);
    std::vector<labelled_node> labels;
    for (std::size_t node = 0; node < nodes; ++node) {
        for (int k = 0; k < 6; ++k) {
            edges.add(node, draw(nodes, node % communities, 60), 1);
            features.add(node, draw(words, node % communities, 30), 1);
        }
        labels.push_back({node, node % communities});
    }
    return {qs::to_csr(edges), qs::to_csr(features), labels};
}

data_set read_data(const std::vector<std::string>& files) {
    constexpr std::int64_t max_classes = 10'000;
    named_graph graph = read_graph(files[0], false, qs::duplicates::keep_first);
    std::vector<labelled_node> labels;
    const auto pairs = qs::read_edge_list<float, std::int64_t>(files[1], {.ignore_weights = true});
    for (const auto [id, label, one] : qs::entries(pairs)) {
        if (label >= max_classes) {
            throw std::invalid_argument("a class must be below 10000, not " + std::to_string(label));
        }
        labels.push_back({graph.node_of(id), static_cast<std::size_t>(label)});
    }
    auto features = files.size() > 2 ? qs::to_csr(qs::read_matrix_market<float>(files[2]))
                                     : qs::identity<float>(graph.edges.rows());
    if (features.rows() != graph.edges.rows()) {
        throw std::invalid_argument("the features have " + std::to_string(features.rows()) +
                                    " rows, but the graph has " + std::to_string(graph.edges.rows()) +
                                    " nodes");
    }
    return {std::move(graph.edges), std::move(features), labels};
}

/// Kingma and Ba's Adam, with a little weight decay.
struct optimiser {
    std::vector<float> means;
    std::vector<float> squares;

    void step(int number, std::vector<float>& weights, const std::vector<float>& gradient) {
        means.resize(weights.size());
        squares.resize(weights.size());
        const auto rate =
            static_cast<float>(0.01 * std::sqrt(1 - std::pow(0.999, number)) / (1 - std::pow(0.9, number)));
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const float slope = gradient[k] + 5e-4F * weights[k];
            means[k] += 0.1F * (slope - means[k]);
            squares[k] += 0.001F * (slope * slope - squares[k]);
            weights[k] -= rate * means[k] / (std::sqrt(squares[k]) + 1e-8F);
        }
    }
};

int train(const command_line& line) {
    if (line.files.size() == 1) {
        throw std::invalid_argument("a graph needs a file of labels too; see --help");
    }
    const auto hidden = line.number<std::size_t>("--hidden", 1, 1024);
    const int epochs = line.number("--epochs", 1, 1'000'000);
    const double share = line.number("--train", 0.0, 1.0);
    data_set data = line.files.empty() ? planted_communities() : read_data(line.files);
    std::ranges::shuffle(data.labels, std::mt19937(2));
    const auto known = std::span(data.labels)
                           .first(static_cast<std::size_t>(share * static_cast<double>(data.labels.size())));
    const auto held_out = std::span(data.labels).subspan(known.size());
    if (known.empty() || held_out.empty()) {
        throw std::invalid_argument(
            "with these labels, --train leaves no node to train on, or none to hold out");
    }
    const std::size_t classes = std::ranges::max(data.labels, {}, &labelled_node::label).label + 1;
    convolution_model<float> model(undirected<float>(data.edges), std::move(data.features), hidden, classes);
    optimiser adam;
    for (int epoch = 1; epoch <= epochs; ++epoch) {
        const float loss = model.loss(known);
        adam.step(epoch, model.weights, model.gradient);
        if (epoch == 1 || epoch % 20 == 0) {
            std::cout << "epoch " << epoch << ": loss " << loss << std::endl;
        }
    }
    model.predict();
    std::cout << "accuracy " << model.accuracy(held_out) << " on " << held_out.size()
              << " held-out nodes, and " << model.accuracy(known) << " on the " << known.size()
              << " it trained on\n";
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 3, train,
                       {{"--hidden", "16"}, {"--epochs", "100"}, {"--train", "0.1"}});
}
