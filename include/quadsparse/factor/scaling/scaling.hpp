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

    void apply_to(const kept_matrix<Value>& A, buffer<Value>& scaled) const {
        scaled = values_times(A.view(), rows, cols, std::move(scaled));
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
        const pattern<>& places = A.places();
        by_node<std::uint32_t> col_lengths(A.rows(), 0);
        for (std::size_t k = 0; !A.is_symmetric && k < places.columns.size(); ++k) {
            ++col_lengths[places.columns[k]];
        }
        const std::size_t long_length = std::max<std::size_t>(64, 8 * places.columns.size() / A.rows());
        const auto is_long_row = [&](std::size_t k) { return places.row(k).size() > long_length; };
        std::size_t first = 0;
        while (first < A.rows() && !is_long_row(first) && col_lengths[first] <= long_length) {
            ++first;
        }
        if (first == A.rows()) {
            return;
        }
        buffer<real> row_sums(A.rows(), 0);
        buffer<real> col_sums(A.rows(), 0);
        for_each_stored(A.view(), [&](std::size_t row, std::size_t col, Value value) {
            const real size = rough_size(value) * rows[row] * cols[col];
            row_sums[row] += size;
            col_sums[col] += size;
        });
        const auto damping = [&](real sum) {
            return power_of_two<real>(rough_log(allowed) - rough_log(std::max<>(sum, allowed)));
        };
        for (std::size_t k = first; k < A.rows(); ++k) {
            rows[k] *= is_long_row(k) ? damping(row_sums[k]) : 1;
            cols[k] = A.is_symmetric                 ? rows[k]
                      : col_lengths[k] > long_length ? cols[k] * damping(col_sums[k])
                                                     : cols[k];
        }
    }
};

} // namespace quadsparse::detail
