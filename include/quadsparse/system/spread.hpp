#pragma once

#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// A on the pattern of an earlier matrix, with zeros where it has no entry. It borrows that pattern. Returns
/// nothing if A has the same one. Throws std::invalid_argument for an entry outside it.
template <field Value>
QUADSPARSE_NOINLINE std::optional<prepared_matrix<Value>> spread_over(const pattern<>& places,
                                                                      const prepared_matrix<Value>& A) {
    if (places.first_differing_row(A.threads, A.view()) == places.rows()) {
        return std::nullopt;
    }
    buffer<Value> values(places.columns.size(), Value{});
    for (std::size_t row = 0; row < places.rows(); ++row) {
        interval own = places.entries(row);
        for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
            const std::int32_t col = A.col_indices()[k.first];
            while (own.size() > 0 && places.columns[own.first] < col) {
                ++own.first;
            }
            if (own.size() == 0 || places.columns[own.first] != col) {
                fail<std::invalid_argument>("update_values: the pattern differs in row ", row,
                                            ": the first matrix had no entry at (", row, ", ", col, ")");
            }
            values[own.first] = A.values()[k.first];
        }
    }
    const prepared_matrix<Value> shape(A.threads, places.with_values(values));
    return prepared_matrix<Value>(shape, {{}, {}, std::move(values)});
}

} // namespace quadsparse::detail
