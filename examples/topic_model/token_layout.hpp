#pragma once

#include "corpus.hpp"

namespace topics {

/// Tokens, listed segment by segment.
struct segments {
    std::vector<std::size_t> starts;
    std::vector<int> tokens;

    /// Token t is in segment keys[t].
    segments(const std::vector<int>& keys, int count) : starts(as_size(count) + 2), tokens(keys.size()) {
        for (const int key : keys) {
            ++starts[as_size(key) + 2];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (std::size_t t = 0; t < keys.size(); ++t) {
            tokens[starts[as_size(keys[t]) + 1]++] = static_cast<int>(t);
        }
        starts.pop_back();
    }
};

/// The order in which tokens are drawn: by chunks of documents, whose counts stay in cache, and within a
/// chunk by word, so that a word's probabilities are worked out once.
struct token_layout {
    /// The tokens of one word in one chunk.
    struct run {
        int word;
        std::size_t first;
    };

    /// Ends with one more, which marks the last token.
    std::vector<run> runs;
    std::vector<int> documents;
    std::vector<int> words;

    /// Throws std::overflow_error from 2^31 tokens on.
    token_layout(const word_counts& counts, std::size_t chunk_tokens) {
        const std::int64_t total =
            std::accumulate(counts.values().begin(), counts.values().end(), std::int64_t{0});
        if (!std::in_range<int>(total)) {
            throw std::overflow_error("the number of tokens is " + std::to_string(total) +
                                      ", but its type holds at most 2147483647");
        }
        qs::coo_matrix<int> chunk(counts.cols(), counts.rows());
        std::size_t tokens = 0;
        for (int document = 0; document < counts.rows(); ++document) {
            const auto [row_words, row_counts] = counts.row(document);
            for (std::size_t k = 0; k < row_words.size(); ++k) {
                chunk.add(row_words[k], document, row_counts[k]);
                tokens += as_size(row_counts[k]);
            }
            if (tokens >= chunk_tokens || document + 1 == counts.rows()) {
                add_chunk(qs::to_csr(chunk));
                chunk.clear();
                tokens = 0;
            }
        }
        runs.push_back({0, documents.size()});
    }

private:
    void add_chunk(const word_counts& by_word) {
        for (int word = 0; word < by_word.rows(); ++word) {
            const auto [row_documents, row_counts] = by_word.row(word);
            if (!row_documents.empty()) {
                runs.push_back({word, documents.size()});
            }
            for (std::size_t k = 0; k < row_documents.size(); ++k) {
                documents.insert(documents.end(), as_size(row_counts[k]), row_documents[k]);
            }
            words.resize(documents.size(), word);
        }
    }
};

} // namespace topics
