#pragma once

// From an elimination tree to the layout of its factor.

#include <quadsparse/factor/analysis/amalgamation.hpp>
#include <quadsparse/factor/analysis/factor_layout.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>

#include <numeric>

namespace quadsparse::detail {

enum class factor_form : std::uint8_t { strips, fronts };

class layout_builder {
public:
    /// This much gives `values`, in time and memory that follow the graph's size alone. Fronts are whole
    /// supernodes, and have parents in place of updates.
    QUADSPARSE_NOINLINE layout_builder(const ordered_graph& ordered, factor_form form, factor_layout& layout)
        : G_(ordered.graph), T_(ordered.tree), layout_(layout), may_reorder_(!ordered.is_given),
          as_fronts_(form == factor_form::fronts),
          tree_(G_, T_, G_.nodes() - static_cast<node_index>(ordered.kept_nodes.size())) {
        find_groups();
        link_tasks();
        cut_supernodes();
    }

    QUADSPARSE_NOINLINE void finish() {
        const node_list order = nodes_in_order();
        layout_.matrix_rows = G_.rows_of(order);
        fill_rows(order);
        if (as_fronts_) {
            for (const node_index s : sequence_) {
                layout_.parents.push_back(tree_.parents[s] == no_node
                                              ? no_node
                                              : static_cast<node_index>(first_pieces_[tree_.parents[s]]));
            }
        } else {
            list_updates();
            layout_.list_outer_rows();
        }
    }

private:
    /// Sets sequence_, and counts the starts of the groups in it.
    void find_groups() {
        constexpr double groups_wanted = 128;
        // Less is not worth a thread.
        constexpr double min_group_cost = 5e5;
        by_node<double> costs(tree_.parents.size(), 0);
        double total = 0;
        for (node_index s = 0; s < tree_.size(); ++s) {
            costs[s] += tree_.is_kept[s] ? 1 : supernode_cost(tree_.widths[s], tree_.below[s]);
            (tree_.parents[s] == no_node ? total : costs[tree_.parents[s]]) += costs[s];
        }
        const double limit = std::max<>(total / groups_wanted, min_group_cost);
        node_list top;
        double gathered = 0;
        for (node_index s = 0; s < tree_.size(); ++s) {
            (costs[s] > limit ? top : sequence_).push_back(s);
            const bool is_root =
                costs[s] <= limit && (tree_.parents[s] == no_node || costs[tree_.parents[s]] > limit);
            gathered += is_root ? costs[s] : 0;
            if (is_root && 2 * gathered > limit) {
                layout_.task_starts.push_back(sequence_.size());
                gathered = 0;
            }
        }
        if (gathered > 0) {
            layout_.task_starts.push_back(sequence_.size());
        }
        layout_.groups = layout_.task_starts.size() - 1;
        // A chain ends below a supernode that has several children in the top.
        by_node<node_index> top_children(tree_.parents.size(), 0);
        for (const node_index s : top) {
            if (tree_.parents[s] != no_node) {
                ++top_children[tree_.parents[s]];
            }
        }
        for (const node_index s : top) {
            sequence_.push_back(s);
            if (tree_.parents[s] == no_node || top_children[tree_.parents[s]] > 1) {
                layout_.task_starts.push_back(sequence_.size());
            }
        }
    }

    /// A task waits for those that hold the children of its supernodes.
    void link_tasks() {
        task_graph& graph = layout_.graph;
        graph.tasks = layout_.task_starts.size() - 1;
        by_node<std::size_t> task_of(sequence_.size());
        for (std::size_t task = graph.tasks; task-- > 0;) {
            std::size_t last_linked = task;
            for (interval k = layout_.supernodes_of(task); k.size() > 0; --k.last) {
                const node_index s = sequence_[k.last - 1];
                task_of[s] = task;
                const std::size_t above = tree_.parents[s] == no_node ? task : task_of[tree_.parents[s]];
                if (above != task && std::exchange(last_linked, above) != above) {
                    graph.edges.push_back({task, above});
                }
            }
        }
    }

    /// A wide supernode becomes several, which share the ends of its list of rows.
    void cut_supernodes() {
        const std::size_t max_width = as_fronts_ ? SIZE_MAX : max_supernode_width;
        first_pieces_.resize(sequence_.size());
        layout_.supernodes.reserve(sequence_.size());
        std::size_t col = 0;
        for (const node_index s : sequence_) {
            first_pieces_[s] = layout_.supernodes.size();
            const std::size_t width = as_size(tree_.widths[s]);
            const std::size_t height = width + as_size(tree_.below[s]);
            const std::size_t step =
                width <= max_width ? width
                                   : factor_layout::padded(divide_up(width, divide_up(width, max_width)));
            for (std::size_t done = 0; done < width; done += step) {
                const std::size_t own = std::min<>(step, width - done);
                layout_.supernodes.push_back({static_cast<node_index>(col + done),
                                              static_cast<node_index>(own), height - done, row_count_ + done,
                                              layout_.values});
                layout_.is_kept.push_back(tree_.is_kept[s]);
                layout_.values += own * factor_layout::padded(height - done);
            }
            col += width;
            row_count_ += factor_layout::padded(height);
        }
        for (std::size_t& start : layout_.task_starts) {
            start = start < sequence_.size() ? first_pieces_[sequence_[start]] : layout_.supernodes.size();
        }
    }

    /// The result has the same fill as the tree's order. In a chain of nodes that have the same rows, those
    /// after the first may come in any order. They take the one in which earlier supernodes meet them, so
    /// that the rows that an update adds to are mostly neighbours.
    node_list nodes_in_order() {
        owners_.resize(G_.rows());
        by_node<node_index> next(sequence_.size(), 0);
        for (std::size_t k = 0; k < G_.rows(); ++k) {
            ++next[owners_[T_.order[k]] = tree_.owners[k]];
        }
        node_index total = 0;
        for (const node_index s : sequence_) {
            total += std::exchange(next[s], total);
        }
        node_list order(G_.rows());
        // For a node that is not placed yet, the first of its chain. For that one, the chain's length, and
        // then its next free place.
        by_node<node_index> heads(G_.rows(), no_node);
        by_node<node_index> cursors(G_.rows(), 1);
        for (std::size_t k = 0; k < G_.rows(); ++k) {
            const node_index node = T_.order[k];
            const node_index head = heads[node] == no_node ? node : heads[node];
            const node_index parent = T_.parents[k];
            const node_index above = parent == no_node ? node : T_.order[as_size(parent)];
            if (may_reorder_ && above != node && owners_[above] == owners_[node] && heads[above] == no_node &&
                T_.below[k] == G_.weights[above] + T_.below[parent]) {
                heads[above] = head;
                ++cursors[head];
            } else {
                const node_index first =
                    std::exchange(next[owners_[node]], next[owners_[node]] + cursors[head]);
                order[as_size(first)] = head;
                cursors[head] = first + 1;
            }
        }
        for (const node_index k : postorder_of(T_.parents)) {
            const auto place = [&](node_index node) {
                if (const node_index head = std::exchange(heads[node], no_node); head != no_node) {
                    order[as_size(cursors[head]++)] = node;
                }
            };
            place(T_.order[as_size(k)]);
            std::ranges::for_each(G_.neighbours(T_.order[as_size(k)]), place);
        }
        return order;
    }

    /// A row has entries on the paths from its earlier neighbours up to itself. Taking the rows in order
    /// sorts each list.
    void fill_rows(const node_list& order) {
        struct cursor {
            node_index* next;
            node_index parent;
            node_index last_row;
        };
        layout_.rows.resize(row_count_, static_cast<node_index>(layout_.size()));
        by_node<cursor> cursors(sequence_.size());
        for (node_index s = 0; s < tree_.size(); ++s) {
            const supernode& own = layout_.supernodes[first_pieces_[s]];
            node_index* const first = layout_.rows.data() + own.first_row;
            std::iota(first, first + tree_.widths[s], own.first_col);
            cursors[s] = {first + tree_.widths[s], tree_.parents[s], no_node};
        }
        node_index row = 0;
        for (const node_index node : order) {
            const node_index own = owners_[node];
            const node_index weight = G_.weights[node];
            cursors[own].last_row = row;
            for (const node_index other : G_.neighbours(node)) {
                for (cursor* at = &cursors[std::min<>(owners_[other], own)]; at->last_row != row;
                     at = &cursors[at->parent]) {
                    at->last_row = row;
                    for (node_index i = 0; i < weight; ++i) {
                        *at->next++ = row + i;
                    }
                }
            }
            row += weight;
        }
    }

    void list_updates() {
        const buffer<supernode>& all = layout_.supernodes;
        by_node<node_index>& owners = layout_.supernode_of_col;
        owners.resize(layout_.size());
        for (std::size_t s = 0; s < all.size(); ++s) {
            std::fill_n(&owners[all[s].first_col], all[s].width, static_cast<node_index>(s));
        }
        struct listed {
            node_index target;
            supernode_update update;
        };
        buffer<listed> found;
        counting_sort<std::size_t> by_target(all.size());
        for (std::size_t s = 0; s < all.size(); ++s) {
            const node_index* const rows = layout_.rows_of(all[s]);
            listed* next = found.extend(all[s].height);
            node_index last = no_node;
            for (node_index k = all[s].width; as_size(k) < all[s].height && !layout_.is_kept[s]; ++k) {
                *next = {owners[rows[k]], {static_cast<node_index>(s), k}};
                const node_index before = std::exchange(last, next->target);
                next += before != last ? 1 : 0;
            }
            found.resize(as_size(next - found.data()));
        }
        for (const listed& item : found) {
            by_target.count(as_size(item.target));
        }
        layout_.updates.resize(by_target.start_placing());
        for (const listed& item : found) {
            layout_.updates[by_target.place(as_size(item.target))] = item.update;
        }
        layout_.update_starts = by_target.take_offsets();
    }

    const merged_graph& G_;
    const elimination_tree& T_;
    factor_layout& layout_;
    bool may_reorder_;
    bool as_fronts_;
    supernode_tree tree_;
    /// The tree's supernodes in the order of the factor.
    node_list sequence_;
    /// For each of the tree's supernodes, the first of the layout's.
    by_node<std::size_t> first_pieces_;
    /// For each node of the graph, its supernode in the tree.
    by_node<node_index> owners_;
    std::size_t row_count_ = 0;
};

} // namespace quadsparse::detail
