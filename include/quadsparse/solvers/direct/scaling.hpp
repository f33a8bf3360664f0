#pragma once

// Scales are powers of two, so they round nothing.

#include <quadsparse/graph/matching.hpp>
#include <quadsparse/solvers/direct/kept_matrix.hpp>

namespace quadsparse::detail {

/// The parts of a factor of 2 in a rough_log().
inline constexpr std::int32_t log_steps = 64;

/// It rises with a positive size, nearly as its logarithm does, and costs no call.
template <std::floating_point Real>
std::int32_t rough_log(Real size) {
    return static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(static_cast<double>(size)) >> 46U) -
           1023 * log_steps;
}

template <std::floating_point Real>
Real power_of_two(std::int64_t log) {
    constexpr std::int64_t most = std::min(std::numeric_limits<Real>::max_exponent, 1024) - 2;
    return static_cast<Real>(std::bit_cast<double>(
        static_cast<std::uint64_t>(std::clamp((log + log_steps / 2) >> 6U, -most, most) + 1023) << 52U));
}

template <field Value>
struct matrix_scales {
    using real = real_of<Value>;

    buffer<real> rows;
    buffer<real> cols;

    [[nodiscard]] QUADSPARSE_NOINLINE buffer<Value> applied_to(const kept_matrix<Value>& A) const {
        const pattern<>& places = A.places();
        buffer<Value> scaled(A.values.size());
        for (std::size_t row = 0; row < A.rows(); ++row) {
            for (interval k = places.entries(row); k.size() > 0; ++k.first) {
                scaled[k.first] = A.values[k.first] * rows[row] * cols[as_size(places.columns[k.first])];
            }
        }
        return scaled;
    }

    /// Around a solve in place with the scaled matrix, or its adjoint.
    QUADSPARSE_NOINLINE void around(dense_view<Value> X, bool adjoint, function_ref<void()> solve) const {
        for (const bool before : {true, false}) {
            for (std::size_t col = 0; col < X.cols(); ++col) {
                scale_each_over<default_arch>(0, X.rows(), (before != adjoint ? rows : cols).data(),
                                              &X(0, col), &X(0, col));
            }
            if (before) {
                solve();
            }
        }
    }

    /// What scaling has added to the logarithm of the determinant.
    [[nodiscard]] double log_determinant() const {
        std::int64_t exponents = 0;
        for (std::size_t k = 0; k < rows.size(); ++k) {
            exponents += std::ilogb(rows[k]) + std::ilogb(cols[k]);
        }
        return static_cast<double>(exponents) * std::log(2.0);
    }
};

/// Brings the largest entry of each row near 1, and keeps the symmetry (Ruiz, 2001).
template <field Value>
QUADSPARSE_NOINLINE matrix_scales<Value> symmetric_scales(const kept_matrix<Value>& A) {
    using real = real_of<Value>;
    constexpr int max_passes = 10;
    buffer<real> scales(A.rows(), 1);
    buffer<real> largest(A.rows());
    bool changes = true;
    for (int pass = 0; changes && pass < max_passes; ++pass) {
        std::fill(largest.begin(), largest.end(), real{0});
        const auto raise = [by = scales.data()](real& most, std::size_t col, Value value) {
            most = std::max(most, rough_size(value) * by[col]);
        };
        if (A.mirrors) {
            A.for_each_entry(
                [&](std::size_t row, std::size_t col, Value value) { raise(largest[row], col, value); });
        } else {
            fold_rows<Value>(1, A.view(), largest.data(), raise);
        }
        changes = false;
        for (std::size_t row = 0; row < A.rows(); ++row) {
            const std::int32_t excess = largest[row] > 0 ? rough_log(largest[row] * scales[row]) : 0;
            scales[row] *= power_of_two<real>(-excess / 2);
            changes = changes || std::abs(excess) > (pass == 0 ? 2 : 6) * log_steps;
        }
    }
    return {scales, scales};
}

/// A column for each row, such that the product of their entries is largest; and scales that make those
/// entries near 1, and no other far larger.
template <field Value>
struct scaled_matching {
    by_node<node_index> col_of_row;
    by_node<node_index> row_of_col;
    matrix_scales<Value> scales;

    scaled_matching() = default;

    QUADSPARSE_NOINLINE scaled_matching(const kept_matrix<Value>& A, bool favours_diagonal) {
        using real = real_of<Value>;
        // The diagonal counts as so much larger, since to keep it saves fill.
        const std::int32_t bonus = favours_diagonal ? 3 * log_steps : 0;
        // Costs that tie end a search sooner.
        const std::int32_t grain = favours_diagonal ? 2 * log_steps : 1;
        const pattern<>& places = A.places();
        buffer<std::int32_t> costs(A.values.size());
        buffer<std::int32_t> largest(A.rows());
        for (std::size_t row = 0; row < A.rows(); ++row) {
            const interval entries = places.entries(row);
            std::int32_t most = INT32_MIN;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                costs[k] =
                    rough_log(rough_size(A.values[k])) + (as_size(places.columns[k]) == row ? bonus : 0);
                most = std::max(most, A.values[k] == Value{} ? INT32_MIN : costs[k]);
            }
            largest[row] = most == INT32_MIN ? 0 : most;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                costs[k] = A.values[k] == Value{} ? cheapest_matching::barred
                                                  : (most - costs[k] + grain / 2) & -grain;
            }
        }
        cheapest_matching found(places, costs);
        // Along a chain, prices can grow past the type's range.
        constexpr std::int64_t max_price =
            std::min(std::numeric_limits<real>::max_exponent, 1024) / 2 * log_steps;
        const bool fits = found.is_perfect && std::ranges::all_of(found.col_prices, [](std::int64_t price) {
                              return std::abs(price) < max_price;
                          });
        for (std::size_t k = 0; k < A.rows(); ++k) {
            scales.rows.push_back(power_of_two<real>((fits ? found.row_prices[k] : 0) - largest[k]));
            scales.cols.push_back(power_of_two<real>(fits ? found.col_prices[k] : 0));
        }
        col_of_row = std::move(found.col_of_row);
        row_of_col = std::move(found.row_of_col);
    }
};

/// A factor of a scaled matrix with larger terms than this is tried before it is trusted.
template <field Value>
inline constexpr real_of<Value> harmless_growth = std::same_as<real_of<Value>, float> ? 100 : 10'000;

/// A pivot of a scaled matrix that is no larger may be all rounding, which a null vector that is small in its
/// row magnifies.
template <field Value>
real_of<Value> doubtful_pivot(std::size_t rows) {
    constexpr auto epsilon = std::numeric_limits<real_of<Value>>::epsilon();
    return std::max(std::sqrt(std::sqrt(epsilon)), 64 * epsilon * static_cast<real_of<Value>>(rows));
}

} // namespace quadsparse::detail
