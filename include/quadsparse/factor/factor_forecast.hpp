#pragma once

#include <quadsparse/factor/interface/factorisation.hpp>
#include <quadsparse/system/matrix_kind.hpp>

namespace quadsparse::detail {

/// Work for each row of a matrix and for each entry, in units of about one entry of a product with CSR.
struct pass_cost {
    double a_row = 0;
    double an_entry = 0;

    template <field Value>
    [[nodiscard]] double on(const rows_view<Value>& A) const {
        return a_row * static_cast<double>(A.rows()) + an_entry * static_cast<double>(A.nnz());
    }
};

/// The entries of one triangle of a factor, and the multiplications that compute it.
struct factor_counts {
    double entries;
    double operations;
};

/// What a factorisation of one matrix would take, from its sizes alone.
struct factor_forecast {
    /// An ordering sees one node for a block of rows.
    double ordering;
    /// A factor that is no better than most.
    factor_counts least;
    /// Nodes with many neighbours, as in three dimensions, mostly mean much fill.
    factor_counts guessed;
    /// The passes over the matrix in a factorisation, and in a solve.
    double factor_passes;
    double solve_passes;

    /// As matrix_kind has `is_solid`.
    template <field Value>
    factor_forecast(const rows_view<Value>& A, bool is_solid)
        : factor_passes(pass_cost{90, 6}.on(A)), solve_passes(pass_cost{15, 1}.on(A)) {
        constexpr double least_operations_an_entry = 30;
        const double block = mean_block_size_of(A);
        const auto entries = static_cast<double>(A.nnz());
        const auto rows = static_cast<double>(A.rows());
        const double filled =
            entries * std::max<>(is_solid ? std::cbrt(rows) / (3 * block) : 1.0, entries / rows / block / 6);
        ordering = pass_cost{300 / block, 2.5 + 35 / (block * block)}.on(A);
        least = {entries, least_operations_an_entry * entries};
        guessed = {filled, std::max<>(1.5 * filled / rows, least_operations_an_entry) * filled};
    }

    /// Without the ordering.
    [[nodiscard]] double work(const factor_costs& costs, const factor_counts& L, double solves) const {
        constexpr double an_entry = 5;
        constexpr double an_operation = 0.05;
        return costs.work * (factor_passes + an_entry * L.entries + an_operation * L.operations) +
               solves * (solve_passes + L.entries);
    }
};

} // namespace quadsparse::detail
