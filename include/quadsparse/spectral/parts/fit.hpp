#pragma once

// A fit is a few rounds. Each computes the residual afresh, and lets LSMR find a correction.

#include <quadsparse/solvers/choice/pace.hpp>
#include <quadsparse/spectral/parts/fit_options.hpp>
#include <quadsparse/spectral/parts/lsmr.hpp>
#include <quadsparse/spectral/parts/normal_equations.hpp>
#include <quadsparse/spectral/parts/operand.hpp>
#include <quadsparse/spectral/parts/step_counter.hpp>

namespace quadsparse::detail {

/// It iterates while that takes less work than factoring the normal equations.
template <architecture Arch, field Value>
class least_squares_fit {
public:
    using real = real_of<Value>;

    /// It borrows all. `columns` right-hand sides will come.
    least_squares_fit(int threads, const front_kernels<Value>& kernels, const operand<Value>& A,
                      const linear_map<Value>& products, const least_squares_options& options,
                      std::size_t columns)
        : threads_(threads), A_(products), damping_(static_cast<real>(options.damping)),
          tolerance_(options.tolerance.value_or(default_tolerance)),
          step_work_(static_cast<double>(columns) *
                     (1.5 * A.work() + 3 * static_cast<double>(A_.rows + A_.cols))),
          counter_{options.max_steps, options.progress},
          long_(threads, A_.rows + (damping_ > 0 ? A_.cols : 0)), short_(threads, A_.cols) {
        measure_columns(A);
        if (A.entries != nullptr && std::min(A_.rows, A_.cols) > 0) {
            normal_.emplace(threads, kernels, *A.entries, A_, as_size<std::int64_t>(options.max_bytes),
                            counter_.factor_progress());
        }
    }

    [[nodiscard]] bool is_stopped() const { return counter_.is_stopped; }

    QUADSPARSE_NOINLINE least_squares_report solve(const Value* given, Value* x) {
        // A power of two keeps products with b within the type's range.
        vector_passes<Arch, Value> rows(threads_, A_.rows);
        const real unit =
            std::ldexp(real{1}, std::ilogb(std::max(rows.norm(given), std::numeric_limits<real>::min())));
        buffer<Value> scaled(A_.rows);
        rows.scale(1 / unit, given, scaled.data());
        const Value* const b = scaled.data();
        counter_.steps = 0;
        short_.clear(x);
        least_squares_report report = measure(b, x, /*is_zero=*/true);
        try {
            // For a small problem, the work hardly counts.
            if (!report.converged) {
                takes_factor(std::min(A_.rows, A_.cols) <= 200 ? HUGE_VAL : 50 * step_work_);
            }
            for (int idle = 0, exact_rounds = 0;
                 idle < 3 && !counter_.has_ended() && std::isfinite(report.gradient);) {
                // The error in x may be far larger than the gradient, and with a factor two rounds cost
                // little.
                if (report.converged && (report.gradient == 0 || !is_factored_ || exact_rounds > 1)) {
                    break;
                }
                const double missing = report.residual;
                const double before = report.gradient;
                const bool was_factored = is_factored_;
                round(before, x);
                report = measure(b, x);
                // Where A x = b has a solution, the residual tells more than the gradient.
                const bool is_falling = 2 * report.residual < missing && report.residual > 64 * epsilon;
                exact_rounds += was_factored && !(is_falling && exact_rounds > 0) ? 1 : 0;
                idle = 2 * report.gradient < before || was_factored != is_factored_ || takes_factor(HUGE_VAL)
                           ? 0
                           : idle + 1;
            }
        } catch (const step_counter::cancelled&) {
            report = measure(b, x);
        }
        short_.scale(unit, x, x);
        report.steps = counter_.steps;
        report.preconditioner = is_factored_ ? "cholesky" : precondition_ ? "jacobi" : "none";
        return report;
    }

private:
    static constexpr double default_tolerance = std::same_as<real, float> ? 1e-5 : 1e-10;
    static constexpr auto epsilon = static_cast<double>(std::numeric_limits<real>::epsilon());

    /// With the damping. An operator's columns all count as the mean one.
    void measure_columns(const operand<Value>& A) {
        if (A.entries == nullptr) {
            buffer<Value> x(A_.cols);
            buffer<Value> y(A_.rows);
            std::generate(x.begin(), x.end(),
                          [k = std::size_t{0}]() mutable { return pseudo_random<real>(k++); });
            A_(x.data(), y.data());
            lengths_ = {A_.cols,
                        vector_passes<Arch, Value>(threads_, A_.rows).norm(y.data()) / short_.norm(x.data())};
        } else {
            real largest = std::numeric_limits<real>::min();
            for (const Value entry : A.entries->values()) {
                largest = std::max(largest, rough_size(entry));
            }
            using wide = std::conditional_t<complex_number<Value>, std::complex<double>, double>;
            const real unit = 1 / largest;
            buffer<double> squares(A_.cols, 0);
            for (std::size_t k = 0; k < A.entries->values().size(); ++k) {
                squares[as_size(A.entries->col_indices()[k])] +=
                    std::norm(static_cast<wide>(A.entries->values()[k] * unit));
            }
            for (const double own : squares) {
                lengths_.push_back(largest * static_cast<real>(std::sqrt(own)));
            }
        }
        real least = std::numeric_limits<real>::max();
        real most = 0;
        for (real& length : lengths_) {
            length = damping_ > 0 ? std::hypot(length, damping_) : length;
            least = length > 0 ? std::min(least, length) : least;
            most = std::max(most, length);
        }
        // Scaled columns change which solution has the least norm, so they are for where nothing else would
        // converge.
        if (most > 1000 * least && (A_.rows >= A_.cols || damping_ > 0)) {
            precondition_ = {
                A_.cols, A_.cols, 1, &lengths_, {[](const linear_map<Value>& map, const Value* p, Value* v) {
                    const buffer<real>& lengths = *static_cast<const buffer<real>*>(map.source);
                    for (std::size_t k = 0; k < map.rows; ++k) {
                        v[k] = lengths[k] > 0 ? p[k] / lengths[k] / lengths[k] : Value{};
                    }
                }}};
        }
    }

    /// Returns whether it has now factored.
    bool takes_factor(double work) {
        if (!normal_ || is_factored_ || counter_.has_ended() ||
            !normal_->is_cheaper_than(work, counter_.spent)) {
            return false;
        }
        const linear_map<Value> inverse = normal_->factored(damping_);
        is_factored_ = static_cast<bool>(inverse);
        is_factored_ ? static_cast<void>(precondition_ = inverse) : normal_.reset();
        return is_factored_;
    }

    void round(double gradient, Value* x) {
        // Steps with scaled columns leave a part in A's null space, which no later step removes.
        const bool is_scaled = precondition_ && !is_factored_;
        const double aim = is_factored_
                               ? std::pow(epsilon, 0.4)
                               : std::max(std::max(tolerance_ / 4, 4 * epsilon) / gradient, 64 * epsilon);
        const linear_map<Value> precondition = precondition_;
        lsmr<Arch, Value> method(threads_, A_, damping_, precondition, std::move(r_), std::move(gradient_));
        pace so_far;
        // Steps that chase the gradient's rounding would run off into A's null space.
        const auto is_rounding = [&] {
            return is_factored_ && method.gradient_over_residual() <= normal_->least_gradient() &&
                   4 * gradient * static_cast<double>(method.gradient_share()) <= default_tolerance;
        };
        while (static_cast<double>(method.gradient_share()) > aim && !is_rounding()) {
            method.step(x);
            counter_.residual = gradient * static_cast<double>(method.gradient_share());
            if (!counter_.count(step_work_)) {
                return;
            }
            if (!is_factored_ && so_far.add(static_cast<double>(method.gradient_share())) &&
                takes_factor(std::max(so_far.steps_left(aim, 1.5) * step_work_, counter_.spent))) {
                return is_scaled ? short_.clear(x) : void();
            }
        }
    }

    /// Leaves the residual r in r_, and A^H r in gradient_.
    least_squares_report measure(const Value* b, const Value* x, bool is_zero = false) {
        vector_passes<Arch, Value> rows(threads_, A_.rows);
        r_.resize(long_.size());
        is_zero ? rows.clear(r_.data()) : A_(x, r_.data());
        rows.add_scaled(b, Value{-1}, r_.data(), r_.data());
        buffer<Value>& gradient = gradient_;
        gradient.resize(A_.cols);
        const real right = rows.norm(b);
        const real missing = rows.norm(r_.data());
        A_.adjoint()(r_.data(), gradient.data());
        if (damping_ > 0) {
            short_.scale(-damping_, x, &r_[A_.rows]);
            short_.add_scaled(gradient.data(), damping_, &r_[A_.rows], gradient.data());
        }
        double largest = std::isfinite(missing) ? 0 : HUGE_VAL;
        for (std::size_t k = 0; k < A_.cols; ++k) {
            largest = std::max(
                largest, lengths_[k] > 0 ? static_cast<double>(rough_size(gradient[k]) / lengths_[k]) : 0);
        }
        const double rounding = 4 * epsilon * static_cast<double>(right + short_.norm(x, lengths_.data()));
        const double size =
            std::max(static_cast<double>(long_.norm(r_.data())), rounding / default_tolerance);
        const double cosine = largest == 0 ? 0 : largest / size;
        return {cosine <= tolerance_, 0, right > 0 ? static_cast<double>(missing / right) : 0, cosine};
    }

    int threads_;
    const linear_map<Value>& A_;
    real damping_;
    double tolerance_;
    /// For all columns together.
    double step_work_;
    step_counter counter_;
    vector_passes<Arch, Value> long_;
    vector_passes<Arch, Value> short_;
    /// Of A's columns.
    buffer<real> lengths_;
    buffer<Value> r_;
    buffer<Value> gradient_;
    std::optional<normal_equations<Value>> normal_;
    linear_map<Value> precondition_;
    bool is_factored_ = false;
};

} // namespace quadsparse::detail
