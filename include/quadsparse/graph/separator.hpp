#pragma once

// A small set of nodes that cuts a graph into two sides of like weight, by the multilevel method (Karypis and
// Kumar, 1998).

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/graph/contraction.hpp>

namespace quadsparse::detail {

enum class side : std::uint8_t { left, right, separator };

struct bisection {
    by_node<side> sides;
    node_list separator;
    std::array<std::int64_t, 3> weights{};

    [[nodiscard]] std::int64_t& weight_of(side part) { return weights[static_cast<std::size_t>(part)]; }

    /// The separator's weight, with a penalty for uneven sides.
    [[nodiscard]] double cost() const {
        const auto left = static_cast<double>(weights[0]);
        const auto right = static_cast<double>(weights[1]);
        const double uneven = (left - right) / (left + right + 1);
        return (static_cast<double>(weights[2]) + 0.5) * (1 + uneven * uneven / (1.0 - uneven * uneven));
    }
};

/// Moves nodes from the separator to one side, which draws their neighbours on the other side into it. A pass
/// takes the best move even if that loses, and in the end goes back to the best state (Fiduccia and
/// Mattheyses, 1982).
class separator_refiner {
public:
    explicit separator_refiner(std::size_t nodes) : gains_(nodes) {}

    QUADSPARSE_NOINLINE void refine(const weighted_graph& G, bisection& cut) {
        constexpr int max_passes = 8;
        side to = cut.weights[0] < cut.weights[1] ? side::left : side::right;
        for (int pass = 0, idle = 0; pass < max_passes && idle < 2; ++pass, to = opposite(to)) {
            idle = improve(G, cut, to) ? 0 : idle + 1;
        }
    }

private:
    struct candidate {
        /// The gain, and below it a count, so that the newest of equal gains comes first.
        std::int64_t rank;
        node_index node;

        bool operator<(const candidate& other) const { return rank < other.rank; }
    };

    struct change {
        node_index node;
        side before;
    };

    static side opposite(side part) { return part == side::left ? side::right : side::left; }

    void offer(node_index node) {
        heap_.push_back({std::int64_t{gains_[node]} * (std::int64_t{1} << 32U) + offers_++, node});
        std::push_heap(heap_.begin(), heap_.end());
    }

    void put(const weighted_graph& G, bisection& cut, node_index node, side part) {
        cut.weight_of(std::exchange(cut.sides[node], part)) -= G.weights[node];
        cut.weight_of(part) += G.weights[node];
    }

    bool improve(const weighted_graph& G, bisection& cut, side to) {
        const side from = opposite(to);
        heap_.clear();
        changes_.clear();
        offers_ = 0;
        for (const node_index node : cut.separator) {
            node_index gain = G.weights[node];
            for (const node_index other : G.neighbours(node)) {
                gain -= G.weights[other] & (cut.sides[other] == from ? -1 : 0);
            }
            gains_[node] = gain;
            offer(node);
        }
        // On a mesh, a cut must slide a long way at the same cost before it finds a better place. Where the
        // cost rises, it seldom comes back.
        const std::size_t patience = std::min<std::size_t>(10 * cut.separator.size(), 5000);
        constexpr double max_rise = 1.1;
        double least = cut.cost();
        std::size_t kept = 0;
        for (std::size_t idle = 0; !heap_.empty() && idle <= patience;) {
            std::pop_heap(heap_.begin(), heap_.end());
            const node_index node = heap_.back().node;
            heap_.resize(heap_.size() - 1);
            // Gains only rise, so a node's newest offer comes first.
            if (cut.sides[node] != side::separator) {
                continue;
            }
            move(G, cut, node, to);
            ++idle;
            if (const double cost = cut.cost(); cost < least) {
                least = cost;
                kept = changes_.size();
                idle = 0;
            } else if (cost > max_rise * least && idle > 8) {
                break;
            }
        }
        for (std::size_t k = changes_.size(); k-- > kept;) {
            put(G, cut, changes_[k].node, changes_[k].before);
        }
        for (const change& made : array_ref<change>{changes_.data(), kept}) {
            cut.separator.resize(cut.separator.size() + (made.before == from ? 1 : 0), made.node);
        }
        cut.separator.resize(
            as_size(std::remove_if(cut.separator.begin(), cut.separator.end(),
                                   [&](node_index node) { return cut.sides[node] != side::separator; }) -
                    cut.separator.begin()));
        return kept > 0;
    }

    void move(const weighted_graph& G, bisection& cut, node_index node, side to) {
        const side from = opposite(to);
        put(G, cut, node, to);
        changes_.push_back({node, side::separator});
        for (const node_index drawn : G.neighbours(node)) {
            if (cut.sides[drawn] != from) {
                continue;
            }
            put(G, cut, drawn, side::separator);
            changes_.push_back({drawn, from});
            node_index gain = G.weights[drawn];
            for (const node_index other : G.neighbours(drawn)) {
                gain -= G.weights[other] & (cut.sides[other] == from ? -1 : 0);
                if (cut.sides[other] == side::separator) {
                    gains_[other] += G.weights[drawn];
                    offer(other);
                }
            }
            gains_[drawn] = gain;
            offer(drawn);
        }
    }

    by_node<node_index> gains_;
    buffer<candidate> heap_;
    std::int64_t offers_ = 0;
    buffer<change> changes_;
};

/// The left side grows breadth first from a seed, until it is as heavy as the right. Its frontier is the
/// separator.
inline bisection grown_from(const weighted_graph& G, node_index seed) {
    bisection cut{by_node<side>(G.rows(), side::right), {}, {0, G.total_weight(), 0}};
    node_list queue;
    const auto reach = [&](node_index node) {
        if (cut.sides[node] == side::right) {
            cut.sides[node] = side::separator;
            cut.weights[1] -= G.weights[node];
            cut.weights[2] += G.weights[node];
            queue.push_back(node);
        }
    };
    std::size_t next = 0;
    for (; cut.weights[0] < cut.weights[1]; ++next) {
        for (; next == queue.size(); seed = (seed + 1) % G.nodes()) {
            reach(seed);
        }
        const node_index node = queue[next];
        cut.sides[node] = side::left;
        cut.weights[0] += G.weights[node];
        cut.weights[2] -= G.weights[node];
        for (const node_index other : G.neighbours(node)) {
            reach(other);
        }
    }
    cut.separator.append(queue.data() + next, queue.size() - next);
    return cut;
}

/// The same cut on the finer graph.
inline bisection projected(const bisection& coarse, const by_node<node_index>& owners) {
    bisection cut{by_node<side>(owners.size()), {}, coarse.weights};
    for (std::size_t node = 0; node < owners.size(); ++node) {
        cut.sides[node] = coarse.sides[owners[node]];
        if (cut.sides[node] == side::separator) {
            cut.separator.push_back(static_cast<node_index>(node));
        }
    }
    return cut;
}

/// The best of several cuts of the coarsest graph is refined on the way back.
QUADSPARSE_NOINLINE inline bisection find_separator(const weighted_graph& G) {
    constexpr std::size_t max_levels = 64;
    constexpr std::int64_t coarsest_nodes = 100;
    const object_array<contracted_graph> coarser(max_levels);
    const auto graph_at = [&](std::size_t level) -> const weighted_graph& {
        return level == 0 ? G : coarser[level - 1];
    };
    const auto max_weight = static_cast<node_index>(3 * G.total_weight() / coarsest_nodes + 2);
    std::size_t level = 0;
    for (bool shrinks = true; shrinks && level < max_levels && graph_at(level).nodes() > coarsest_nodes;
         ++level) {
        coarser[level] = {graph_at(level), level == 0 ? nullptr : coarser[level - 1].edge_weights.data(),
                          max_weight};
        shrinks = 10 * coarser[level].rows() < 9 * graph_at(level).rows();
    }

    separator_refiner refiner(G.rows());
    const weighted_graph& coarsest = graph_at(level);
    // On a small graph, many tries would be most of the work.
    const std::size_t stride =
        divide_up(coarsest.rows(), std::clamp<std::size_t>(G.columns.size() / 5000, 2, 8));
    bisection best;
    for (std::size_t first = 0; first < coarsest.rows(); first += stride) {
        bisection cut = grown_from(
            coarsest,
            static_cast<node_index>(first == 0 ? 0 : sampled_place(first, stride, coarsest.rows())));
        refiner.refine(coarsest, cut);
        if (first == 0 || cut.cost() < best.cost()) {
            best = std::move(cut);
        }
    }
    for (; level > 0; --level) {
        best = projected(best, coarser[level - 1].owners);
        refiner.refine(graph_at(level - 1), best);
    }
    return best;
}

} // namespace quadsparse::detail
