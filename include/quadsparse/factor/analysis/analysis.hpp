#pragma once

#include <quadsparse/algorithms/structure/permutation.hpp>
#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/factor/analysis/options.hpp>
#include <quadsparse/factor/analysis/symbolic.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>
#include <quadsparse/system/monitor.hpp>

namespace quadsparse::detail {

/// Empty where the options leave it open.
inline node_list checked_order(const direct_options& options, std::size_t rows) {
    const std::vector<std::int64_t>& wanted = options.order.items;
    node_list nodes(wanted.size());
    if (!wanted.empty()) {
        static_cast<void>(checked_inverse<node_index>(wanted, rows));
        std::ranges::transform(wanted, nodes.begin(),
                               [](std::int64_t row) { return static_cast<node_index>(row); });
    }
    return nodes;
}

/// What a factorisation takes from a symmetric pattern. It has no value type.
struct symbolic_factor {
    /// That of the layout, unless it was given. The layout then has the same factor, with its columns in
    /// another order.
    node_list order;

    factor_layout layout;
    entry_places places;

    symbolic_factor() = default;

    /// Once the factor is known to fit, it calls allocate(elements). The caller adds the places.
    QUADSPARSE_NOINLINE symbolic_factor(int threads, ordered_graph& ordered, factor_form form,
                                        const monitor& watch, std::size_t element_bytes,
                                        function_ref<void(std::size_t)> allocate) {
        ordered.improve(threads, watch.ordering_pulse());
        layout_builder builder(ordered, form, layout);
        watch.allocate(static_cast<double>(layout.values) * static_cast<double>(element_bytes), [&] {
            allocate(layout.values);
            builder.finish();
        });
        order = ordered.is_given ? ordered.graph.rows_of(ordered.tree.order) : layout.matrix_rows;
    }

    /// Of a symmetric matrix that stores this part.
    void place_triangle(const pattern<>& A, stored_part part) {
        const by_node<node_index> own = places_in(layout.matrix_rows);
        places = {A, part == stored_part::upper ? part : stored_part::lower, own, own};
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_of(order) + layout.bytes() + places.bytes(); }
};

} // namespace quadsparse::detail
