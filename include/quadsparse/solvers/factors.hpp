#pragma once

// The preconditioners of the form (I + L) D (I + U), with strict triangles on A's pattern.

#include <quadsparse/solvers/prepared_solve.hpp>
#include <quadsparse/solvers/sweep/sweep.hpp>

namespace quadsparse {

/// For gauss_seidel, incomplete_cholesky and incomplete_lu.
struct factor_options {
    /// Stores the triangles of a double matrix as float, if they fit its range. Sums stay in double.
    bool single_precision = true;
};

namespace detail {

template <field Value>
struct ldu_factors {
    strict_triangle<Value> lower;
    buffer<Value> diagonal;
    strict_triangle<Value> upper;
    /// The share of itself that was added to A's diagonal.
    double shift = 0;
};

/// A's own three parts.
template <field Value>
ldu_factors<Value> split_matrix(int threads, const rows_view<Value>& A) {
    return {strict_triangle_of(threads, A, triangle::lower), diagonal_of(threads, A),
            strict_triangle_of(threads, A, triangle::upper)};
}

/// Calls visit(k, j) where columns[k] is own[j], for the entries k of another row, by a search for each of
/// `own`. For that row far longer than `own`: a pass over all of it would take time that grows with the
/// square of a dense row.
template <callable<std::size_t, std::size_t> Visit>
void for_each_match(const std::int32_t* columns, interval entries, std::span<const std::int32_t> own,
                    const Visit& visit) {
    for (const std::int32_t col : own) {
        entries.first = first_from(columns, entries, as_size(col));
        if (entries.size() > 0 && columns[entries.first] == col) {
            visit(entries.first, as_size(col));
        }
    }
}

constexpr bool is_far_longer(std::size_t other, std::size_t own) {
    return other > 64 + 8 * own;
}

/// `Method` has a name, and factor(threads, A).
template <field Value, class Method>
class factor_engine {
public:
    static constexpr const char* name = Method::name;

    factor_engine() = default;

    factor_engine(int threads, const rows_view<Value>& A, const factor_options& options) : options_(options) {
        ldu_factors<Value> factors = Method::factor(threads, A);
        lower_ = analyse_sweep(threads, std::move(factors.lower.pattern));
        upper_ = analyse_sweep(threads, std::move(factors.upper.pattern));
        take_values(threads, factors);
    }

    [[nodiscard]] std::size_t rows() const { return lower_.pattern.rows(); }
    [[nodiscard]] double shift() const { return shift_; }

    void update(int threads, const rows_view<Value>& A) {
        ldu_factors<Value> factors = Method::factor(threads, A);
        check_same_pattern(lower_.pattern, factors.lower.pattern);
        check_same_pattern(upper_.pattern, factors.upper.pattern);
        take_values(threads, factors);
    }

    template <architecture Arch>
    void run(int threads, const Value* r, Value* z) const {
        run_sweep<baseline_of<Arch>, true>(threads, lower_, forward_, r, z);
        run_sweep<baseline_of<Arch>, true>(threads, upper_, backward_, z, z);
    }

private:
    static bool fits_single(const buffer<Value>& entries) {
        using real = real_of<Value>;
        using limits = std::numeric_limits<float>;
        const auto outside = []<class T>(T count, T part) {
            using std::abs;
            const T size = abs(part);
            const auto is_outside =
                size > T(real{limits::max()}) || (size < T(real{limits::min()}) && size > T(0));
            if constexpr (std::floating_point<T>) {
                return is_outside ? T{1} : count;
            } else {
                return select(is_outside, T(1), count);
            }
        };
        return sum_over<default_arch, real, 1>(
                   0, entries.size() * sizeof(Value) / sizeof(real),
                   [&, parts = reinterpret_cast<const real*>(entries.data())]<class Pack>(std::size_t i,
                                                                                          Pack* count) {
                       *count = count->combine(Pack::load(parts + i), outside);
                   })[0] == 0;
    }

    void take_values(int threads, ldu_factors<Value>& factors) {
        const bool single = options_.single_precision && fits_single(factors.lower.values) &&
                            fits_single(factors.upper.values);
        const auto packed = [&](const sweep_layout& layout, const buffer<Value>& entries) {
            sweep_values<Value> values;
            if (single) {
                values.single = in_sweep_order<single_of<Value>>(threads, layout, entries);
            } else {
                values.exact = in_sweep_order<Value>(threads, layout, entries);
            }
            return values;
        };
        sweep_values<Value> forward = packed(lower_, factors.lower.values);
        backward_ = packed(upper_, factors.upper.values);
        forward_ = std::move(forward);
        for (Value& pivot : factors.diagonal) {
            pivot = Value{1} / pivot;
        }
        backward_.factors = std::move(factors.diagonal);
        shift_ = factors.shift;
    }

    factor_options options_;
    double shift_ = 0;
    sweep_layout lower_;
    sweep_layout upper_;
    sweep_values<Value> forward_;
    sweep_values<Value> backward_;
};

} // namespace detail
} // namespace quadsparse
