#pragma once

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/factor/scaling/kept_matrix.hpp>
#include <quadsparse/factor/substitution/lanes.hpp>
#include <quadsparse/system/powers_of_two.hpp>

namespace quadsparse::detail {

/// Powers of two for the rows and the columns of a matrix.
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

    /// For a solve with the scaled matrix, or its adjoint.
    [[nodiscard]] solve_scales<Value> for_solve(bool adjoint) const {
        return {(adjoint ? cols : rows).data(), (adjoint ? rows : cols).data()};
    }

    /// What scaling has added to the logarithm of the determinant.
    [[nodiscard]] double log_determinant() const {
        std::int64_t exponents = 0;
        for (std::size_t k = 0; k < rows.size(); ++k) {
            exponents += std::ilogb(rows[k]) + std::ilogb(cols[k]);
        }
        return static_cast<double>(exponents) * std::log(2.0);
    }

    /// A row or column far longer than the others is eliminated last, and gathers a term from each pivot. It
    /// would outgrow them all, and pivoting on it fills the whole factor. So this scales it until the sum of
    /// its entries is at most `allowed`.
    QUADSPARSE_NOINLINE void damp_long_lines(const kept_matrix<Value>& A, real allowed) {
        if (A.long_rows.empty() && A.long_cols.empty()) {
            return;
        }
        buffer<real> row_sums(A.rows(), 0);
        buffer<real> col_sums(A.rows(), 0);
        A.for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            const real size = rough_size(value) * rows[row] * cols[col];
            row_sums[row] += size;
            col_sums[col] += size;
        });
        const auto damping = [&](real sum) {
            return power_of_two<real>(rough_log(allowed) - rough_log(std::max<>(sum, allowed)));
        };
        for (const node_index row : A.long_rows) {
            rows[as_size(row)] *= damping(row_sums[as_size(row)]);
        }
        for (const node_index col : A.long_cols) {
            cols[as_size(col)] *= damping((A.is_symmetric ? row_sums : col_sums)[as_size(col)]);
        }
    }
};

/// A factor of a scaled matrix with larger terms than this is tried before it is trusted.
template <field Value>
inline constexpr real_of<Value> harmless_growth = std::same_as<real_of<Value>, float> ? 100 : 10'000;

/// A pivot of a scaled matrix that is no larger may be all rounding, which a null vector that is small in its
/// row magnifies.
template <field Value>
real_of<Value> doubtful_pivot(std::size_t rows, double epsilon) {
    return static_cast<real_of<Value>>(
        std::max<>(std::sqrt(std::sqrt(epsilon)), 64 * epsilon * static_cast<double>(rows)));
}

} // namespace quadsparse::detail
