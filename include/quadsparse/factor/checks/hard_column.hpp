#pragma once

#include <quadsparse/factor/checks/refinement.hpp>

namespace quadsparse::detail {

/// Whether a residual is small enough for a singular matrix, whose huge x would excuse any by its terms.
template <field Value, std::floating_point Real>
bool is_small_beside(const Value* r, const Value* b, const buffer<Real>& row_scales) {
    Real left = 0;
    Real right = 0;
    for (std::size_t row = 0; row < row_scales.size(); ++row) {
        left = std::max<>(left, static_cast<Real>(rough_size(r[row])) * row_scales[row]);
        right = std::max<>(right, static_cast<Real>(rough_size(b[row])) * row_scales[row]);
    }
    return static_cast<double>(left) <= std::cbrt(epsilon_of<Value>) * static_cast<double>(right);
}

/// One column that plain refinement does not settle, or whose matrix is singular or nearly so. It borrows
/// all.
template <field Value>
class hard_column {
public:
    using real = real_of<Value>;

    hard_column(const factored_system<Value>& system, const Value* b, Value* x)
        : system_(system), b_(b), x_(x), r_(rows()) {}

    /// Improves x. Returns a row that it does not meet, or else their number.
    QUADSPARSE_NOINLINE std::size_t unmet_row() {
        const factor_findings& findings = system_.F.findings;
        if (findings.is_nearly_singular) {
            refine_accurately();
        }
        const backward_errors<Value> left =
            refinement<Value, 1>(system_, {b_, rows()}, x_, r_.data()).improve()[0];
        if (left.is_stable() &&
            (findings.zero_rows.empty() || is_small_beside(r_.data(), b_, system_.row_scales()))) {
            return rows();
        }
        const row_error scaled = scaled_error();
        if (findings.zero_rows.empty()) {
            // In a row whose unknowns should all be 0, the terms are only rounding themselves.
            return left.by_norms <= limit && scaled.error <= limit ? rows() : scaled.row;
        }
        return scaled.error <= limit + 4 * epsilon * static_cast<real>(rows())
                   ? unmet_zero_row(findings.zero_rows)
                   : scaled.row;
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();
    static constexpr real limit = max_backward_error<Value>;

    struct row_error {
        real error;
        std::size_t row;
    };

    [[nodiscard]] std::size_t rows() const { return system_.rows(); }

    /// The error of r_ by the norms of the scaled matrix.
    [[nodiscard]] row_error scaled_error() const {
        const buffer<real> sums = system_.terms_of(system_.col_scales().data());
        const real largest = system_.largest_unknown(x_);
        row_error worst{0, 0};
        for (std::size_t row = 0; row < rows(); ++row) {
            if (!is_finite(r_[row])) {
                return {std::numeric_limits<real>::infinity(), row};
            }
            if (const real norm = sums[row] * largest + rough_size(b_[row]);
                rough_size(r_[row]) > worst.error * norm) {
                worst = {rough_size(r_[row]) / norm, row};
            }
        }
        return worst;
    }

    /// Residuals in twice the precision lead to the exact x, while the corrections shrink.
    void refine_accurately() {
        for (real last = largest_of<real>;
             last > backward_errors<Value>::enough * system_.largest_unknown(x_);) {
            system_.accurate_residual(b_, x_, r_.data());
            system_.substitute(r_.data());
            const real change = system_.largest_unknown(r_.data());
            if (!(change < real{0.9F} * last)) {
                return;
            }
            add_scaled_over<default_arch>(0, rows(), x_, Value{1}, r_.data(), x_);
            last = change;
        }
    }

    /// The row of a zero pivot is left with the part of b that no x can give, and with the rounding of the
    /// rows that it depends on. A huge x has so much of that rounding that the part must be small beside b
    /// too.
    std::size_t unmet_zero_row(const node_list& zero_rows) {
        const buffer<real>& scales = system_.row_scales();
        system_.accurate_residual(b_, x_, r_.data());
        keep_unreachable_part(r_);
        if (!is_small_beside(r_.data(), b_, scales)) {
            return as_size((std::ranges::max)(zero_rows, {}, [&](node_index row) {
                return rough_size(r_[as_size(row)]) * scales[as_size(row)];
            }));
        }
        const buffer<real> gathered = gathered_terms();
        const real share = limit + 4 * epsilon * std::sqrt(static_cast<real>(rows()));
        for (const node_index row : zero_rows) {
            if (rough_size(r_[as_size(row)]) > share * gathered[as_size(row)]) {
                return as_size(row);
            }
        }
        return rows();
    }

    /// Subtracts from v all that a solution can give, which leaves the rest in the rows of the zero pivots.
    void keep_unreachable_part(buffer<Value>& v) const {
        buffer<Value> solved = v;
        system_.substitute(solved.data());
        system_.accurate_residual(v.data(), solved.data(), v.data());
    }

    /// For the row of each zero pivot, about the terms of all the rows that it depends on.
    [[nodiscard]] buffer<real> gathered_terms() const {
        constexpr std::size_t samples = 3;
        buffer<real> terms = system_.terms_of(x_);
        for (std::size_t row = 0; row < rows(); ++row) {
            terms[row] += rough_size(b_[row]);
        }
        buffer<real> gathered = terms;
        buffer<Value> mixed(rows());
        for (std::size_t sample = 0; sample < samples; ++sample) {
            for (std::size_t row = 0; row < rows(); ++row) {
                mixed[row] = terms[row] * pseudo_random<real>(sample * rows() + row);
            }
            keep_unreachable_part(mixed);
            for (std::size_t row = 0; row < rows(); ++row) {
                gathered[row] = std::max<>(gathered[row], rough_size(mixed[row]));
            }
        }
        return gathered;
    }

    const factored_system<Value>& system_;
    const Value* b_;
    Value* x_;
    buffer<Value> r_;
};

} // namespace quadsparse::detail
