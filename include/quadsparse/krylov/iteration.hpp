#pragma once

// What the Krylov methods share. A solve is a few rounds. Each computes the residual r afresh, lets the
// method solve A d = r / |r| from zero, and adds |r| d to x. So no method's recurrence can claim a success,
// and the size of b cannot make a square overflow.

#include <quadsparse/krylov/scaled_system.hpp>

#include <optional>

namespace quadsparse::detail {

/// What a method sees of the solve for one right-hand side.
template <architecture Arch, field Value>
class iteration : public scaled_system<Arch, Value> {
public:
    using real = real_of<Value>;
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    QUADSPARSE_NOINLINE iteration(const linear_system<Value>& system, const solve_options& chosen,
                                  residual_meter<Arch, Value>& meter, bool hermitian)
        : iteration::scaled_system(system, hermitian, meter.scaled_right() / meter.right()), options(chosen),
          rows_(system.rows), meter_(meter) {}

    const solve_options& options;

    bool is_null_vector(const Value* v, bool is_definite) {
        buffer<Value> room(this->split() == nullptr ? 0 : this->size());
        return meter_.is_null_vector(this->unknowns_of(v, room.data()), is_definite);
    }

    /// Measures the best iterate so far. On a singular matrix, x may later drift until the recurrence no
    /// longer tells the truth.
    QUADSPARSE_NOINLINE void secure_lowest() {
        offered_residual_ = lowest_residual_;
        buffer<Value> reached(this->size());
        buffer<Value> left(this->size());
        offer_lowest(reached.data(), left.data());
    }

    /// Where a step reads d, and where it writes the new one.
    struct correction {
        const Value* from;
        Value* to;
    };

    /// Call it before the step's after_step(). The two arrays differ where d is the best of the round, which
    /// so survives with no copy.
    correction next_correction() {
        const Value* const from = corrections_[newest_].data();
        newest_ = 1 - lowest_;
        corrections_[newest_].resize(this->size());
        return {from, corrections_[newest_].data()};
    }

    /// Whether a round may end with the method's residual r, of this length.
    bool is_enough(real length, const Value* r) { return estimate(length, r) <= aim_; }

    /// Counts a step, and returns why the round must end, if it must. r is null if the method forms none.
    QUADSPARSE_NOINLINE std::optional<solve_reason> after_step(real length, const Value* r) {
        const double residual = estimate(length, r);
        if (residual < next_look_) {
            raise_aim_to_rounding(residual);
        }
        if (residual < lowest_residual_ || residual <= aim_) {
            lowest_residual_ = residual;
            lowest_ = newest_;
        } else if (residual > max_rise * lowest_residual_ &&
                   2 * lowest_residual_ < std::min<>(offered_residual_, best_.larger_residual())) {
            secure_lowest();
        }
        ++steps_;
        if (options.progress && !options.progress(steps_, residual)) {
            return solve_reason::stopped;
        }
        if (!std::isfinite(residual)) {
            return solve_reason::not_finite;
        }
        if (residual <= aim_) {
            return solve_reason::converged;
        }
        if (residual * static_cast<double>(epsilon) > first_residual_) {
            return solve_reason::breakdown;
        }
        return is_out_of_steps() ? std::optional(solve_reason::step_limit) : std::nullopt;
    }

    /// round(r) gets r of length 1, which it may change. It returns `converged` to ask for a look at
    /// the true residual. A round must lower that by the factor `least_gain`. x changes only for the better.
    QUADSPARSE_NOINLINE measured_report solve(function_ref<solve_reason(Value*)> round, double least_gain,
                                              const Value* b, Value* x) {
        r_.resize(this->size());
        start_ = x_ = x;
        if (this->norm(x) == 0) {
            this->copy(b, r_.data());
        } else {
            best_ = meter_.measure(x, r_.data());
        }
        worst_residual_ = std::max<double>(best_.residual, options.tolerance);
        accuracy now = best_;
        accuracy least{best_.larger_residual(), 0, best_.backward_error};
        solve_reason reason = best_.is_finite() ? solve_reason::converged : solve_reason::not_finite;
        for (int idle = 0; !best_.meets<Value>(options.tolerance);) {
            if (const std::optional<solve_reason> end = final_reason(reason, idle)) {
                return report(*end);
            }
            start_round(now, idle);
            reason = round(r_.data());
            now = offer_lowest(corrections_[lowest_].data(), r_.data());
            reason = now.is_finite() ? reason : solve_reason::not_finite;
            idle = has_gained(now, least, least_gain) ? 0 : idle + 1;
            // The next round goes on from there, even if rounding has left that no better than x.
            std::swap(own_start_, corrections_[lowest_]);
            start_ = own_start_.data();
        }
        return report(solve_reason::converged);
    }

private:
    /// A residual that rises by this factor may never come back.
    static constexpr double max_rise = 100;
    static constexpr int max_idle_rounds = 3;
    /// Beyond this, an x that has not converged may grow only by as much as its residual falls.
    static constexpr double harmless_growth = std::same_as<real, float> ? 1e3 : 1e5;

    [[nodiscard]] bool is_out_of_steps() const {
        return steps_ >= std::min<std::int64_t>(options.max_steps, INT32_MAX);
    }

    [[nodiscard]] measured_report report(solve_reason reason) const {
        return {{reason == solve_reason::converged,
                 steps_,
                 best_.residual,
                 reason,
                 {},
                 {},
                 {},
                 best_.backward_error},
                best_};
    }

    /// Why the solve ends after a round that ended for `reason`, if it does. Rounding can make a method meet
    /// a null vector on its way to a solution, so a round that has gained is followed by another.
    [[nodiscard]] std::optional<solve_reason> final_reason(solve_reason reason, int idle) const {
        const bool goes_on = reason == solve_reason::converged ||
                             (reason == solve_reason::breakdown && idle < max_idle_rounds) ||
                             (reason == solve_reason::singular && idle == 0);
        return !goes_on                  ? std::optional(reason)
               : is_out_of_steps()       ? std::optional(solve_reason::step_limit)
               : idle == max_idle_rounds ? std::optional(solve_reason::stagnation)
                                         : std::nullopt;
    }

    /// Also lowers `least` to what `now` has reached.
    bool has_gained(const accuracy& now, accuracy& least, double gain) const {
        const bool gained = now.larger_residual() < gain * least.residual ||
                            (!options.tolerance.is_given() && now.larger_residual() < max_rounded_residual &&
                             now.backward_error < gain * least.backward_error);
        least.residual = std::min<>(least.residual, now.larger_residual());
        least.backward_error = std::min<>(least.backward_error, now.backward_error);
        return gained;
    }

    /// Measures the round's best iterate, which it leaves in `reached`, and takes it as x if it is better.
    QUADSPARSE_NOINLINE accuracy offer_lowest(Value* reached, Value* r) {
        this->add_scaled(start_, length_, this->unknowns_of(corrections_[lowest_].data(), reached), reached);
        if (!(meter_.growth_of(reached) < harmless_growth)) {
            meter_.keep_unused_unknowns(start_, reached);
        }
        const accuracy now = meter_.measure(reached, r);
        // On a singular matrix, x can grow without bound for a tiny gain.
        const double price = std::max<>(1.0, now.growth / std::max<>(best_.growth, harmless_growth));
        // Among residuals that are all rounding, one that has converged may be a little larger.
        const bool better = now.meets<Value>(options.tolerance)
                                ? now.larger_residual() < 4 * best_.larger_residual()
                                : now.is_finite() &&
                                      price * now.larger_residual() < best_.larger_residual() &&
                                      now.residual <= worst_residual_;
        if (better) {
            if (start_ == x_ && reached != corrections_[lowest_].data()) {
                own_start_.append(x_, this->size());
                start_ = own_start_.data();
            }
            this->copy(reached, x_);
            best_ = now;
        }
        return now;
    }

    /// Turns the residual into the method's right-hand side.
    void start_round(const accuracy& now, int idle) {
        Value* const r = r_.data();
        this->weigh(r);
        const real length = length_ = std::max<>(this->norm(r), smallest_of<real>);
        this->scale(1 / length, r, r);
        plain_factor_ = this->split() != nullptr ? now.larger_residual()
                        : this->weighs_rows()    ? static_cast<double>(length / meter_.scaled_right())
                                                 : now.residual;
        const bool has_scaled = !this->weighs_rows() && this->split() == nullptr && now.scaled_residual > 0 &&
                                rows_.least < rows_.most;
        scaled_factor_ = has_scaled ? now.scaled_residual / static_cast<double>(meter_.scaled_norm(r)) : 0;
        first_residual_ = lowest_residual_ = offered_residual_ =
            std::max<>(plain_factor_, now.scaled_residual);

        // A round that fell short is followed by one with a margin. None aims lower than rounding allows.
        aim_ = std::max<>(idle > 0 ? options.tolerance / 2 : +options.tolerance,
                          first_residual_ * static_cast<double>(epsilon));
        if (!options.tolerance.is_given()) {
            const double fall = std::min<>(1.0, few_roundings<Value> / now.backward_error);
            aim_ = std::max<>(
                aim_, std::ldexp(std::min<>(first_residual_ * fall, max_rounded_residual), -2 - 3 * idle));
        }
        next_look_ = options.tolerance.is_given() || steps_ > 0 ? 0 : max_rounded_residual;
        scales_rows_ = false;
        newest_ = lowest_ = 0;
        corrections_[0].resize(this->size());
        this->clear(corrections_[0].data());
    }

    /// The first round cannot know how large x will be, and so where rounding will stop it. d tells, once the
    /// residual is low.
    void raise_aim_to_rounding(double residual) {
        const real right = meter_.scaled_right() > 0 ? meter_.scaled_right() : meter_.right() / rows_.most;
        buffer<Value> room(this->split() == nullptr ? 0 : this->size());
        const Value* const d = this->unknowns_of(corrections_[lowest_].data(), room.data());
        const auto rounding = static_cast<double>(epsilon * this->norm(d) * (length_ / right));
        aim_ = std::max<>(aim_, std::min<>(rounding, max_rounded_residual) / 4);
        next_look_ = 64 * rounding < aim_ ? 0 : residual / 16;
    }

    /// The larger of the two residuals, as the method's recurrence has them.
    double estimate(real length, const Value* r) {
        const double plain = static_cast<double>(length) * plain_factor_;
        if (r == nullptr) {
            return static_cast<double>(length) * first_residual_;
        }
        if (this->split() != nullptr && plain <= aim_ && length > 0) {
            return unsplit_estimate(length, r);
        }
        // Scaling the rows takes a pass, so it waits until the plain residual is low enough.
        if (!scales_rows_ && scaled_factor_ > 0 && plain <= aim_) {
            scales_rows_ = true;
            lowest_residual_ = first_residual_;
        }
        return scales_rows_ ? std::max<>(plain, static_cast<double>(meter_.scaled_norm(r)) * scaled_factor_)
                            : plain;
    }

    /// It takes half a product, and corrects the estimates that follow.
    QUADSPARSE_NOINLINE double unsplit_estimate(real length, const Value* r) {
        buffer<Value> unsplit(this->size());
        this->split()->true_residual(r, unsplit.data());
        this->scale(length_, unsplit.data(), unsplit.data());
        const double residual = meter_.residuals_of(unsplit.data()).larger_residual();
        plain_factor_ = residual / static_cast<double>(length);
        lowest_residual_ = first_residual_;
        return residual;
    }

    const row_sizes<real>& rows_;
    residual_meter<Arch, Value>& meter_;
    int steps_ = 0;
    /// The caller's, which is always the best iterate that has been measured.
    Value* x_ = nullptr;
    accuracy best_;
    /// That of the guess.
    double worst_residual_ = 1;
    /// A round's iterates are start_ + length_ d.
    const Value* start_ = nullptr;
    buffer<Value> own_start_;
    real length_ = 1;
    buffer<Value> r_;
    std::array<buffer<Value>, 2> corrections_;
    /// Which of them has the last step's d, and which the d with the lowest residual.
    std::size_t newest_ = 0;
    std::size_t lowest_ = 0;
    /// From the length of a method's residual, and its length in scaled rows, to the two true residuals.
    double plain_factor_ = 1;
    double scaled_factor_ = 0;
    bool scales_rows_ = false;
    double first_residual_ = 1;
    double lowest_residual_ = 1;
    double offered_residual_ = 1;
    double aim_ = 0;
    /// The residual at which the aim is next compared with rounding.
    double next_look_ = 0;
};

} // namespace quadsparse::detail
