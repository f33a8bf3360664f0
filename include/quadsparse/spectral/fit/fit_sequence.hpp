#pragma once

#include <quadsparse/spectral/fit/row_weights.hpp>
#include <quadsparse/spectral/fit/shortest_fit.hpp>

namespace quadsparse::detail {

/// The fits that least_squares() tries for each right-hand side. Each is set up when it is first needed.
template <architecture Arch, field Value>
class fit_sequence {
public:
    using real = real_of<Value>;

    /// It borrows the entries and the options. The data were rounded to `data_epsilon`.
    fit_sequence(int threads, const operand<Value>& A, const least_squares_options& options,
                 double data_epsilon, std::size_t columns)
        : counter_{options.max_steps, options.progress},
          with_{threads, factor_kernels_for<Arch, Value>(), options, data_epsilon, columns, counter_}, A_(A),
          products_(products_of(A_)), is_tall_(A.rows() >= A.cols() || options.damping > 0),
          given_(with_, A_, products_, is_tall_),
          has_uneven_rows_(A.entries != nullptr && options.damping == 0 && has_uneven_rows(*A.entries)) {}

    QUADSPARSE_NOINLINE least_squares_report solve(dense_view<const Value> B, dense_view<Value> X) {
        least_squares_report worst;
        for_each_column<Value>(B, X, [&](const Value* b, Value* x) {
            counter_.steps = 0;
            const least_squares_report own = solve_column(b, x);
            worst = {worst.converged && own.converged, std::max<>(worst.steps, counter_.steps),
                     std::max<>(worst.residual, own.residual), std::max<>(worst.gradient, own.gradient),
                     own.preconditioner};
        });
        return worst;
    }

private:
    using fit = shortest_fit<baseline_of<Arch>, Value>;

    [[nodiscard]] linear_map<Value> products_of(const operand<Value>& A) const {
        return A.template map<Arch, map_needs{.adjoint = true}>(with_.threads);
    }

    /// A power of two keeps products with b within the type's range.
    least_squares_report in_range(const Value* given, Value* x,
                                  function_ref<least_squares_report(const Value*)> solve_for) const {
        vector_passes<baseline_of<Arch>, Value> rows(with_.threads, A_.rows());
        const real unit = std::ldexp(real{1}, std::ilogb(std::max<>(rows.norm(given), smallest_of<real>)));
        buffer<Value> b(A_.rows());
        rows.scale(1 / unit, given, b.data());
        const least_squares_report report = solve_for(b.data());
        vector_passes<baseline_of<Arch>, Value>(with_.threads, A_.cols()).scale(unit, x, x);
        return report;
    }

    least_squares_report solve_column(const Value* given, Value* x) {
        return in_range(given, x, [&](const Value* b) {
            if (has_uneven_rows_) {
                if (const std::optional<least_squares_report> report = solve_uneven(b, x)) {
                    return *report;
                }
            }
            const least_squares_report report = given_.solve(b, x);
            if (report.converged || is_tall_ || counter_.has_ended()) {
                return report;
            }
            // A wide matrix has a large null space, so its columns are scaled only as a last resort.
            if (!scaled_) {
                scaled_.emplace(with_, A_, products_, /*may_scale=*/true);
            }
            return scaled_->solve(b, x);
        });
    }

    least_squares_report within_steps(std::int64_t steps, function_ref<least_squares_report()> solve_now) {
        counter_.max_steps = std::min<std::int64_t>(with_.options.max_steps, counter_.steps + steps);
        const least_squares_report report = solve_now();
        counter_.max_steps = with_.options.max_steps;
        return report;
    }

    /// Small rows are lost beside large ones. But where A x = b has a solution, the rows' units do not change
    /// it. A wide system mostly has one. For a tall one, a short fit mostly tells. Returns nothing if that
    /// has not converged, and it has none.
    std::optional<least_squares_report> solve_uneven(const Value* b, Value* x) {
        if (!is_tall_) {
            return solve_with_even_rows(b, x);
        }
        const least_squares_report first = within_steps(200, [&] { return given_.solve(b, x); });
        if ((first.converged && first.residual > 1e-3) || counter_.has_ended()) {
            return first;
        }
        buffer<Value> other(A_.cols());
        if (const std::optional<least_squares_report> exact = solve_with_even_rows(b, other.data())) {
            std::ranges::copy(other, x);
            return exact;
        }
        return first.converged || counter_.has_ended() ? std::optional(first) : std::nullopt;
    }

    /// Returns nothing unless it meets all rows.
    std::optional<least_squares_report> solve_with_even_rows(const Value* b, Value* x) {
        if (!even_) {
            weights_ = even_row_weights(*A_.entries);
            has_uneven_rows_ = !weights_.empty();
            if (!has_uneven_rows_) {
                return std::nullopt;
            }
            const operand<Value> even_rows{&even_rows_.emplace(
                *A_.entries, rows_draft<Value>{{}, {}, values_times(*A_.entries, weights_)})};
            even_products_ = products_of(even_rows);
            even_.emplace(with_, even_rows, even_products_, is_tall_);
        }
        buffer<Value> weighted(A_.rows());
        scale_each_over<baseline_of<Arch>>(0, A_.rows(), weights_.data(), b, weighted.data());
        least_squares_report report = in_range(weighted.data(), x, [&](const Value* own) {
            return within_steps(2000, [&] { return even_->solve(own, x); });
        });
        if (!report.converged ||
            report.residual > std::max<>(16 * with_.data_epsilon, 4096 * epsilon_of<Value>)) {
            return std::nullopt;
        }
        report.residual = given_.measure(b, x).residual;
        return report;
    }

    step_counter counter_;
    fit_means<Value> with_;
    operand<Value> A_;
    linear_map<Value> products_;
    /// Or else damped. Either way, it has few null vectors or none.
    bool is_tall_;
    fit given_;
    bool has_uneven_rows_;
    std::optional<fit> scaled_;
    buffer<real> weights_;
    std::optional<prepared_matrix<Value>> even_rows_;
    linear_map<Value> even_products_;
    std::optional<fit> even_;
};

} // namespace quadsparse::detail
