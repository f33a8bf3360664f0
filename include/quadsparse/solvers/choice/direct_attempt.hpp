#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/pivoted/ldl_engine.hpp>
#include <quadsparse/factor/pivoted/lu_engine.hpp>
#include <quadsparse/factor/planned_factor.hpp>
#include <quadsparse/krylov/error_bound.hpp>
#include <quadsparse/solvers/choice/solve_job.hpp>
#include <quadsparse/system/widened.hpp>

namespace quadsparse::detail {

/// A solver's factor, of the cheapest kind that A allows and in double. It is first used as it comes, since
/// the solve measures its answer anyway, and is verified only if that is not good. It borrows A.
template <field Value>
class direct_attempt {
public:
    using wide = double_of<Value>;

    /// With `has_empty_rows`, A differs from the system's matrix in those.
    direct_attempt(const factor_means<wide>& with, const prepared_matrix<Value>& A, const matrix_kind& kind,
                   bool has_empty_rows, std::int64_t max_bytes)
        : plan(with,
               kind.may_be_definite && !kind.negative && kind.negative_sum_share < 0.5
                   ? factor_kind_of<cholesky_engine<wide>>()
               : kind.hermitian || kind.complex_symmetric ? factor_kind_of<ldl_engine<wide>>()
                                                          : factor_kind_of<lu_engine<wide>>(),
               A, max_bytes, kind.is_solid),
          A_(A), has_empty_rows_(has_empty_rows), is_like_graph_(kind.hermitian && kind.zero_share > 0.95) {}

    planned_factor<wide> plan;

    [[nodiscard]] bool is_ready() const { return stage_ != stage::none; }
    [[nodiscard]] bool is_singular() const { return is_ready() && !singularity_.ok(); }

    bool is_cheaper_than(double work, const solve_job<Value>& job) {
        plan.watch.goes_on = job.factor_progress();
        return plan.is_cheaper_than(
            work, job.spent, job.solves, [&]() -> auto& { return A_.wide(); }, relaxed_options());
    }

    /// The analysis stays.
    void take_new_values() {
        stage_ = stage::none;
        plan.forget_unused_order();
    }

    /// Solves for the job's column. The answer replaces x only if it is better. `system` has no
    /// preconditioner.
    QUADSPARSE_NOINLINE void run(solve_job<Value>& job, const linear_system<Value>& system,
                                 krylov_run<Value> gmres) {
        measured_report& report = job.report;
        try {
            for (bool advances = !is_ready(); true; advances = true) {
                if (advances) {
                    job.ready = {};
                    advance();
                }
                report.reason = is_ready() ? solve(job, system, gmres) : solve_reason::too_large;
                if (stage_ != stage::relaxed || report.converged) {
                    break;
                }
            }
        } catch (const cancelled&) {
            report.reason = solve_reason::stopped;
        }
        report.method = plan.name();
        report.preconditioner = "none";
        job.note({report.method, "none", 0, report.residual, report.reason,
                  is_singular() ? singularity_.message() : plan.refusal});
    }

    /// For an x that no factor has checked. Its residual may have converged only because the rows that it
    /// does not meet have small units.
    [[nodiscard]] bool meets_all_rows(const linear_system<Value>& system, const Value* b, Value* x,
                                      measured_report& report) const {
        buffer<Value> r(system.size());
        system.entries.accurate_residual(system.entries.source, system.threads, b, x, r.data());
        return is_small_beside(r.data(), b, plan.get().scales.rows) &&
               error_bound<Value>(system, nullptr, b, x, report).row_error() <=
                   std::max<>(1e-6, 64 * few_roundings<Value>);
    }

private:
    enum class stage : std::uint8_t { none, relaxed, verified };

    /// With hardly any diagonal, as in a graph, many rows may depend on others, and each would be delayed
    /// through many fronts. The relaxed factor is then that of A + shift I, which GMRES makes up for.
    [[nodiscard]] direct_options relaxed_options() const {
        return {.shift = is_like_graph_
                             ? static_cast<double>(A_.sizes().most) * std::pow(epsilon_of<Value>, 0.4)
                             : 0};
    }
    [[nodiscard]] bool is_shifted() const { return is_like_graph_ && stage_ == stage::relaxed; }

    /// To the next stage, or to none if the memory runs out.
    void advance() {
        const bool is_first = std::exchange(stage_, stage::none) == stage::none;
        status found;
        if (is_first || is_like_graph_) {
            found = plan.factor(A_.wide(), is_first ? relaxed_options() : direct_options{});
        }
        // Cholesky may find A indefinite, and LDL's test of symmetry has scales of its own. LU refuses no
        // finite matrix here.
        while (!found.ok() && plan.refusal.empty() && plan.name() != std::string_view("lu")) {
            plan.switch_to(plan.name() == std::string_view("cholesky") ? factor_kind_of<ldl_engine<wide>>()
                                                                       : factor_kind_of<lu_engine<wide>>());
            found = plan.factor(A_.wide());
        }
        if (!is_first && found.ok()) {
            found = plan.verify(A_.wide());
        }
        if (!plan.refusal.empty()) {
            return;
        }
        const factor_findings& findings = plan.get().findings;
        stage_ = is_first && !findings.is_verified ? stage::relaxed : stage::verified;
        // A relaxed factor's zero pivots may be false.
        can_check_ = found.ok() && !is_shifted() && (stage_ == stage::verified || findings.zero_rows.empty());
        // For a factor that is stable as it is, a check costs nothing.
        checks_at_once_ = !findings.is_ordinary() || findings.is_stable_as_is || !std::same_as<Value, wide>;
        singularity_ = found;
        if (can_check_ && !findings.zero_rows.empty()) {
            singularity_ = {"the matrix is singular: row ", as_size(findings.zero_rows[0]),
                            " depends on others"};
        }
    }

    /// Returns whether X is checked, and backward stable row by row.
    bool substitute(dense_view<const Value> B, dense_view<Value> X, bool checks) const {
        return solve_widened(B, X, [&](dense_view<const wide> right, dense_view<wide> unknowns) {
            return plan.solve(right, unknowns,
                              checks && can_check_ ? solve_effort::checked : solve_effort::unchecked) &&
                   checks && can_check_;
        });
    }

    QUADSPARSE_NOINLINE solve_reason solve(solve_job<Value>& job, linear_system<Value> system,
                                           krylov_run<Value> gmres) {
        const std::size_t rows = system.size();
        if (job.column >= job.first_ready + job.ready.cols()) {
            job.first_ready = job.column;
            job.ready = {rows, std::min<>(job.B.cols() - job.column, vectors_together)};
            job.are_checked =
                substitute({&job.B(0, job.column), rows, job.ready.cols(), job.B.order(), job.B.stride()},
                           job.ready.view(), checks_at_once_);
        }
        Value* const y = job.ready.column(job.column - job.first_ready);
        const auto precondition = [&](const Value* r, Value* z) {
            static_cast<void>(substitute({r, rows, 1, col_major}, {z, rows, 1, col_major}, /*checks=*/true));
        };
        system.precondition = map_of_function<Value>(rows, rows, precondition);
        const bool is_relaxed = stage_ == stage::relaxed;
        // A relaxed factor may be singular, which only a tiny residual rules out.
        const tolerance_option tolerance =
            is_relaxed ? tolerance_option(
                             std::min<>(+job.options.tolerance, std::max<>(1e-11, 16 * few_roundings<Value>)))
                       : job.tolerance(is_singular());
        const auto measure = [&] { return gmres(system, {tolerance, /*max_steps=*/0}, job.b, y); };
        measured_report found = measure();
        bool is_checked = job.are_checked;
        if constexpr (std::same_as<Value, wide>) {
            // That measure serves as the check, until one answer fails it.
            if (!is_checked && can_check_ && plan.get().findings.is_ordinary()) {
                is_checked = found.measured.strict_error <= static_cast<double>(max_backward_error<Value>);
                if (!is_checked) {
                    checks_at_once_ = true;
                    is_checked = plan.solve({job.b, rows, 1, col_major}, {y, rows, 1, col_major},
                                            solve_effort::check_only);
                    found = measure();
                }
            }
        }
        const bool has_tolerance = job.options.tolerance.is_given();
        const bool is_trusted = !has_tolerance && is_checked && !is_relaxed && !has_empty_rows_;
        const bool is_last_resort = !is_relaxed || is_shifted();
        if (!found.converged && is_last_resort &&
            !(is_trusted && found.backward_error <= few_roundings<Value>)) {
            constexpr int steps = 20;
            found = gmres(system, {tolerance, steps}, job.b, y);
        }
        if (is_trusted) {
            // The factor's own verdict holds in any units, which that of a residual does not.
            found.converged = found.measured.is_finite();
        } else if (found.converged && !has_tolerance && !is_checked) {
            found.converged = is_last_resort && meets_all_rows(system, job.b, y, found);
        }
        if (found.converged || (!is_singular() && !is_relaxed && found.residual < job.report.residual)) {
            job.take_answer(y, found);
        }
        return found.converged ? solve_reason::converged
               : is_singular() ? solve_reason::singular
                               : solve_reason::stagnation;
    }

    const prepared_matrix<Value>& A_;
    bool has_empty_rows_;
    bool is_like_graph_;
    stage stage_ = stage::none;
    bool can_check_ = false;
    bool checks_at_once_ = false;
    status singularity_;
};

} // namespace quadsparse::detail
