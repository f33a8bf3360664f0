#pragma once

#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/factor/checks/hard_column.hpp>

namespace quadsparse::detail {

enum class solve_effort : std::uint8_t {
    unchecked,
    /// Checks X against the matrix and refines it, unless the factor is stable as it is.
    checked,
    /// The same for an X that holds the unchecked solution.
    check_only
};

template <field Value>
struct factor_solve_job : job<factor_unit, precompiled_for<Value>> {
    static status run(const factored_system<Value>& system, dense_view<const Value> B, dense_view<Value> X,
                      solve_effort effort) {
        const factorisation<Value>& F = system.F;
        // A factor this sparse is quickly read again, and eight vectors may stay in the cache.
        constexpr std::size_t few_entries_a_row = 12;
        const bool is_sparse = as_size(F.entries) < few_entries_a_row * F.rows();
        const std::size_t together = is_sparse && F.findings.is_ordinary() ? strip_height : vectors_together;
        for (std::size_t first = 0; first < B.cols(); first += together) {
            const auto b = lane_vectors<const Value>::columns_of(B, first, together);
            const auto x = lane_vectors<Value>::columns_of(X, first, together);
            if (effort == solve_effort::unchecked || F.findings.is_stable_as_is) {
                F.substitute(system.with, b, x, system.is_adjoint);
            } else if (const std::size_t row =
                           (x.cols == 1 ? solve_checked<1> : solve_checked<strip_height>)(system, b, x,
                                                                                          effort);
                       row < F.rows()) {
                return {"the matrix is singular or nearly so, and row ", row,
                        " of this system cannot be met"};
            }
        }
        return {};
    }

private:
    /// Returns a row that it does not meet, and then leaves x as it was. Otherwise it returns their number.
    template <std::size_t Lanes>
    static std::size_t solve_checked(const factored_system<Value>& system, lane_vectors<const Value> b,
                                     lane_vectors<Value> x, solve_effort effort) {
        const int threads = system.with.threads;
        const row_mapping<Value> same_rows;
        std::size_t unmet = x.rows;
        // The residual of one block comes first.
        system.F.scratch.lend((1 + x.blocks()) * x.rows * Lanes, [&](Value* r) {
            const auto found = lane_vectors<Value>::packed(r + x.rows * Lanes, x.rows, x.cols);
            if (effort == solve_effort::checked) {
                system.F.substitute(system.with, b, found, system.is_adjoint);
            }
            for (std::size_t k = 0; k < x.blocks() && unmet == x.rows; ++k) {
                if (effort == solve_effort::check_only) {
                    same_rows.template copy_in<Lanes>(threads, x.block(k), found.block(k).values);
                }
                unmet = check_block<Lanes>(system, b.block(k), found.block(k), r);
            }
            for (std::size_t k = 0; k < x.blocks() && unmet == x.rows; ++k) {
                same_rows.template copy_out<Lanes>(threads, found.block(k).values, x.block(k));
            }
        });
        return unmet;
    }

    /// A column whose b is not finite counts as met.
    template <std::size_t Lanes>
    static std::size_t check_block(const factored_system<Value>& system, lane_vectors<const Value> b,
                                   lane_vectors<Value> x, Value* r) {
        const bool is_ordinary = system.F.findings.is_ordinary();
        typename refinement<Value, Lanes>::errors left{};
        if (is_ordinary) {
            left = refinement<Value, Lanes>(system, b, x.values, r).improve();
        }
        std::size_t unmet = b.rows;
        for (std::size_t j = 0; j < b.cols && unmet == b.rows; ++j) {
            if ((is_ordinary && left[j].is_stable()) || system.F.findings.takes_any_answer) {
                continue;
            }
            for_each_column<Value>(b.column(j), x.column(j), [&](const Value* right, Value* unknowns) {
                if (first_not_finite(right, b.rows) == b.rows) {
                    unmet = hard_column<Value>(system, right, unknowns).unmet_row();
                }
            });
        }
        return unmet;
    }
};

/// The one way from a right-hand side to a factor. X may be B. A check refuses a column that no x is found
/// for.
template <field Value>
status solve_columns_with(const factored_system<Value>& system, dense_view<const Value> B,
                          dense_view<Value> X, solve_effort effort = solve_effort::checked) {
    return function_of<factor_solve_job<Value>>()(system, B, X, effort);
}

} // namespace quadsparse::detail
