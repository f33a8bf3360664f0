#pragma once

// What the Krylov methods share. A solve is a few rounds. Each computes the residual r afresh, lets the
// method solve A d = r / |r| from zero, and adds |r| d to x. So no method's recurrence can claim a success,
// and the size of b cannot make a square overflow.

#include <quadsparse/solvers/columns.hpp>
#include <quadsparse/solvers/report.hpp>
#include <quadsparse/solvers/vector_passes.hpp>

#include <optional>

namespace quadsparse::detail {

/// A matrix and a preconditioner of any type, so that a method is compiled once for each value type.
template <field Value>
struct linear_system {
    int threads;
    std::size_t size;
    column_action<Value> multiply;
    /// May be empty.
    column_action<Value> precondition;
    /// Set where `precondition` only multiplies by these, which a method may then do in a pass of its own.
    const Value* inverse_diagonal = nullptr;
};

/// What a method sees of a solve.
template <architecture Arch, field Value>
class iteration : public vector_passes<Arch, Value> {
public:
    using real = real_of<Value>;
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    iteration(const linear_system<Value>& given, const solve_options& chosen)
        : iteration::vector_passes(given.threads, given.size), system(given), options(chosen) {}

    const linear_system<Value>& system;
    const solve_options& options;

    /// Returns M r, which is in z unless there is no preconditioner.
    const Value* preconditioned(const Value* r, Value* z) const {
        if (!system.precondition) {
            return r;
        }
        system.precondition(r, z);
        return z;
    }

    /// About the length of |A| |v|, against which A v is rounded: that of A times v with its elements scaled
    /// at random.
    real uncancelled_length(const Value* v, Value* spare) {
        buffer<Value> mixed(this->size());
        this->run_blocks(nullptr, 0, [&](std::size_t first, std::size_t last, Value*) {
            for (std::size_t i = first; i < last; ++i) {
                mixed[i] = v[i] * scattered<real>(i);
            }
        });
        system.multiply(mixed.data(), spare);
        return this->norm(spare);
    }

    /// Whether a round may end with this residual. No round aims lower than rounding allows.
    [[nodiscard]] bool is_enough(real residual) const {
        return residual <= epsilon || static_cast<double>(residual) * round_residual_ <= aim_;
    }

    /// Counts a step, and returns why the round must end, if it must.
    std::optional<solve_reason> after_step(real residual) {
        ++steps_;
        if (options.progress && !options.progress(steps_, static_cast<double>(residual) * round_residual_)) {
            return solve_reason::stopped;
        }
        if (!std::isfinite(residual)) {
            return solve_reason::not_finite;
        }
        if (is_enough(residual)) {
            return solve_reason::converged;
        }
        if (residual * epsilon > 1) {
            return solve_reason::breakdown;
        }
        return is_out_of_steps() ? std::optional(solve_reason::step_limit) : std::nullopt;
    }

    /// method.round(r, d) gets r of length 1, which it may change, and zeros in d. It returns `converged` to
    /// ask for a look at the true residual.
    template <class Method>
    solve_report solve(Method& method, const Value* b, Value* x) {
        steps_ = 0;
        const real right = right_ = this->norm(b);
        if (right == 0) {
            this->clear(x);
            return report(solve_reason::converged, 0);
        }
        r_.resize(this->size());
        d_.resize(this->size());
        real left = this->norm(x) == 0 ? copy_of_right(b, right) : residual_of(b, x);
        solve_reason reason = drowned_ ? solve_reason::singular : solve_reason::converged;
        real least = left;
        for (int idle = 0;;) {
            const auto relative = static_cast<double>(left / right);
            if (relative <= options.tolerance || !std::isfinite(left) || !std::isfinite(right)) {
                return report(relative <= options.tolerance && std::isfinite(right)
                                  ? solve_reason::converged
                                  : solve_reason::not_finite,
                              relative);
            }
            if (reason != solve_reason::converged &&
                (reason != solve_reason::breakdown || idle == max_idle_rounds)) {
                return report(reason, relative);
            }
            if (idle == max_idle_rounds || is_out_of_steps()) {
                return report(is_out_of_steps() ? solve_reason::step_limit : solve_reason::stagnation,
                              relative);
            }
            round_residual_ = relative;
            // A round that fell short is followed by one with a margin.
            aim_ = idle > 0 ? options.tolerance / 2 : options.tolerance;
            reason = run_round(method, b, x, left);
            idle = left < static_cast<real>(Method::least_gain) * least ? 0 : idle + 1;
            least = std::min(least, left);
        }
    }

private:
    static constexpr int max_idle_rounds = 3;

    [[nodiscard]] bool is_out_of_steps() const {
        return steps_ >= std::min<std::int64_t>(options.max_steps, INT32_MAX);
    }

    [[nodiscard]] solve_report report(solve_reason reason, double residual) const {
        return {reason == solve_reason::converged, steps_, residual, reason, {}, {}, {}};
    }

    real copy_of_right(const Value* b, real length) {
        this->copy(b, r_.data());
        return length;
    }

    real residual_of(const Value* b, const Value* x) {
        system.multiply(x, r_.data());
        this->add_scaled(b, Value{-1}, r_.data(), r_.data());
        const real length = this->norm(r_.data());
        drowned_ = false;
        if (!(static_cast<double>(length / right_) <= options.tolerance)) {
            return length;
        }
        // On a singular matrix, x can grow until b drowns in the rounding of A x, and the residual is small
        // by chance.
        const real rounding = epsilon * uncancelled_length(x, r_.data());
        drowned_ = static_cast<double>(rounding / right_) >
                   std::max(16 * options.tolerance, static_cast<double>(std::sqrt(epsilon)));
        return drowned_ ? rounding : length;
    }

    /// `left` is the length of the residual, before and after. A round that fails changes x only for the
    /// better.
    template <class Method>
    solve_reason run_round(Method& method, const Value* b, Value* x, real& left) {
        const real length = std::max(left, std::numeric_limits<real>::min());
        this->scale(1 / length, r_.data(), r_.data());
        this->clear(d_.data());
        const solve_reason reason = method.round(r_.data(), d_.data());
        this->add_scaled(x, length, d_.data(), d_.data());
        const real reached = residual_of(b, d_.data());
        if (drowned_) {
            return solve_reason::singular;
        }
        const bool cut_short = reason == solve_reason::step_limit || reason == solve_reason::stopped;
        if (reached <= left || (std::isfinite(reached) && (cut_short || reason == solve_reason::converged))) {
            this->copy(d_.data(), x);
            left = reached;
        } else if (!std::isfinite(reached)) {
            return solve_reason::not_finite;
        } else if (reason == solve_reason::breakdown) {
            left = residual_of(b, x);
        }
        return reason;
    }

    int steps_ = 0;
    real right_ = 0;
    /// Of the last residual.
    bool drowned_ = false;
    double round_residual_ = 1;
    double aim_ = 0;
    buffer<Value> r_;
    buffer<Value> d_;
};

inline void check_options(const char* caller, const solve_options& options) {
    if (!(options.tolerance >= 0)) {
        fail<std::invalid_argument>(caller, ": the tolerance is negative or NaN");
    }
    if (options.restart == 0) {
        fail<std::invalid_argument>(caller, ": restart is 0, but must be at least 1");
    }
}

/// Returns the worst of the reports that solve(b, x) gives for the columns. A stop leaves the rest as they
/// are.
template <field Value>
solve_report solve_columns(dense_view<const Value> B, dense_view<Value> X,
                           function_ref<solve_report(const Value*, Value*)> solve) {
    solve_report worst{true, 0, 0, solve_reason::converged, {}, {}, {}};
    for_each_column<Value>(B, X, [&](const Value* b, Value* x) {
        if (worst.reason == solve_reason::stopped) {
            return;
        }
        solve_report own = solve(b, x);
        own.steps = std::max(own.steps, worst.steps);
        own.residual =
            std::isnan(own.residual) || own.residual > worst.residual ? own.residual : worst.residual;
        if (worst.converged || own.reason == solve_reason::stopped) {
            worst = own;
        }
        worst.steps = own.steps;
        worst.residual = own.residual;
    });
    return worst;
}

/// Solves for one vector.
template <template <class, class> class Method, architecture Arch, field Value>
QUADSPARSE_NOINLINE solve_report iterate(const linear_system<Value>& system, const solve_options& options,
                                         const Value* b, Value* x) {
    iteration<Arch, Value> state(system, options);
    Method<Arch, Value> method(state);
    solve_report report = state.solve(method, b, x);
    report.method = method.name;
    return report;
}

} // namespace quadsparse::detail
