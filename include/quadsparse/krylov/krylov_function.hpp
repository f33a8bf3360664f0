#pragma once

// From a caller's matrix, vectors and preconditioner to a linear_system.

#include <quadsparse/krylov/error_bound.hpp>
#include <quadsparse/system/engine.hpp>
#include <quadsparse/system/exact_arithmetic.hpp>
#include <quadsparse/system/print_report.hpp>

namespace quadsparse {

template <detail::field Value>
class jacobi;

} // namespace quadsparse

namespace quadsparse::detail {

struct no_preconditioner {};

template <class B, class X>
concept solver_vectors = field<element_or_void<X>> && dense_pair<B, X, element_or_void<X>>;

/// A matrix, or a function A(x, y) that sets y = A x, on spans.
template <class Operator, class Value>
concept linear_operator = matrix_for<Operator, Value> ||
                          requires(Operator& A, std::span<const Value>& x, std::span<Value>& y) { A(x, y); };

template <class Preconditioner, class Value>
concept preconditioner_for =
    std::same_as<Preconditioner, no_preconditioner> ||
    requires(Preconditioner& M, std::span<const Value>& r, std::span<Value>& z) { M.apply(r, z); };

template <class Operator>
inline constexpr const char* format_name = "custom";
template <csr_like Csr>
inline constexpr const char* format_name<Csr> = "csr";
template <number Value, integer Index>
inline constexpr const char* format_name<coo_matrix<Value, Index>> = "coo";
template <number Value, integer Index>
inline constexpr const char* format_name<qcsr_matrix<Value, Index>> = "qcsr";
template <any_matrix Matrix, bool Conjugate>
inline constexpr const char* format_name<transposed_view<Matrix, Conjugate>> = format_name<Matrix>;

template <class Engine>
const char* preconditioner_name(const engine_shell<Engine>* /*M*/) {
    return Engine::name;
}
template <class Engine>
class factor_shell;
template <class Engine>
const char* preconditioner_name(const factor_shell<Engine>* /*M*/) {
    return Engine::name;
}
inline const char* preconditioner_name(const no_preconditioner* /*M*/) {
    return "none";
}
inline const char* preconditioner_name(const void* /*M*/) {
    return "custom";
}

template <class Matrix>
inline constexpr bool may_repeat_places =
    !is_transposed_csr_matrix<Matrix> && std::string_view(format_name<Matrix>) != "qcsr";

/// For an operator with no entries, one product tells how large it is.
template <field Value>
row_sizes<real_of<Value>> sizes_of_function(int threads, const linear_map<Value>& multiply) {
    using real = real_of<Value>;
    const std::size_t rows = multiply.rows;
    buffer<Value> x(rows);
    buffer<Value> y(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        x[i] = pseudo_random<real>(i);
    }
    multiply(x.data(), y.data());
    vector_passes<default_arch, Value> passes(threads, rows);
    row_sizes<real> sizes(buffer<real>(1, passes.norm(y.data()) / passes.norm(x.data())));
    sizes.inverses.clear();
    return sizes;
}

/// What a solve reads from the entries of a matrix, which it borrows.
template <any_matrix Matrix, field Value>
struct entry_passes_job
    : job<iteration_unit, precompiled_for<Matrix> && std::same_as<Value, value_of<Matrix>>> {
    static entry_passes<Value> run(int threads, const Matrix& A, row_sizes<real_of<Value>>& sizes) {
        if constexpr (may_repeat_places<Matrix>) {
            sizes = with_sorted_rows(parallel(threads), A, [&](const auto& sorted) {
                return row_sizes_of<Value>(threads, sorted);
            });
        } else {
            sizes = row_sizes_of<Value>(threads, A);
        }
        return entry_passes_of<Value>(A);
    }
};

/// Runs a method on each column. `sizes` are the system's, and are found here if it has no entries.
template <field Value>
struct krylov_columns_job : job<iteration_unit, precompiled_for<Value>> {
    static solve_report run(const linear_system<Value>& system, row_sizes<real_of<Value>>& sizes,
                            krylov_run<Value> method, dense_view<const Value> B, dense_view<Value> X,
                            const solve_options& options) {
        const bool has_entries = system.entries.source != nullptr;
        if (!has_entries) {
            sizes = sizes_of_function(system.threads, system.multiply);
        }
        double amplification = 0;
        return solve_columns<Value>(B, X, [&](const Value* column, Value* result) -> solve_report {
            measured_report own = method(system, options, column, result);
            if (has_entries && own.converged && !options.tolerance.is_given()) {
                error_bound<Value>(system, method, column, result, own).improve(options, amplification);
            }
            return own;
        });
    }
};

template <class Operator, field Value>
void check_system(const char* caller, [[maybe_unused]] const Operator& A, dense_view<const Value> B,
                  dense_view<Value> X, const solve_options& options) {
    check_options(caller, options);
    if constexpr (any_matrix<Operator>) {
        check_square(caller, A);
        check_columns(caller, as_size(A.rows()), B, X, /*may_be_same=*/false);
        check_apart(caller, "x", X, A);
    } else {
        check_columns(caller, B.rows(), B, X, /*may_be_same=*/false);
    }
}

/// The calls of one Krylov method. A is a matrix or a function A(x, y) on spans. b and x are two vectors or
/// two dense views, and x holds the first guess. M is anything with apply(r, z) on spans. Each throws
/// std::invalid_argument if a size or an option is wrong, or x overlaps b or A.
template <template <class, class> class Method>
struct krylov_function {
    template <execution_policy Policy, class Operator, class B, class X, class Preconditioner,
              class Value = element_or_void<X>>
        requires solver_vectors<B, X> && linear_operator<Operator, Value> &&
                 preconditioner_for<Preconditioner, Value> && (!foreign_matrix<Operator>)
    solve_report operator()(const Policy& policy, Operator&& A, const B& b, X&& x, Preconditioner&& M,
                            const solve_options& options = {}) const {
        using Arch = typename Policy::arch_type;
        const dense_view<const Value> right = as_columns(as_dense<const Value>(b));
        const dense_view<Value> unknowns = as_columns(as_dense<Value>(x));
        require_exact_arithmetic<Value>();
        check_system(Method<baseline_of<Arch>, Value>::name, A, right, unknowns, options);
        const auto multiply = [&](const Value* from, Value* to) {
            if constexpr (any_matrix<Operator>) {
                multiply_arrays<Arch>(policy.threads(), A, from, to);
            } else {
                std::span in(from, right.rows());
                std::span out(to, right.rows());
                A(in, out);
            }
        };
        const auto precondition = [&](const Value* from, Value* to) {
            [[maybe_unused]] std::span r(from, right.rows());
            [[maybe_unused]] std::span z(to, right.rows());
            if constexpr (requires { M.apply(policy, r, z); }) {
                M.apply(policy, r, z);
            } else if constexpr (requires { M.apply(r, z); }) {
                M.apply(r, z);
            }
        };
        const linear_map<Value> map = map_of_function<Value>(right.rows(), right.rows(), multiply);
        row_sizes<real_of<Value>> sizes;
        linear_system<Value> system{policy.threads(), map, sizes};
        if constexpr (any_matrix<Operator>) {
            system.entries = function_of<entry_passes_job<std::remove_cvref_t<Operator>, Value>>()(
                policy.threads(), A, sizes);
        }
        if constexpr (!std::same_as<Preconditioner, no_preconditioner>) {
            system.precondition = map_of_function<Value>(right.rows(), right.rows(), precondition);
        }
        if constexpr (std::same_as<std::remove_cvref_t<Preconditioner>, jacobi<Value>>) {
            // A wrong size is left for apply() to report.
            system.inverse_diagonal =
                as_size(M.rows()) == right.rows() ? engine_access::engine(M).inverses.data() : nullptr;
        }
        const krylov_run<Value> method = function_of<krylov_job<Method, baseline_of<Arch>, Value>>();
        solve_report report =
            function_of<krylov_columns_job<Value>>()(system, sizes, method, right, unknowns, options);
        report.preconditioner = preconditioner_name(std::addressof(M));
        report.format = format_name<std::remove_cvref_t<Operator>>;
        return report;
    }

    /// Another library's matrix is brought into rows once, and not for each product.
    template <execution_policy Policy, foreign_matrix Matrix, class B, class X, class Preconditioner,
              class Value = element_or_void<X>>
        requires solver_vectors<B, X> && matrix_for<Matrix, Value> &&
                 preconditioner_for<Preconditioner, Value>
    solve_report operator()(const Policy& policy, const Matrix& A, const B& b, X&& x, Preconditioner&& M,
                            const solve_options& options = {}) const {
        return with_sorted_rows(policy, A, [&](const auto& rows) {
            return (*this)(policy, rows, b, std::forward<X>(x), M, options);
        });
    }

    template <execution_policy Policy, class Operator, class B, class X>
        requires solver_vectors<B, X> && linear_operator<Operator, element_or_void<X>>
    solve_report operator()(const Policy& policy, Operator&& A, const B& b, X&& x,
                            const solve_options& options = {}) const {
        return (*this)(policy, A, b, std::forward<X>(x), no_preconditioner{}, options);
    }

    template <class Operator, class B, class X, class Preconditioner>
        requires solver_vectors<B, X> && linear_operator<Operator, element_or_void<X>> &&
                 preconditioner_for<Preconditioner, element_or_void<X>>
    solve_report operator()(Operator&& A, const B& b, X&& x, Preconditioner&& M,
                            const solve_options& options = {}) const {
        return (*this)(serial<>{}, A, b, std::forward<X>(x), M, options);
    }

    template <class Operator, class B, class X>
        requires solver_vectors<B, X> && linear_operator<Operator, element_or_void<X>>
    solve_report operator()(Operator&& A, const B& b, X&& x, const solve_options& options = {}) const {
        return (*this)(serial<>{}, A, b, std::forward<X>(x), no_preconditioner{}, options);
    }

    QUADSPARSE_NAME_MISTAKES(operator(), krylov_misuse, solve_options, const);
};

} // namespace quadsparse::detail
