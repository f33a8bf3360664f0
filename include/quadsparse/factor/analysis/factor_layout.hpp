#pragma once

#include <quadsparse/dense/strip_cholesky.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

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
/// The supernodes come as groups of whole subtrees, which threads take apart, and then as the top of the
/// tree.
struct factor_layout {
    /// For each column, that of the matrix.
    node_list matrix_rows;
    /// In a very sparse factor, each column is a supernode, and strips have one row.
    bool is_scalar = true;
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

    /// The first supernode of each group, and then that of the top.
    buffer<std::size_t> group_starts{1, 0};
    /// For each group, the rows of the top that it has entries in.
    pattern<> group_rows;

    [[nodiscard]] std::size_t size() const { return matrix_rows.size(); }
    [[nodiscard]] std::size_t groups() const { return group_starts.size() - 1; }
    [[nodiscard]] interval group(std::size_t g) const { return {group_starts[g], group_starts[g + 1]}; }
    [[nodiscard]] interval top() const { return {group_starts.back(), supernodes.size()}; }
    [[nodiscard]] node_index first_top_col() const {
        return top().size() == 0 ? static_cast<node_index>(size()) : supernodes[top().first].first_col;
    }
    [[nodiscard]] const node_index* rows_of(const supernode& s) const { return rows.data() + s.first_row; }
    [[nodiscard]] std::size_t padded(std::size_t height) const {
        return is_scalar ? height : divide_up(height, strip_height) * strip_height;
    }
    [[nodiscard]] array_ref<supernode_update> updates_of(std::size_t s) const {
        return {updates.data() + update_starts[s], update_starts[s + 1] - update_starts[s]};
    }

    /// The place of an element, by its row and column within the supernode.
    [[nodiscard]] std::size_t place_of(const supernode& s, std::size_t row, std::size_t col) const {
        return s.first_value + (is_scalar ? row
                                          : (row - row % strip_height) * as_size(s.width) +
                                                col * strip_height + row % strip_height);
    }

    QUADSPARSE_NOINLINE void list_group_rows() {
        const node_index first_top = first_top_col();
        by_node<std::size_t> last_groups(size() - as_size(first_top), SIZE_MAX);
        group_rows = {};
        group_rows.end_row();
        for (std::size_t g = 0; g < groups(); ++g) {
            for (interval s = group(g); s.size() > 0 && !last_groups.empty(); ++s.first) {
                for (const node_index row :
                     array_ref<node_index>{rows_of(supernodes[s.first]), supernodes[s.first].height}) {
                    if (row >= first_top && std::exchange(last_groups[row - first_top], g) != g) {
                        group_rows.columns.push_back(row);
                    }
                }
            }
            group_rows.end_row();
        }
    }

    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(matrix_rows, supernodes, supernode_of_col, rows, update_starts, updates, parents,
                        group_starts) +
               group_rows.bytes();
    }
};

/// A factor's numbers on its layout.
template <field Value>
struct factor_values {
    buffer<Value> entries;
    /// Those of the diagonal entries.
    buffer<real_of<Value>> inverses;

    [[nodiscard]] supernode_view<Value> view(const factor_layout& layout, std::size_t s) const {
        const supernode& own = layout.supernodes[s];
        return {{entries.data() + own.first_value, as_size(own.width)},
                layout.rows_of(own),
                own.height,
                inverses.data() + own.first_col};
    }
};

} // namespace quadsparse::detail
