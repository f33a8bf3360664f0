#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/formats/sparse_accumulator.hpp>
#include <quadsparse/precondition/multigrid/aggregation.hpp>
#include <quadsparse/simd/pack.hpp>

#include <numeric>

namespace quadsparse::detail {

/// The lanes that hold an aggregate's unknowns, where it has several.
inline constexpr std::size_t max_near_null_vectors = 8;

/// Where aggregates have one unknown, a row of P keeps its largest entries. With one length for all, no loop
/// over a row mispredicts.
inline constexpr std::size_t scalar_row_length = 4;

/// The matrix P that brings a coarse vector to the finer level. Its columns are aggregates, in no order, and
/// each entry has `width` values: one for each of the aggregate's unknowns, and then zeros.
template <field Value>
struct interpolation {
    rows_draft<single_of<Value>> by_row;
    /// Its adjoint, with sorted rows.
    rows_draft<single_of<Value>> by_aggregate;
    /// The first unknown of each aggregate, and then their number.
    buffer<std::int32_t> starts;
    std::size_t width = 1;

    [[nodiscard]] bool empty() const { return starts.empty(); }
    [[nodiscard]] std::size_t aggregate_count() const { return starts.size() - 1; }
    [[nodiscard]] std::size_t unknowns() const { return as_size(starts.back()); }
    [[nodiscard]] interval unknowns_of(std::size_t aggregate) const {
        return {as_size(starts[aggregate]), as_size(starts[aggregate + 1])};
    }
    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(by_row.offsets, by_row.columns, by_row.values, by_aggregate.offsets,
                        by_aggregate.columns, by_aggregate.values, starts);
    }
};

/// The first and last aggregates that some rows and their neighbours may lie in.
template <field Value>
interval aggregates_near(const rows_view<Value>& A, interval rows, const aggregates& groups) {
    std::size_t low = rows.first;
    std::size_t high = rows.last;
    for (std::size_t row = rows.first; row < rows.last; ++row) {
        low = std::min<>(low, as_size(A.col_indices()[entries_of(A, row).first]));
        high = std::max<>(high, as_size(A.col_indices()[entries_of(A, row).last - 1]) + 1);
    }
    auto least = static_cast<std::uint32_t>(groups.count);
    std::int32_t most = aggregates::none;
    for (std::size_t row = low; row < high; ++row) {
        least = std::min<>(least, static_cast<std::uint32_t>(groups.owners[row]));
        most = std::max<>(most, groups.owners[row]);
    }
    return {std::min<std::size_t>(least, as_size(most + 1)), as_size(most + 1)};
}

/// Makes the rows of P = T - W A T, where T holds the near-null vectors, cut into aggregates.
template <field Value, std::size_t Width>
class interpolation_rows {
public:
    using real = real_of<Value>;
    using block = pack<Value, Width, default_arch>;

    const rows_view<Value>& A;
    const buffer<Value>& diagonal;
    const aggregates& groups;
    /// `Width` for each row. With a width of 1 they are all ones, and this is null.
    const Value* tentative;
    /// With a width of 1, weak entries are moved to the diagonal.
    const strong_entries<Value>* strong;
    /// An upper bound on the eigenvalues of A over its diagonal. With 0, P is T.
    real radius;

    QUADSPARSE_FLATTEN void append(std::size_t first, std::size_t last,
                                   rows_draft<single_of<Value>>& P) const {
        sparse_accumulator<Value> room(aggregates_near(A, {first, last}, groups), Width,
                                       as_size(A.cols()) + 1);
        const std::size_t entries = as_size(A.row_offsets()[last] - A.row_offsets()[first]);
        P.offsets.reserve(last - first + 1);
        P.columns.reserve(Width == 1 ? scalar_row_length * (last - first) : entries / Width);
        P.values.reserve(Width == 1 ? scalar_row_length * (last - first) : entries);
        for (std::size_t row = first; row < last; ++row) {
            cursor at = room.start();
            const Value step_size = radius > 0 ? add_neighbours(at, row) : Value{};
            add(at, row, Value{});
            at.list_new();
            if constexpr (Width == 1) {
                write_largest(at, groups.owners[row], step_size, P);
            } else {
                write_blocks(at, row, step_size, P);
            }
            end_row(P);
        }
    }

private:
    using cursor = typename sparse_accumulator<Value>::cursor;

    /// A row with more aggregates about it would fill the next level, and stays as in T.
    static constexpr std::size_t max_length = 32;

    [[nodiscard]] block tentative_of(std::size_t row) const {
        return Width == 1 ? block::broadcast(Value{1}) : block::load(tentative + row * Width);
    }

    void add(cursor& at, std::size_t row, Value factor) const {
        if (const std::int32_t owner = groups.owners[row]; owner != aggregates::none) {
            Value* const sums = at.sums + at.touch(owner) * Width;
            block::load(sums).plus_product(block::broadcast(factor), tentative_of(row)).store(sums);
        }
    }

    /// Sums the row of A T, and returns its element of W.
    Value add_neighbours(cursor& at, std::size_t row) const {
        const std::int32_t* const cols = A.col_indices().data();
        const Value* const values = A.values().data();
        constexpr real damping = real{4} / 3;
        if constexpr (Width == 1) {
            const auto is_strong = strong->in_row(row);
            Value lumped{};
            real sizes = 0;
            for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                const Value entry = values[k.first];
                const bool kept = is_strong(entry);
                add(at, kept ? as_size(cols[k.first]) : row, entry);
                lumped += kept ? Value{} : entry;
                sizes += kept ? rough_size(entry) : 0;
            }
            // Gershgorin's bound for this row alone.
            const real bound = std::max<>(sizes + rough_size(lumped), 2 * sizes);
            return bound > 0 ? is_strong.direction * (-damping / bound) : Value{};
        } else {
            for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                add(at, as_size(cols[k.first]), values[k.first]);
            }
            return damping / radius / diagonal[row];
        }
    }

    /// Scales what it keeps to the sum of all, so that constants are still interpolated.
    void write_largest(cursor& at, std::int32_t owner, Value step_size,
                       rows_draft<single_of<Value>>& P) const {
        if (at.size() == 0) {
            return;
        }
        std::int32_t* const columns = P.columns.extend(scalar_row_length);
        single_of<Value>* const values = P.values.extend(scalar_row_length);
        Value kept[scalar_row_length]{};
        Value total{};
        std::fill_n(columns, scalar_row_length, *at.first);
        for (std::size_t k = 0; k < at.size(); ++k) {
            const std::int32_t col = at.first[k];
            const Value entry = Value(col == owner ? 1 : 0) -
                                times(step_size, std::exchange(at.sums[at.release(col)], Value{}));
            total += entry;
            std::size_t place = k;
            if (k >= scalar_row_length) {
                place =
                    as_size(std::ranges::min_element(kept, {}, [](Value v) { return rough_size(v); }) - kept);
                if (rough_size(entry) <= rough_size(kept[place])) {
                    continue;
                }
            }
            columns[place] = col;
            kept[place] = entry;
        }
        const Value rest = std::accumulate(kept, kept + scalar_row_length, Value{});
        const Value scale = at.size() > scalar_row_length && rest != Value{} ? total / rest : Value{1};
        for (std::size_t k = 0; k < scalar_row_length; ++k) {
            values[k] = static_cast<single_of<Value>>(times(scale, kept[k]));
        }
    }

    void write_blocks(cursor& at, std::size_t row, Value step_size, rows_draft<single_of<Value>>& P) const {
        const bool crowded = at.size() > max_length;
        for (; at.size() > 0; ++at.first) {
            Value* const sums = at.sums + at.release(*at.first) * Width;
            const bool own = *at.first == groups.owners[row];
            if (own || !crowded) {
                const block start = own ? tentative_of(row) : block::broadcast(Value{});
                start.plus_product(block::broadcast(crowded ? Value{} : -step_size), block::load(sums))
                    .store(sums);
                P.columns.push_back(*at.first);
                std::transform(sums, sums + Width, P.values.extend(Width),
                               [](Value v) { return static_cast<single_of<Value>>(v); });
            }
            block::broadcast(Value{}).store(sums);
        }
    }
};

/// Fills P.by_aggregate.
template <std::size_t Width, field Value>
void add_adjoint(interpolation<Value>& P) {
    const rows_draft<single_of<Value>>& rows = P.by_row;
    // The zeros that pad rows go to one more aggregate, which is then cut off.
    const auto key_of = [&, extra = P.aggregate_count()](std::size_t k) {
        return Width == 1 && rows.values[k] == single_of<Value>{} ? extra : as_size(rows.columns[k]);
    };
    counting_sort<std::int64_t> sorted(P.aggregate_count() + 1);
    for (std::size_t k = 0; k < rows.columns.size(); ++k) {
        sorted.count(key_of(k));
    }
    rows_draft<single_of<Value>>& R = P.by_aggregate;
    R.columns.resize(sorted.start_placing());
    R.values.resize(rows.values.size());
    for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
        for (interval k = entries_of(rows, row); k.size() > 0; ++k.first) {
            const std::size_t place = sorted.place(key_of(k.first));
            R.columns[place] = static_cast<std::int32_t>(row);
            for (std::size_t lane = 0; lane < Width; ++lane) {
                R.values[place * Width + lane] = conjugated(rows.values[k.first * Width + lane]);
            }
        }
    }
    R.offsets = sorted.take_offsets();
    R.offsets.resize(P.aggregate_count() + 1);
    R.columns.resize(as_size(R.offsets.back()));
    R.values.resize(R.columns.size() * Width);
}

} // namespace quadsparse::detail
