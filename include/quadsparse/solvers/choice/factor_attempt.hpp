#pragma once

#include <quadsparse/solvers/choice/owned_factor.hpp>
#include <quadsparse/solvers/choice/solve_job.hpp>

namespace quadsparse::detail {

template <field Value>
using krylov_run = solve_report (*)(const linear_system<Value>&, const solve_options&, const Value* b,
                                    Value* x);

/// Solves for a job's column with a factor. The answer is judged as an iteration's is, and replaces x only if
/// it is better.
template <field Value>
struct factor_attempt {
    owned_factor<Value>& factor;
    solve_job<Value>& job;
    /// It has no preconditioner.
    linear_system<Value> system;
    krylov_run<Value> gmres;

    QUADSPARSE_NOINLINE void run() {
        solve_report& report = job.report;
        report.reason = factor.is_ready() ? solve() : improve_and_solve();
        if (factor.is_ready() && factor.is_hasty() && !report.converged) {
            report.reason = improve_and_solve();
        }
        report.method = factor.name();
        report.preconditioner = "none";
        job.note({report.method, "none", 0, report.residual, report.reason, factor.remark()});
    }

private:
    struct cancelled {};

    /// Factors, or makes a hasty factor sound.
    solve_reason improve_and_solve() try {
        const auto pass = [&](double share) {
            if (!job.options.factor_progress(share)) {
                throw cancelled{};
            }
        };
        const auto progress = job.options.factor_progress ? std::function<void(double)>(pass) : nullptr;
        job.ready = {};
        return (factor.is_ready() ? factor.make_sound(progress) : factor.factor(progress))
                   ? solve()
                   : solve_reason::too_large;
    } catch (const cancelled&) {
        return solve_reason::stopped;
    }

    /// A hasty factor may be singular, which only a tiny residual rules out.
    [[nodiscard]] tolerance_option tolerance() const {
        return factor.is_hasty() ? tolerance_option(std::min(+job.options.tolerance,
                                                             std::max(1e-11, 16 * few_roundings<Value>)))
                                 : job.tolerance(factor.is_singular());
    }

    QUADSPARSE_NOINLINE solve_reason solve() {
        const std::size_t rows = system.size();
        if (job.column >= job.first_ready + job.ready.cols()) {
            job.first_ready = job.column;
            job.ready = {rows, std::min(job.B.cols() - job.column, factor_pair<Value>::together)};
            factor.solve({&job.B(0, job.column), rows, job.ready.cols(), job.B.order(), job.B.stride()},
                         job.ready.view());
        }
        Value* const y = job.ready.column(job.column - job.first_ready);
        const auto precondition = [&](const Value* r, Value* z) {
            factor.solve({r, rows, 1, col_major}, {z, rows, 1, col_major});
        };
        linear_system<Value> refined = system;
        refined.precondition = map_of_function<Value>(rows, rows, precondition);
        const std::int64_t steps = factor.is_hasty() && !factor.is_shifted() ? 0 : 20;
        const solve_report found = gmres(refined, {tolerance(), steps}, job.b, y);
        if (found.converged ||
            (!factor.is_singular() && !factor.is_hasty() && found.residual < job.report.residual)) {
            std::copy_n(y, rows, job.x);
            job.report.converged = found.converged;
            job.report.residual = found.residual;
            job.report.backward_error = found.backward_error;
        }
        return found.converged        ? found.reason
               : factor.is_singular() ? solve_reason::singular
                                      : solve_reason::stagnation;
    }
};

} // namespace quadsparse::detail
