#pragma once

#include "shares.hpp"
#include "token_layout.hpp"

#include <array>
#include <bit>
#include <numeric>

namespace topics {

using topic = std::uint16_t;

/// A row for each document or word, and a column for each topic.
using topic_counts = qs::csr_matrix<float>;

inline constexpr int max_topics = 16384;

/// Counts the topics of each segment's tokens. A bit for each topic seen gives them in order, with no sort.
inline topic_counts count_topics(int threads, const segments& by, const std::vector<topic>& assigned,
                                 int topics) {
    const std::size_t rows = by.starts.size() - 1;
    std::vector<int> offsets(rows + 1);
    std::vector<std::vector<int>> columns(as_size(threads));
    std::vector<std::vector<float>> values(as_size(threads));
    const auto count_rows = [&](std::size_t share, std::size_t first_row, std::size_t last_row) {
        // Both are all zeros between rows.
        std::vector<int> counts(as_size(topics));
        std::array<std::uint64_t, max_topics / 64> seen{};
        std::vector<int> own_columns;
        std::vector<float> own_values;
        // The first share has room for the others' rows too.
        own_columns.reserve(by.starts[share == 0 ? rows : last_row] - by.starts[first_row]);
        own_values.reserve(own_columns.capacity());
        for (std::size_t row = first_row; row < last_row; ++row) {
            for (std::size_t k = by.starts[row]; k < by.starts[row + 1]; ++k) {
                const std::size_t t = assigned[as_size(by.tokens[k])];
                ++counts[t];
                seen[t / 64] |= std::uint64_t{1} << t % 64;
            }
            const std::size_t before = own_columns.size();
            for (int first = 0; first < topics; first += 64) {
                for (std::uint64_t& bits = seen[as_size(first / 64)]; bits != 0; bits &= bits - 1) {
                    const int t = first + std::countr_zero(bits);
                    own_columns.push_back(t);
                    own_values.push_back(static_cast<float>(std::exchange(counts[as_size(t)], 0)));
                }
            }
            offsets[row + 1] = static_cast<int>(own_columns.size() - before);
        }
        columns[share] = std::move(own_columns);
        values[share] = std::move(own_values);
    };
    for_each_share(threads, rows, [&](std::size_t row) { return by.starts[row]; }, count_rows);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (std::size_t share = 1; share < columns.size(); ++share) {
        columns[0].insert(columns[0].end(), columns[share].begin(), columns[share].end());
        values[0].insert(values[0].end(), values[share].begin(), values[share].end());
    }
    return {rows, topics, std::move(offsets), std::move(columns[0]), std::move(values[0]), qs::unchecked};
}

} // namespace topics
