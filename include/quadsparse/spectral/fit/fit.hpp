#pragma once

// A fit is a few rounds. Each computes the gradient afresh, and lets conjugate gradients find a correction.
// The first ones meet the tolerance. A weakly determined part of x hardly shows in the gradient, so with no
// tolerance given, deep rounds then go on below its rounding.

#include <quadsparse/krylov/pace.hpp>
#include <quadsparse/spectral/basis/step_counter.hpp>
#include <quadsparse/spectral/fit/column_lengths.hpp>
#include <quadsparse/spectral/fit/fit_options.hpp>
#include <quadsparse/spectral/fit/normal_equations.hpp>
#include <quadsparse/spectral/fit/normal_iteration.hpp>

namespace quadsparse::detail {

/// What a fit needs beside its matrix.
template <field Value>
struct fit_means {
    int threads;
    factor_kernels<Value> kernels;
    const least_squares_options& options;
    /// What the data were rounded to.
    double data_epsilon;
    /// How many right-hand sides will come.
    std::size_t columns;
    step_counter& counter;
};

/// It iterates while that takes less work than factoring the normal equations. Its solution is the shortest
/// once each element is multiplied by its column's scale.
template <architecture Arch, field Value>
class least_squares_fit {
public:
    using real = real_of<Value>;

    /// It borrows all. With `may_scale`, it scales columns of very different lengths.
    least_squares_fit(const fit_means<Value>& with, const operand<Value>& A,
                      const linear_map<Value>& products, bool may_scale)
        : with_(with), counter_(with.counter), entries_(A.entries), A_(products),
          damping_(static_cast<real>(with.options.damping)),
          default_tolerance_(with.data_epsilon > 1e-10 ? 1e-5 : 1e-10),
          tolerance_(with.options.tolerance.value_or(default_tolerance_)),
          step_work_(static_cast<double>(with.columns) *
                     (1.5 * A.work() + 3 * static_cast<double>(A_.rows + A_.cols))),
          long_(with.threads, A_.rows), short_(with.threads, A_.cols), lengths_(column_lengths(A, damping_)),
          r_(A_.rows) {
        // Only a size whose square could leave the type's range is divided out.
        const real longest = lengths_.empty() ? 0 : (std::ranges::max)(lengths_);
        size_ = longest > 0 && std::abs(std::ilogb(longest)) > std::numeric_limits<real>::max_exponent / 16
                    ? longest
                    : 1;
        if (may_scale && are_uneven<real>(lengths_, 1000)) {
            scales_ = column_scales(lengths_);
            const auto divide = [](const linear_map<Value>& map, const Value* p, Value* v) {
                const real* const scales = static_cast<const real*>(map.source);
                for (std::size_t k = 0; k < map.rows; ++k) {
                    v[k] = p[k] / scales[k] / scales[k];
                }
            };
            precondition_ = {A_.cols, A_.cols, 1, scales_.data(), {divide}};
        }
        if (entries_ != nullptr && std::min<>(A_.rows, A_.cols) > 0) {
            normal_.emplace(factor_means<Value>{with.threads, with.kernels}, *entries_, A_, scales_,
                            with.data_epsilon, with.options.max_bytes, counter_.factor_progress());
        }
    }

    [[nodiscard]] const linear_map<Value>& matrix() const { return A_; }
    [[nodiscard]] const buffer<real>& lengths() const { return lengths_; }

    /// Empty unless the columns are scaled.
    [[nodiscard]] const buffer<real>& scales() const { return scales_; }

    [[nodiscard]] bool may_have_null_space() const {
        return damping_ == 0 && (!is_factored_ || normal_->is_deficient());
    }

    /// Whether a product of this length is only the rounding of the data.
    bool is_null_image(real length, const Value* v) {
        return !(static_cast<double>(length) >
                 16 * with_.data_epsilon * static_cast<double>(short_.norm(v, lengths_.data())));
    }

    /// It goes on from x.
    QUADSPARSE_NOINLINE least_squares_report improve(const Value* b, Value* x) {
        least_squares_report report = measure(b, x);
        try {
            // For a small problem, the work hardly counts.
            if (!report.converged) {
                takes_factor(std::min<>(A_.rows, A_.cols) <= 200 ? HUGE_VAL : 50 * step_work_);
            }
            for (int idle = 0;
                 !report.converged && idle < 3 && !counter_.has_ended() && std::isfinite(report.gradient);) {
                const double before = report.gradient;
                const bool was_factored = is_factored_;
                round(std::max<>(std::max<>(tolerance_ / 4, 4 * epsilon) / before, 64 * epsilon), before, x);
                report = measure(b, x);
                idle = 2 * report.gradient < before || was_factored != is_factored_ || takes_factor(HUGE_VAL)
                           ? 0
                           : idle + 1;
            }
            if (report.converged && (is_factored_ || !with_.options.tolerance)) {
                const bool is_settled = go_deep(b, x);
                report = measure(b, x);
                report.converged = report.converged && is_settled;
            }
        } catch (const cancelled&) {
            report = measure(b, x);
            report.converged = false;
        }
        report.preconditioner = is_factored_ ? "cholesky" : precondition_ ? "jacobi" : "none";
        return report;
    }

    /// Leaves the residual in r_, and A^H r - damping^2 x in gradient_.
    least_squares_report measure(const Value* b, const Value* x, bool accurately = false) {
        gradient_.resize(A_.cols);
        if (accurately) {
            accurate_residual(with_.threads, *entries_, b, x, r_.data());
            short_.scale(damping_ * damping_, x, gradient_.data());
            accurate_residual(1, adjoint(*entries_), gradient_.data(), r_.data(), gradient_.data());
            short_.scale(Value{-1}, gradient_.data(), gradient_.data());
        } else {
            short_.norm(x) == 0 ? long_.clear(r_.data()) : A_(x, r_.data());
            long_.add_scaled(b, Value{-1}, r_.data(), r_.data());
            A_.adjoint()(r_.data(), gradient_.data());
            short_.add_scaled(gradient_.data(), -damping_ * damping_, x, gradient_.data());
        }
        const real right = long_.norm(b);
        const real missing = long_.norm(r_.data());
        largest_gradient_ = std::isfinite(missing) ? 0 : HUGE_VAL;
        for (std::size_t k = 0; k < A_.cols; ++k) {
            largest_gradient_ =
                std::max<>(largest_gradient_,
                           lengths_[k] > 0 ? static_cast<double>(rough_size(gradient_[k]) / lengths_[k]) : 0);
        }
        left_ = static_cast<double>(damping_ > 0 ? std::hypot(missing, damping_ * short_.norm(x)) : missing);
        // A huge x must not excuse a residual that is large beside b.
        rounding_ = std::min<>(4 * epsilon * static_cast<double>(right + short_.norm(x, lengths_.data())),
                               1e-3 * static_cast<double>(right));
        const double cosine = largest_gradient_ == 0
                                  ? 0
                                  : largest_gradient_ / std::max<>(left_, rounding_ / default_tolerance_);
        return {cosine <= tolerance_, 0, right > 0 ? static_cast<double>(missing / right) : 0, cosine};
    }

private:
    static constexpr double epsilon = epsilon_of<Value>;

    enum class round_end : std::uint8_t { reached, null_vector, cut_short };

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

    /// Adds to d a correction that lowers the gradient by the factor `aim`, or leaves only rounding of the
    /// residual.
    round_end round(double aim, double gradient, Value* d) {
        if (is_factored_) {
            // A shifted factor magnifies the rounding in the null space, and more with each step.
            aim = std::max<>(aim, std::pow(epsilon, normal_->is_deficient() && !is_deep_ ? 0.25 : 0.4));
        }
        normal_iteration<Arch, Value> method(with_.threads, A_, damping_, size_, precondition_,
                                             std::move(gradient_));
        pace so_far;
        image_length_ = 0;
        while (method.gradient_share() > aim && !is_residual_used_up()) {
            if (const real length = method.try_direction();
                is_deep_ ? is_null_image(length, method.direction()) : !(length > 0)) {
                return round_end::null_vector;
            }
            method.step(d);
            image_length_ = method.image_length();
            counter_.residual = gradient * method.gradient_share();
            if (!counter_.count(step_work_) ||
                (!is_factored_ && so_far.add(method.gradient_share()) &&
                 takes_factor(std::max<>(so_far.steps_left(aim, 1.5) * step_work_, counter_.spent)))) {
                return round_end::cut_short;
            }
        }
        return round_end::reached;
    }

    /// The square of the residual's length falls by that of |A d|.
    [[nodiscard]] bool is_residual_used_up() const {
        const auto taken = static_cast<double>(image_length_);
        return is_deep_ && (left_ - taken) * (left_ + taken) <= rounding_ * rounding_;
    }

    /// Returns whether the corrections have become small.
    bool go_deep(const Value* b, Value* x) {
        constexpr int max_rounds = 12;
        buffer<Value> d(A_.cols);
        // The cosine to reach. Without the entries, the gradient is no better than its rounding.
        double depth = entries_ != nullptr ? epsilon / 256 : 4 * epsilon;
        for (int k = 0; k < max_rounds && !counter_.has_ended(); ++k) {
            // A factor that needed no shift shows that no part of x is so weakly determined.
            const bool is_plain = entries_ == nullptr || (is_factored_ && !normal_->is_deficient());
            const double gradient =
                is_plain && k == 0 && !gradient_.empty() ? 0 : measure(b, x, !is_plain).gradient;
            if (left_ <= rounding_ || largest_gradient_ <= depth * left_) {
                return true;
            }
            short_.clear(d.data());
            const double aim = depth * left_ / largest_gradient_;
            is_deep_ = true;
            const round_end end = round(std::max<>(aim, std::pow(epsilon, 0.7)), gradient, d.data());
            is_deep_ = false;
            if (end == round_end::null_vector ||
                (image_length_ > 0 && is_null_image(image_length_, d.data()))) {
                // The rounding of the data has left a tiny singular value in place of a zero, which x must
                // not follow.
                if (depth >= 4 * with_.data_epsilon) {
                    return true;
                }
                depth = 4 * with_.data_epsilon;
                continue;
            }
            short_.add_scaled(x, Value{1}, d.data(), x);
            const bool is_small =
                static_cast<double>(short_.norm(d.data(), lengths_.data())) <=
                std::cbrt(with_.data_epsilon) * static_cast<double>(short_.norm(x, lengths_.data()));
            if (end == round_end::reached && is_small &&
                (is_plain || aim > std::pow(epsilon, 0.4) || k > 1)) {
                return true;
            }
        }
        return false;
    }

    const fit_means<Value>& with_;
    step_counter& counter_;
    const rows_view<Value>* entries_;
    const linear_map<Value>& A_;
    real damping_;
    double default_tolerance_;
    double tolerance_;
    /// For all columns together.
    double step_work_;
    vector_passes<Arch, Value> long_;
    vector_passes<Arch, Value> short_;
    /// Of A's columns.
    buffer<real> lengths_;
    buffer<real> scales_;
    real size_ = 1;
    buffer<Value> r_;
    buffer<Value> gradient_;
    /// Of the last measure(): the gradient over its column's length, the residual with the damping, and its
    /// rounding.
    double largest_gradient_ = 0;
    double left_ = 0;
    double rounding_ = 0;
    /// |A d| in the last round.
    real image_length_ = 0;
    bool is_deep_ = false;
    std::optional<normal_equations<Value>> normal_;
    linear_map<Value> precondition_;
    bool is_factored_ = false;
};

} // namespace quadsparse::detail
