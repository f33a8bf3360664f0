#pragma once

#include <quadsparse/solvers/factors.hpp>

namespace quadsparse {
namespace detail {

struct lu_method {
    static constexpr const char* name = "incomplete_lu";

    template <field Value>
    QUADSPARSE_NOINLINE static ldu_factors<Value> factor(int threads, const rows_view<Value>& A) {
        ldu_factors<Value> F = split_matrix(threads, A);
        const std::int32_t* const upper_cols = F.upper.pattern.columns.data();
        Value* const upper = F.upper.values.data();
        buffer<Value> inverses(F.diagonal.size());
        // The row so far. What falls outside its pattern lands here too, and is never read.
        buffer<Value> spread(F.diagonal.size(), Value{});
        for (std::size_t row = 0; row < F.diagonal.size(); ++row) {
            const auto [cols, given] = A.row(row);
            spread[row] = Value{};
            for (std::size_t k = 0; k < cols.size(); ++k) {
                spread[as_size(cols[k])] = given[k];
            }
            const interval left = F.lower.pattern.entries(row);
            for (std::size_t k = 0; k < left.size(); ++k) {
                const std::size_t col = as_size(cols[k]);
                const Value factor = spread[col];
                F.lower.values[left.first + k] = times(factor, inverses[col]);
                const auto subtract = [&, into = spread.data()](std::size_t u, std::size_t at) {
                    into[at] -= times(factor, upper[u]);
                };
                interval above = F.upper.pattern.entries(col);
                if (is_far_longer(above.size(), cols.size() - k)) {
                    for_each_match(upper_cols, above, cols.subspan(k + 1), subtract);
                    continue;
                }
                for (; above.size() > 0; ++above.first) {
                    subtract(above.first, as_size(upper_cols[above.first]));
                }
            }
            const interval right = F.upper.pattern.entries(row);
            F.diagonal[row] = spread[row];
            if (!is_pivot(F.diagonal[row])) {
                refuse_pivot(name, "pivot", row, F.diagonal[row]);
            }
            inverses[row] = Value{1} / F.diagonal[row];
            for (std::size_t u = right.first; u < right.last; ++u) {
                upper[u] = times(spread[as_size(upper_cols[u])], inverses[row]);
            }
        }
        return F;
    }
};

} // namespace detail

/// The factors L U on A's own pattern, with no pivoting.
template <detail::field Value>
class incomplete_lu : public detail::prepared_solve<Value, detail::factor_engine<Value, detail::lu_method>> {
public:
    incomplete_lu() = default;

    /// Throws std::invalid_argument, with its row, for a pivot that is zero or not finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    incomplete_lu(const Policy& policy, const Matrix& A, const factor_options& options = {})
        : incomplete_lu::prepared_solve(policy.threads(), A, options) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit incomplete_lu(const Matrix& A, const factor_options& options = {})
        : incomplete_lu(serial<>{}, A, options) {}
};

/// Takes its types from its arguments.
template <matrix Matrix>
incomplete_lu(const Matrix&, const factor_options& = {}) -> incomplete_lu<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
incomplete_lu(const Policy&, const Matrix&, const factor_options& = {})
    -> incomplete_lu<detail::value_of<Matrix>>;

} // namespace quadsparse
