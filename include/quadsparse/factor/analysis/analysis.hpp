#pragma once

#include <quadsparse/algorithms/structure/permutation.hpp>
#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/factor/analysis/options.hpp>
#include <quadsparse/factor/analysis/symbolic.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>
#include <quadsparse/system/memory_check.hpp>
#include <quadsparse/system/rows.hpp>
#include <quadsparse/system/status.hpp>

namespace quadsparse::detail {

/// Empty where the options leave it open.
inline node_list checked_order(const direct_options& options, std::size_t rows) {
    const std::vector<std::int64_t>& wanted = options.order.rows;
    node_list nodes(wanted.size());
    if (!wanted.empty()) {
        static_cast<void>(checked_inverse<node_index>(wanted, rows));
        std::ranges::transform(wanted, nodes.begin(),
                               [](std::int64_t row) { return static_cast<node_index>(row); });
    }
    return nodes;
}

/// Lets the caller cancel an ordering, which counts as the first thousandth of the work.
inline auto ordering_pulse(const direct_options& options) {
    return [&options] {
        if (options.progress) {
            options.progress(0.001);
        }
    };
}

template <field Value>
ordered_graph ordered_graph_of(const rows_view<Value>& A, const direct_options& options,
                               by_node<node_index> partners = {}) {
    const std::size_t rows = as_size(A.rows());
    return {rows,
            A.row_offsets().data(),
            A.col_indices().data(),
            checked_order(options, rows),
            ordering_pulse(options),
            std::move(partners)};
}

/// What a factorisation takes from a symmetric pattern. It has no value type.
struct symbolic_factor {
    /// The layout takes the columns in an order with the same fill, but for the zeros that it stores.
    node_list order;
    std::int64_t entries = 0;
    double operations = 0;
    factor_layout layout;
    entry_places places;

    symbolic_factor() = default;

    /// Once the factor is known to fit, it calls allocate(elements). The caller adds the places.
    QUADSPARSE_NOINLINE symbolic_factor(int threads, ordered_graph& ordered, factor_form form,
                                        const direct_options& options, const memory_check& memory,
                                        function_ref<void(std::size_t)> allocate) {
        ordered.improve(threads, ordering_pulse(options));
        order = ordered.graph.rows_of(ordered.tree.order);
        entries = ordered.tree.entries;
        operations = ordered.tree.operations;
        layout_builder builder(ordered.graph, ordered.tree, form, layout);
        memory.allocate(static_cast<double>(layout.values), [&] {
            allocate(layout.values);
            builder.finish();
        });
    }

    /// Of a symmetric matrix that stores this part.
    void place_triangle(const pattern<>& A, stored_part part) {
        const by_node<node_index> own = places_in(layout.matrix_rows);
        places = {A, part == stored_part::upper ? part : stored_part::lower, own, own};
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_of(order) + layout.bytes() + places.bytes(); }
};

} // namespace quadsparse::detail
