#pragma once

#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/factor/checks/hard_column.hpp>

namespace quadsparse::detail {

enum class solve_effort : std::uint8_t {
    unchecked,
    /// Checks X against the matrix and refines it, unless the factor is stable as it is.
    checked,
    /// The same for an X that holds the unchecked solution.
    only_checked
};

template <field Value>
struct factor_solve_job : job<factor_unit, precompiled_for<Value>> {
    static status run(const factored_system<Value>& system, dense_view<const Value> B, dense_view<Value> X,
                      solve_effort effort) {
        // Where the factor is smaller than so many vectors, it is better to keep those in the cache.
        const std::size_t together =
            as_size(system.F.entries) < vectors_together * system.rows() ? strip_height : vectors_together;
        std::size_t unmet = system.rows();
        for (std::size_t first = 0; first < B.cols() && unmet == system.rows(); first += together) {
            unmet = solve_together(system, columns_from(B, first, together), columns_from(X, first, together),
                                   effort);
        }
        return unmet == system.rows() ? status{}
                                      : status{"the matrix is singular or nearly so, and row ", unmet,
                                               " of this system cannot be met"};
    }

private:
    template <class Element>
    static dense_view<Element> columns_from(dense_view<Element> X, std::size_t first, std::size_t together) {
        return {&X(0, first), X.rows(), std::min<>(together, X.cols() - first), X.order(), X.stride()};
    }

    /// Returns a row that it does not meet, and then leaves X as it was. Otherwise it returns their number.
    static std::size_t solve_together(const factored_system<Value>& system, dense_view<const Value> B,
                                      dense_view<Value> X, solve_effort effort) {
        const int threads = system.with.threads;
        const bool checks = effort != solve_effort::unchecked && !system.F.findings.is_stable_as_is;
        const std::size_t lanes = B.cols() == 1 ? 1 : strip_height;
        lane_vectors<Value> x{X.data(), system.rows(), lanes, divide_up(B.cols(), lanes)};
        std::size_t unmet = system.rows();
        // A check needs b beside x, and a residual.
        system.F.scratch.lend(checks ? 2 * x.size() + x.rows * lanes : x.size(), [&](Value* room) {
            if (checks || !x.is_form_of(X)) {
                x.values = room;
            }
            const Value* b = B.data();
            if (!x.is_form_of(B)) {
                Value* const copy = checks ? room + x.size() : room;
                copy_to_lanes<Value>(threads, B, {copy, x.rows, lanes, x.blocks});
                b = copy;
            }
            if (checks && effort == solve_effort::only_checked) {
                copy_to_lanes<Value>(threads, X, x);
            } else {
                system.F.substitute(system.with, b, x, system.is_adjoint);
            }
            for (std::size_t k = 0; checks && k < x.blocks && unmet == system.rows(); ++k) {
                const auto check = lanes == 1 ? check_block<1> : check_block<strip_height>;
                unmet = check(system, b + k * x.rows * lanes, x.block(k), room + 2 * x.size(),
                              B.cols() - k * lanes);
            }
            if (unmet == system.rows() && x.values != X.data()) {
                copy_from_lanes<Value>(threads, x, X);
            }
        });
        return unmet;
    }

    /// Only the first `used` lanes count. One whose b is not finite counts as met.
    template <std::size_t Lanes>
    static std::size_t check_block(const factored_system<Value>& system, const Value* b, Value* x, Value* r,
                                   std::size_t used) {
        const std::size_t rows = system.rows();
        const bool is_ordinary = system.F.findings.is_ordinary();
        typename refinement<Value, Lanes>::errors left{};
        if (is_ordinary) {
            left = refinement<Value, Lanes>(system, b, x, r).improve();
        }
        for (std::size_t j = 0; j < std::min<>(Lanes, used); ++j) {
            if (is_ordinary && left[j].is_stable()) {
                continue;
            }
            std::size_t unmet = rows;
            for_each_column<Value>({b + j, rows, 1, row_major, Lanes}, {x + j, rows, 1, row_major, Lanes},
                                   [&](const Value* right, Value* unknowns) {
                                       if (first_not_finite(right, rows) == rows) {
                                           unmet = hard_column<Value>(system, right, unknowns).unmet_row();
                                       }
                                   });
            if (unmet < rows) {
                return unmet;
            }
        }
        return rows;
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
