#pragma once

#include <quadsparse/solvers/choice/owned_factor.hpp>
#include <quadsparse/solvers/choice/solve_job.hpp>

namespace quadsparse::detail {

/// Solves for a job's column with a factor. The answer replaces x only if it is better.
template <field Value>
struct factor_attempt {
    owned_factor<Value>& factor;
    solve_job<Value>& job;
    /// It has no preconditioner.
    linear_system<Value> system;
    krylov_run<Value> gmres;
    /// The factor is then that of another matrix, which has entries in those rows.
    bool has_empty_rows;

    QUADSPARSE_NOINLINE void run() {
        measured_report& report = job.report;
        report.reason = factor.is_ready() ? solve() : improve_and_solve();
        if (factor.is_ready() && factor.is_hasty() && !report.converged) {
            report.reason = improve_and_solve();
        }
        report.method = factor.name();
        report.preconditioner = "none";
        job.note({report.method, "none", 0, report.residual, report.reason, factor.remark()});
    }

private:
    /// Factors, or makes a hasty factor sound.
    solve_reason improve_and_solve() try {
        job.ready = {};
        return (factor.is_ready() ? factor.make_sound(job.factor_progress())
                                  : factor.factor(job.factor_progress()))
                   ? solve()
                   : solve_reason::too_large;
    } catch (const typename solve_job<Value>::cancelled&) {
        return solve_reason::stopped;
    }

    /// A hasty factor may be singular, which only a tiny residual rules out.
    [[nodiscard]] tolerance_option tolerance() const {
        return factor.is_hasty() ? tolerance_option(std::min<>(+job.options.tolerance,
                                                               std::max<>(1e-11, 16 * few_roundings<Value>)))
                                 : job.tolerance(factor.is_singular());
    }

    [[nodiscard]] bool is_guess_as_good(const Value* y) const {
        return job.report.measured.template meets<Value>(job.options.tolerance) &&
               std::equal(y, y + system.size(), job.x, [](Value a, Value b) {
                   return real_of<Value>{1e8F} * rough_size(a - b) <= rough_size(a);
               });
    }

    QUADSPARSE_NOINLINE solve_reason solve() {
        const std::size_t rows = system.size();
        if (job.column >= job.first_ready + job.ready.cols()) {
            job.first_ready = job.column;
            job.ready = {rows, std::min<>(job.B.cols() - job.column, vectors_together)};
            job.are_checked =
                factor.solve({&job.B(0, job.column), rows, job.ready.cols(), job.B.order(), job.B.stride()},
                             job.ready.view());
        }
        Value* const y = job.ready.column(job.column - job.first_ready);
        const auto precondition = [&](const Value* r, Value* z) {
            static_cast<void>(factor.solve({r, rows, 1, col_major}, {z, rows, 1, col_major}));
        };
        linear_system<Value> refined = system;
        refined.precondition = map_of_function<Value>(rows, rows, precondition);
        measured_report found = gmres(refined, {tolerance(), 0}, job.b, y);
        const bool has_tolerance = job.options.tolerance.is_given();
        const bool is_trusted = !has_tolerance && job.are_checked && !factor.is_hasty() && !has_empty_rows;
        if (!found.converged && (!factor.is_hasty() || factor.is_shifted()) &&
            !(is_trusted && found.backward_error <= few_roundings<Value>)) {
            found = gmres(refined, {tolerance(), 20}, job.b, y);
        }
        if (is_trusted) {
            // The factor's own verdict holds in any units, which that of a residual does not.
            found.converged = found.measured.is_finite();
            found.reason = found.converged ? solve_reason::converged : found.reason;
        } else if (found.converged && !has_tolerance && !job.are_checked) {
            found.converged =
                (!factor.is_hasty() || factor.is_shifted()) && factor.meets_all_rows(system, job.b, y, found);
        }
        if (found.converged && is_guess_as_good(y)) {
            job.report.converged = true;
        } else if (found.converged ||
                   (!factor.is_singular() && !factor.is_hasty() && found.residual < job.report.residual)) {
            std::copy_n(y, rows, job.x);
            job.report.converged = found.converged;
            job.report.residual = found.residual;
            job.report.backward_error = found.backward_error;
            job.report.measured = found.measured;
        }
        return found.converged        ? found.reason
               : factor.is_singular() ? solve_reason::singular
                                      : solve_reason::stagnation;
    }
};

} // namespace quadsparse::detail
