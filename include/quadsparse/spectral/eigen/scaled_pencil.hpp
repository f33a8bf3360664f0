#pragma once

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/natural_scales.hpp>
#include <quadsparse/system/row_sizes.hpp>

#include <optional>

namespace quadsparse::detail {

/// S K S and S M S, in units in which M's diagonal is near 1. They have the same eigenvalues, and are the
/// same whatever units K and M came in. It borrows the patterns.
template <field Value>
class scaled_pencil {
public:
    using real = real_of<Value>;

    rows_view<Value> K;
    /// Without it, M is the identity and K is as given.
    std::optional<rows_view<Value>> M;
    /// The diagonal of S. Empty for the identity.
    buffer<real> scales;
    node_list massless_rows;
    /// Whether a massless row is no spring, as that of a Lagrange multiplier. No shift then makes K definite.
    bool has_constraints = false;
    /// The largest entries of the smallest row of K that is not zero, and of the largest row.
    real least_size = 1;
    real most_size = 1;

    QUADSPARSE_NOINLINE scaled_pencil(int threads, const rows_view<Value>& given_K,
                                      const rows_view<Value>* given_M)
        : K(given_K) {
        if (given_M == nullptr) {
            measure_rows(threads);
            return;
        }
        const buffer<Value> masses = diagonal_of(threads, *given_M);
        for (std::size_t row = 0; row < masses.size(); ++row) {
            if (masses[row] == Value{}) {
                massless_rows.push_back(static_cast<node_index>(row));
            }
            scales.push_back(masses[row] == Value{} ? 0
                                                    : power_of_two<real>(-half_of(rough_log(masses[row]))));
        }
        K = scaled(given_K, scales, K_values_);
        M = scaled(*given_M, scales, M_values_);
        measure_rows(threads);
        if (!massless_rows.empty()) {
            scale_massless_rows(given_K, masses);
            K = scaled(given_K, scales, K_values_);
            const real least = least_size;
            measure_rows(threads);
            least_size = least;
        }
    }

    scaled_pencil(const scaled_pencil&) = delete;
    scaled_pencil& operator=(const scaled_pencil&) = delete;

    /// For multigrid, whose smooth vectors are those of the caller's units.
    rows_view<Value> in_given_units(const rows_view<Value>& A, buffer<Value>& room) const {
        buffer<real> inverses = scales;
        std::ranges::for_each(inverses, [](real& scale) { scale = 1 / scale; });
        return scales.empty() ? A : scaled(A, inverses, room);
    }

    void divide_by_scales(dense_view<Value> X) const {
        for (std::size_t row = 0; row < scales.size(); ++row) {
            for (std::size_t col = 0; col < X.cols(); ++col) {
                X(row, col) /= scales[row];
            }
        }
    }

    /// What brings a residual's rows back to the caller's units, up to a factor. Empty if that changes
    /// nothing.
    [[nodiscard]] buffer<real> residual_weights() const {
        buffer<real> weights;
        if (std::ranges::adjacent_find(scales, std::not_equal_to<>{}) != scales.end()) {
            const real least = (std::ranges::min)(scales);
            for (const real scale : scales) {
                weights.push_back(least / scale);
            }
        }
        return weights;
    }

private:
    static rows_view<Value> scaled(const rows_view<Value>& A, const buffer<real>& by, buffer<Value>& room) {
        room.resize(A.values().size());
        for (std::size_t row = 0; row < by.size(); ++row) {
            for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                room[k.first] = A.values()[k.first] * by[row] * by[as_size(A.col_indices()[k.first])];
            }
        }
        return {A.rows(), A.cols(), A.row_offsets(), A.col_indices(), room, unchecked};
    }

    void measure_rows(int threads) {
        const row_sizes<real> sizes = row_sizes_of<Value>(threads, K);
        least_size = sizes.least;
        most_size = sizes.most;
    }

    /// They get about the size of the smallest row with mass.
    void scale_massless_rows(const rows_view<Value>& given_K, const buffer<Value>& masses) {
        buffer<Value> diagonal = diagonal_of(1, given_K);
        for (std::size_t row = 0; row < masses.size(); ++row) {
            if (masses[row] == Value{}) {
                has_constraints = has_constraints || std::real(diagonal[row]) <= 0;
            } else {
                diagonal[row] = masses[row] * least_size;
            }
        }
        const buffer<std::int32_t> logs = natural_scale_logs(given_K, diagonal);
        for (const node_index row : massless_rows) {
            scales[as_size(row)] = power_of_two<real>(logs[as_size(row)] + half_of(rough_log(least_size)));
        }
    }

    buffer<Value> K_values_;
    buffer<Value> M_values_;
};

} // namespace quadsparse::detail
