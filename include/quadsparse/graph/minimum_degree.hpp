#pragma once

// Approximate minimum degree (Amestoy, Davis and Duff, 1996). An eliminated node becomes an element: a list
// of the variables that it has joined into a clique. So the graph never grows.

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/graph/elimination_tree.hpp>
#include <quadsparse/graph/peeling.hpp>

namespace quadsparse::detail {

class minimum_degree_search {
public:
    /// A node comes before all those of a later stage. With no stages, all have the same. Any `pulse` is
    /// called every millisecond or so, and may throw.
    QUADSPARSE_NOINLINE explicit minimum_degree_search(const weighted_graph& G,
                                                       by_node<node_index> stages = {},
                                                       function_ref<void()> pulse = {})
        : G_(G), stages_(std::move(stages)) {
        constexpr std::size_t updates_a_pulse = 1U << 15U;
        std::size_t updates = 0;
        peeling peeled(G, /*peels=*/stages_.empty());
        stages_.resize(G.rows(), 0);
        load(G, peeled);
        peeled_ = std::move(peeled.steps);
        const node_list staged = left_ > 0 ? by_stage() : node_list();
        for (std::size_t k = 0; k < staged.size();) {
            stage_ = stages_[staged[k]];
            for (; k < staged.size() && stages_[staged[k]] == stage_; ++k) {
                if (const variable& v = nodes_[staged[k]]; v.weight > 0) {
                    list(staged[k], score_of(v.degree, 0, v.weight));
                }
            }
            while (listed_ > 0) {
                for (; heads_[lowest_] == no_node; ++lowest_) {
                }
                const node_index pivot = heads_[lowest_];
                eliminate(pivot);
                updates += 1 + as_size(nodes_[pivot].length);
                if (pulse && updates >= updates_a_pulse) {
                    updates = 0;
                    pulse();
                }
            }
        }
        tree_.order.append(dense_);
    }

    [[nodiscard]] const node_list& order() const { return tree_.order; }

    /// It ends the search's use. An element's parent is the pivot that absorbed it.
    elimination_tree take_tree() {
        if (!dense_.empty()) {
            return {G_, std::move(tree_.order)};
        }
        for (node_index& parent : std::span(tree_.parents).subspan(peeled_.size())) {
            parent = parent < 0 ? nodes_[~parent].next : parent;
        }
        const by_node<node_index> places = peeled_.empty() ? by_node<node_index>() : places_in(tree_.order);
        for (std::size_t k = 0; k < peeled_.size(); ++k) {
            for (const node_index heir : peeled_[k].heirs) {
                if (heir != no_node && (tree_.parents[k] == no_node || places[heir] < tree_.parents[k])) {
                    tree_.parents[k] = places[heir];
                }
            }
        }
        tree_.sum_up(G_);
        return std::move(tree_);
    }

private:
    /// A variable or an element.
    struct variable {
        /// Its part of lists_. A variable has its elements first, and then its neighbours.
        std::uint32_t start;
        node_index length;
        node_index elements;
        /// 0 unless it is a variable, and negated while it is in the pivot's element.
        node_index weight;
        /// For an element, the weight of its variables.
        node_index degree;
        /// For an element, stamp_ plus the weight of its variables outside the pivot's element; 0 once it is
        /// absorbed.
        node_index mark;
        /// Among the variables with one score. The first has the complement of that score before it. For an
        /// element, `next` is the place of the pivot that absorbed it.
        node_index next;
        node_index previous;
    };

    static constexpr node_index unlisted = INT32_MAX;

    void load(const weighted_graph& G, const peeling& peeled) {
        tree_.order.reserve(G.rows());
        tree_.parents.reserve(G.rows());
        tree_.below.reserve(G.rows());
        for (const peeling::step& own : peeled.steps) {
            tree_.order.push_back(own.node);
            tree_.below.push_back(own.below);
        }
        tree_.parents.resize(peeled.steps.size(), no_node);
        eliminated_ = static_cast<node_index>(peeled.steps.size());
        dense_ = peeled.dense;
        if (peeled.steps.size() + dense_.size() == G.rows()) {
            return;
        }
        nodes_.resize(G.rows());
        next_members_.resize(G.rows(), no_node);
        last_members_.resize(G.rows());
        lists_.resize(
            checked_size<std::uint32_t>(G.columns.size() * 3 / 2 + 2 * G.rows(), "an ordering's work space"));
        for (node_index node = 0; node < G.nodes(); ++node) {
            variable v{end_, 0, 0, peeled.weights[node], 0, 1, no_node, unlisted};
            for (const node_index other : v.weight > 0 ? peeled.neighbours(node) : array_ref<node_index>{}) {
                lists_[end_] = other;
                end_ += peeled.weights[other] > 0 ? 1U : 0U;
                v.degree += peeled.weights[other];
            }
            v.length = static_cast<node_index>(end_ - v.start);
            nodes_[node] = v;
            last_members_[node] = node;
            left_ += v.weight;
        }
        heads_.resize(4 * as_size(left_) + 1, no_node);
    }

    [[nodiscard]] node_list by_stage() const {
        counting_sort<node_index> sorted(
            stages_.empty() ? 0 : as_size(*std::max_element(stages_.begin(), stages_.end())) + 1);
        for (const node_index stage : stages_) {
            sorted.count(as_size(stage));
        }
        node_list staged(sorted.start_placing());
        for (std::size_t node = 0; node < staged.size(); ++node) {
            staged[sorted.place(as_size(stages_[node]))] = static_cast<node_index>(node);
        }
        return staged;
    }

    /// It grows with the fill for each row of a variable (Rothberg and Eisenstat, 1998): a `joined` part of
    /// its neighbours is a clique already. To count all of that part takes more steps, and saves nothing.
    static node_index score_of(node_index degree, node_index joined, node_index weight) {
        const auto d = static_cast<float>(degree);
        const auto c = static_cast<float>(joined);
        return static_cast<node_index>(
            2 * std::sqrt((d * d - 0.8F * c * c) / std::sqrt(static_cast<float>(weight))));
    }

    void list(node_index node, node_index score) {
        variable& v = nodes_[node];
        v.next = std::exchange(heads_[score], node);
        v.previous = ~score;
        if (v.next != no_node) {
            nodes_[v.next].previous = node;
        }
        lowest_ = std::min<>(lowest_, score);
        ++listed_;
    }

    void unlist(variable& v) {
        if (v.previous != unlisted) {
            (v.previous < 0 ? heads_[~v.previous] : nodes_[v.previous].next) = v.next;
            if (v.next != no_node) {
                nodes_[v.next].previous = v.previous;
            }
            v.previous = unlisted;
            --listed_;
        }
    }

    [[nodiscard]] std::span<node_index> list_of(const variable& v) {
        return {lists_.data() + v.start, as_size(v.length)};
    }

    void eliminate(node_index pivot) {
        variable& p = nodes_[pivot];
        unlist(p);
        const node_index left_before = left_;
        left_ -= std::exchange(p.weight, 0);
        p.next = no_node;
        form_element(p);
        measure_elements(p);
        const std::size_t mask = std::bit_ceil(2 * as_size(p.length)) - 1;
        buckets_.resize(std::max<>(buckets_.size(), mask + 1), no_node);
        hashes_.resize(as_size(p.length));
        for (std::size_t k = 0; const node_index node : list_of(p)) {
            hashes_[k++] = update_variable(node, pivot, mask);
        }
        stamp_ += largest_element_ + 1;
        for (const node_index bucket : hashes_) {
            merge_twins(std::exchange(buckets_[bucket], no_node));
        }
        finish_element(p);
        node_index below = p.degree + left_before - left_;
        for (node_index member = pivot; member != no_node; member = next_members_[member]) {
            tree_.order.push_back(member);
            tree_.below.push_back(below -= G_.weights[member]);
            tree_.parents.push_back(++eliminated_);
        }
        tree_.parents.back() = ~pivot;
    }

    /// The pivot's list becomes the variables that it reaches, directly or through the elements that it
    /// absorbs.
    void form_element(variable& p) {
        if (p.elements > 0 && lists_.size() - end_ < std::min<>(as_size(p.degree), nodes_.size())) {
            compact();
        }
        const std::span<node_index> old = list_of(p);
        node_index* const first = p.elements == 0 ? old.data() : lists_.data() + end_;
        node_index* last = first;
        node_index degree = 0;
        const auto take = [&](std::span<node_index> variables) {
            for (const node_index node : variables) {
                if (variable& v = nodes_[node]; v.weight > 0) {
                    degree += v.weight;
                    v.weight = -v.weight;
                    *last++ = node;
                    unlist(v);
                }
            }
        };
        for (const node_index element : old.first(as_size(p.elements))) {
            variable& e = nodes_[element];
            take(list_of(e));
            e.next = e.mark == 0 ? e.next : eliminated_;
            e.mark = e.length = 0;
        }
        take(old.subspan(as_size(p.elements)));
        p.start = static_cast<std::uint32_t>(first - lists_.data());
        p.length = static_cast<node_index>(last - first);
        p.degree = degree;
        end_ = std::max<>(end_, p.start + static_cast<std::uint32_t>(p.length));
        largest_element_ = std::max<>(largest_element_, degree);
    }

    /// Finds how much of each element lies outside the pivot's.
    void measure_elements(const variable& p) {
        if (std::int64_t{stamp_} + largest_element_ + p.length >= INT32_MAX - 1) {
            for (variable& v : nodes_) {
                v.mark = std::min<>(v.mark, 1);
            }
            stamp_ = 2;
        }
        const node_index stamp = stamp_;
        for (const node_index node : list_of(p)) {
            const variable v = nodes_[node];
            for (const node_index element : list_of(v).first(as_size(v.elements))) {
                variable& e = nodes_[element];
                const node_index outside = (e.mark >= stamp ? e.mark : e.degree + stamp) + v.weight;
                e.mark = e.mark == 0 ? 0 : outside;
            }
        }
    }

    /// Drops from a variable's list what the pivot's element covers, bounds its degree outside that, and
    /// returns the bucket for its list.
    node_index update_variable(node_index node, node_index pivot, std::size_t mask) {
        variable& v = nodes_[node];
        const std::span<node_index> own = list_of(v);

        const node_index stamp = stamp_;
        node_index* last = own.data();
        std::int64_t degree = 0;
        std::size_t hash = 0;
        const auto keep_if = [&](node_index other, node_index weight) {
            const node_index kept = weight > 0 ? -1 : 0;
            *last = other;
            last -= kept;
            degree += weight & kept;
            hash += as_size(other & kept);
        };
        for (const node_index element : own.first(as_size(v.elements))) {
            variable& e = nodes_[element];
            const node_index outside = e.mark - stamp;
            e.mark = outside > 0 ? e.mark : 0;
            e.next = outside == 0 ? eliminated_ : e.next;
            keep_if(element, outside);
        }
        node_index* const after_elements = last;
        for (const node_index other : own.subspan(as_size(v.elements))) {
            keep_if(other, nodes_[other].weight);
        }
        if (last == own.data() && stages_[node] == stage_) {
            // It has no neighbours but the pivot's, and so goes with the pivot.
            nodes_[pivot].degree += v.weight;
            left_ += v.weight;
            absorb(pivot, node);
            return 0;
        }
        v.degree = static_cast<node_index>(std::min<std::int64_t>(v.degree, degree));
        *last = *after_elements;
        *after_elements = own[0];
        own[0] = pivot;
        v.elements = static_cast<node_index>(after_elements - own.data()) + 1;
        v.length = static_cast<node_index>(last - own.data()) + 1;
        v.next = std::exchange(buckets_[hash & mask], node);
        return static_cast<node_index>(hash & mask);
    }

    void absorb(node_index into, node_index node) {
        next_members_[std::exchange(last_members_[into], last_members_[node])] = node;
        nodes_[node].weight = nodes_[node].length = 0;
    }

    /// Variables in one bucket that have the same list become one.
    void merge_twins(node_index node) {
        for (; node != no_node && nodes_[node].next != no_node; node = nodes_[node].next) {
            variable& v = nodes_[node];
            bool is_marked = false;
            for (node_index* link = &v.next; *link != no_node;) {
                variable& other = nodes_[*link];
                bool is_twin = other.length == v.length && other.elements == v.elements &&
                               stages_[*link] == stages_[node];
                if (is_twin && !std::exchange(is_marked, true)) {
                    for (const node_index entry : list_of(v).subspan(1)) {
                        nodes_[entry].mark = stamp_;
                    }
                }
                for (std::size_t k = 1; is_twin && k < as_size(v.length); ++k) {
                    is_twin = nodes_[list_of(other)[k]].mark == stamp_;
                }
                if (is_twin) {
                    v.weight += other.weight;
                    absorb(node, std::exchange(*link, other.next));
                } else {
                    link = &other.next;
                }
            }
            stamp_ += is_marked ? 1 : 0;
        }
    }

    void finish_element(variable& p) {
        const std::span<node_index> own = list_of(p);
        p.length = 0;
        for (const node_index node : own) {
            if (variable& v = nodes_[node]; v.weight != 0) {
                v.weight = -v.weight;
                v.degree = static_cast<node_index>(
                               std::min<std::int64_t>(std::int64_t{v.degree} + p.degree, left_)) -
                           v.weight;
                own[as_size(p.length++)] = node;
                if (stages_[node] == stage_) {
                    list(node, score_of(v.degree, p.degree - v.weight, v.weight));
                }
            }
        }
        p.mark = 1;
    }

    /// The lists in use are never longer than the graph's were.
    QUADSPARSE_NOINLINE void compact() {
        node_list kept(lists_.size());
        end_ = 0;
        for (variable& v : nodes_) {
            v.length = v.mark == 0 ? 0 : v.length;
            std::copy_n(lists_.data() + std::exchange(v.start, end_), v.length, kept.data() + end_);
            end_ += static_cast<std::uint32_t>(v.length);
        }
        lists_ = std::move(kept);
    }

    const weighted_graph& G_;
    /// Until the end, a parent is the complement of an element where it is that one's.
    elimination_tree tree_;
    node_index eliminated_ = 0;

    buffer<peeling::step> peeled_;
    by_node<node_index> stages_;
    node_index stage_ = 0;
    by_node<variable> nodes_;
    node_list lists_;
    std::uint32_t end_ = 0;
    node_list dense_;
    /// The nodes that are eliminated together, as a chain from the first.
    by_node<node_index> next_members_;
    by_node<node_index> last_members_;
    /// The first variable of this stage with each score.
    by_node<node_index> heads_;
    node_index lowest_ = 0;
    node_index listed_ = 0;
    /// The weight of the variables.
    node_index left_ = 0;
    /// Above every mark of an earlier step.
    node_index stamp_ = 2;
    node_index largest_element_ = 0;
    by_node<node_index> buckets_;
    node_list hashes_;
};

} // namespace quadsparse::detail
