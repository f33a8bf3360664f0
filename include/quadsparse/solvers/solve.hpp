#pragma once

#include <quadsparse/solvers/choice/chooser.hpp>

namespace quadsparse {

/// Solves A x = b by an iteration or a factorisation, whichever takes less work. b and x are two vectors or
/// two dense views, and x holds the first guess. A failure to converge is reported, not thrown. Throws
/// std::invalid_argument if a size or an option is wrong, or x overlaps b or A.
template <execution_policy Policy, matrix Matrix, class B, class X>
    requires detail::solver_vectors<B, X> && detail::matrix_for<Matrix, detail::element_or_void<X>>
solve_report solve(const Policy& policy, const Matrix& A, const B& b, X&& x,
                   const solve_options& options = {}) {
    using Value = detail::element_or_void<X>;
    using Arch = typename Policy::arch_type;
    const dense_view<const Value> right = detail::as_columns(detail::as_dense<const Value>(b));
    const dense_view<Value> unknowns = detail::as_columns(detail::as_dense<Value>(x));
    detail::require_exact_arithmetic<Value>();
    detail::check_system("solve", A, right, unknowns, options);
    detail::linear_map<Value> packed;
    if constexpr (std::string_view(detail::format_name<Matrix>) == "qcsr") {
        packed = detail::map_of_matrix<Arch, Value>(policy.threads(), A);
    }
    solve_report report;
    detail::with_square_rows<Value>("solve", policy.threads(), A, [&](const detail::rows_view<Value>& rows) {
        const solver_options no_hints;
        report =
            detail::function_of<detail::chooser_job<Arch, Value>>()(policy.threads(), rows, packed, no_hints)
                ->solve(right, unknowns, options);
    });
    return report;
}

/// The same on one thread.
template <matrix Matrix, class B, class X>
    requires detail::solver_vectors<B, X> && detail::matrix_for<Matrix, detail::element_or_void<X>>
solve_report solve(const Matrix& A, const B& b, X&& x, const solve_options& options = {}) {
    return solve(serial<>{}, A, b, std::forward<X>(x), options);
}

} // namespace quadsparse
