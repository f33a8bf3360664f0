#pragma once

#include <quadsparse/solvers/factors.hpp>

namespace quadsparse {
namespace detail {

/// (D + L) D^-1 (D + U) is (I + L D^-1) D (I + D^-1 U).
struct gauss_seidel_method {
    static constexpr const char* name = "gauss_seidel";

    template <field Value>
    static ldu_factors<Value> factor(int threads, const rows_view<Value>& A) {
        ldu_factors<Value> F = split_matrix(threads, A);
        check_diagonal(name, F.diagonal);
        for_each_range(
            threads, F.diagonal.size(), work_before_row(A), [&](std::size_t first, std::size_t last) {
                for (std::size_t row = first; row < last; ++row) {
                    for (interval k = F.lower.pattern.entries(row); k.size() > 0; ++k.first) {
                        F.lower.values[k.first] /= F.diagonal[as_size(F.lower.pattern.columns[k.first])];
                    }
                    for (interval k = F.upper.pattern.entries(row); k.size() > 0; ++k.first) {
                        F.upper.values[k.first] /= F.diagonal[row];
                    }
                }
            });
        return F;
    }
};

} // namespace detail

/// One forward and one backward sweep, so it is symmetric where A is.
template <detail::field Value>
class gauss_seidel
    : public detail::prepared_solve<Value, detail::factor_engine<Value, detail::gauss_seidel_method>> {
public:
    gauss_seidel() = default;

    /// Throws std::invalid_argument, with its row, for a diagonal entry that is zero, missing or not finite.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    gauss_seidel(const Policy& policy, const Matrix& A, const factor_options& options = {})
        : gauss_seidel::prepared_solve(policy.threads(), A, options) {}

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit gauss_seidel(const Matrix& A, const factor_options& options = {})
        : gauss_seidel(serial<>{}, A, options) {}
};

/// Takes its types from its arguments.
template <matrix Matrix>
gauss_seidel(const Matrix&, const factor_options& = {}) -> gauss_seidel<detail::value_of<Matrix>>;
/// Takes its types from its arguments.
template <execution_policy Policy, matrix Matrix>
gauss_seidel(const Policy&, const Matrix&, const factor_options& = {})
    -> gauss_seidel<detail::value_of<Matrix>>;

} // namespace quadsparse
