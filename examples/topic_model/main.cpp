#include "../command_line.hpp"
#include "built_in_corpus.hpp"
#include "likelihood.hpp"
#include "model.hpp"
#include "read_corpus.hpp"
#include "top_words.hpp"

#include <quadsparse/io/write_matrix_market.hpp>

#include <chrono>
#include <cstdio>
#include <optional>

namespace topics {
namespace {

constexpr const char* usage = R"(usage: topic_model [COUNTS.mtx VOCABULARY.txt] [OPTION VALUE]...

Learns topics by latent Dirichlet allocation, and prints their top words. COUNTS has a row for each document and a
column for each word of VOCABULARY, which lists them in order, or each with its id as gensim does.
Without them, it learns the four themes of a small built-in corpus.
Every tenth document is held out. The likelihood is the mean logarithm for a token of those; higher is better.

  --topics   how many (default: 20; 4 for the built-in corpus)
  --sweeps   passes over the tokens (200)
  --report   sweeps between reports of the likelihood (20)
  --words    top words to print (10)
  --alpha    the prior for a document's topics (0.1)
  --beta     the prior for a topic's words (0.01)
  --seed     of the random draws (1)
  --output   a Matrix Market file for the probability of each word (rows) under each topic (columns)
)";

template <std::invocable Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void print_topics(const word_probabilities& P, const std::vector<std::string>& vocabulary,
                  std::size_t count) {
    int number = 0;
    for (const std::vector<int>& words : top_words(P, count)) {
        std::cout << "topic " << ++number << ':';
        for (const int word : words) {
            std::cout << ' ' << vocabulary[as_size(word)];
        }
        std::cout << '\n';
    }
}

void write_probabilities(const std::string& path, const word_probabilities& P, int words) {
    std::vector<float> all(as_size(words) * P.topics());
    for (int word = 0; word < words; ++word) {
        P.fill_row(word, std::span(all).subspan(as_size(word) * P.topics()));
    }
    qs::write_matrix_market(path, qs::dense_view(all.data(), words, P.topics(), qs::row_major));
}

int learn(const command_line& line) {
    if (line.files.size() == 1) {
        throw std::invalid_argument("name a vocabulary after the counts; see --help");
    }
    const int default_topics = line.files.empty() ? built_in_themes : 20;
    const settings chosen{
        line.options.at("--topics").empty() ? default_topics : line.number("--topics", 1, max_topics),
        line.number("--alpha", 1e-6, 1e3), line.number("--beta", 1e-6, 1e3), line.number("--seed", 0U, ~0U)};
    const int sweeps = line.number("--sweeps", 1, 1'000'000);
    const int report = line.number("--report", 1, 1'000'000);
    const int shown = line.number("--words", 0, 1'000'000);
    const std::string output = line.output("--output");
    const corpus text = line.files.empty() ? built_in_corpus() : read_corpus(line.files[0], line.files[1]);
    const split_corpus parts(text.counts);
    if (parts.training.nnz() == 0) {
        throw std::invalid_argument("the documents to learn from have no words");
    }

    std::optional<model<>> learnt;
    const double starting = seconds_of([&] { learnt.emplace(qs::parallel{}, parts.training, chosen); });
    std::cout << parts.training.rows() << " documents, " << learnt->tokens() << " tokens; "
              << parts.seen.rows() << " more are held out\n";
    double drawing = 0;
    double counting = 0;
    for (int sweep = 1; sweep <= sweeps; ++sweep) {
        drawing += seconds_of([&] { learnt->draw_topics(); });
        counting += seconds_of([&] { learnt->rebuild_counts(); });
        if (sweep % report == 0 || sweep == sweeps) {
            std::printf("sweep %d: %.3f s of learning", sweep, starting + drawing + counting);
            if (parts.unseen.nnz() > 0) {
                std::printf(", held-out likelihood %.4f",
                            held_out_likelihood(learnt->words(), chosen.alpha, parts.seen, parts.unseen));
            }
            std::cout << std::endl;
        }
    }
    const double draws = static_cast<double>(learnt->tokens()) * sweeps;
    std::printf("a token takes %.1f ns to draw, and %.1f ns in the whole sweep\n", 1e9 * drawing / draws,
                1e9 * (drawing + counting) / draws);

    print_topics(learnt->words(), text.vocabulary, as_size(shown));
    if (!output.empty()) {
        write_probabilities(output, learnt->words(), text.counts.cols());
    }
    return 0;
}

} // namespace
} // namespace topics

int main(int argc, char** argv) {
    return run_example(argc, argv, topics::usage, 2, topics::learn,
                       {{"--topics", ""},
                        {"--sweeps", "200"},
                        {"--report", "20"},
                        {"--words", "10"},
                        {"--alpha", "0.1"},
                        {"--beta", "0.01"},
                        {"--seed", "1"},
                        {"--output", ""}});
}
