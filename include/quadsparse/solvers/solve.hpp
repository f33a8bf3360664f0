#pragma once

#include <quadsparse/solvers/choice/chooser.hpp>
#include <quadsparse/system/solve_error.hpp>

namespace quadsparse {
namespace operations {

/// Solves A x = b by an iteration or a factorisation, whichever takes less work. b and x are two vectors or
/// two dense views, and x holds the first guess. A failure to converge is reported, not thrown. Throws
/// std::invalid_argument if a size or an option is wrong, or x overlaps b or A.
template <execution_policy Policy, detail::any_matrix Matrix, class B, class X>
    requires detail::solver_vectors<B, X> && detail::matrix_for<Matrix, detail::element_or_void<X>>
solve_report solve(const Policy& policy, const Matrix& A, const B& b, X&& x,
                   const solve_options& options = {}) {
    using Element = detail::element_or_void<X>;
    using Value = std::conditional_t<detail::complex_number<detail::value_of<Matrix>>, Element,
                                     detail::real_of<Element>>;
    using Arch = typename Policy::arch_type;
    detail::require_exact_arithmetic<Value>();
    detail::check_options("solve", options);
    detail::check_square("solve", A);
    detail::check_apart("solve", "x", detail::as_dense<Element>(x), A);
    detail::linear_map<Value> packed;
    if constexpr (std::string_view(detail::format_name<Matrix>) == "qcsr") {
        packed = detail::map_of_matrix<Arch, Value>(policy.threads(), A);
    }
    solve_report report;
    const auto solve_columns = [&](dense_view<const Value> right, dense_view<Value> unknowns) {
        detail::with_rows<Value>("solve", policy.threads(), A, [&](const detail::rows_view<Value>& rows) {
            const solver_options no_hints;
            report = detail::function_of<detail::chooser_job<Arch, Value>>()(policy.threads(), rows, packed,
                                                                             nullptr, no_hints)
                         ->solve(right, unknowns, options);
        });
    };
    detail::with_columns<Value>("solve", detail::as_size(A.rows()), b, x, /*may_be_same=*/false,
                                solve_columns);
    return report;
}

/// The same on one thread.
template <detail::any_matrix Matrix, class B, class X>
    requires detail::solver_vectors<B, X> && detail::matrix_for<Matrix, detail::element_or_void<X>>
solve_report solve(const Matrix& A, const B& b, X&& x, const solve_options& options = {}) {
    return operations::solve(serial<>{}, A, b, std::forward<X>(x), options);
}

} // namespace operations

namespace by_name {

/// Returns x, in the type that multiply(A, b) would. Throws solve_error unless it converges.
template <execution_policy Policy, detail::any_matrix Matrix,
          detail::argument_for<Matrix> B = std::initializer_list<double>>
[[nodiscard]] auto solve(const Policy& policy, const Matrix& A, const B& b,
                         const solve_options& options = {}) {
    return detail::converged_solution<detail::solution_element<B, detail::value_of<Matrix>>>(
        b, detail::as_size(A.cols()),
        [&](auto right, auto x) { return operations::solve(policy, A, right, x, options); });
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::argument_for<Matrix> B = std::initializer_list<double>>
[[nodiscard]] auto solve(const Matrix& A, const B& b, const solve_options& options = {}) {
    return by_name::solve(serial<>{}, A, b, options);
}

QUADSPARSE_NAME_MISTAKES(solve, detail::solve_misuse, solve_options);

} // namespace by_name
} // namespace quadsparse
