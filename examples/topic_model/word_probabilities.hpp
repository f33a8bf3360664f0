#pragma once

#include "topic_counts.hpp"

#include <quadsparse/algorithms/algebra/reduce.hpp>

namespace topics {

/// P(word, topic) = (count + beta) / (the topic's tokens + words * beta), kept as sparse counts.
class word_probabilities {
public:
    word_probabilities() = default;
    word_probabilities(topic_counts counts, double beta) : above_floor_(std::move(counts)) {
        std::vector<float> scales;
        for (const double tokens : qs::reduce(above_floor_, qs::per_col, 0.0, std::plus<>{})) {
            scales.push_back(static_cast<float>(1 / (tokens + above_floor_.rows() * beta)));
            floor_.push_back(static_cast<float>(beta) * scales.back());
            floor_sum_ += static_cast<double>(floor_.back());
        }
        qs::broadcast_in_place(above_floor_, qs::per_col, scales, std::multiplies<>{});
    }

    [[nodiscard]] std::size_t topics() const { return floor_.size(); }
    /// The part that the counts add, whose largest entries in a column are that topic's top words.
    [[nodiscard]] const topic_counts& above_floor() const { return above_floor_; }

    /// Writes a word's probability under every topic, and returns their sum.
    double fill_row(int word, std::span<float> row) const {
        std::ranges::copy(floor_, row.begin());
        double sum = floor_sum_;
        const auto [used, extras] = above_floor_.row(word);
        for (std::size_t k = 0; k < used.size(); ++k) {
            row[as_size(used[k])] += extras[k];
            sum += static_cast<double>(extras[k]);
        }
        return sum;
    }

private:
    topic_counts above_floor_;
    /// Of a word that a topic has never had.
    std::vector<float> floor_;
    double floor_sum_ = 0;
};

} // namespace topics
