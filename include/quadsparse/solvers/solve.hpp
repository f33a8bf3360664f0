#pragma once

#include <quadsparse/solvers/bicgstab.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/gmres.hpp>
#include <quadsparse/solvers/owned_system.hpp>

namespace quadsparse {
namespace detail {

/// Runs the attempts in turn, each from the best x so far.
template <architecture Arch, field Value>
class automatic_solve {
public:
    static constexpr bool is_precompiled = precompiled_value<Value> && std::same_as<Arch, default_arch>;

    static solve_report run(int threads, const rows_view<Value>& A, const linear_map<Value>& packed,
                            dense_view<const Value> B, dense_view<Value> X, const solve_options& options) {
        owned_system<Arch, Value> owned(threads, A, packed);
        return automatic_solve(owned, B, X, options).run_all();
    }

private:
    automatic_solve(owned_system<Arch, Value>& owned, dense_view<const Value> B, dense_view<Value> X,
                    const solve_options& options)
        : owned_(owned), B_(B), X_(X), options_(options) {}

    solve_report run_all() {
        // No step, and so no set-up, where x is already right, b is zero, or something is not finite.
        if (ends_with({method_choice::gmres, preconditioner_choice::none, 0}) ||
            (report_.reason == solve_reason::not_finite && B_.cols() == 1)) {
            return report_;
        }
        const matrix_kind kind = owned_.classify();
        for (const attempt& next : attempts_for(kind, B_.rows())) {
            if (owned_.prepare(next) && ends_with(next)) {
                return report_;
            }
        }
        if (!kind.full_diagonal && report_.reason != solve_reason::singular &&
            report_.reason != solve_reason::not_finite) {
            report_.reason = solve_reason::zero_diagonal;
        }
        return report_;
    }

    template <template <class, class> class Method>
    static auto method() {
        return function_of<krylov_job<Method, baseline_of<Arch>, Value>>();
    }

    /// Runs an attempt, and returns whether the solve has ended.
    QUADSPARSE_NOINLINE bool ends_with(const attempt& next) {
        // A small system is solved without a restart.
        constexpr std::size_t small = 200;
        const bool definite = next.method == method_choice::conjugate_gradients;
        const bool two_products = next.method == method_choice::bicgstab;
        const auto iterate = definite       ? method<conjugate_gradients_method>()
                             : two_products ? method<bicgstab_method>()
                                            : method<gmres_method>();
        const int before = report_.steps;
        const solve_options options{
            options_.tolerance, std::min(next.max_steps, options_.max_steps - before),
            B_.rows() <= small ? std::int64_t{small} : +options_.restart, [&](int step, double residual) {
                pack_if_it_pays(step, two_products ? 2 : 1, residual);
                return !options_.progress || options_.progress(before + step, residual);
            }};
        report_ = solve_columns<Value>(
            B_, X_, [&](const Value* b, Value* x) { return iterate(owned_.system(), options, b, x); });
        report_.steps += before;
        report_.preconditioner = owned_.preconditioner_name();
        report_.format = owned_.is_packed() ? "qcsr" : "csr";
        const bool at_rounding = report_.backward_error <= 16 * few_roundings<Value>;
        return report_.converged || report_.reason == solve_reason::stopped ||
               (report_.reason == solve_reason::step_limit && report_.steps >= options_.max_steps) ||
               (report_.reason == solve_reason::stagnation && at_rounding) ||
               (report_.reason == solve_reason::singular && definite);
    }

    /// Foresees the products that are left from the pace so far.
    void pack_if_it_pays(int step, int products_a_step, double residual) {
        constexpr int first_look = 4;
        constexpr double paying_products = 20;
        if (step == 1) {
            first_residual_ = residual;
        }
        const double products = static_cast<double>(B_.cols()) * step * products_a_step;
        if (step >= first_look && !owned_.is_packed() &&
            products * std::log(residual / options_.tolerance) >=
                paying_products * std::log(first_residual_ / residual)) {
            owned_.pack();
        }
    }

    owned_system<Arch, Value>& owned_;
    dense_view<const Value> B_;
    dense_view<Value> X_;
    const solve_options& options_;
    double first_residual_ = 1;
    solve_report report_;
};

} // namespace detail

/// Solves A x = b with a method, a preconditioner and a format that follow from A, and with others if those
/// fail. b and x are two vectors or two dense views, and x holds the first guess. A failure to converge is
/// reported, not thrown. Throws std::invalid_argument if a size or an option is wrong, or x overlaps b or A.
template <execution_policy Policy, matrix Matrix, class B, class X>
    requires detail::solver_vectors<B, X> && detail::matrix_for<Matrix, detail::element_or_void<X>>
solve_report solve(const Policy& policy, const Matrix& A, const B& b, X&& x,
                   const solve_options& options = {}) {
    using Value = detail::element_or_void<X>;
    using Arch = typename Policy::arch_type;
    const dense_view<const Value> right = detail::as_columns(detail::as_dense<const Value>(b));
    const dense_view<Value> unknowns = detail::as_columns(detail::as_dense<Value>(x));
    detail::check_system("solve", A, right, unknowns, options);
    detail::linear_map<Value> packed;
    if constexpr (std::string_view(detail::format_name<Matrix>) == "qcsr") {
        packed = detail::map_of_matrix<Arch, Value>(policy.threads(), A);
    }
    solve_report report;
    detail::with_square_rows<Value>("solve", policy.threads(), A, [&](const detail::rows_view<Value>& rows) {
        report = detail::function_of<detail::automatic_solve<Arch, Value>>()(policy.threads(), rows, packed,
                                                                             right, unknowns, options);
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
