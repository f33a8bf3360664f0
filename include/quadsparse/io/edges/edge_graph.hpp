#pragma once

// From the edges that a file lists to a matrix.

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/io/market_entries.hpp>

namespace quadsparse::detail {

template <number Value, integer Id>
void add_reverse(market_entries<Value, Id>& edges, std::size_t place) {
    if (edges.rows[place] != edges.cols[place]) {
        edges.rows.push_back(edges.cols[place]);
        edges.cols.push_back(edges.rows[place]);
        edges.values.push_back(edges.values[place]);
    }
}

/// Between two nodes, each edge pairs with one of the same weight that goes the other way. Those left over
/// get a reverse, unless both ways already sum alike. Calls refuse(a, b) where some are left over each way.
template <number Value, integer Id>
void mirror_edges(market_entries<Value, Id>& edges, function_ref<void(Id, Id)> refuse) {
    struct edge {
        std::pair<Id, Id> ends;
        std::size_t place;
    };
    const std::size_t given = edges.values.size();
    std::vector<edge> sorted(given);
    for (std::size_t k = 0; k < given; ++k) {
        sorted[k] = {std::minmax(edges.rows[k], edges.cols[k]), k};
    }
    const auto weight_of = [&](const edge& e) {
        const real_of<Value> weight = std::real(edges.values[e.place]);
        return std::pair(std::isnan(weight), std::isnan(weight) ? 0 : weight);
    };
    std::ranges::sort(sorted, [&](const edge& a, const edge& b) {
        return a.ends != b.ends ? a.ends < b.ends
                                : std::pair(weight_of(a), a.place) < std::pair(weight_of(b), b.place);
    });
    std::array<std::vector<edge>, 2> unpaired;
    for (std::size_t first = 0, last = 0; first < given; first = last) {
        const auto [low, high] = sorted[first].ends;
        std::array<Value, 2> sums{};
        unpaired[0].clear();
        unpaired[1].clear();
        for (; last < given && sorted[last].ends == sorted[first].ends; ++last) {
            const std::size_t way = edges.rows[sorted[last].place] == low ? 0 : 1;
            sums[way] = plus(sums[way], edges.values[sorted[last].place]);
            std::vector<edge>& back = unpaired[1 - way];
            !back.empty() && weight_of(back.back()) == weight_of(sorted[last])
                ? back.pop_back()
                : unpaired[way].push_back(sorted[last]);
        }
        if (unpaired[0].empty() || unpaired[1].empty()) {
            for (const edge& e : unpaired[unpaired[0].empty() ? 1 : 0]) {
                add_reverse(edges, e.place);
            }
        } else if (sums[0] != sums[1]) {
            refuse(low, high);
        }
    }
}

/// Numbers the ids in these lists from 0, in their order. Returns the id of each number.
template <integer Id>
std::vector<Id> renumber(int threads, std::initializer_list<std::vector<Id>*> lists) {
    std::vector<Id> ids;
    for (const std::vector<Id>* list : lists) {
        std::ranges::unique_copy(*list, std::back_inserter(ids));
    }
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    for (std::vector<Id>* list : lists) {
        for_each_range(threads, list->size(), [&](std::size_t first, std::size_t last) {
            for (Id& id : std::span(*list).subspan(first, last - first)) {
                id = std::lower_bound(ids.begin(), ids.end(), id) - ids.begin();
            }
        });
    }
    return {ids.begin(), ids.end()};
}

} // namespace quadsparse::detail
