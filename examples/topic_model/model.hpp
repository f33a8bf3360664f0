#pragma once

// The method of K. Li, J. Chen, W. Chen and J. Zhu, "SaberLDA: Sparsity-Aware Learning of Topic Models on
// GPUs", 2017. In a sweep, every token draws a topic from frozen counts, and the counts are then rebuilt.

#include "random.hpp"
#include "sampler.hpp"

namespace topics {

struct settings {
    int topics;
    /// The priors: what each topic adds to a document's counts, and each word to a topic's.
    double alpha;
    double beta;
    std::uint32_t seed = 1;
    std::size_t chunk_tokens = std::size_t{1} << 20;
};

/// For one seed, it is the same on any number of threads.
template <class Arch = xsimd::default_arch>
class model {
public:
    model(qs::parallel<Arch> policy, const word_counts& counts, const settings& chosen)
        : policy_(policy), settings_(chosen), layout_(counts, chosen.chunk_tokens),
          by_document_(layout_.documents, counts.rows()), by_word_(layout_.words, counts.cols()),
          assigned_(layout_.words.size()) {
        // A document starts with a few random topics.
        // With all of them, the first sweeps are dense and learn little.
        constexpr std::size_t first_topics = 4;
        for (std::size_t t = 0; t < assigned_.size(); ++t) {
            const std::size_t choice = first_topics * as_size(layout_.documents[t]) + t % first_topics;
            assigned_[t] = static_cast<topic>(uniform_at(stream(), choice) * settings_.topics);
        }
        rebuild_counts();
    }

    void draw_topics() {
        ++sweeps_;
        // A word costs about as much to prepare as a few tokens do to draw.
        const auto work_before = [this](std::size_t run) { return 16 * (layout_.runs[run].first + 4 * run); };
        for_each_share(
            policy_.threads(), layout_.runs.size() - 1, work_before,
            [this](std::size_t /*share*/, std::size_t first, std::size_t last) { draw_runs(first, last); });
    }

    void rebuild_counts() {
        documents_ = count_topics(policy_.threads(), by_document_, assigned_, settings_.topics);
        words_ = {count_topics(policy_.threads(), by_word_, assigned_, settings_.topics), settings_.beta};
    }

    [[nodiscard]] std::size_t tokens() const { return assigned_.size(); }
    [[nodiscard]] const topic_counts& documents() const { return documents_; }
    [[nodiscard]] const word_probabilities& words() const { return words_; }

private:
    [[nodiscard]] std::uint64_t stream() const { return std::uint64_t{settings_.seed} << 32U | sweeps_; }

    void draw_runs(std::size_t first, std::size_t last) {
        sampler<Arch> current(words_, settings_.alpha);
        const std::uint64_t this_sweep = stream();
        for (std::size_t run = first; run < last; ++run) {
            current.set_word(layout_.runs[run].word);
            int document = -1;
            for (std::size_t t = layout_.runs[run].first; t < layout_.runs[run + 1].first; ++t) {
                if (std::exchange(document, layout_.documents[t]) != layout_.documents[t]) {
                    current.set_document(documents().row(document));
                }
                assigned_[t] = current.draw(uniform_at(this_sweep, t));
            }
        }
    }

    qs::parallel<Arch> policy_;
    settings settings_;
    token_layout layout_;
    segments by_document_;
    segments by_word_;
    std::vector<topic> assigned_;
    std::uint32_t sweeps_ = 0;
    topic_counts documents_;
    word_probabilities words_;
};

} // namespace topics
