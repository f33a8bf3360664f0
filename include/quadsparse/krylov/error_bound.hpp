#pragma once

// A small residual does not show that x is right, where a region is weakly tied to the rest. Let w be the
// size of each row's terms. If |r| <= e w, the error is at most e |A^-1| w, and a rough solution of A z = w
// estimates that. For an M-matrix, as from diffusion, it is a bound.

#include <quadsparse/krylov/iterate.hpp>

namespace quadsparse::detail {

enum class bound_result : std::uint8_t {
    bounded,
    /// A is singular, or nearly so, and x is as good as the type allows.
    at_limit,
    unbounded
};

/// Estimates the error of an x whose residual has converged, and improves x until no part of it is far off.
/// It borrows all.
template <field Value>
class error_bound {
public:
    using real = real_of<Value>;

    /// The system has entries, and `report` is that of x.
    QUADSPARSE_NOINLINE error_bound(const linear_system<Value>& system, krylov_run<Value> method,
                                    const Value* b, Value* x, measured_report& report)
        : system_(system), method_(method), b_(b), x_(x), report_(report) {
        weigh_rows();
    }

    /// The largest residual of a row, over its terms.
    [[nodiscard]] double row_error() const { return row_error_; }

    /// Whether that is enough for this amplification, or with 0 for any that leaves x a meaning.
    [[nodiscard]] bool suffices(double amplification) const {
        if (amplification == 0) {
            return row_error_ * max_amplification <= max_error &&
                   report_.measured.larger_residual() <= tolerance_option{};
        }
        return row_error_ <= std::min<>(max_error / amplification, max_row_error);
    }

    /// `amplification` is the error of x over the row_error(). It is 0 until a call has estimated it, and
    /// holds for other right-hand sides. The steps of that estimate are not counted. Unless the result is
    /// `unbounded`, the report stays converged.
    QUADSPARSE_NOINLINE bound_result improve(const solve_options& options, double& amplification) {
        if (!suffices(amplification) && amplification == 0) {
            amplification = estimate_amplification(options);
        }
        const double wanted = std::clamp(max_error / 2 / std::min<>(amplification, max_amplification),
                                         epsilon_of<Value> / 64, max_row_error / 16);
        // Each correction changes the terms, if x was far off.
        constexpr int max_corrections = 4;
        solve_reason reason = solve_reason::converged;
        bool is_settled = suffices(amplification);
        for (int k = 0; k < max_corrections && !is_settled && reason == solve_reason::converged; ++k) {
            const double old_terms = terms_;
            const measured_report corrected = correct(options, wanted);
            reason = corrected.reason;
            is_settled = corrected.converged &&
                         (corrected.measured.row_terms < old_terms / 4 || suffices(amplification));
        }
        if (is_settled && report_.converged && amplification < HUGE_VAL) {
            return bound_result::bounded;
        }
        const bool is_all_rounding =
            is_settled || reason == solve_reason::singular || row_error_ <= few_roundings<Value>;
        // The huge x of a singular system with no solution leaves only rounding too, but a residual that is
        // not small.
        const bool is_small =
            amplification < HUGE_VAL || report_.measured.larger_residual() <= std::cbrt(epsilon_of<Value>);
        if (report_.converged && is_all_rounding && is_small && reason != solve_reason::stopped) {
            return bound_result::at_limit;
        }
        report_.converged = false;
        report_.reason = reason == solve_reason::converged ? solve_reason::stagnation : reason;
        return bound_result::unbounded;
    }

private:
    /// For the estimate, which is mostly a hundred times the true error or more.
    static constexpr double max_error = 1e-3;
    /// Beyond this, the rounding of A itself changes x by about as much.
    static constexpr double max_amplification = 1e12;
    /// In even units, a residual that has converged leaves less.
    static constexpr double max_row_error = std::max<>(2.5e-7, 16 * few_roundings<Value>);

    [[nodiscard]] std::size_t size() const { return system_.size(); }

    [[nodiscard]] const row_sizes<real>& weights() const {
        return uneven_.inverses.empty() ? system_.rows : uneven_;
    }

    [[nodiscard]] linear_system<Value> weighted_system() const {
        linear_system<Value> weighted{system_.threads, system_.multiply,     weights(),
                                      system_.entries, system_.precondition, system_.inverse_diagonal,
                                      system_.split};
        // A method with no preconditioner divides by the sizes of uneven rows, and the weights cannot stand
        // in for those.
        if (!uneven_.inverses.empty() && !system_.precondition && system_.split == nullptr) {
            const auto divide = [](const linear_map<Value>& map, const Value* r, Value* z) {
                scale_each_over<default_arch>(0, map.rows, static_cast<const real*>(map.source), r, z);
            };
            weighted.precondition = {size(), size(), 1, system_.rows.inverses.data(), {divide}};
        }
        return weighted;
    }

    /// Where the rows are about even, all unknowns are taken to have one unit, and are judged by the largest.
    /// The more the rows differ, the more each is judged by its own terms.
    void weigh_rows() {
        const row_sizes<real>& rows = system_.rows;
        terms_ = report_.measured.row_terms;
        row_error_ = report_.measured.row_error == 0 ? 0 : report_.measured.row_error / terms_;
        const real least_share = std::max<>(32 * rows.least / rows.most, smallest_of<real>);
        if (least_share >= 1 || row_error_ == 0) {
            return;
        }
        buffer<real> terms(size());
        buffer<Value> r(size());
        system_.entries.residual_and_terms(system_.entries.source, system_.threads, b_, x_, r.data(),
                                           terms.data());
        real largest = 0;
        for (std::size_t i = 0; i < size(); ++i) {
            terms[i] = rows.inverses[i] == 0
                           ? 0
                           : std::max<>(terms[i] / static_cast<real>(terms_), least_share / rows.inverses[i]);
            if (terms[i] > 0) {
                largest = std::max<>(largest, rough_size(r[i]) / terms[i]);
            }
        }
        row_error_ = std::max<>(static_cast<double>(largest) / terms_, epsilon_of<Value> / 4);
        uneven_ = row_sizes<real>(std::move(terms));
    }

    /// For a method that goes on after so many steps, on a right-hand side that is this share of the
    /// caller's.
    static solve_options continued(const solve_options& options, int steps, tolerance_option tolerance,
                                   double share = 1) {
        solve_options next{tolerance, options.max_steps - steps, options.restart};
        if (options.progress) {
            next.progress = [&options, steps, share](int step, double residual) {
                return options.progress(steps + step, share * residual);
            };
        }
        return next;
    }

    /// Iterates until no row's residual is above `wanted` times its weight. `tolerance` is a first guess at
    /// what that takes.
    measured_report solve_by_rows(const Value* right, Value* unknowns, double tolerance, double wanted,
                                  const solve_options& options) const {
        constexpr int max_rounds = 5;
        measured_report report;
        for (int round = 0, steps = 0; round < max_rounds; ++round) {
            report = method_(weighted_system(), continued(options, steps, tolerance), right, unknowns);
            report.steps = steps += report.steps;
            if (report.reason == solve_reason::stopped ||
                (report.measured.residual < 1 && report.measured.row_error <= wanted)) {
                report.converged = report.reason != solve_reason::stopped;
                report.reason = report.converged ? solve_reason::converged : report.reason;
                return report;
            }
            if (!report.converged) {
                return report;
            }
            tolerance = report.measured.larger_residual() * wanted / report.measured.row_error / 2;
        }
        report.converged = false;
        report.reason = solve_reason::stagnation;
        return report;
    }

    /// It is infinite for a singular matrix, and where it would take more steps than to go on to rounding.
    double estimate_amplification(const solve_options& options) const {
        buffer<Value> w(size());
        std::ranges::transform(weights().inverses, w.begin(),
                               [](real inverse) { return inverse > 0 ? 1 / inverse : 0; });
        buffer<Value> z(size(), Value{});
        const auto steps = static_cast<std::int64_t>(10 + std::max<double>(report_.steps, std::sqrt(size())));
        const measured_report rough =
            solve_by_rows(w.data(), z.data(), 0.1, 0.8, {.max_steps = steps, .restart = options.restart});
        return rough.converged ? rough.measured.row_terms / (1 - rough.measured.row_error) : HUGE_VAL;
    }

    /// Adds to x a d for which the row_error() of x + d is `wanted`, before that sum is rounded. Returns d's
    /// report.
    measured_report correct(const solve_options& options, double wanted) {
        buffer<Value> r(size());
        buffer<Value> d(size(), Value{});
        system_.entries.accurate_residual(system_.entries.source, system_.threads, b_, x_, r.data());
        measured_report corrected =
            solve_by_rows(r.data(), d.data(), std::min<>(wanted / row_error_, 1.0) / 2, wanted * terms_,
                          continued(options, report_.steps, {}, report_.residual));
        add_scaled_over<default_arch>(0, size(), x_, Value{1}, d.data(), x_);
        // Rounding that sum may have raised the residual again.
        const int steps = report_.steps + corrected.steps;
        report_ = method_(system_,
                          corrected.converged ? continued(options, steps, {}) : solve_options{.max_steps = 0},
                          b_, x_);
        report_.steps += steps;
        weigh_rows();
        return corrected;
    }

    const linear_system<Value>& system_;
    krylov_run<Value> method_;
    const Value* b_;
    Value* x_;
    measured_report& report_;
    /// Each row's terms over terms_, where they are not simply its size.
    row_sizes<real> uneven_;
    /// The largest terms of a row, over its size.
    double terms_ = 0;
    double row_error_ = 0;
};

} // namespace quadsparse::detail
