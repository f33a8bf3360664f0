#pragma once

#include <quadsparse/algorithms/triangular_solve.hpp>
#include <quadsparse/solvers/prepared_solve.hpp>
#include <quadsparse/solvers/sweep/sweep.hpp>

namespace quadsparse {
namespace detail {

/// Each row is divided by its pivot beforehand, which takes the division off the path from row to row.
template <field Value>
class triangular_engine {
public:
    static constexpr const char* name = "triangular_plan";

    triangular_engine() = default;

    triangular_engine(int threads, const rows_view<Value>& A, triangle side, diagonal_kind kind)
        : kind_(kind) {
        strict_triangle<Value> T = strict_triangle_of(threads, A, side);
        layout_ = analyse_sweep(threads, std::move(T.pattern));
        take_values(threads, A, T.values);
    }

    [[nodiscard]] std::size_t rows() const { return layout_.pattern.rows(); }

    void update(int threads, const rows_view<Value>& A) {
        strict_triangle<Value> T = strict_triangle_of(threads, A, layout_.pattern.side);
        check_same_pattern(layout_.pattern, T.pattern);
        take_values(threads, A, T.values);
    }

    template <architecture Arch>
    void run(int threads, const Value* b, Value* x) const {
        run_sweep<baseline_of<Arch>, false>(threads, layout_, values_, b, x);
    }

private:
    void take_values(int threads, const rows_view<Value>& A, buffer<Value>& entries) {
        sweep_values<Value> values;
        if (kind_ == diagonal_kind::stored) {
            values.factors = diagonal_of(threads, A);
            for_each_range(threads, rows(), work_before_row(A), [&](std::size_t first, std::size_t last) {
                for (std::size_t row = first; row < last; ++row) {
                    divide_row(row, values.factors[row], entries);
                }
            });
        }
        values.exact = in_sweep_order<Value>(threads, layout_, entries);
        values_ = std::move(values);
    }

    /// Also inverts the pivot.
    void divide_row(std::size_t row, Value& pivot, buffer<Value>& entries) const {
        if (!is_pivot(pivot)) {
            refuse_pivot(name, "pivot", row, pivot);
        }
        const interval own = layout_.pattern.entries(row);
        for (std::size_t k = own.first; k < own.last; ++k) {
            const Value quotient = entries[k] / pivot;
            if (!is_finite(quotient) && is_finite(entries[k])) {
                fail<std::overflow_error>(name, ": an entry of row ", row,
                                          " overflows when divided by its pivot; use triangular_solve");
            }
            entries[k] = quotient;
        }
        pivot = Value{1} / pivot;
    }

    diagonal_kind kind_ = diagonal_kind::stored;
    sweep_layout layout_;
    sweep_values<Value> values_;
};

} // namespace detail

/// One triangle of a matrix, analysed and packed for many solves. It owns its data; A's other entries are
/// ignored.
template <detail::field Value>
class triangular_plan : detail::prepared_solve<Value, detail::triangular_engine<Value>> {
    using base = detail::prepared_solve<Value, detail::triangular_engine<Value>>;

public:
    using base::rows;
    using base::update_values;
    using typename base::value_type;

    triangular_plan() = default;

    /// Throws std::invalid_argument, with its row, for a pivot that is missing, zero, subnormal or not
    /// finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    triangular_plan(const Policy& policy, const Matrix& A, triangle side,
                    diagonal_kind kind = diagonal_kind::stored)
        : base(policy.threads(), A, side, kind) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    triangular_plan(const Matrix& A, triangle side, diagonal_kind kind = diagonal_kind::stored)
        : base(1, A, side, kind) {}

    /// Solves T x = b, for two vectors or two dense views. x may be b. Many threads may call it at once.
    template <execution_policy Policy, class B, class X>
        requires detail::dense_pair<B, X, Value>
    void solve(const Policy& policy, const B& b, X&& x) const {
        base::apply(policy, b, std::forward<X>(x));
    }

    /// The same on as many threads as it was built on.
    template <class B, class X>
        requires detail::dense_pair<B, X, Value>
    void solve(const B& b, X&& x) const {
        base::apply(b, std::forward<X>(x));
    }
};

/// Takes its types from its arguments.
template <matrix Matrix>
triangular_plan(const Matrix&, triangle, diagonal_kind = {}) -> triangular_plan<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
triangular_plan(const Policy&, const Matrix&, triangle, diagonal_kind = {})
    -> triangular_plan<detail::value_of<Matrix>>;

} // namespace quadsparse
