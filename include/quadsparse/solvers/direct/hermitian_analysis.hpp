#pragma once

#include <quadsparse/algorithms/structure/permutation.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>
#include <quadsparse/solvers/direct/entry_places.hpp>
#include <quadsparse/solvers/direct/errors.hpp>
#include <quadsparse/solvers/direct/options.hpp>
#include <quadsparse/solvers/direct/symbolic.hpp>

namespace quadsparse::detail {

/// Which side of the diagonal a pattern has entries on.
enum class stored_part : std::uint8_t { lower, upper, both };

inline stored_part stored_part_of(const pattern<>& A) {
    bool lower = false;
    bool upper = false;
    for (std::size_t row = 0; row < A.rows() && !(lower && upper); ++row) {
        if (const array_ref<node_index> cols = A.row(row); cols.size() > 0) {
            lower = lower || as_size(cols[0]) < row;
            upper = upper || as_size(cols[cols.size() - 1]) > row;
        }
    }
    return !upper ? stored_part::lower : lower ? stored_part::both : stored_part::upper;
}

/// All that a factorisation of a Hermitian matrix takes from its pattern.
struct hermitian_analysis {
    pattern<> given;
    stored_part part = stored_part::lower;
    /// The layout takes the columns in an order with the same fill, but for the zeros that it stores.
    std::vector<std::int32_t> order;
    std::int64_t entries = 0;
    double operations = 0;
    factor_layout layout;
    entry_places places;

    /// Once the factor is known to fit, it calls allocate(elements).
    QUADSPARSE_NOINLINE void analyse(const char* caller, int threads, const direct_options& options,
                                     std::size_t value_bytes, function_ref<void(std::size_t)> allocate) {
        part = stored_part_of(given);
        const std::vector<std::int64_t>& wanted = options.order.rows;
        const merged_graph G = merged_graph_of(given.rows(), given.offsets.data(), given.columns.data(),
                                               /*merges=*/wanted.empty());
        const elimination_tree T =
            wanted.empty() ? cheapest_elimination(threads, G) : elimination_tree(G, checked_order(wanted));
        const node_list rows = G.rows_of(T.order);
        order.assign(rows.begin(), rows.end());
        entries = T.entries;
        operations = T.operations;
        layout_builder builder(G, T, layout);
        allocate_if_it_fits(caller, static_cast<double>(layout.values) * static_cast<double>(value_bytes),
                            as_size<std::int64_t>(options.max_bytes), [&] {
                                allocate(layout.values);
                                builder.finish();
                            });
        places = {given, part == stored_part::upper, layout.matrix_rows};
    }

    [[nodiscard]] std::size_t bytes() const {
        return given.bytes() + bytes_of(order) + layout.bytes() + places.bytes();
    }

private:
    [[nodiscard]] node_list checked_order(const std::vector<std::int64_t>& wanted) const {
        static_cast<void>(checked_inverse<node_index>(wanted, given.rows()));
        node_list nodes(wanted.size());
        std::ranges::transform(wanted, nodes.begin(),
                               [](std::int64_t row) { return static_cast<node_index>(row); });
        return nodes;
    }
};

} // namespace quadsparse::detail
