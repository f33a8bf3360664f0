#pragma once

#include <quadsparse/dense/norm_estimate.hpp>
#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/factor/analysis/options.hpp>
#include <quadsparse/factor/factor_error.hpp>
#include <quadsparse/system/engine.hpp>
#include <quadsparse/system/exact_arithmetic.hpp>
#include <quadsparse/system/solve_error.hpp>

namespace quadsparse::detail {

template <class Engine, field Value = typename Engine::value_type>
struct analysis_job : job<factor_unit, precompiled_for<Value>> {
    static void run(Engine& engine, int threads, const rows_view<Value>& A, const direct_options& options) {
        engine.analyse(threads, A, options);
    }
};

template <class Engine, field Value = typename Engine::value_type>
struct factor_job : job<factor_unit, precompiled_for<Value>> {
    static status run(Engine& engine, int threads, const typename Engine::kernels_type& kernels,
                      const rows_view<Value>& A, const direct_options& options) {
        return engine.take_values(threads, kernels, A, options);
    }
};

template <class Engine, field Value = typename Engine::value_type>
struct substitution_job : job<factor_unit, precompiled_for<Value>> {
    static status run(const Engine& engine, int threads, const typename Engine::kernels_type& kernels,
                      dense_view<const Value> B, dense_view<Value> X, bool adjoint) {
        return engine.solve(threads, kernels, B, X, adjoint);
    }
};

/// The public interface of a direct solver's engine. Without a policy, a call uses the threads and the
/// instruction set that it was built with.
template <class Engine>
class factor_shell {
public:
    using value_type = typename Engine::value_type;

    factor_shell() = default;

    /// Throws factor_error where A's values cannot be factored, std::invalid_argument for a wrong size or
    /// option, and a std::bad_alloc that tells the bytes where the factor cannot fit.
    template <execution_policy Policy, matrix_for<value_type> Matrix>
    factor_shell(const Policy& policy, const Matrix& A, const direct_options& options = {}) {
        raise(start(policy, A, options, /*factors=*/true));
    }

    /// The same on one thread.
    template <matrix_for<value_type> Matrix>
    explicit factor_shell(const Matrix& A, const direct_options& options = {})
        : factor_shell(serial<>{}, A, options) {}

    /// Names the mistake of a value type that is too narrow.
    template <any_matrix Matrix, class Mistake = matrix_unlike_solver>
        requires(!matrix_for<Matrix, value_type>)
    explicit factor_shell(const Matrix& A, const direct_options& options = {})
        QUADSPARSE_DELETED(QUADSPARSE_MATRIX_UNLIKE_SOLVER);

    [[nodiscard]] std::int64_t rows() const noexcept { return static_cast<std::int64_t>(own_.engine.rows()); }
    /// The entries of the factor, without the zeros that a Cholesky factor stores for speed.
    [[nodiscard]] std::int64_t nnz() const noexcept { return rows() == 0 ? 0 : own_.engine.entries(); }
    /// The memory that it holds, without the working vectors.
    [[nodiscard]] std::size_t bytes() const noexcept { return own_.engine.bytes(); }
    /// The rows in the order of their elimination.
    [[nodiscard]] std::vector<std::int32_t> order() const {
        return {own_.engine.order().begin(), own_.engine.order().end()};
    }

    /// Solves A x = b, for two vectors or two dense views, which may be complex where A is real. x may be b.
    /// Many threads may call it at once. Throws factor_error if b is not finite, or no backward stable x is
    /// found.
    template <execution_policy Policy, class B, class X>
        requires columns_for<B, X, value_type>
    void solve(const Policy& policy, const B& b, X&& x) const {
        solve_with(means_of(policy), b, x);
    }

    template <class B, class X>
        requires columns_for<B, X, value_type>
    void solve(const B& b, X&& x) const {
        solve_with(own_.built_with, b, x);
    }

    /// Returns x, as qs::solve(A, b) does. Like that, it throws solve_error in place of factor_error.
    template <execution_policy Policy, right_side_for<value_type> B>
    [[nodiscard]] auto solve(const Policy& policy, const B& b) const {
        return solution_with(means_of(policy), b);
    }

    template <right_side_for<value_type> B>
    [[nodiscard]] auto solve(const B& b) const {
        return solution_with(own_.built_with, b);
    }

    /// Names the mistake in a call that is nearly right.
    template <class... Arguments>
    member_misuse<value_type, Arguments...> solve(Arguments&&... arguments) const;

    /// The same as solve(), so that a factor is a preconditioner. It passes NaN on, for the method to report.
    template <execution_policy Policy, class R, class Z>
        requires columns_for<R, Z, value_type>
    void apply(const Policy& policy, const R& r, Z&& z) const {
        apply_with(means_of(policy), r, z);
    }

    template <class R, class Z>
        requires columns_for<R, Z, value_type>
    void apply(const R& r, Z&& z) const {
        apply_with(own_.built_with, r, z);
    }

    /// Factors a matrix with the same pattern, on the same analysis. After a factor_error the analysis stays,
    /// and there is no factor until an update succeeds.
    template <execution_policy Policy, matrix_for<value_type> Matrix>
    void update_values(const Policy& policy, const Matrix& A, const direct_options& options = {}) {
        raise(update(means_of(policy), A, options));
    }

    template <matrix_for<value_type> Matrix>
    void update_values(const Matrix& A, const direct_options& options = {}) {
        raise(update(own_.built_with, A, options));
    }

    /// The same, but returns false in place of a factor_error.
    template <execution_policy Policy, matrix_for<value_type> Matrix>
    [[nodiscard]] bool try_update_values(const Policy& policy, const Matrix& A,
                                         const direct_options& options = {}) {
        return update(means_of(policy), A, options).ok();
    }

    template <matrix_for<value_type> Matrix>
    [[nodiscard]] bool try_update_values(const Matrix& A, const direct_options& options = {}) {
        return update(own_.built_with, A, options).ok();
    }

    /// The logarithm of the determinant's absolute value.
    [[nodiscard]] double log_determinant() const { return factored().determinant().log; }
    /// The determinant over its absolute value, or 0.
    [[nodiscard]] value_type determinant_sign() const { return factored().determinant().sign; }

    /// An estimate from below of the condition number in the one-norm, from a few solves. It is mostly within
    /// a factor of 3.
    [[nodiscard]] double condition() const {
        const auto inverse = [&](bool adjoint) {
            return [this, adjoint](value_type* x) {
                const dense_view<value_type> own(x, own_.engine.rows(), 1, col_major);
                solve_with(own_.built_with, own, own, adjoint);
            };
        };
        return rows() == 0 ? 0
               : determinant_sign() == value_type{}
                   ? HUGE_VAL
                   : factored().norm() *
                         estimate_one_norm<value_type>(own_.engine.rows(), inverse(false), inverse(true));
    }

protected:
    /// Throws the last update's error, if it failed.
    [[nodiscard]] const Engine& factored() const {
        if (!own_.last.ok()) {
            throw factor_error(join(Engine::name, ": there is no factor, since ", own_.last.message()),
                               static_cast<std::int64_t>(own_.last.row));
        }
        return own_.engine;
    }

    struct means {
        int threads = 1;
        typename Engine::kernels_type kernels = {};
    };

    template <execution_policy Policy>
    static means means_of(const Policy& policy) {
        return {policy.threads(),
                dense_kernels_for<Engine::template kernels_job, typename Policy::arch_type, value_type>()};
    }

    [[nodiscard]] const means& built_with() const { return own_.built_with; }

    template <class B, class X>
    void solve_with(const means& with, const B& b, X& x, bool adjoint = false) const {
        with_columns<value_type>(
            Engine::name, own_.engine.rows(), b, x, /*may_be_same=*/true,
            [&](dense_view<const value_type> right, dense_view<value_type> unknowns) {
                if (const std::size_t row = first_row_not_finite(right); row < right.rows()) {
                    raise({"row ", row, " of the right-hand side holds NaN or infinity"});
                }
                substitute(with, right, unknowns, adjoint);
            });
    }

private:
    friend struct factor_access;

    template <class R, class Z>
    void apply_with(const means& with, const R& r, Z& z) const {
        with_columns<value_type>(Engine::name, own_.engine.rows(), r, z, /*may_be_same=*/true,
                                 [&](dense_view<const value_type> right, dense_view<value_type> result) {
                                     substitute(with, right, result, /*adjoint=*/false);
                                 });
    }

    void substitute(const means& with, dense_view<const value_type> B, dense_view<value_type> X,
                    bool adjoint) const {
        if (rows() > 0) {
            raise(function_of<substitution_job<Engine>>()(factored(), with.threads, with.kernels, B, X,
                                                          adjoint));
        }
    }

    template <class B>
    [[nodiscard]] auto solution_with(const means& with, const B& b) const {
        return returned<result_element<B, value_type>>(b, own_.engine.rows(), [&](auto right, auto x) {
            try {
                solve_with(with, right, x);
            } catch (const factor_error& error) {
                const bool is_finite = first_row_not_finite(as_columns(right)) == own_.engine.rows();
                constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
                throw solve_error(error.what(),
                                  {false, 0, unknown,
                                   is_finite ? solve_reason::singular : solve_reason::not_finite,
                                   Engine::name, "none", "csr", unknown});
            }
        });
    }

    static void raise(const status& result) {
        if (!result.ok()) {
            throw factor_error(join(Engine::name, ": ", result.message()),
                               static_cast<std::int64_t>(result.row));
        }
    }

    /// For a new object.
    template <execution_policy Policy, any_matrix Matrix>
    status start(const Policy& policy, const Matrix& A, const direct_options& options, bool factors) {
        require_exact_arithmetic<value_type>();
        own_.built_with = means_of(policy);
        own_.last = unfinished;
        with_square_rows<value_type>(
            Engine::name, policy.threads(), A, [&](const rows_view<value_type>& given) {
                function_of<analysis_job<Engine>>()(own_.engine, policy.threads(), given, options);
                if (factors) {
                    factor(own_.built_with, given, options);
                }
            });
        return own_.last;
    }

    template <any_matrix Matrix>
    status update(means with, const Matrix& A, const direct_options& options) {
        check_same_size(A, rows(), rows());
        with_square_rows<value_type>(Engine::name, with.threads, A, [&](const rows_view<value_type>& given) {
            if (const std::size_t row = own_.engine.given().first_differing_row(with.threads, given);
                row < own_.engine.rows()) {
                fail<std::invalid_argument>("update_values: the pattern differs in row ", row);
            }
            if (!options.order.rows.empty() && own_.last.before != unfinished.before &&
                !std::ranges::equal(options.order.rows, own_.engine.order())) {
                fail<std::invalid_argument>("update_values: another order needs a new factorisation");
            }
            factor(with, given, options);
        });
        return own_.last;
    }

    void factor(means with, const rows_view<value_type>& A, const direct_options& options) {
        if (!std::isfinite(options.shift)) {
            fail<std::invalid_argument>(Engine::name, ": the shift is not finite");
        }
        if (options.symmetry == matrix_symmetry::skew_symmetric) {
            fail<std::invalid_argument>(Engine::name, ": the symmetry may be symmetric or hermitian; for a "
                                                      "skew-symmetric matrix, give both triangles to lu");
        }
        own_.last = unfinished;
        own_.last = rows() == 0 ? status{}
                                : function_of<factor_job<Engine>>()(own_.engine, with.threads, with.kernels,
                                                                    A, options);
    }

    static constexpr status unfinished{"no values have been factored from row ", 0, " on"};

    struct members {
        Engine engine;
        means built_with;
        status last;
    };

    all_or_nothing<members> own_;
};

/// For an adapter whose caller gives the pattern first.
struct factor_access {
    template <class Factor, execution_policy Policy, any_matrix Matrix>
    static Factor analysed(const Policy& policy, const Matrix& A, const direct_options& options) {
        Factor F;
        static_cast<void>(F.start(policy, A, options, /*factors=*/false));
        return F;
    }

    template <class Engine>
    static const Engine& engine(const factor_shell<Engine>& F) {
        return F.own_.engine;
    }
};

} // namespace quadsparse::detail
