#pragma once

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/krylov/accuracy.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// One call of a solver, and its right-hand side of the moment.
template <field Value>
struct solve_job {
    dense_view<const Value> B;
    const solve_options& options;
    std::size_t column = 0;
    const Value* b = nullptr;
    Value* x = nullptr;
    /// For this column.
    measured_report report = {};
    std::vector<solve_attempt> attempts = {};

    /// The solves to come, this one included.
    double solves = 1;
    /// The work of its iterations so far, and all the steps that the last one has foreseen for itself.
    double spent = 0;
    double foreseen_steps = 0;
    bool has_tried_factor = false;
    /// Whether the last iteration has converged with no bound on its error.
    bool is_at_limit = false;

    /// The factor's solutions for a few columns, from `first_ready` on.
    dense_matrix<Value> ready = {};
    std::size_t first_ready = 0;
    /// Whether the factor has found them backward stable.
    bool are_checked = false;

    /// Thrown out of an ordering or a factorisation.
    struct cancelled {};

    /// For direct_options.
    [[nodiscard]] std::function<void(double)> factor_progress() const {
        if (!options.factor_progress) {
            return nullptr;
        }
        return [this](double share) {
            if (!options.factor_progress(share)) {
                throw cancelled{};
            }
        };
    }

    [[nodiscard]] std::int64_t steps_left() const { return options.max_steps - report.steps; }

    /// A singular matrix can give a huge x, which a small backward error must not excuse.
    [[nodiscard]] tolerance_option tolerance(bool is_singular) const {
        const tolerance_option& wanted = options.tolerance;
        return is_singular && !wanted.is_given()
                   ? tolerance_option(std::max<>(+wanted, 16 * few_roundings<Value>))
                   : wanted;
    }

    /// Like attempts for several columns count as one.
    QUADSPARSE_NOINLINE void note(const solve_attempt& tried) {
        const auto same = std::ranges::find_if(attempts, [&](const solve_attempt& other) {
            return column > 0 && other.method == tried.method &&
                   other.preconditioner == tried.preconditioner && other.reason == tried.reason;
        });
        if (same == attempts.end()) {
            return attempts.push_back(tried);
        }
        same->steps = std::max<>(same->steps, tried.steps);
        same->residual = std::max<>(same->residual, tried.residual);
    }
};

} // namespace quadsparse::detail
