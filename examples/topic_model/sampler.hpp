#pragma once

#include "prefix_tree.hpp"
#include "word_probabilities.hpp"

namespace topics {

/// Draws a token's topic k with weight (A(document, k) + alpha) * P(word, k),
/// as the sum of two parts. One is sparse, over the document's own topics.
/// The other, alpha * P(word, k), is the same for all of a word's tokens.
template <class Arch>
class sampler {
public:
    sampler(const word_probabilities& P, double alpha)
        : P_(P), alpha_(alpha), row_(P.topics()), within_lanes_(P.topics() + lanes), tree_(P.topics()) {}

    void set_word(int word) {
        word_mass_ = alpha_ * P_.fill_row(word, row_);
        tree_is_built_ = false;
    }

    /// After set_word(). Takes the document's row of A, which is not empty. Entry k falls in lane k % lanes,
    /// and the lanes are summed side by side.
    void set_document(qs::sparse_row<const float, int> document) {
        used_ = document.columns;
        const float* const counts = document.values.data();
        const std::size_t whole = used_.size() - used_.size() % lanes;
        std::array<float, lanes> sums{};
        for (std::size_t k = 0; k < whole; k += lanes) {
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                sums[lane] += counts[k + lane] * row_[as_size(used_[k + lane])];
            }
            std::ranges::copy(sums, &within_lanes_[k]);
        }
        std::ranges::copy(sums, &within_lanes_[whole]);
        // Lanes past the row's end repeat its last entry with weight 0: a branch would be mispredicted.
        float mass = 0;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const std::size_t k = std::min(whole + lane, used_.size() - 1);
            const float tail =
                ones_then_zeros[lanes - used_.size() % lanes + lane] * counts[k] * row_[as_size(used_[k])];
            mass += within_lanes_[whole + lane] + tail;
            before_lane_[lane + 1] = mass;
        }
    }

    /// `uniform` is in [0, 1).
    topic draw(double uniform) {
        const float document_mass = before_lane_.back();
        const auto target = static_cast<float>(uniform * (static_cast<double>(document_mass) + word_mass_));
        if (target < document_mass) {
            return static_cast<topic>(used_[find_in_document(target)]);
        }
        // Many rare words never get here, and so never pay for all topics.
        if (!std::exchange(tree_is_built_, true)) {
            tree_.build(row_);
        }
        return static_cast<topic>(tree_.find((target - document_mass) / static_cast<float>(alpha_)));
    }

private:
    static constexpr std::size_t lanes = 8;

    static constexpr std::array<float, 2 * lanes> ones_then_zeros{1, 1, 1, 1, 1, 1, 1, 1};

    /// Picks a lane, and then an entry of that lane, each by counting the running sums that `target` passes.
    [[nodiscard]] std::size_t find_in_document(float target) const {
        std::size_t k = 0;
        for (std::size_t lane = 1; lane < lanes; ++lane) {
            k += before_lane_[lane] <= target ? 1U : 0U;
        }
        target -= before_lane_[k];
        const float* const in_lane = &within_lanes_[k];
        for (std::size_t first = 0; first + lanes <= used_.size(); first += lanes) {
            k += lanes * static_cast<std::size_t>(in_lane[first] <= target);
        }
        // Rounding may leave some of the target over.
        return std::min(k, used_.size() - 1);
    }

    const word_probabilities& P_;
    double alpha_;
    std::vector<float> row_;
    /// The running sums of the document's weights in each lane.
    std::vector<float> within_lanes_;
    prefix_tree<Arch> tree_;
    bool tree_is_built_ = false;
    double word_mass_ = 0;
    std::span<const int> used_;
    std::array<float, lanes + 1> before_lane_{};
};

} // namespace topics
