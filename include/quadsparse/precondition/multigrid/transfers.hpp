#pragma once

// Products with an interpolation.

#include <quadsparse/precondition/multigrid/interpolation.hpp>
#include <quadsparse/system/linear_map.hpp>

namespace quadsparse::detail {

/// coarse = P^H fine. It leaves zeros in a block's worth of elements after the coarse vector, which
/// add_interpolated() reads.
template <architecture Arch, field Value>
void restrict_to_coarse(int threads, const interpolation<Value>& P, const Value* fine, Value* coarse) {
    const rows_draft<single_of<Value>>& R = P.by_aggregate;
    if (P.width == 1) {
        return multiply_arrays<Arch>(threads, view_of_draft(R, P.by_row.offsets.size() - 1), fine, coarse);
    }
    using block = pack<Value, max_near_null_vectors, baseline_of<Arch>>;
    for_each_range(
        threads, P.aggregate_count(),
        [&](std::size_t aggregate) { return 2 * as_size(R.offsets[aggregate]); },
        [&](std::size_t first, std::size_t last) {
            for (std::size_t aggregate = first; aggregate < last; ++aggregate) {
                block sums = block::broadcast(Value{});
                for (interval k = entries_of(R, aggregate); k.size() > 0; ++k.first) {
                    sums = sums.plus_product(block::load(&R.values[k.first * block::size]),
                                             block::broadcast(fine[R.columns[k.first]]));
                }
                Value parts[block::size];
                sums.store(parts);
                std::copy_n(parts, P.unknowns_of(aggregate).size(), coarse + P.starts[aggregate]);
            }
        });
    block::broadcast(Value{}).store(coarse + P.unknowns());
}

/// fine += P coarse
template <architecture Arch, field Value>
void add_interpolated(int threads, const interpolation<Value>& P, const Value* coarse, Value* fine) {
    using quad = pack<Value, scalar_row_length, baseline_of<Arch>>;
    using block = pack<Value, max_near_null_vectors, baseline_of<Arch>>;
    const rows_draft<single_of<Value>>& rows = P.by_row;
    for_each_range(
        threads, rows.offsets.size() - 1, [&](std::size_t row) { return as_size(rows.offsets[row]) + row; },
        [&](std::size_t first, std::size_t last) {
            const std::int32_t* const columns = rows.columns.data();
            const single_of<Value>* const values = rows.values.data();
            for (std::size_t row = first; row < last && P.width == 1; ++row) {
                if (const interval k = entries_of(rows, row); k.size() > 0) {
                    fine[row] += (quad::load(values + k.first) * quad::gather(coarse, columns + k.first))
                                     .fold(sum_of{});
                }
            }
            for (std::size_t row = first; row < last && P.width > 1; ++row) {
                block sums = block::broadcast(Value{});
                for (interval k = entries_of(rows, row); k.size() > 0; ++k.first) {
                    sums = sums.plus_product(block::load(values + k.first * block::size),
                                             block::load(coarse + P.starts[as_size(columns[k.first])]));
                }
                fine[row] += sums.fold(sum_of{});
            }
        });
}

} // namespace quadsparse::detail
