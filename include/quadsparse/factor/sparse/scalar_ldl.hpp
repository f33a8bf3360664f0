#pragma once

#include <quadsparse/factor/analysis/factor_tasks.hpp>
#include <quadsparse/factor/fronts/front_worker.hpp>

namespace quadsparse::detail {

/// LDL column by column, in the given order and with 1 x 1 pivots, for a factor with a scalar layout. Returns
/// about the largest term that it has met, which is infinite if a pivot has failed its test.
template <field Value>
QUADSPARSE_NOINLINE real_of<Value> factor_columns(const front_task<Value>& task,
                                                  pivoted_factor<Value>& factor) {
    using real = real_of<Value>;
    const factor_layout& layout = factor.layouts[0];
    const entry_places& places = task.analysis.places;
    const auto mirrored = [&](Value value) { return task.conjugates ? conjugated(value) : value; };
    factor.conjugates = task.conjugates;
    factor.triangles[0].inverses.resize(layout.size(), 1);
    factor.inverses.resize(layout.size());
    // A column starts with its pivot.
    Value* const L = factor.triangles[0].stores[0].data();
    by_node<Value> sums(layout.size(), Value{});
    real growth = 0;
    const auto factor_column = [&](std::size_t col) {
        for (interval k = places.by_column.entries(col); k.size() > 0; ++k.first) {
            const std::int64_t source = places.sources[k.first];
            sums[places.by_column.columns[k.first]] =
                source < 0 ? mirrored(task.values[~source]) : task.values[source];
        }
        for (const auto [from, first] : layout.updates_of(col)) {
            const supernode& source = layout.supernodes[as_size(from)];
            const Value* const values = L + source.first_value;
            const Value weight = times(values[0], mirrored(values[first]));
            for (std::size_t k = as_size(first); k < source.height; ++k) {
                sums[layout.rows_of(source)[k]] -= times(values[k], weight);
            }
        }
        const supernode& own = layout.supernodes[col];
        const Value pivot = L[own.first_value] = task.conjugates ? Value{std::real(sums[col])} : sums[col];
        const Value inverse = Value{1} / pivot;
        real largest = 0;
        for (std::size_t k = 1; k < own.height; ++k) {
            const Value entry = std::exchange(sums[layout.rows_of(own)[k]], Value{});
            largest = std::max<>(largest, rough_size(entry));
            L[own.first_value + k] = times(entry, inverse);
        }
        factor.inverses[col] = {inverse, {}};
        const bool passes = rough_size(pivot) > std::max<>(task.tiny, task.threshold * largest);
        return passes ? largest * largest * rough_size(inverse) : std::numeric_limits<real>::infinity();
    };
    run_factor_tasks(1, layout, task.watch,
                     [&](const task_thread& /*thread*/, std::size_t /*task*/, interval cols) {
                         real most = growth;
                         for (; cols.size() > 0 && std::isfinite(most); ++cols.first) {
                             most = std::max<>(most, factor_column(cols.first));
                         }
                         growth = most;
                     });
    return growth;
}

} // namespace quadsparse::detail
