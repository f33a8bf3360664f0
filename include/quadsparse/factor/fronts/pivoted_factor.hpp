#pragma once

#include <quadsparse/factor/substitution/factor_pair.hpp>

namespace quadsparse::detail {

/// P A Q = L D U^H with unit triangles, in the order that pivoting gave. A symmetric one has no U of its own.
template <field Value>
struct pivoted_factor {
    std::array<factor_layout, 2> layouts;
    std::array<factor_values<Value>, 2> triangles;
    /// Zero for a zero pivot.
    buffer<inverse_pivot<Value>> inverses;
    bool is_symmetric = true;
    /// Whether symmetric means Hermitian.
    bool conjugates = true;
    kept_scratch<Value> scratch;

    [[nodiscard]] std::size_t bytes() const {
        return layouts[0].bytes() + layouts[1].bytes() + triangles[0].bytes() + triangles[1].bytes() +
               bytes_of(inverses);
    }

    /// Those of L, and of a U of its own, with the diagonal once.
    [[nodiscard]] std::int64_t entries() const {
        std::size_t total = 0;
        for (const supernode& s : layouts[0].supernodes) {
            total += as_size(s.width) * (2 * s.height - as_size(s.width) - 1) / 2;
        }
        return static_cast<std::int64_t>(total * (is_symmetric ? 1 : 2) + inverses.size());
    }

    /// Calls visit(place, size, inverse of the determinant, inverse's first entry) for each block of D.
    template <callable<std::size_t, std::size_t, Value, Value> Visit>
    void for_each_pivot(const Visit& visit) const {
        for (std::size_t k = 0; k < inverses.size(); ++k) {
            const auto [first, below] = inverses[k];
            if (below == Value{}) {
                visit(k, 1, first, first);
            } else {
                visit(k, 2,
                      first * inverses[k + 1].diagonal - below * (conjugates ? conjugated(below) : below),
                      first);
                ++k;
            }
        }
    }

    /// With A or its adjoint. x may be b.
    QUADSPARSE_NOINLINE void solve(int threads, const strip_kernels<Value>& kernels,
                                   solve_scales<Value> scales, lane_vectors<const Value> b,
                                   lane_vectors<Value> x, bool adjoint) const {
        const std::size_t first = adjoint && !is_symmetric ? 1 : 0;
        const std::size_t second = is_symmetric ? 0 : 1 - first;

        // L^T x = y is L^H conj(x) = conj(y).
        const bool transposes = complex_number<Value> && is_symmetric && !conjugates;
        const auto divide = [&](Value* y, std::size_t lanes) {
            lanes == 1 ? divide_by_pivots<1>(y, first == 1) : divide_by_pivots<strip_height>(y, first == 1);
            if (transposes) {
                std::transform(y, y + inverses.size() * lanes, y,
                               [](Value value) { return conjugated(value); });
            }
        };
        factor_pair<Value>{layouts[first],
                           triangles[first],
                           layouts[second],
                           triangles[second],
                           {layouts[first].matrix_rows.data(), scales.before, transposes && adjoint},
                           {layouts[second].matrix_rows.data(), scales.after, transposes && !adjoint},
                           divide}
            .solve(threads, kernels, scratch, b, x);
    }

    template <std::size_t Lanes>
    void divide_by_pivots(Value* x, bool adjoint) const {
        using row = lane_pack<Value, Lanes>;
        for (std::size_t k = 0; k < inverses.size(); ++k) {
            const auto [diagonal, below] = inverses[k];
            const row own = row::load(x + k * Lanes);
            const row divided = own * row::broadcast(adjoint ? conjugated(diagonal) : diagonal);
            if (below == Value{}) {
                divided.store(x + k * Lanes);
            } else {
                const row next = row::load(x + (k + 1) * Lanes);
                divided.plus_product(row::broadcast(conjugates ? conjugated(below) : below), next)
                    .store(x + k * Lanes);
                ++k;
                (row::broadcast(below) * own)
                    .plus_product(row::broadcast(inverses[k].diagonal), next)
                    .store(x + k * Lanes);
            }
        }
    }
};

} // namespace quadsparse::detail
