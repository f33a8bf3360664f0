#pragma once

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace topics {

/// Finds a place among running sums, with one vector
/// comparison for each level of a tree as wide as a register.
template <class Arch>
class prefix_tree {
public:
    explicit prefix_tree(std::size_t size) : size_(size) {
        do {
            size = (size + width - 1) / width;
            // No search passes a node's unused lanes.
            levels_.emplace_back(size * width, std::numeric_limits<float>::infinity());
        } while (size > 1);
    }

    /// Takes as many weights as the tree's size, none negative.
    void build(std::span<const float> weights) {
        // Sums within one node do not wait for the node before.
        float* const sums = levels_[0].data();
        float before = 0;
        for (std::size_t first = 0; first < size_; first += width) {
            float within = 0;
            for (std::size_t i = first; i < std::min(first + width, size_); ++i) {
                within += weights[i];
                sums[i] = before + within;
            }
            before += within;
        }

        // A search past the total ends at the last place.
        sums[size_ - 1] = std::numeric_limits<float>::infinity();
        for (std::size_t level = 1; level < levels_.size(); ++level) {
            for (std::size_t node = 0; node < levels_[level - 1].size() / width; ++node) {
                levels_[level][node] = levels_[level - 1][node * width + width - 1];
            }
        }
    }

    /// The first place whose running sum is above `target`, or else the last.
    [[nodiscard]] std::size_t find(float target) const {
        std::size_t place = 0;
        for (std::size_t level = levels_.size(); level-- > 0;) {
            const float* const sums = &levels_[level][place * width];
            unsigned passed = 0;
            for (std::size_t lane = 0; lane < width; ++lane) {
                passed += sums[lane] <= target ? 1U : 0U;
            }
            place = place * width + passed;
        }
        return place;
    }

private:
    static constexpr std::size_t width = xsimd::batch<float, Arch>::size;

    std::size_t size_;

    /// The running sums, and then the last of each node of the level below.
    std::vector<std::vector<float>> levels_;
};

} // namespace topics
