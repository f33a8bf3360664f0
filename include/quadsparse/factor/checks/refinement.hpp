#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/factor/scaling/scaling.hpp>

namespace quadsparse::detail {

/// Sets X to a factor's solution for B, with A or its adjoint. X may be B.
template <field Value>
using substitute_action = function_ref<void(dense_view<const Value> B, dense_view<Value> X, bool adjoint)>;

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
        for (std::size_t first = 0; first < B.cols(); first += vectors_together) {
            const dense_view<const Value> right = columns_from(B, first, vectors_together);
            const dense_view<Value> result = columns_from(X, first, vectors_together);
            const std::size_t row = right.cols() < least_for_lanes
                                        ? solve_block<1>(right, result, findings)
                                        : solve_block<strip_height>(right, result, findings);
            if (row < rows()) {
                return {"the matrix is singular or nearly so, and row ", row,
                        " of this system cannot be met"};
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
        errors left = measure<1>(b.data(), x.data())[0];
        const real first_error = left.by_terms > limit ? left.by_terms : 0;
        if (steps > 0 && first_error > 0) {
            left = refine<1>(b.data(), x.data(), steps)[0];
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
    /// Fewer columns are checked faster one by one.
    static constexpr std::size_t least_for_lanes = 4;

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

    template <std::size_t Lanes = 1>
    void substitute(Value* x) const {
        const dense_view<Value> X(x, rows(), Lanes, row_major);
        with_factor_(X, X, adjoint_);
    }

    /// Returns a row that it does not meet, and then leaves X as it was. Otherwise it returns their number.
    template <std::size_t Lanes>
    std::size_t solve_block(dense_view<const Value> B, dense_view<Value> X, const factor_findings& findings) {
        const std::size_t width = divide_up(B.cols(), Lanes) * Lanes;
        buffer<Value> room(rows() * width);
        if (width > B.cols()) {
            std::fill(room.begin(), room.end(), Value{});
        }
        const dense_view<Value> found(room.data(), rows(), B.cols(), Lanes == 1 ? col_major : row_major,
                                      Lanes == 1 ? rows() : width);
        const std::size_t stride = Lanes == 1 ? 1 : width;
        with_factor_(B, found, adjoint_);
        const bool needs_copy = Lanes > 1 || B.order() == row_major;
        buffer<Value> b(needs_copy ? rows() * Lanes : 0);
        const bool is_ordinary = findings.zero_rows.empty() && !findings.is_nearly_singular;
        for (std::size_t first = 0; first < B.cols(); first += Lanes) {
            const dense_view<const Value> right = columns_from(B, first, Lanes);
            std::array<errors, Lanes> left;
            if (is_ordinary) {
                if (needs_copy) {
                    row_mapping<Value>().template copy_in<Lanes>(1, right, b.data());
                }
                left =
                    refine<Lanes>(needs_copy ? b.data() : right.data(), &found(0, first), INT32_MAX, stride);
            }
            for (std::size_t j = 0; j < right.cols(); ++j) {
                if (is_ordinary && left[j].by_terms <= limit) {
                    continue;
                }
                if (const std::size_t row =
                        unmet_row(columns_from(right, j, 1), columns_from(found, first + j, 1), findings);
                    row < rows()) {
                    return row;
                }
            }
        }
        for (std::size_t first = 0; first < B.cols(); first += Lanes) {
            const dense_view<Value> result = columns_from(X, first, Lanes);
            row_mapping<Value>().template copy_out<Lanes>(1, &found(0, first), result, stride);
        }
        return rows();
    }

    /// For one column that needs more than plain refinement. One that is not finite counts as met.
    std::size_t unmet_row(dense_view<const Value> right, dense_view<Value> column,
                          const factor_findings& findings) {
        buffer<Value> b(rows());
        buffer<Value> x(rows());
        const row_mapping<Value> same_rows;
        same_rows.template copy_in<1>(1, right, b.data());
        same_rows.template copy_in<1>(1, column, x.data());
        const std::size_t row = unmet_row(b.data(), x.data(), findings);
        same_rows.template copy_out<1>(1, x.data(), column);
        return first_not_finite(b.data(), rows()) == rows() ? row : rows();
    }

    /// Improves x. Returns a row that it does not meet, or else their number.
    std::size_t unmet_row(const Value* b, Value* x, const factor_findings& findings) {
        if (findings.is_nearly_singular) {
            refine_accurately(b, x);
        }
        const errors left = refine<1>(b, x, INT32_MAX)[0];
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

    /// Sets r_ = b - A x, and terms_ unless A's rows can give them when they are needed. The rows of x lie
    /// `stride` apart.
    template <std::size_t Lanes>
    void find_residual(const Value* b, const Value* x, std::size_t stride) {
        r_.clear();
        terms_.clear();
        if (const pattern<>& places = A_.places(); Lanes == 1 && !adjoint_ && !A_.mirrors) {
            r_.resize(rows());
            for (std::size_t row = 0; row < rows(); ++row) {
                const interval k = places.entries(row);
                r_[row] = b[row] - gathered_sum<default_arch>(A_.values.data() + k.first,
                                                              places.columns.data() + k.first, k.size(), x);
            }
            return;
        }
        using lanes = lane_pack<Value, Lanes>;
        r_.append(b, rows() * Lanes);
        terms_.resize(rows() * Lanes, Value{});
        A_.for_each_entry(adjoint_, [=, r = r_.data(), terms = terms_.data()](std::size_t row,
                                                                              std::size_t col, Value value) {
            const lanes term = lanes::broadcast(value) * lanes::load(x + col * stride);
            subtract_from(r + row * Lanes, term);
            lanes::load(terms + row * Lanes).combine(term, plus_size{}).store(terms + row * Lanes);
        });
    }

    /// Leaves the residual in r_.
    template <std::size_t Lanes>
    std::array<errors, Lanes> measure(const Value* b, const Value* x, std::size_t stride = Lanes) {
        find_residual<Lanes>(b, x, stride);
        using reals = lane_pack<real, Lanes>;
        reals largest = reals::broadcast(0);
        reals total = largest;
        reals by_terms = largest;
        reals by_norms = largest;
        for (std::size_t row = 0; row < rows(); ++row) {
            const reals size = rough_sizes<Lanes>(x + row * stride);
            largest = largest.combine(size, larger_lane{});
            total = total + size + rough_sizes<Lanes>(&r_[row * Lanes]);
        }
        const real* const sums = A_.row_sums(adjoint_).data();
        for (std::size_t row = 0; row < rows(); ++row) {
            const reals size = rough_sizes<Lanes>(&r_[row * Lanes]);
            // Underflow leaves an error that is no share of the terms.
            const reals right =
                rough_sizes<Lanes>(b + row * Lanes) + reals::broadcast(smallest_of<real> / epsilon);
            const auto raise = [&](reals& error, const reals& terms) {
                // One lane seldom has a new largest error, and so saves the division.
                if (const reals whole = right + terms;
                    Lanes > 1 || size.fold(sum_of{}) > (error * whole).fold(sum_of{})) {
                    error = error.combine(size.combine(whole, std::divides<>{}), larger_lane{});
                }
            };
            raise(by_norms, reals::broadcast(sums[row]) * largest);
            if (!terms_.empty()) {
                raise(by_terms, rough_sizes<Lanes>(&terms_[row * Lanes]));
            } else if (size.fold(sum_of{}) > limit * right.fold(sum_of{})) {
                // There is one lane. Most rows pass beside b alone.
                raise(by_terms, reals::broadcast(terms_of(row, x)));
            }
        }
        std::array<std::array<real, Lanes>, 3> lanes{};
        total.store(lanes[0].data());
        by_terms.store(lanes[1].data());
        by_norms.store(lanes[2].data());
        std::array<errors, Lanes> worst;
        for (std::size_t j = 0; j < Lanes; ++j) {
            constexpr real infinity = std::numeric_limits<real>::infinity();
            worst[j] =
                std::isfinite(lanes[0][j]) ? errors{lanes[1][j], lanes[2][j]} : errors{infinity, infinity};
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

    /// Improves each lane while a step halves an error that is above rounding. It leaves the residual in r_.
    template <std::size_t Lanes>
    std::array<errors, Lanes> refine(const Value* b, Value* x, int steps, std::size_t stride = Lanes) {
        std::array<errors, Lanes> least;
        least.fill({largest_of<real>, largest_of<real>});
        while (true) {
            const std::array<errors, Lanes> found = measure<Lanes>(b, x, stride);
            std::array<bool, Lanes> gains{};
            for (std::size_t j = 0; j < Lanes; ++j) {
                gains[j] = (found[j].by_terms > limit && 2 * found[j].by_terms < least[j].by_terms) ||
                           (found[j].by_norms > enough && 2 * found[j].by_norms < least[j].by_norms);
                least[j] = {std::min<>(least[j].by_terms, found[j].by_terms),
                            std::min<>(least[j].by_norms, found[j].by_norms)};
            }
            if (std::ranges::count(gains, true) == 0 || steps-- == 0) {
                return found;
            }
            substitute<Lanes>(r_.data());
            for (std::size_t row = 0; row < rows(); ++row) {
                for (std::size_t j = 0; j < Lanes; ++j) {
                    x[row * stride + j] += gains[j] ? r_[row * Lanes + j] : Value{};
                }
            }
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
    /// Their rough sizes are |A| |x|.
    buffer<Value> terms_;
};

} // namespace quadsparse::detail
