#pragma once

#include <quadsparse/dense/strip_cholesky.hpp>
#include <quadsparse/execution/task_graph.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

#include <vector>

namespace quadsparse::detail {

struct supernode {
    node_index first_col;
    node_index width;
    /// Its rows, those of its own columns included.
    std::size_t height;
    std::size_t first_row;
    std::size_t first_value;
};

/// The rows of `source` from `first` on that are columns of the supernode that it updates.
struct supernode_update {
    node_index source;
    node_index first;
};

/// Where everything lies in a Cholesky factor. It has no value type. Rows and columns count in the order of
/// elimination.
///
/// The supernodes come in tasks, for the factorisation and for the solves: first groups of whole subtrees,
/// and then the chains that the top of the tree consists of.
struct factor_layout {
    /// For each column, that of the matrix.
    node_list matrix_rows;

    buffer<supernode> supernodes;
    by_node<node_index> supernode_of_col;
    node_list rows;
    /// The factor's elements, with the zeros that it stores.
    std::size_t values = 0;

    /// For each supernode, in the order of their sources.
    buffer<std::size_t> update_starts;
    buffer<supernode_update> updates;

    /// Only for fronts.
    node_list parents;
    /// For each supernode: whether it belongs to a Schur complement, and is not eliminated.
    buffer<bool> is_kept;

    task_graph graph;
    /// How many of the tasks are groups of subtrees.
    std::size_t groups = 0;
    /// The first supernode of each task, and then their number.
    buffer<std::size_t> task_starts{1, 0};
    /// For each task, the rows of later tasks that it has entries in.
    pattern<> outer_rows;
    /// Those rows of all tasks in rising order, and where each stands in `outer_rows`.
    node_list sorted_outer_rows;
    buffer<std::size_t> outer_places;
    /// Work space of list_outer_rows(), which fronts call for each set of values.
    by_node<std::size_t> last_tasks;
    counting_sort<std::size_t> by_row;

    [[nodiscard]] std::size_t size() const { return matrix_rows.size(); }
    [[nodiscard]] interval supernodes_of(std::size_t task) const {
        return {task_starts[task], task_starts[task + 1]};
    }
    /// After the last task, that is size().
    [[nodiscard]] node_index first_col_of(std::size_t task) const {
        return task_starts[task] < supernodes.size() ? supernodes[task_starts[task]].first_col
                                                     : static_cast<node_index>(size());
    }
    [[nodiscard]] const node_index* rows_of(const supernode& s) const { return rows.data() + s.first_row; }
    [[nodiscard]] static std::size_t padded(std::size_t height) {
        return divide_up(height, strip_height) * strip_height;
    }
    [[nodiscard]] array_ref<supernode_update> updates_of(std::size_t s) const {
        return {updates.data() + update_starts[s], update_starts[s + 1] - update_starts[s]};
    }

    /// The place of an element, by its row and column within the supernode.
    [[nodiscard]] static std::size_t place_of(const supernode& s, std::size_t row, std::size_t col) {
        return s.first_value + (row - row % strip_height) * as_size(s.width) + col * strip_height +
               row % strip_height;
    }
    /// The same for an entry of the factor, by its own row and column.
    [[nodiscard]] std::size_t place_of(node_index row, node_index col) const {
        const supernode& s = supernodes[as_size(supernode_of_col[col])];
        return place_of(s, first_from(rows_of(s), {0, s.height}, as_size(row)), as_size(col - s.first_col));
    }

    /// Calls visit(thread, task) in the order of the graph. A group is too small for threads to share.
    QUADSPARSE_NOINLINE void for_each_task(int allowed, task_action visit, bool backwards = false,
                                           function_ref<void()> pulse = {}) const {
        const auto run = [&](const task_thread& thread, std::size_t task) {
            visit(task < groups ? task_thread{thread.index} : thread, task);
        };
        graph.run(threads_among(allowed), run, backwards, pulse);
    }
    [[nodiscard]] int threads_among(int allowed) const {
        return groups < graph.tasks ? allowed
                                    : static_cast<int>(std::clamp<std::size_t>(groups, 1, as_size(allowed)));
    }

    QUADSPARSE_NOINLINE void list_outer_rows() {
        const node_index first_top = first_col_of(groups);
        last_tasks.clear();
        last_tasks.resize(size() - as_size(first_top), SIZE_MAX);
        by_row.restart(last_tasks.size());
        outer_rows.offsets.resize(1, 0);
        outer_rows.columns.clear();
        for (std::size_t task = 0; task < graph.tasks; ++task) {
            const node_index end = first_col_of(task + 1);
            for (interval s = supernodes_of(task); s.size() > 0 && !last_tasks.empty(); ++s.first) {
                for (const node_index row :
                     array_ref<node_index>{rows_of(supernodes[s.first]), supernodes[s.first].height}) {
                    if (row >= end && as_size(row) < size() &&
                        std::exchange(last_tasks[row - first_top], task) != task) {
                        outer_rows.columns.push_back(row);
                        by_row.count(as_size(row - first_top));
                    }
                }
            }
            outer_rows.end_row();
        }
        sorted_outer_rows.resize(by_row.start_placing());
        outer_places.resize(sorted_outer_rows.size());
        for (std::size_t k = 0; k < outer_places.size(); ++k) {
            const std::size_t place = by_row.place(as_size(outer_rows.columns[k] - first_top));
            sorted_outer_rows[place] = outer_rows.columns[k];
            outer_places[place] = k;
        }
    }

    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(matrix_rows, supernodes, supernode_of_col, rows, update_starts, updates, parents,
                        sorted_outer_rows, outer_places) +
               outer_rows.bytes();
    }
};

/// Reads the supernodes of one store.
template <field Value>
struct supernode_reader {
    const factor_layout& layout;
    const Value* entries;
    const real_of<Value>* inverses;

    [[nodiscard]] supernode_view<Value> operator[](std::size_t s) const {
        const supernode& own = layout.supernodes[s];
        return {{entries + own.first_value, as_size(own.width)},
                layout.rows_of(own),
                own.height,
                inverses + own.first_col};
    }
};

/// A factor's numbers on its layout.
template <field Value>
struct factor_values {
    /// Where pivoting decides the sizes, each thread appends to a store of its own.
    std::vector<buffer<Value>> stores{1};
    /// Empty where there is one store.
    buffer<std::size_t> store_of_task;
    /// Those of the diagonal entries.
    buffer<real_of<Value>> inverses;

    [[nodiscard]] supernode_reader<Value> reader(const factor_layout& layout, std::size_t task = 0) const {
        return {layout, stores[store_of_task.empty() ? 0 : store_of_task[task]].data(), inverses.data()};
    }
    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = bytes_of(inverses);
        for (const buffer<Value>& store : stores) {
            total += bytes_of(store);
        }
        return total;
    }
};

} // namespace quadsparse::detail
