#pragma once

#include <quadsparse/solvers/factors.hpp>

namespace quadsparse {
namespace detail {

/// Whether the strict lower triangle is empty and the upper one is not, or else is zero and the upper one is
/// not.
template <field Value>
bool is_upper_triangle(const rows_view<Value>& A) {
    bool lower_stored = false;
    bool upper_stored = false;
    bool upper_values = false;
    for (std::size_t row = 0; row < as_size(A.rows()); ++row) {
        for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
            const std::size_t col = as_size(A.col_indices()[k.first]);
            const bool nonzero = A.values()[k.first] != Value{};
            if (col < row && nonzero) {
                return false;
            }
            lower_stored = lower_stored || col < row;
            upper_stored = upper_stored || col > row;
            upper_values = upper_values || (col > row && nonzero);
        }
    }
    return lower_stored ? upper_values : upper_stored;
}

/// L D L^H, row by row. Every test and every shift is relative to A's diagonal, as if that were scaled to
/// ones.
struct cholesky_method {
    static constexpr const char* name = "incomplete_cholesky";

    template <field Value>
    static ldu_factors<Value> factor(int threads, const rows_view<Value>& A) {
        if (!is_upper_triangle(A)) {
            return factor_lower(threads, A);
        }
        const rows_draft<Value> mirrored = adjoint_of(A);
        return factor_lower(threads, view_of_draft(mirrored, as_size(A.rows())));
    }

private:
    static constexpr double first_shift = 1e-3;

    template <field Value>
    static ldu_factors<Value> factor_lower(int threads, const rows_view<Value>& A) {
        const buffer<Value> diagonal = diagonal_of(threads, A);
        check_diagonal(name, diagonal);
        for (std::size_t row = 0; row < diagonal.size(); ++row) {
            if (!(std::real(diagonal[row]) > 0)) {
                fail<std::invalid_argument>(name, ": the diagonal entry in row ", row,
                                            " is not positive, so A is not positive definite");
            }
        }
        ldu_factors<Value> F{strict_triangle_of(threads, A, triangle::lower), diagonal, {}};
        for (std::size_t row = 0; (row = eliminate(A, diagonal, F)) < diagonal.size();) {
            // In a positive definite matrix, a shift of the number of rows makes the diagonal dominant.
            if (F.shift > static_cast<double>(diagonal.size())) {
                fail<std::invalid_argument>(name, ": no shift saves row ", row,
                                            ", so A is not finite or not positive definite");
            }
            F.shift = F.shift == 0 ? first_shift : 2 * F.shift;
        }
        rows_draft<Value> upper = adjoint_of(F.lower.view());
        F.upper = {{triangle::upper, std::move(upper.offsets), std::move(upper.columns)},
                   std::move(upper.values)};
        return F;
    }

    /// Returns the row that broke down, or else their number.
    template <field Value>
    QUADSPARSE_NOINLINE static std::size_t eliminate(const rows_view<Value>& A, const buffer<Value>& diagonal,
                                                     ldu_factors<Value>& F) {
        using real = real_of<Value>;
        const triangle_pattern& L = F.lower.pattern;
        const std::int32_t* const cols = L.columns.data();
        Value* const values = F.lower.values.data();
        const real least = std::sqrt(std::numeric_limits<real>::epsilon());
        // The row's l(i, j) d(j) so far, and zeros elsewhere.
        buffer<Value> spread(L.rows(), Value{});
        buffer<real> inverses(L.rows());
        for (std::size_t row = 0; row < L.rows(); ++row) {
            const interval own = L.entries(row);
            const Value* const given = A.values().data() + entries_of(A, row).first;
            real pivot = std::real(diagonal[row]) * static_cast<real>(1 + F.shift);
            for (std::size_t k = own.first; k < own.last; ++k) {
                const std::size_t col = as_size(cols[k]);
                const Value rest = given[k - own.first] -
                                   overlap_with(L.entries(col), {own.first, k}, cols, values, spread.data());
                spread[col] = rest;
                values[k] = rest * inverses[col];
                pivot -= std::real(times(rest, conjugated(values[k])));
            }
            if (!(pivot > least * std::real(diagonal[row]))) {
                return row;
            }
            F.diagonal[row] = pivot;
            inverses[row] = 1 / pivot;
            for (std::size_t k = own.first; k < own.last; ++k) {
                spread[as_size(cols[k])] = Value{};
            }
        }
        return L.rows();
    }

    /// The sum of spread[j] conj(l(other, j)), where `own` are the entries that `spread` holds.
    template <field Value>
    QUADSPARSE_INLINE static Value overlap_with(interval other, interval own, const std::int32_t* cols,
                                                const Value* values, const Value* spread) {
        const auto term = [=](std::size_t k) { return times(spread[cols[k]], conjugated(values[k])); };
        Value sums[2]{};
        if (is_far_longer(other.size(), own.size())) {
            for_each_match(cols, other, {cols + own.first, own.size()},
                           [&](std::size_t k, std::size_t) { sums[0] += term(k); });
        } else if (own.size() > 0) {
            for (; other.size() >= 4; other.first += 4) {
                sums[0] += term(other.first) + term(other.first + 1);
                sums[1] += term(other.first + 2) + term(other.first + 3);
            }
            for (; other.size() > 0; ++other.first) {
                sums[0] += term(other.first);
            }
        }
        return sums[0] + sums[1];
    }
};

} // namespace detail

/// Cholesky's factors on the pattern of A's lower triangle, or of the upper one if A has only that. Where
/// they break down, it adds 0.001 of the diagonal to itself, and doubles that until they do not.
template <detail::field Value>
class incomplete_cholesky
    : public detail::prepared_solve<Value, detail::factor_engine<Value, detail::cholesky_method>> {
public:
    incomplete_cholesky() = default;

    /// Throws std::invalid_argument, with a row, where A is plainly not positive definite, or not finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    incomplete_cholesky(const Policy& policy, const Matrix& A, const factor_options& options = {})
        : incomplete_cholesky::prepared_solve(policy.threads(), A, options) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit incomplete_cholesky(const Matrix& A, const factor_options& options = {})
        : incomplete_cholesky(serial<>{}, A, options) {}

    /// The factors are those of A plus this share of its diagonal. It is 0 unless they broke down.
    [[nodiscard]] double shift() const noexcept { return this->engine_.shift(); }
};

/// Takes its types from its arguments.
template <matrix Matrix>
incomplete_cholesky(const Matrix&, const factor_options& = {})
    -> incomplete_cholesky<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
incomplete_cholesky(const Policy&, const Matrix&, const factor_options& = {})
    -> incomplete_cholesky<detail::value_of<Matrix>>;

} // namespace quadsparse
