#pragma once

#include <quadsparse/algorithms/algebra/triangular_solve.hpp>
#include <quadsparse/precondition/triangular/sweep.hpp>
#include <quadsparse/system/engine.hpp>

namespace quadsparse {
namespace detail {

struct triangle_choice {
    triangle side = triangle::lower;
    diagonal_kind kind = diagonal_kind::stored;
};

/// Each row is divided by its pivot beforehand, which takes the division off the path from row to row.
template <field Value>
class triangular_engine {
public:
    using value_type = Value;
    using options_type = triangle_choice;
    static constexpr const char* name = "triangular_plan";

    [[nodiscard]] std::size_t rows() const { return layout_.pattern.rows(); }

    void analyse(int threads, const rows_view<Value>& A, triangle_choice choice) {
        kind_ = choice.kind;
        layout_ = analyse_sweep(threads, strict_triangle_of(threads, A, choice.side));
    }

    [[nodiscard]] std::size_t first_differing_row(int threads, const rows_view<Value>& A) const {
        return detail::first_differing_row(threads, layout_.pattern, A);
    }

    status take_values(int threads, const prepared_matrix<Value>& A) {
        buffer<Value> entries = values_on(threads, layout_.pattern, A);
        sweep_values<Value> values;
        if (kind_ == diagonal_kind::stored) {
            values.factors = A.diagonal();
            if (const status checked = check_diagonal(values.factors); !checked.ok()) {
                return {"the pivot in row ", checked.row, checked.after};
            }
            for_each_range(threads, rows(), work_before_row(A), [&](std::size_t first, std::size_t last) {
                for (std::size_t row = first; row < last; ++row) {
                    divide_row(row, values.factors[row], entries);
                }
            });
        }
        values.exact = in_sweep_order<Value>(threads, layout_, entries);
        values_ = std::move(values);
        return {};
    }

    template <architecture Arch>
    void apply(int threads, const Value* b, Value* x) const {
        run_sweep<baseline_of<Arch>, false>(threads, layout_, values_, b, x);
    }

private:
    /// Also inverts the pivot.
    void divide_row(std::size_t row, Value& pivot, buffer<Value>& entries) const {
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
class triangular_plan : detail::engine_shell<detail::triangular_engine<Value>> {
    using base = detail::engine_shell<detail::triangular_engine<Value>>;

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
        : base(policy, A, {side, kind}) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    triangular_plan(const Matrix& A, triangle side, diagonal_kind kind = diagonal_kind::stored)
        : base(A, {side, kind}) {}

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
template <detail::any_matrix Matrix>
triangular_plan(const Matrix&, triangle, diagonal_kind = {}) -> triangular_plan<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, detail::any_matrix Matrix>
triangular_plan(const Policy&, const Matrix&, triangle, diagonal_kind = {})
    -> triangular_plan<detail::value_of<Matrix>>;

} // namespace quadsparse
