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
    /// Whether the factor has checked them, and found them backward stable.
    bool are_checked = false;

    /// For a monitor.
    [[nodiscard]] std::function<bool(double)> factor_progress() const {
        return options.factor_progress ? std::function<bool(double)>(std::cref(options.factor_progress))
                                       : nullptr;
    }

    [[nodiscard]] std::int64_t steps_left() const { return options.max_steps - report.steps; }

    /// A singular matrix can give a huge x, which a small backward error must not excuse.
    [[nodiscard]] tolerance_option tolerance(bool is_singular) const {
        const tolerance_option& wanted = options.tolerance;
        return is_singular && !wanted.is_given()
                   ? tolerance_option(std::max<>(+wanted, 16 * few_roundings<Value>))
                   : wanted;
    }

    /// A guess that meets the tolerance and agrees with a converged y stays as it is.
    void take_answer(const Value* y, const measured_report& found) {
        const auto agree = [](Value u, Value v) {
            return real_of<Value>{1e8F} * rough_size(u - v) <= rough_size(u);
        };
        report.converged = found.converged;
        if (!(found.converged && report.measured.template meets<Value>(options.tolerance) &&
              std::equal(y, y + B.rows(), x, agree))) {
            std::copy_n(y, B.rows(), x);
            report.take_measures(found);
        }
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
