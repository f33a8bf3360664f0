#pragma once

#include <quadsparse/solvers/bicgstab.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/gauss_seidel.hpp>
#include <quadsparse/solvers/gmres.hpp>
#include <quadsparse/solvers/incomplete_cholesky.hpp>
#include <quadsparse/solvers/incomplete_lu.hpp>
#include <quadsparse/solvers/matrix_kind.hpp>
#include <quadsparse/solvers/multigrid.hpp>

namespace quadsparse {
namespace detail {

/// An unknown that nothing uses leaves a row of zeros. With a diagonal entry there, of the sign of the
/// others, a preconditioner works as it would without that row.
template <field Value>
rows_draft<Value> with_empty_rows_filled(const rows_view<Value>& A, const row_sizes<real_of<Value>>& sizes) {
    const buffer<Value> diagonal = diagonal_of(1, A);
    const bool negative = std::ranges::any_of(diagonal, [](Value entry) { return std::real(entry) < 0; });
    rows_draft<Value> filled;
    filled.offsets.push_back(0);
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        if (sizes.inverses[row] > 0) {
            filled.columns.append(A.row(row).columns);
            filled.values.append(A.row(row).values);
        } else {
            filled.columns.push_back(static_cast<std::int32_t>(row));
            filled.values.push_back(negative ? -sizes.most : sizes.most);
        }
        end_row(filled);
    }
    return filled;
}

/// Tries methods in turn, each from the best x so far. The manual states the rules.
template <architecture Arch, field Value>
class automatic_solve {
public:
    /// `given` multiplies by the caller's own QCSR matrix, and is otherwise empty.
    automatic_solve(int threads, const rows_view<Value>& A, column_action<Value> given,
                    dense_view<const Value> B, dense_view<Value> X, const solve_options& options)
        : threads_(threads), A_(A), set_up_from_(A), sizes_(row_sizes_of<Value>(threads, A)), given_(given),
          B_(B), X_(X), options_(options) {}

    solve_report run() {
        // No step, and so no set-up, where x is already right, b is zero, or something is not finite.
        if (attempt<gmres_method>({}, "none", 0) ||
            (report_.reason == solve_reason::not_finite && B_.cols() == 1)) {
            return report_;
        }
        rows_draft<Value> filled;
        if (std::ranges::count(sizes_.inverses, 0) > 0) {
            filled = with_empty_rows_filled(A_, sizes_);
            set_up_from_ = view_of_draft(filled, as_size(A_.cols()));
        }
        const matrix_kind kind = classify(threads_, set_up_from_);
        const bool ended = kind.may_be_definite ? try_definite(kind) || try_general({}) : try_general(kind);
        if (!ended && !kind.full_diagonal && report_.reason != solve_reason::singular &&
            report_.reason != solve_reason::not_finite) {
            report_.reason = solve_reason::zero_diagonal;
        }
        return report_;
    }

private:
    static constexpr std::int64_t unlimited = INT32_MAX;
    /// The steps that a first choice gets, where a wrong one may converge slowly and not fail.
    static constexpr std::int64_t trial = 50;
    /// Below these sizes, an incomplete factor ends before multigrid's set-up has paid.
    static constexpr std::int64_t min_multigrid_rows = 10'000;
    static constexpr std::int64_t min_block_multigrid_rows = 50'000;

    [[nodiscard]] bool is_diffusion(const matrix_kind& kind) const {
        return A_.rows() >= min_multigrid_rows && kind.balanced >= 0.25 && kind.weight <= 1.5 * kind.pull;
    }

    bool try_definite(const matrix_kind& kind) {
        const bool elastic = !is_diffusion(kind) && kind.block_size > 1 && kind.balanced >= 0.25 &&
                             A_.rows() >= min_block_multigrid_rows;
        if ((is_diffusion(kind) || elastic) &&
            with<multigrid_engine<Value>, conjugate_gradients_method>(
                4 * trial, multigrid_options{.block_size = elastic ? kind.block_size : 1})) {
            return true;
        }
        return kind.negative ? with<factor_engine<Value, gauss_seidel_method>, conjugate_gradients_method>(
                                   unlimited, factor_options{})
                             : with<factor_engine<Value, cholesky_method>, conjugate_gradients_method>(
                                   unlimited, factor_options{});
    }

    bool try_general(const matrix_kind& kind) {
        return (is_diffusion(kind) &&
                with<multigrid_engine<Value>, bicgstab_method>(trial, multigrid_options{})) ||
               (kind.weight > 0 && kind.weight <= 0.75 &&
                with<jacobi_engine<Value>, bicgstab_method>(trial)) ||
               with<factor_engine<Value, lu_method>, bicgstab_method, gmres_method>(unlimited,
                                                                                    factor_options{}) ||
               with<jacobi_engine<Value>, bicgstab_method>(unlimited) ||
               attempt<bicgstab_method>({}, "none", unlimited) ||
               attempt<gmres_method>({}, "none", unlimited);
    }

    /// Builds a preconditioner if A allows it, and tries the methods. Returns whether the solve has ended.
    template <class Engine, template <class, class> class... Methods, class... Options>
    bool with(std::int64_t steps, const Options&... options) {
        Engine M;
        try {
            M = Engine(threads_, set_up_from_, options...);
        } catch (const std::invalid_argument&) {
            return false;
        }
        const auto precondition = [&](const Value* r, Value* z) { M.template run<Arch>(threads_, r, z); };
        return (attempt<Methods>(precondition, Engine::name, steps) || ...);
    }

    template <template <class, class> class Method>
    bool attempt(column_action<Value> precondition, const char* name, std::int64_t steps) {
        // A small system is solved without a restart.
        constexpr std::int64_t small = 200;
        const std::int64_t before = report_.steps;
        const solve_options options{
            options_.tolerance, std::min(steps, options_.max_steps - before),
            A_.rows() <= small ? small : +options_.restart, [&](int step, double residual) {
                convert_if_it_pays(step, residual);
                return !options_.progress || options_.progress(static_cast<int>(before) + step, residual);
            }};
        const auto multiply = [&](const Value* x, Value* y) {
            ++products_;
            given_         ? given_(x, y)
            : Q_.nnz() > 0 ? multiply_arrays<Arch>(threads_, Q_, x, y)
                           : multiply_arrays<Arch>(threads_, A_, x, y);
        };
        const entry_passes<Value, rows_view<Value>> passes{threads_, A_};
        linear_system<Value> system = passes.system(B_.rows(), multiply, sizes_);
        system.precondition = precondition;
        report_ = solve_columns<Value>(B_, X_, [&](const Value* b, Value* x) {
            products_ = 0;
            return iterate<Method, baseline_of<Arch>, Value>(system, options, b, x);
        });
        report_.steps += static_cast<int>(before);
        report_.preconditioner = name;
        report_.format = given_ || Q_.nnz() > 0 ? "qcsr" : "csr";
        const bool definite = report_.method == conjugate_gradients_method<baseline_of<Arch>, Value>::name;
        const bool at_rounding = report_.backward_error <= 16 * few_roundings<Value>;
        return report_.converged || report_.reason == solve_reason::stopped ||
               (report_.reason == solve_reason::step_limit && report_.steps >= options_.max_steps) ||
               (report_.reason == solve_reason::stagnation && at_rounding) ||
               (report_.reason == solve_reason::singular && definite);
    }

    /// Foresees the products that are left from the pace so far.
    void convert_if_it_pays(int step, double residual) {
        constexpr int first_look = 4;
        constexpr double paying_products = 20;
        if (step == 1) {
            first_residual_ = residual;
        }
        if (step >= first_look && !given_ && Q_.nnz() == 0 &&
            static_cast<double>(products_ * B_.cols()) * std::log(residual / options_.tolerance) >=
                paying_products * std::log(first_residual_ / residual)) {
            Q_ = builder_for(A_)(threads_, A_, {});
        }
    }

    int threads_;
    rows_view<Value> A_;
    /// What the preconditioners see of A.
    rows_view<Value> set_up_from_;
    row_sizes<real_of<Value>> sizes_;
    column_action<Value> given_;
    dense_view<const Value> B_;
    dense_view<Value> X_;
    const solve_options& options_;
    qcsr_matrix<Value> Q_;
    std::size_t products_ = 0;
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
    constexpr bool is_packed = std::string_view(detail::format_name<Matrix>) == "qcsr";
    const auto multiply = [&]([[maybe_unused]] const Value* from, [[maybe_unused]] Value* to) {
        if constexpr (is_packed) {
            detail::multiply_arrays<Arch>(policy.threads(), A, from, to);
        }
    };
    solve_report report;
    detail::with_square_rows<Value>("solve", policy.threads(), A, [&](const detail::rows_view<Value>& rows) {
        report = detail::automatic_solve<Arch, Value>(policy.threads(), rows,
                                                      is_packed ? multiply : detail::column_action<Value>(),
                                                      right, unknowns, options)
                     .run();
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
