#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/precondition/multigrid/interpolation.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse::detail {

/// Makes P^H A P, an aggregate's rows at a time: first those of P^H A, which are never stored, and then their
/// product with P.
template <field Value, std::size_t Width>
class galerkin_rows {
public:
    /// For the aggregates in `own`.
    galerkin_rows(const rows_view<Value>& A, const buffer<Value>& diagonal, const interpolation<Value>& P,
                  interval own)
        : A_(A), diagonal_(diagonal), P_(P), reach_(fine_reach(own)), fine_(reach_, Width),
          coarse_(coarse_reach(own), Width * Width) {}

    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void append(std::size_t aggregate, rows_draft<Value>& C) {
        const interval unknowns = P_.unknowns_of(aggregate);
        if (unknowns.size() == 0) {
            return;
        }
        block scale = block::broadcast(Value{});
        cursor at =
            times_interpolation<true>(restricted_rows(aggregate, scale), Width == 1 ? 1 : unknowns.size());
        keep_diagonal(at.sums + at.touch(static_cast<std::int32_t>(aggregate)) * Width * Width, scale,
                      unknowns.size());
        at.list_new();
        sorted_.resize(at.size());
        at.sort_into(sorted_.data());
        for (std::size_t i = 0; i < (Width == 1 ? 1 : unknowns.size()); ++i) {
            std::int32_t* columns = C.columns.extend(sorted_.size() * Width);
            Value* values = C.values.extend(sorted_.size() * Width);
            for (const std::int32_t other : sorted_) {
                Value* const sums = at.sums + (at.release(other) * Width + i) * Width;
                const interval cols = Width == 1 ? interval{as_size(other), as_size(other) + 1}
                                                 : P_.unknowns_of(as_size(other));
                std::iota(columns, columns + Width, static_cast<std::int32_t>(cols.first));
                block::load(sums).store(values);
                block::broadcast(Value{}).store(sums);
                columns += cols.size();
                values += cols.size();
            }
            C.columns.resize(as_size(columns - C.columns.data()));
            C.values.resize(C.columns.size());
            end_row(C);
        }
    }

    /// For a width of 1, and the columns that append() gave.
    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void refill(std::size_t aggregate, const std::int32_t* columns,
                                                       interval entries, Value* values) {
        block scale = block::broadcast(Value{});
        const cursor at = times_interpolation<false>(restricted_rows(aggregate, scale), 1);
        keep_diagonal(at.sums + at.place_of(static_cast<std::int32_t>(aggregate)), scale, 1);
        for (std::size_t k = entries.first; k < entries.last; ++k) {
            values[k] = std::exchange(at.sums[at.place_of(columns[k])], Value{});
        }
    }

private:
    using block = pack<Value, Width, default_arch>;
    using cursor = typename sparse_accumulator<Value>::cursor;

    [[nodiscard]] interval fine_reach(interval own) const {
        interval rows{as_size(A_.rows()), 0};
        for (std::size_t aggregate = own.first; aggregate < own.last; ++aggregate) {
            widen(rows, P_.by_aggregate.columns.data(), entries_of(P_.by_aggregate, aggregate));
        }
        interval reach = rows;
        for (std::size_t row = rows.first; row < rows.last; ++row) {
            widen(reach, A_.col_indices().data(), entries_of(A_, row));
        }
        return {std::min<>(reach.first, reach.last), reach.last};
    }

    [[nodiscard]] interval coarse_reach(interval own) const {
        auto low = static_cast<std::int32_t>(own.first);
        auto high = static_cast<std::int32_t>(own.last);
        for (std::size_t k = as_size(P_.by_row.offsets[reach_.first]);
             k < as_size(P_.by_row.offsets[reach_.last]); ++k) {
            low = std::min<>(low, P_.by_row.columns[k]);
            high = std::max<>(high, P_.by_row.columns[k] + 1);
        }
        return {as_size(low), as_size(high)};
    }

    /// An aggregate's rows lie in too many places for the processor to follow. Those of the next come after
    /// them.
    static void prefetch_after(const auto*... places) { (prefetch(places, cache_line), ...); }

    static void widen(interval& reach, const std::int32_t* columns, interval entries) {
        if (entries.size() > 0) {
            reach = {std::min<>(reach.first, as_size(columns[entries.first])),
                     std::max<>(reach.last, as_size(columns[entries.last - 1]) + 1)};
        }
    }

    /// An aggregate that spans a null vector of A has only rounding on its diagonal, and nothing may be
    /// divided by that.
    static void keep_diagonal(Value* own, const block& scale, std::size_t unknowns) {
        Value parts[Width];
        scale.store(parts);
        for (std::size_t i = 0; i < unknowns; ++i) {
            Value& entry = own[i * Width + i];
            if (rough_size(entry) <= noise<Value> * rough_size(parts[i])) {
                entry = is_pivot(parts[i]) ? parts[i] : Value{1};
            }
        }
    }

    /// Adds to `scale` the diagonal that the aggregate would get from A's diagonal alone.
    cursor restricted_rows(std::size_t aggregate, block& scale) {
        const rows_draft<single_of<Value>>& R = P_.by_aggregate;
        const std::int32_t* const cols = A_.col_indices().data();
        const Value* const values = A_.values().data();
        cursor at = fine_.start();
        for (interval r = entries_of(R, aggregate); r.size() > 0; ++r.first) {
            const block weights = block::load(&R.values[r.first * Width]);
            const std::size_t row = as_size(R.columns[r.first]);
            interval k = entries_of(A_, row);
            prefetch_after(cols + k.last, values + k.last, &diagonal_[row], &A_.row_offsets()[row]);
            prefetch(values + k.last, 2 * cache_line);
            scale = plus_inner(scale, weights, weights * block::broadcast(diagonal_[row]));
            for (; k.size() > 0; ++k.first) {
                Value* const sums = at.sums + at.touch(cols[k.first]) * Width;
                block::load(sums).plus_product(weights, block::broadcast(values[k.first])).store(sums);
            }
            at.make_room();
        }
        at.list_new();
        return at;
    }

    /// Without `Notes`, the columns are not listed.
    template <bool Notes>
    cursor times_interpolation(cursor rows, std::size_t height) {
        const std::int32_t* const cols = P_.by_row.columns.data();
        const single_of<Value>* const values = P_.by_row.values.data();
        constexpr std::size_t together = Width == 1 ? scalar_row_length : 1;
        cursor at = coarse_.start();
        for (; rows.size() > 0; ++rows.first) {
            Value* const stored = rows.sums + rows.release(*rows.first) * Width;
            Value factors[Width];
            block::load(stored).store(factors);
            block::broadcast(Value{}).store(stored);
            const auto add = [&](std::size_t k) {
                const block weights = block::load(values + k * Width);
                Value* const sums =
                    at.sums + (Notes ? at.touch(cols[k]) : at.place_of(cols[k])) * Width * Width;
                for (std::size_t i = 0; i < height; ++i) {
                    block::load(sums + i * Width)
                        .plus_product(block::broadcast(factors[i]), weights)
                        .store(sums + i * Width);
                }
            };
            interval k = entries_of(P_.by_row, as_size(*rows.first));
            prefetch_after(cols + k.last, values + k.last * Width, &P_.by_row.offsets[as_size(*rows.first)],
                           stored);
            for (; k.size() > 0; k.first += together) {
                unrolled<together>([&](std::size_t i) { add(k.first + i); });
            }
            at.make_room();
        }
        return at;
    }

    const rows_view<Value>& A_;
    const buffer<Value>& diagonal_;
    const interpolation<Value>& P_;
    interval reach_;
    sparse_accumulator<Value> fine_;
    sparse_accumulator<Value> coarse_;
    buffer<std::int32_t> sorted_;
};

template <field Value>
auto work_before_aggregate(const rows_view<Value>& A, const interpolation<Value>& P) {
    return [&P, row_work = 2 * divide_up(as_size(A.nnz()), as_size(A.rows()))](std::size_t aggregate) {
        return as_size(P.by_aggregate.offsets[aggregate]) * row_work;
    };
}

template <std::size_t Width, field Value>
rows_draft<Value> galerkin_product(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal,
                                   const interpolation<Value>& P) {
    return rows_in_parts<Value>(threads, P.aggregate_count(), work_before_aggregate(A, P),
                                [&](std::size_t first, std::size_t last, rows_draft<Value>& C) {
                                    // Pages that stay untouched cost nothing.
                                    const std::size_t room =
                                        as_size(A.nnz()) / P.aggregate_count() * (last - first);
                                    C.columns.reserve(room);
                                    C.values.reserve(room);
                                    galerkin_rows<Value, Width> rows(A, diagonal, P, {first, last});
                                    for (std::size_t aggregate = first; aggregate < last; ++aggregate) {
                                        rows.append(aggregate, C);
                                    }
                                });
}

/// The values alone, where `C` has the pattern that the same product gave before.
template <field Value>
buffer<Value> galerkin_values(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal,
                              const interpolation<Value>& P, const pattern<>& C) {
    if (P.width > 1) {
        // With blocks, finding the columns is a small part of the work.
        return galerkin_product<max_near_null_vectors>(threads, A, diagonal, P).values;
    }
    buffer<Value> values(C.columns.size());
    for_each_range(threads, P.aggregate_count(), work_before_aggregate(A, P),
                   [&](std::size_t first, std::size_t last) {
                       galerkin_rows<Value, 1> rows(A, diagonal, P, {first, last});
                       for (std::size_t aggregate = first; aggregate < last; ++aggregate) {
                           rows.refill(aggregate, C.columns.data(), C.entries(aggregate), values.data());
                       }
                   });
    return values;
}

/// How far rounding may have moved each diagonal entry of P^H A P: in its sums, in P's own single precision,
/// and on the levels before. That follows the fine diagonal, which may be far larger than the coarse one.
template <field Value>
buffer<real_of<Value>> coarse_errors(int threads, const buffer<Value>& diagonal,
                                     const buffer<real_of<Value>>& errors, const interpolation<Value>& P) {
    using real = real_of<Value>;
    constexpr real single = std::numeric_limits<float>::epsilon();
    constexpr real share = std::numeric_limits<real>::epsilon() + 64 * single * single;
    const rows_draft<single_of<Value>>& R = P.by_aggregate;
    buffer<real> coarse(P.unknowns());
    for_each_range(threads, P.aggregate_count(), [&](std::size_t first, std::size_t last) {
        for (std::size_t aggregate = first; aggregate < last; ++aggregate) {
            const interval unknowns = P.unknowns_of(aggregate);
            for (std::size_t i = 0; i < unknowns.size(); ++i) {
                real sum = 0;
                for (interval k = entries_of(R, aggregate); k.size() > 0; ++k.first) {
                    const std::size_t row = as_size(R.columns[k.first]);
                    sum += std::norm(widened<Value>(R.values[k.first * P.width + i])) *
                           (errors[row] + share * rough_size(diagonal[row]));
                }
                coarse[unknowns.first + i] = sum;
            }
        }
    });
    return coarse;
}

/// The entries of P^H A P, from a sample of its rows.
template <field Value>
std::size_t estimate_coarse_entries(const rows_view<Value>& A, const interpolation<Value>& P) {
    const std::size_t stride = std::max<std::size_t>(P.aggregate_count() / 32, 16);
    buffer<std::uint32_t> last_fine(as_size(A.rows()), 0);
    buffer<std::uint32_t> last_coarse(P.aggregate_count(), 0);
    std::size_t entries = 0;
    std::uint32_t samples = 0;
    for (std::size_t first = 0; first + stride / 2 < P.aggregate_count(); first += stride) {
        const std::size_t aggregate = sampled_place(first, stride, P.aggregate_count());
        ++samples;
        for (interval r = entries_of(P.by_aggregate, aggregate); r.size() > 0; ++r.first) {
            for (const std::int32_t col : A.row(P.by_aggregate.columns[r.first]).columns) {
                if (std::exchange(last_fine[as_size(col)], samples) == samples) {
                    continue;
                }
                for (interval k = entries_of(P.by_row, as_size(col)); k.size() > 0; ++k.first) {
                    const std::size_t other = as_size(P.by_row.columns[k.first]);
                    entries += std::exchange(last_coarse[other], samples) == samples
                                   ? 0
                                   : P.unknowns_of(other).size();
                }
            }
        }
    }
    return samples == 0 ? 0 : entries / samples * P.unknowns();
}

} // namespace quadsparse::detail
