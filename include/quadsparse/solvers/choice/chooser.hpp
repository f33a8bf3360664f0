#pragma once

// The rule: iterate while the work that is spent, and that foreseen, stay below the work of a factorisation.

#include <quadsparse/krylov/pace.hpp>
#include <quadsparse/solvers/bicgstab.hpp>
#include <quadsparse/solvers/choice/direct_attempt.hpp>
#include <quadsparse/solvers/choice/owned_system.hpp>
#include <quadsparse/solvers/choice/solver_options.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/gmres.hpp>
#include <quadsparse/solvers/minres.hpp>

namespace quadsparse::detail {

/// Finds a way to solve systems with one matrix, and keeps it for the next. It borrows A and the hints.
template <field Value>
class any_chooser {
public:
    any_chooser() = default;
    any_chooser(const any_chooser&) = delete;
    any_chooser& operator=(const any_chooser&) = delete;
    virtual ~any_chooser() = default;

    /// The values that it borrows have changed.
    virtual void take_new_values() = 0;
    virtual solve_report solve(dense_view<const Value> B, dense_view<Value> X,
                               const solve_options& options) = 0;
};

template <architecture Arch, field Value>
class chooser final : public any_chooser<Value> {
public:
    chooser(int threads, const rows_view<Value>& A, const linear_map<Value>& packed,
            qcsr_packer<Value> packer, const solver_options& hints)
        : owned_(threads, A, packed, packer), hints_(hints) {}

    void take_new_values() override {
        owned_.take_new_values();
        is_classified_ = false;
        solved_ = 0;
        amplification_ = 0;
    }

    solve_report solve(dense_view<const Value> B, dense_view<Value> X,
                       const solve_options& options) override {
        if (const std::int64_t wanted = options.max_bytes > 0 ? options.max_bytes : hints_.max_bytes;
            wanted != max_bytes_) {
            max_bytes_ = wanted;
            factor_.reset();
            is_classified_ = false;
        }
        job own{B, options};
        solve_report report = solve_columns<Value>(B, X, [&](const Value* b, Value* x) -> solve_report {
            own.b = b;
            own.x = x;
            solve_column(own);
            ++own.column;
            return own.report;
        });
        report.attempts = std::move(own.attempts);
        return report;
    }

private:
    using job = solve_job<Value>;

    enum class handover : std::uint8_t { none, to_rival, to_factor };

    [[nodiscard]] const matrix_kind& kind() const { return owned_.kind; }
    [[nodiscard]] const prepared_matrix<Value>& matrix() const { return owned_.matrix(); }
    [[nodiscard]] bool is_finite() const { return matrix().check_finite().ok(); }

    [[nodiscard]] bool is_known_singular() const {
        return factor_->is_ready() && (factor_->is_singular() || owned_.has_empty_rows());
    }

    static krylov_run<Value> function_for(method_choice method) {
        using arch = baseline_of<Arch>;
        return std::array{
            function_of<krylov_job<conjugate_gradients_method, arch, Value>>(),
            function_of<krylov_job<minres_method, arch, Value>>(),
            function_of<krylov_job<bicgstab_method, arch, Value>>(),
            function_of<krylov_job<gmres_method, arch, Value>>()}[static_cast<std::size_t>(method)];
    }

    void solve_column(job& own) try {
        // No set-up where x is already right, b is zero, or something is not finite.
        measure(own);
        if (own.report.converged && !own.options.tolerance.is_given() &&
            !error_bound<Value>(owned_.bare_system(), nullptr, own.b, own.x, own.report)
                 .suffices(amplification_)) {
            own.report.converged = false;
            own.report.reason = solve_reason::step_limit;
        }
        if (own.report.reason != solve_reason::step_limit || own.options.max_steps == 0) {
            return;
        }
        if (!is_classified_) {
            classify();
        }
        // With no better hint, as many solves will come as there have been.
        own.solves = static_cast<double>(std::max<std::int64_t>(
            {hints_.solves - solved_, static_cast<std::int64_t>(own.B.cols() - own.column), solved_}));
        own.spent = own.foreseen_steps = 0;
        own.has_tried_factor = false;
        ++solved_;
        go_through_attempts(own);
    } catch (const cancelled&) {
        measure(own);
        own.report.converged = false;
        own.report.reason = solve_reason::stopped;
    }

    void measure(job& own) const {
        own.report = function_for(method_choice::gmres)(owned_.bare_system(), {own.options.tolerance, 0},
                                                        own.b, own.x);
        own.report.method = own.report.preconditioner = "none";
        own.report.format = owned_.format();
    }

    void classify() {
        const bool had_empty_rows = owned_.has_empty_rows();
        const matrix_kind before = kind();
        owned_.classify();
        is_classified_ = true;
        if (factor_ && kind().is_like(before) && !had_empty_rows && !owned_.has_empty_rows()) {
            return factor_->take_new_values();
        }
        owned_.release();
        const factor_means<double_of<Value>> with{matrix().threads,
                                                  factor_kernels_for<Arch, double_of<Value>>()};
        factor_.emplace(with, matrix(), kind(), owned_.has_empty_rows(), max_bytes_);
        attempts_ = attempts_for(kind(), matrix().size(), !hints_.near_null_vectors.empty());
        prefers_factor_ = std::min<>(matrix().size(), kind().largest_block) <= max_rows_always_factored;
    }

    /// The one loop of the choice. Before each attempt, and during it, a factorisation takes over if it is
    /// cheaper.
    void go_through_attempts(job& own) {
        if (prefers_factor_ && try_direct_solve(HUGE_VAL, own)) {
            return;
        }
        for (std::vector<attempt> left = attempts_; !left.empty() && own.steps_left() > 0;) {
            const attempt row = left[0];
            const double most =
                pace::reach * own.solves * static_cast<double>(own.steps_left()) * row.step_work(matrix());
            const double untried =
                row.has_set_up() && !row.is_tried ? max_regret * least_work(row, own) : HUGE_VAL;
            if (try_direct_solve(std::min<>({row.doubt * expected_work(row, own), untried, most}), own)) {
                return;
            }
            left[0].is_tried = true;
            const auto rival = std::ranges::find_if(
                left, [](const attempt& other) { return other.has_set_up() && !other.is_tried; });
            const handover end = iterate(row, rival != left.end() ? &*rival : nullptr, own);
            if (end == handover::to_rival) {
                // It is taken up again if the rival fails.
                std::rotate(left.begin(), rival, rival + 1);
            } else if (end == handover::to_factor) {
                if (try_direct_solve(HUGE_VAL, own)) {
                    return;
                }
            } else if (settles_solve(row, own)) {
                if (own.report.converged) {
                    attempts_ = left;
                }
                return;
            } else {
                left.erase(left.begin());
                if (own.report.reason == solve_reason::indefinite) {
                    std::erase_if(left, [](const attempt& other) { return other.has_set_up(); });
                }
            }
        }
        // A caller who has lowered the step limit does not want far more work than that.
        const bool may_factor = own.steps_left() > 0 || own.options.max_steps >= solve_options{}.max_steps;
        if (!may_factor || !try_direct_solve(HUGE_VAL, own)) {
            give_up(own);
        }
    }

    void give_up(job& own) const {
        solve_reason& reason = own.report.reason;
        if (!factor_->plan.refusal.empty() && !own.has_tried_factor) {
            own.note({factor_->plan.name(), "none", 0, own.report.residual, solve_reason::too_large,
                      factor_->plan.refusal});
        }
        if (is_known_singular()) {
            reason = solve_reason::singular;
        } else if (own.steps_left() <= 0) {
            reason = solve_reason::step_limit;
        } else if (!kind().full_diagonal && reason != solve_reason::singular) {
            reason = solve_reason::zero_diagonal;
        }
    }

    [[nodiscard]] double least_work(const attempt& row, const job& own) const {
        return (owned_.has_built(row.preconditioner) ? 0 : row.costs().set_up.on(matrix())) +
               own.solves * row.steps * row.step_work(matrix());
    }

    [[nodiscard]] double expected_work(const attempt& row, const job& own) const {
        return least_work(row, own) +
               own.solves * std::max<>(row.share_of_steps * own.foreseen_steps - row.steps, 0.0) *
                   row.step_work(matrix());
    }

    bool factor_beats(double work, const job& own) {
        return !own.has_tried_factor && factor_->is_cheaper_than(work, own);
    }

    /// Tries the factor if it is cheaper than this work, and returns whether that has ended the solve.
    QUADSPARSE_NOINLINE bool try_direct_solve(double work, job& own) {
        if (!factor_beats(work, own)) {
            return false;
        }

        own.has_tried_factor = true;
        if (!factor_->is_ready() && !is_finite()) {
            own.report.reason = solve_reason::not_finite;
            return true;
        }
        if (!factor_->is_ready()) {
            owned_.release();
        }
        factor_->run(own, owned_.bare_system(), function_for(method_choice::gmres));
        prefers_factor_ = prefers_factor_ || own.report.converged;
        if (owned_.has_empty_rows() && own.report.reason == solve_reason::stagnation &&
            !is_at_rounding(own.report)) {
            return false;
        }
        return own.report.reason != solve_reason::singular && own.report.reason != solve_reason::too_large;
    }

    static bool is_at_rounding(const solve_report& report) {
        return report.reason == solve_reason::stagnation &&
               report.backward_error <= 16 * few_roundings<Value>;
    }

    /// After an iteration that has ended by itself, it asks a factor where that knows better. Returns whether
    /// the solve is over.
    bool settles_solve(const attempt& row, job& own) {
        const solve_reason reason = own.report.reason;
        const bool leaves_least_residual =
            row.method == method_choice::conjugate_gradients ||
            (row.method == method_choice::minres && row.preconditioner == preconditioner_choice::none);
        if (reason == solve_reason::singular && leaves_least_residual) {
            // A factor tells better what is singular.
            if (!try_direct_solve(pace::reach * own.spent, own)) {
                own.report.reason = reason;
            }
            return true;
        }
        if (own.is_at_limit) {
            // A factor tells whether A is singular, or only stiff.
            const measured_report before = own.report;
            own.report.converged = false;
            if (!try_direct_solve(pace::reach * own.spent, own) ||
                (!own.report.converged && own.report.reason != solve_reason::stopped)) {
                own.report = before;
            }
            return true;
        }
        if (is_at_rounding(own.report) && !own.options.tolerance.is_given()) {
            static_cast<void>(try_direct_solve(HUGE_VAL, own));
            return true;
        }
        return own.report.converged || reason == solve_reason::stopped || is_at_rounding(own.report) ||
               (reason == solve_reason::not_finite && !is_finite());
    }

    /// Runs an attempt from the best x so far, until it ends or another way is foreseen to be cheaper.
    QUADSPARSE_NOINLINE handover iterate(const attempt& row, const attempt* rival, job& own) {
        own.is_at_limit = false;
        if (!owned_.prepare(row.preconditioner, hints_)) {
            own.report.reason = is_finite() ? solve_reason::breakdown : solve_reason::not_finite;
            return handover::none;
        }
        const measured_report start = own.report;
        buffer<Value> start_x;
        start_x.append(own.x, is_known_singular() ? owned_.system().size() : 0);
        handover end = handover::none;
        pace so_far;
        const auto watch = [&](int step, double residual) {
            own.spent += row.step_work(matrix());
            if (own.options.progress && !own.options.progress(start.steps + step, residual)) {
                return false;
            }
            end = step < own.steps_left() && so_far.add(residual) ? look_ahead(row, rival, so_far, own)
                                                                  : handover::none;
            return end == handover::none;
        };
        const solve_options options{own.tolerance(factor_->is_singular()), own.steps_left(),
                                    own.options.restart, std::cref(watch)};
        measured_report& report = own.report =
            function_for(row.method)(owned_.system(), options, own.b, own.x);
        own.is_at_limit = report.converged && !options.tolerance.is_given() &&
                          error_bound<Value>(owned_.system(), function_for(row.method), own.b, own.x, report)
                                  .improve(options, amplification_) == bound_result::at_limit;
        if (report.converged && options.tolerance.is_given() && !own.options.tolerance.is_given() &&
            !factor_->meets_all_rows(owned_.bare_system(), own.b, own.x, report)) {
            report.converged = false;
            report.reason = solve_reason::singular;
        }
        // On a singular matrix, x can grow without bound for a tiny gain.
        if (!start_x.empty() && !report.converged &&
            report.backward_error < std::sqrt(few_roundings<Value>) * report.residual) {
            std::ranges::copy(start_x, own.x);
            report.take_measures(start);
        }
        end = report.converged ? handover::none : end;
        report.reason = end == handover::none ? report.reason : solve_reason::too_slow;
        report.preconditioner = row.costs().name;
        report.format = owned_.format();
        own.note({report.method, report.preconditioner, report.steps, report.residual, report.reason});
        report.steps += start.steps;
        return end;
    }

    handover look_ahead(const attempt& row, const attempt* rival, const pace& so_far, job& own) {
        // BiCGSTAB gains speed as often as it loses it.
        const double left = so_far.steps_left(std::max<double>(own.options.tolerance, few_roundings<Value>),
                                              kind().hermitian ? 1.5 : 1);
        own.foreseen_steps = so_far.steps() + left;
        const double steps = left + (own.solves - 1) * own.foreseen_steps;
        const double work = steps * row.step_work(matrix());
        const double regret = rival != nullptr ? max_regret * least_work(*rival, own) : HUGE_VAL;
        // A set-up that has been paid for is given up only for a clearly better one.
        if (rival != nullptr && (row.has_set_up() ? rival->doubt : 1) * expected_work(*rival, own) < work &&
            !factor_beats(std::min<>(rival->doubt * expected_work(*rival, own), regret), own)) {
            return handover::to_rival;
        }
        if (factor_beats(std::max<>(work, own.spent), own)) {
            return factor_beats(regret, own) ? handover::to_factor : handover::to_rival;
        }
        if (owned_.system().split == nullptr && steps * row.products() >= products_to_repay_qcsr) {
            owned_.pack();
        }
        return handover::none;
    }

    owned_system<Arch, Value> owned_;
    const solver_options& hints_;

    bool is_classified_ = false;
    /// From the one that last converged on.
    std::vector<attempt> attempts_;
    std::optional<direct_attempt<Value>> factor_;
    bool prefers_factor_ = false;
    std::int64_t max_bytes_ = 0;
    /// As error_bound has it, for these values.
    double amplification_ = 0;
    /// With these values.
    std::int64_t solved_ = 0;
};

template <architecture Arch, field Value>
struct chooser_job : job<iteration_unit, precompiled_for<Arch, Value>> {
    static std::unique_ptr<any_chooser<Value>> run(int threads, const rows_view<Value>& A,
                                                   const linear_map<Value>& packed, qcsr_packer<Value> packer,
                                                   const solver_options& hints) {
        return std::make_unique<chooser<Arch, Value>>(threads, A, packed, packer, hints);
    }
};

} // namespace quadsparse::detail
