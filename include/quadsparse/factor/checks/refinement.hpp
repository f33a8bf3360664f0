#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/factor/scaling/scaling.hpp>

namespace quadsparse::detail {

/// Sets X to a factor's solution for X, with A or its adjoint.
template <field Value>
using substitute_action = function_ref<void(dense_view<Value>, bool)>;

/// A solve that refinement leaves above this is refused.
template <field Value>
inline constexpr real_of<Value> max_backward_error =
    (std::same_as<real_of<Value>, float> ? 256 : 2048) * std::numeric_limits<real_of<Value>>::epsilon();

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

/// What a factorisation has found out about its matrix, for the solves.
struct factor_findings {
    /// The matrix's rows that have a zero pivot.
    node_list zero_rows = {};
    /// Whether the factor's rounding changes much of x, though the matrix is regular.
    bool is_nearly_singular = false;
};

/// Checks a factor's solutions of A x = b, or of A^H x = b, against the matrix, and improves them.
template <field Value>
class refinement {
public:
    using real = real_of<Value>;

    /// It borrows all. The scales are those that equilibrate A.
    refinement(const kept_matrix<Value>& A, const matrix_scales<Value>& scales,
               substitute_action<Value> with_factor, bool adjoint)
        : A_(A), row_scales_(adjoint ? scales.cols : scales.rows),
          col_scales_(adjoint ? scales.rows : scales.cols), with_factor_(with_factor), adjoint_(adjoint),
          r_(A.rows()) {}

    /// Refuses a column that no x is found for, unless it is not finite. X may be B.
    QUADSPARSE_NOINLINE status solve(dense_view<const Value> B, dense_view<Value> X,
                                     const factor_findings& findings) {
        constexpr std::size_t together = 32;
        for (std::size_t first = 0; first < B.cols(); first += together) {
            const std::size_t count = std::min<>(together, B.cols() - first);
            buffer<Value> room(rows() * (count + 1));
            const auto column = [&](std::size_t j) { return room.data() + j * rows(); };
            const auto load = [&](std::size_t j, Value* to) {
                for (std::size_t row = 0; row < rows(); ++row) {
                    to[row] = B(row, first + j);
                }
            };
            for (std::size_t j = 0; j < count; ++j) {
                load(j, column(j));
            }
            with_factor_({room.data(), rows(), count, col_major}, adjoint_);
            for (std::size_t j = 0; j < count; ++j) {
                load(j, column(count));
                if (const std::size_t row = unmet_row(column(count), column(j), findings);
                    row < rows() && first_not_finite(column(count), rows()) == rows()) {
                    return {"the matrix is singular or nearly so, and row ", row,
                            " of this system cannot be met"};
                }
            }
            for (std::size_t j = 0; j < count; ++j) {
                for (std::size_t row = 0; row < rows(); ++row) {
                    X(row, first + j) = column(j)[row];
                }
            }
        }
        return {};
    }

    /// How a factor does on a random right-hand side.
    struct trial {
        /// A few steps of refinement leave only rounding.
        bool is_stable;
        /// The residual is so small that A is not singular, even to the precision of its data.
        bool is_regular;
        /// The backward error before any refinement, if it is above rounding.
        real first_error = 0;
    };

    [[nodiscard]] QUADSPARSE_NOINLINE trial try_out(int steps, double data_epsilon) {
        buffer<Value> b(rows());
        for (std::size_t row = 0; row < rows(); ++row) {
            b[row] = pseudo_random<real>(row) / row_scales_[row];
        }
        buffer<Value> x = b;
        substitute(x.data());
        errors left = measure(b.data(), x.data());
        const real first_error = left.by_terms > limit ? left.by_terms : 0;
        if (steps > 0 && first_error > 0) {
            left = refine(b.data(), x.data(), steps);
        }
        // After a larger first error, the next right-hand side may not converge.
        const bool is_stable = left.by_terms <= limit && 64 * first_error < 1;
        // No x removes the part of b along a null vector. That part is about 1, and seldom below this.
        const double least_part = 1e-6 * epsilon_of<Value> / data_epsilon;
        double squares = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            squares += std::norm(static_cast<std::complex<double>>(r_[row] * row_scales_[row]));
        }
        // A small residual may be luck where the matrix is small, and its entries are whole numbers.
        return {is_stable, rows() > 100 && squares < least_part * least_part, first_error};
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();
    static constexpr real enough = 32 * epsilon;
    static constexpr real limit = max_backward_error<Value>;

    /// The largest backward errors over the rows. Both are infinite unless the residual is finite.
    struct errors {
        /// |r| / (|A| |x| + |b|), which is the same in any units. It is exact only above `limit`.
        real by_terms = 0;
        /// |r| / (|A's row| max |x| + |b|)
        real by_norms = 0;
    };

    struct row_error {
        real error;
        std::size_t row;
    };

    [[nodiscard]] std::size_t rows() const { return A_.rows(); }

    void substitute(Value* x) const { with_factor_({x, rows(), 1, col_major}, adjoint_); }

    /// Improves x. Returns a row that it does not meet, or else their number.
    std::size_t unmet_row(const Value* b, Value* x, const factor_findings& findings) {
        if (findings.is_nearly_singular) {
            refine_accurately(b, x);
        }
        const errors left = refine(b, x, INT32_MAX);
        if (!findings.zero_rows.empty()) {
            return unmet_zero_row(b, x, left, findings.zero_rows);
        }
        if (left.by_terms <= limit) {
            return rows();
        }
        // In a row whose unknowns should all be 0, the terms are only rounding themselves.
        const row_error scaled = scaled_error(b, x);
        return left.by_norms <= limit && scaled.error <= limit ? rows() : scaled.row;
    }

    /// Sets r_ = b - A x.
    errors measure(const Value* b, const Value* x) {
        const pattern<>& places = A_.places();
        const bool has_rows = !adjoint_ && !A_.mirrors;
        if (has_rows) {
            for (std::size_t row = 0; row < rows(); ++row) {
                const interval k = places.entries(row);
                r_[row] = b[row] - gathered_sum<default_arch>(A_.values.data() + k.first,
                                                              places.columns.data() + k.first, k.size(), x);
            }
        } else {
            std::copy_n(b, rows(), r_.data());
            terms_.clear();
            terms_.resize(rows(), 0);
            A_.for_each_entry(adjoint_, [=, r = r_.data(), terms = terms_.data()](
                                            std::size_t row, std::size_t col, Value value) {
                const Value term = times(value, x[col]);
                r[row] -= term;
                terms[row] += rough_size(term);
            });
        }
        real largest = 0;
        real total = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max<>(largest, rough_size(x[row]));
            total += rough_size(r_[row]) + rough_size(x[row]);
        }
        if (!std::isfinite(total)) {
            return {std::numeric_limits<real>::infinity(), std::numeric_limits<real>::infinity()};
        }
        errors worst;
        const real* const sums = A_.row_sums(adjoint_).data();
        for (std::size_t row = 0; row < rows(); ++row) {
            const real size = rough_size(r_[row]);
            // Underflow leaves an error that is no share of the terms.
            const real right = rough_size(b[row]) + smallest_of<real> / epsilon;
            if (const real norm = sums[row] * largest + right; size > worst.by_norms * norm) {
                worst.by_norms = size / norm;
            }
            // Most rows pass beside b alone.
            if (size > limit * right) {
                worst.by_terms =
                    std::max<>(worst.by_terms, size / (right + (has_rows ? terms_of(row, x) : terms_[row])));
            }
        }
        return worst;
    }

    [[nodiscard]] real terms_of(std::size_t row, const Value* x) const {
        real sum = 0;
        for (interval k = A_.places().entries(row); k.size() > 0; ++k.first) {
            sum += rough_size(A_.values[k.first]) * rough_size(x[A_.places().columns[k.first]]);
        }
        return sum;
    }

    [[nodiscard]] real largest_unknown(const Value* x) const {
        real largest = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max<>(largest, rough_size(x[row]) / col_scales_[row]);
        }
        return largest;
    }

    /// The error of r_ by the norms of the scaled matrix.
    [[nodiscard]] row_error scaled_error(const Value* b, const Value* x) const {
        buffer<real> sums(rows(), 0);
        A_.for_each_entry(adjoint_, [&](std::size_t row, std::size_t col, Value value) {
            sums[row] += rough_size(value) * col_scales_[col];
        });
        const real largest = largest_unknown(x);
        row_error worst{0, 0};
        for (std::size_t row = 0; row < rows(); ++row) {
            if (!is_finite(r_[row])) {
                return {std::numeric_limits<real>::infinity(), row};
            }
            if (const real norm = sums[row] * largest + rough_size(b[row]);
                rough_size(r_[row]) > worst.error * norm) {
                worst = {rough_size(r_[row]) / norm, row};
            }
        }
        return worst;
    }

    /// While a step halves an error that is above rounding. It leaves the residual in r_.
    errors refine(const Value* b, Value* x, int steps) {
        for (errors least{largest_of<real>, largest_of<real>};;) {
            const errors found = measure(b, x);
            const bool gains = (found.by_terms > limit && 2 * found.by_terms < least.by_terms) ||
                               (found.by_norms > enough && 2 * found.by_norms < least.by_norms);
            if (!gains || steps-- == 0) {
                return found;
            }
            least = {std::min<>(least.by_terms, found.by_terms), std::min<>(least.by_norms, found.by_norms)};
            substitute(r_.data());
            add_scaled_over<default_arch>(0, rows(), x, Value{1}, r_.data(), x);
        }
    }

    /// Residuals in twice the precision lead to the exact x, while the corrections shrink.
    void refine_accurately(const Value* b, Value* x) {
        for (real last = largest_of<real>; last > enough * largest_unknown(x);) {
            A_.accurate_residual(adjoint_, b, x, r_.data());
            substitute(r_.data());
            const real change = largest_unknown(r_.data());
            if (!(change < real{0.9F} * last)) {
                return;
            }
            add_scaled_over<default_arch>(0, rows(), x, Value{1}, r_.data(), x);
            last = change;
        }
    }

    /// The row of a zero pivot is left with the part of b that no x can give, and with the rounding of the
    /// rows that it depends on. A huge x has so much of that rounding that the part must be small beside b
    /// too.
    std::size_t unmet_zero_row(const Value* b, const Value* x, const errors& left,
                               const node_list& zero_rows) {
        if (left.by_terms <= limit && is_small_beside(r_.data(), b, row_scales_)) {
            return rows();
        }
        const row_error scaled = scaled_error(b, x);
        if (!(scaled.error <= limit + 4 * epsilon * static_cast<real>(rows()))) {
            return scaled.row;
        }
        A_.accurate_residual(adjoint_, b, x, r_.data());
        keep_unreachable_part(r_);
        if (!is_small_beside(r_.data(), b, row_scales_)) {
            return as_size((std::ranges::max)(zero_rows, {}, [&](node_index row) {
                return rough_size(r_[as_size(row)]) * row_scales_[as_size(row)];
            }));
        }
        const buffer<real> gathered = gathered_terms(b, x);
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
        substitute(solved.data());
        A_.accurate_residual(adjoint_, v.data(), solved.data(), v.data());
    }

    /// For the row of each zero pivot, about the terms of all the rows that it depends on.
    [[nodiscard]] buffer<real> gathered_terms(const Value* b, const Value* x) const {
        constexpr std::size_t samples = 3;
        buffer<real> terms(rows());
        std::transform(b, b + rows(), terms.begin(), [](Value value) { return rough_size(value); });
        A_.for_each_entry(adjoint_, [&](std::size_t row, std::size_t col, Value value) {
            terms[row] += rough_size(value) * rough_size(x[col]);
        });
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

    const kept_matrix<Value>& A_;
    const buffer<real>& row_scales_;
    const buffer<real>& col_scales_;
    substitute_action<Value> with_factor_;
    bool adjoint_;
    buffer<Value> r_;
    /// |A| |x|, where the rows are not stored as such.
    buffer<real> terms_;
};

} // namespace quadsparse::detail
