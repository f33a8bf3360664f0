#pragma once

#include <quadsparse/graph/transpose.hpp>
#include <quadsparse/precondition/triangular/matching_columns.hpp>
#include <quadsparse/precondition/triangular/two_sweeps.hpp>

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
template <field Value>
class incomplete_cholesky_engine : public two_sweeps<Value> {
public:
    static constexpr const char* name = "incomplete_cholesky";

    /// The share of itself that was added to A's diagonal.
    double shift = 0;

    void analyse(int threads, const rows_view<Value>& A, const preconditioner_options& options) {
        reads_upper_ = is_upper_triangle(A);
        triangle_pattern given =
            strict_triangle_of(threads, A, reads_upper_ ? triangle::upper : triangle::lower);
        triangle_pattern other{transposed_pattern(given.rows(), given.offsets.data(), given.columns.data()),
                               reads_upper_ ? triangle::lower : triangle::upper};
        if (reads_upper_) {
            std::swap(given, other);
        }
        this->lay_out(threads, std::move(given), std::move(other), options);
    }

    [[nodiscard]] std::size_t first_differing_row(int threads, const rows_view<Value>& A) const {
        return detail::first_differing_row(threads, reads_upper_ ? this->upper() : this->lower(), A);
    }

    status take_values(int threads, const prepared_matrix<Value>& A) {
        const buffer<Value>& diagonal = A.diagonal();
        if (const status checked = check_diagonal(diagonal); !checked.ok()) {
            return checked;
        }
        for (std::size_t row = 0; row < diagonal.size(); ++row) {
            if (!(std::real(diagonal[row]) > 0)) {
                return {"the diagonal entry in row ", row, " is not positive, so A is not positive definite"};
            }
        }
        for (double tried = 0;; tried = tried == 0 ? first_shift : 2 * tried) {
            parts F{reads_upper_
                        ? mirrored(this->upper(), values_on(threads, this->upper(), A), this->lower())
                        : values_on(threads, this->lower(), A),
                    diagonal,
                    {}};
            const std::size_t row = eliminate(tried, F);
            if (row == diagonal.size()) {
                F.upper = mirrored(this->lower(), F.lower, this->upper());
                this->store(threads, F);
                shift = tried;
                return {};
            }
            // In a positive definite matrix, a shift of the number of rows makes the diagonal dominant.
            if (tried > static_cast<double>(diagonal.size())) {
                return {"no shift saves row ", row, ", so A is not finite or not positive definite"};
            }
        }
    }

private:
    using typename two_sweeps<Value>::parts;
    using real = real_of<Value>;
    static constexpr double first_shift = 1e-3;

    /// The values of the adjoint, whose pattern is `image`.
    QUADSPARSE_NOINLINE static buffer<Value> mirrored(const pattern<>& given, const buffer<Value>& values,
                                                      const pattern<>& image) {
        buffer<Value> result(values.size());
        buffer<std::int64_t> next = image.offsets;
        for (std::size_t k = 0; k < values.size(); ++k) {
            result[as_size(next[as_size(given.columns[k])]++)] = conjugated(values[k]);
        }
        return result;
    }

    /// Turns A's lower triangle and diagonal into L and D. Returns the row that broke down, or else their
    /// number.
    QUADSPARSE_NOINLINE std::size_t eliminate(double added, parts& F) const {
        const triangle_pattern& L = this->lower();
        const std::int32_t* const cols = L.columns.data();
        Value* const values = F.lower.data();
        const real least = std::sqrt(std::numeric_limits<real>::epsilon());
        // The row's l(i, j) d(j) so far, and zeros elsewhere.
        buffer<Value> spread(L.rows(), Value{});
        buffer<real> inverses(L.rows());
        for (std::size_t row = 0; row < L.rows(); ++row) {
            const interval own = L.entries(row);
            real pivot = std::real(F.diagonal[row]) * static_cast<real>(1 + added);
            for (std::size_t k = own.first; k < own.last; ++k) {
                const std::size_t col = as_size(cols[k]);
                const Value rest =
                    values[k] - overlap_with(L.entries(col), {own.first, k}, cols, values, spread.data());
                spread[col] = rest;
                values[k] = rest * inverses[col];
                pivot -= std::real(times(rest, conjugated(values[k])));
            }
            if (!(pivot > least * std::real(F.diagonal[row]))) {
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

    bool reads_upper_ = false;
};

} // namespace detail

/// Cholesky's factors on the pattern of A's lower triangle, or of the upper one if A has only that. Where
/// they break down, it adds 0.001 of the diagonal to itself, and doubles that until they do not. It refuses a
/// matrix that is plainly not positive definite, or not finite.
template <detail::field Value>
class incomplete_cholesky : public detail::engine_shell<detail::incomplete_cholesky_engine<Value>> {
public:
    using detail::engine_shell<detail::incomplete_cholesky_engine<Value>>::engine_shell;

    /// The factors are those of A plus this share of its diagonal. It is 0 unless they broke down.
    [[nodiscard]] double shift() const noexcept { return this->engine_.shift; }
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = preconditioner_options>
incomplete_cholesky(const First&, const Second& = {}, const preconditioner_options& = {})
    -> incomplete_cholesky<detail::value_among<First, Second>>;

} // namespace quadsparse
