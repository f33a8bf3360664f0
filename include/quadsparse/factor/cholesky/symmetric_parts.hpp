#pragma once

#include <quadsparse/factor/sparse/scalar_factor.hpp>
#include <quadsparse/system/rows.hpp>

namespace quadsparse::detail {

/// A Cholesky or LDL factor as it is stored, and the L and D that a caller sees: in `order`, and with no
/// scaling. It borrows all.
template <field Value>
struct symmetric_parts {
    using real = real_of<Value>;

    const factor_layout& layout;
    const factor_values<Value>& L;
    const node_list& order;
    const kept_scratch<Value>& scratch;
    /// Cholesky's L has none.
    bool has_unit_diagonal;
    /// If this is set, the layout is empty.
    const scalar_factor<Value>* scalar = nullptr;
    /// Otherwise, D as it is stored is one of these.
    const real* signs = nullptr;
    const inverse_pivot<Value>* pivots = nullptr;
    /// For each of the matrix's rows, or null.
    const real* scales = nullptr;
    bool conjugates = true;

    /// For each stored column, its place in `order`. Empty where they are the same.
    [[nodiscard]] node_list places() const {
        node_list found;
        if (scalar == nullptr && !std::ranges::equal(order, layout.matrix_rows)) {
            const by_node<node_index> of_row = places_in(order);
            for (const node_index row : layout.matrix_rows) {
                found.push_back(of_row[row]);
            }
        }
        return found;
    }

    [[nodiscard]] real scale_of(std::size_t col) const {
        return scales != nullptr ? scales[layout.matrix_rows[col]] : 1;
    }
    /// Only a scalar factor is stored with a unit diagonal.
    [[nodiscard]] bool is_stored_as_shown() const { return has_unit_diagonal == (scalar != nullptr); }
    /// A stored column over the caller's, once the scales of its rows are taken off.
    [[nodiscard]] real excess_of(std::size_t col) const {
        if (scalar != nullptr) {
            return has_unit_diagonal ? 1 : std::sqrt(std::real(scalar->inverse(col)));
        }
        return has_unit_diagonal ? 1 / L.inverses[col] / scale_of(col) : 1;
    }
    [[nodiscard]] inverse_pivot<Value> inverse_at(std::size_t col) const {
        return pivots != nullptr
                   ? pivots[col]
                   : inverse_pivot<Value>{scalar != nullptr ? scalar->inverse(col) : Value{signs[col]}, {}};
    }
};

template <field Value>
using entry_action = function_ref<void(std::size_t row, std::size_t col, Value)>;

/// Returns L, or else D.
template <field Value>
struct factor_matrix_job : job<factor_unit, precompiled_for<Value>> {
    static csr_matrix<Value> run(const symmetric_parts<Value>& F, bool is_lower) {
        const node_list places = F.places();
        const auto place_of = [&](std::size_t col) { return places.empty() ? col : as_size(places[col]); };
        const auto for_each_entry = is_lower ? for_each_of_lower : for_each_of_diagonal;
        counting_sort<std::int64_t> by_row(F.order.size());
        for_each_entry(
            F, [&](std::size_t row, std::size_t /*col*/, Value /*value*/) { by_row.count(place_of(row)); });
        const std::size_t entries = by_row.start_placing();
        rows_draft<Value> result{{}, node_list(entries), buffer<Value>(entries)};
        for_each_entry(F, [&](std::size_t row, std::size_t col, Value value) {
            const std::size_t k = by_row.place(place_of(row));
            result.columns[k] = static_cast<node_index>(place_of(col));
            result.values[k] = value;
        });
        result.offsets = by_row.take_offsets();
        result.sort(duplicates::sum);
        return owned_square(std::move(result), "lower: the number of entries");
    }

    static void for_each_of_lower(const symmetric_parts<Value>& F, entry_action<Value> visit) {
        for (std::size_t col = 0; F.scalar != nullptr && col < F.order.size(); ++col) {
            const real_of<Value> excess = F.excess_of(col);
            visit(col, col, 1 / excess);
            for (value_place k = F.scalar->spans[col].upper; k < F.scalar->spans[col].last; ++k) {
                if (F.scalar->values[k] != Value{}) {
                    visit(as_size(F.scalar->places[k]), col, F.scalar->values[k] / excess);
                }
            }
        }
        for (std::size_t task = 0; task < F.layout.graph.tasks; ++task) {
            const Value* const entries = F.L.reader(F.layout, task).entries;
            for (interval s = F.layout.supernodes_of(task); s.size() > 0; ++s.first) {
                const supernode& own = F.layout.supernodes[s.first];
                for (std::size_t j = 0; j < as_size(own.width); ++j) {
                    const std::size_t col = as_size(own.first_col) + j;
                    const real_of<Value> excess = F.excess_of(col);
                    visit(col, col, F.has_unit_diagonal ? 1 : 1 / F.L.inverses[col]);
                    for (std::size_t i = j + 1; i < own.height; ++i) {
                        const std::size_t row = as_size(F.layout.rows_of(own)[i]);
                        if (const Value value = entries[F.layout.place_of(own, i, j)]; value != Value{}) {
                            visit(row, col, value / (F.scale_of(row) * excess));
                        }
                    }
                }
            }
        }
    }

private:
    static void for_each_of_diagonal(const symmetric_parts<Value>& F, entry_action<Value> visit) {
        const auto put = [&](std::size_t row, std::size_t col, Value value) {
            visit(row, col, value * F.excess_of(row) * F.excess_of(col));
        };
        for (std::size_t k = 0; k < F.order.size(); ++k) {
            const auto [first, below] = F.inverse_at(k);
            if (below == Value{}) {
                put(k, k, first == Value{} ? first : Value{1} / first);
                continue;
            }
            const Value above = F.conjugates ? conjugated(below) : below;
            const Value second = F.pivots[k + 1].diagonal;
            const Value determinant = first * second - below * above;
            put(k, k, second / determinant);
            put(k + 1, k, -below / determinant);
            put(k, k + 1, -above / determinant);
            ++k;
            put(k, k, first / determinant);
        }
    }
};

/// X = L^-1 P B, or X = P^T L^-H B. X may be B.
template <field Value>
struct half_solve_job : job<factor_unit, precompiled_for<Value>> {
    static void run(const symmetric_parts<Value>& F, int threads, const strip_kernels<Value>& kernels,
                    factor_half half, dense_view<const Value> B, dense_view<Value> X) {
        const node_list places = F.places();
        buffer<real_of<Value>> scales(F.is_stored_as_shown() ? 0 : F.order.size());
        for (std::size_t col = 0; col < scales.size(); ++col) {
            scales[places.empty() ? col : as_size(places[col])] = F.excess_of(col);
        }
        const bool is_lower = half == factor_half::lower;
        // L^T x = y is L^H conj(x) = conj(y).
        const bool transposes = !is_lower && !F.conjugates && F.scalar == nullptr;
        const row_mapping<Value> outer{(F.scalar != nullptr ? F.order : F.layout.matrix_rows).data(),
                                       F.scales, transposes};
        const row_mapping<Value> inner{places.data(), scales.data(), transposes};
        const factor_pair<Value> pair{
            F.layout, F.L, F.layout, F.L, is_lower ? outer : inner, is_lower ? inner : outer, {}, half};
        for (std::size_t first = 0; first < B.cols(); first += vectors_together) {
            const auto b = lane_vectors<const Value>::columns_of(B, first, vectors_together);
            const auto x = lane_vectors<Value>::columns_of(X, first, vectors_together);
            F.scalar != nullptr
                ? F.scalar->solve(threads, pair.rows, pair.cols, b, x, /*adjoint=*/false, half)
                : pair.solve(threads, kernels, F.scratch, b, x);
        }
    }
};

} // namespace quadsparse::detail
