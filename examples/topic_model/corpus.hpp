#pragma once

#include <quadsparse/convert/to_csr.hpp>

#include <concepts>
#include <string>
#include <vector>

namespace topics {

namespace qs = quadsparse;

constexpr std::size_t as_size(std::integral auto count) {
    return static_cast<std::size_t>(count);
}

/// A row for each document, and a column for each word.
using word_counts = qs::csr_matrix<int>;

struct corpus {
    word_counts counts;
    std::vector<std::string> vocabulary;
};

/// Every tenth document is held out.
/// Its tokens, in the order of their words, go in turn to `seen` and `unseen`.
struct split_corpus {
    word_counts training;
    word_counts seen;
    word_counts unseen;

    explicit split_corpus(const word_counts& all) {
        constexpr int period = 10;
        const int held_out = all.rows() / period;
        qs::coo_matrix<int> training_part(all.rows() - held_out, all.cols());
        qs::coo_matrix<int> seen_part(held_out, all.cols());
        qs::coo_matrix<int> unseen_part(held_out, all.cols());
        const auto add = [](qs::coo_matrix<int>& part, int row, int word, int count) {
            if (count > 0) {
                part.add(row, word, count);
            }
        };
        for (int document = 0; document < all.rows(); ++document) {
            const auto [words, counts] = all.row(document);
            int odd = 0;
            for (std::size_t k = 0; k < words.size(); ++k) {
                if (document % period != period - 1) {
                    add(training_part, document - document / period, words[k], counts[k]);
                    continue;
                }
                const int unseen_count = counts[k] / 2 + counts[k] % 2 * odd;
                add(seen_part, document / period, words[k], counts[k] - unseen_count);
                add(unseen_part, document / period, words[k], unseen_count);
                odd ^= counts[k] % 2;
            }
        }
        training = qs::to_csr(training_part);
        seen = qs::to_csr(seen_part);
        unseen = qs::to_csr(unseen_part);
    }
};

} // namespace topics
