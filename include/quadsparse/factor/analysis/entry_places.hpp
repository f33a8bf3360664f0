#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// Where the entries of a matrix go in its factor, by the earlier of their row and column.
struct entry_places {
    pattern<> by_column;
    /// Each entry's position among the matrix's values, or its complement where it lies above the diagonal.
    buffer<std::int64_t> sources;

    entry_places() = default;

    /// For the entries in one `part` of A, whose rows and columns have these places in the factor.
    QUADSPARSE_NOINLINE entry_places(const pattern<>& A, stored_part part,
                                     const by_node<node_index>& row_places,
                                     const by_node<node_index>& places) {
        const auto triangle_of = [&](std::size_t row) {
            const interval all = A.entries(row);
            const std::size_t cut =
                part == stored_part::both
                    ? all.last
                    : first_from(A.columns.data(), all, part == stored_part::upper ? row : row + 1);
            return part == stored_part::upper ? interval{cut, all.last} : interval{all.first, cut};
        };
        counting_sort<std::int64_t> sorted(A.rows());
        for (std::size_t row = 0; row < A.rows(); ++row) {
            const node_index i = row_places[row];
            for (interval k = triangle_of(row); k.size() > 0; ++k.first) {
                sorted.count(as_size(std::min<>(i, places[A.columns[k.first]])));
            }
        }
        sources.resize(sorted.start_placing());
        by_column.columns.resize(sources.size());
        for (std::size_t row = 0; row < A.rows(); ++row) {
            const node_index i = row_places[row];
            for (interval k = triangle_of(row); k.size() > 0; ++k.first) {
                const node_index j = places[A.columns[k.first]];
                const std::size_t place = sorted.place(as_size(std::min<>(i, j)));
                by_column.columns[place] = std::max<>(i, j);
                sources[place] = static_cast<std::int64_t>(k.first) ^ (i < j ? -1 : 0);
            }
        }
        by_column.offsets = sorted.take_offsets();
    }

    /// For a Hermitian matrix.
    template <number Value>
    [[nodiscard]] QUADSPARSE_INLINE Value value(std::size_t k, const Value* values) const {
        const std::int64_t source = sources[k];
        const Value stored = values[source ^ (source < 0 ? -1 : 0)];
        return source < 0 ? conjugated(stored) : stored;
    }

    [[nodiscard]] std::size_t bytes() const { return by_column.bytes() + bytes_of(sources); }
};

} // namespace quadsparse::detail
