#pragma once

#include <quadsparse/graph/weighted_graph.hpp>

#include <array>

namespace quadsparse::detail {

/// Eliminates the nodes that need no search (Ost, Schulz and Strash, 2021). That is all of them where the
/// graph's own order causes no fill, as in a band or among cliques. Otherwise it is those with up to two
/// neighbours, as in trees and chains. Dense nodes stay, and count for nothing.
class peeling {
public:
    struct step {
        node_index node;
        /// The weight of its neighbours at that time, and those of them that may come next.
        node_index below;
        std::array<node_index, 2> heirs;
    };

    buffer<step> steps;
    node_list dense;
    /// 0 for a node that is gone or dense.
    by_node<node_index> weights;

    /// Unless it `peels`, it leaves all.
    QUADSPARSE_NOINLINE peeling(const weighted_graph& G, bool peels) : weights(G.weights), G_(G) {
        bool has_ends = false;
        for (node_index node = 0; node < G.nodes(); ++node) {
            if (G.is_dense(node)) {
                dense.push_back(node);
                weights[node] = 0;
            }
            has_ends = has_ends || G.neighbours(node).size() <= 2;
        }
        if (peels && !takes_own_order() && (has_ends || !dense.empty())) {
            take_trees_and_chains();
        }
    }

    /// They may include nodes that are gone.
    [[nodiscard]] array_ref<node_index> neighbours(node_index node) const {
        return {(lists_.empty() ? G_.columns : lists_).data() + G_.offsets[as_size(node)],
                G_.neighbours(node).size()};
    }

private:
    /// A longer list takes too long to change.
    static constexpr std::size_t max_searched = 32;

    /// No node causes fill if the first of its later neighbours has all the others. Lists that are not sorted
    /// may fail that test.
    bool takes_own_order() {
        for (node_index node = 0; node < G_.nodes(); ++node) {
            step own{node, 0, {no_node, no_node}};
            const node_index* shared = nullptr;
            for (const node_index other : weights[node] > 0 ? G_.neighbours(node) : array_ref<node_index>{}) {
                if (other < node || weights[other] == 0) {
                    continue;
                }
                own.below += weights[other];
                if (shared == nullptr) {
                    own.heirs[0] = other;
                    shared = G_.neighbours(other).begin();
                    continue;
                }
                const node_index* const end = G_.neighbours(own.heirs[0]).end();
                shared = std::find(shared, end, other);
                if (other < own.heirs[0] || shared == end) {
                    steps.clear();
                    return false;
                }
            }
            if (weights[node] > 0) {
                steps.push_back(own);
            }
        }
        std::ranges::fill(weights, 0);
        return true;
    }

    /// Leaves go first, since they cause no fill.
    void take_trees_and_chains() {
        lists_ = G_.columns;
        counts_.resize(G_.rows());
        steps.reserve(G_.rows());
        for (node_index node = 0; node < G_.nodes(); ++node) {
            const array_ref<node_index> all = G_.neighbours(node);
            counts_[node] = static_cast<node_index>(
                !dense.empty()
                    ? std::ranges::count_if(all, [&](node_index other) { return weights[other] > 0; })
                    : std::ssize(all));
        }
        for (const node_index most : {1, 2}) {
            for (node_index start = 0; start < G_.nodes(); ++start) {
                for (waiting_.push_back(start); !waiting_.empty();) {
                    const node_index node = waiting_.back();
                    waiting_.resize(waiting_.size() - 1);
                    if (weights[node] > 0 && counts_[node] <= most) {
                        take(node);
                    }
                }
            }
        }
    }

    /// Its two neighbours become each other's.
    void take(node_index node) {
        step own{node, 0, {no_node, no_node}};
        for (const node_index other : neighbours(node)) {
            if (weights[other] > 0) {
                own = {node, own.below + weights[other], {other, own.heirs[0]}};
            }
        }
        const auto [first, second] = own.heirs;
        if (second != no_node &&
            std::max<>(neighbours(first).size(), neighbours(second).size()) > max_searched) {
            return;
        }
        const bool joins = second != no_node && std::ranges::count(neighbours(first), second) == 0;
        for (const node_index heir : own.heirs) {
            if (joins) {
                std::ranges::replace(
                    std::span(&lists_[as_size(G_.offsets[as_size(heir)])], neighbours(heir).size()), node,
                    heir == first ? second : first);
            } else if (heir != no_node && --counts_[heir] <= 2) {
                waiting_.push_back(heir);
            }
        }
        weights[node] = 0;
        steps.push_back(own);
    }

    const weighted_graph& G_;

    /// Empty while they are the graph's.
    node_list lists_;
    /// Of the neighbours that are left.
    by_node<node_index> counts_;
    node_list waiting_;
};

} // namespace quadsparse::detail
