#pragma once

#include <quadsparse/core/made_once.hpp>
#include <quadsparse/dense/norm_estimate.hpp>
#include <quadsparse/factor/checks/accurate_copy.hpp>
#include <quadsparse/factor/checks/solve_columns.hpp>
#include <quadsparse/factor/factor_error.hpp>
#include <quadsparse/factor/interface/check_options.hpp>
#include <quadsparse/system/engine.hpp>
#include <quadsparse/system/exact_arithmetic.hpp>
#include <quadsparse/system/solve_error.hpp>
#include <quadsparse/system/spread.hpp>

namespace quadsparse::detail {

template <class Engine, field Value = typename Engine::value_type>
struct copy_factor_job : job<factor_unit, precompiled_for<Value>> {
    static std::unique_ptr<factorisation<Value>> run(const factorisation<Value>& F) {
        return std::make_unique<Engine>(static_cast<const Engine&>(F));
    }
};

/// Owns an engine or nothing, and copies it.
template <class Engine>
struct engine_pointer : std::unique_ptr<factorisation<typename Engine::value_type>> {
    engine_pointer() = default;
    engine_pointer(const engine_pointer& other)
        : engine_pointer::unique_ptr(other ? function_of<copy_factor_job<Engine>>()(*other) : nullptr) {}
    engine_pointer(engine_pointer&&) noexcept = default;
    engine_pointer& operator=(engine_pointer&&) noexcept = default;
    ~engine_pointer() = default;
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

    [[nodiscard]] std::int64_t rows() const noexcept { return static_cast<std::int64_t>(size()); }
    /// The entries of the factor, without the zeros that a Cholesky factor stores for speed.
    [[nodiscard]] std::int64_t nnz() const noexcept { return rows() == 0 ? 0 : engine().entries; }
    /// The memory that it holds, without the working vectors.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return rows() == 0 ? 0 : engine().bytes() + (&last_shown() == &engine() ? 0 : last_shown().bytes());
    }
    /// The rows in the order of their elimination.
    [[nodiscard]] std::vector<std::int32_t> order() const {
        if (rows() == 0) {
            return {};
        }
        const node_list& own = (own_.last.ok() ? accurate() : engine()).order();
        return {own.begin(), own.end()};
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
        solve_with(means_of(policy), r, z, /*adjoint=*/false, /*refuses_nan=*/false);
    }

    template <class R, class Z>
        requires columns_for<R, Z, value_type>
    void apply(const R& r, Z&& z) const {
        solve_with(own_.built_with, r, z, /*adjoint=*/false, /*refuses_nan=*/false);
    }

    /// Factors a matrix with the same pattern or a part of it, on the same analysis. After a factor_error the
    /// analysis stays, and there is no factor until an update succeeds.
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
    [[nodiscard]] double log_determinant() const { return rows() == 0 ? 0 : accurate().determinant().log; }
    /// The determinant over its absolute value, or 0.
    [[nodiscard]] value_type determinant_sign() const {
        return rows() == 0 ? value_type{1} : accurate().determinant().sign;
    }

    /// An estimate from below of the condition number in the one-norm, from a few solves. It is mostly within
    /// a factor of 3.
    [[nodiscard]] double condition() const {
        const auto inverse = [&](bool adjoint) {
            return [this, adjoint](value_type* x) {
                const dense_view<value_type> own(x, size(), 1, col_major);
                solve_with(own_.built_with, own, own, adjoint);
            };
        };
        return rows() == 0 ? 0
               : is_singular()
                   ? HUGE_VAL
                   : factored().norm() * estimate_one_norm<value_type>(size(), inverse(false), inverse(true));
    }

protected:
    /// Throws the last update's error, if it failed.
    [[nodiscard]] const Engine& factored() const {
        if (!own_.last.ok()) {
            throw factor_error(join(Engine::name, ": there is no factor, since ", own_.last.message()),
                               static_cast<std::int64_t>(own_.last.row));
        }
        return engine();
    }

    /// For what uses the factor without refinement.
    [[nodiscard]] const Engine& accurate() const {
        const Engine& F = factored();
        if constexpr (Engine::pivots) {
            own_.stricter.get(
                [&] { return function_of<accurate_copy_job<Engine>>()(F, own_.built_with, own_.watch); });
        }
        return last_shown();
    }

    using means = factor_means<value_type>;

    template <execution_policy Policy>
    static means means_of(const Policy& policy) {
        return {policy.threads(),
                factor_kernels_for<typename Policy::arch_type, value_type, Engine::pivots>()};
    }

    [[nodiscard]] const means& built_with() const { return own_.built_with; }

    template <class B, class X>
    void solve_with(const means& with, const B& b, X& x, bool adjoint = false,
                    bool refuses_nan = true) const {
        with_right_side(
            b, x, refuses_nan, [&](dense_view<const value_type> right, dense_view<value_type> unknowns) {
                raise(solve_columns_with<value_type>({factored(), with, adjoint}, right, unknowns));
            });
    }

    /// Checks a caller's vectors, and calls solve(B, X) unless they are empty.
    template <class B, class X>
    void
    with_right_side(const B& b, X& x, bool refuses_nan,
                    function_ref<void(dense_view<const value_type>, dense_view<value_type>)> solve) const {
        with_columns<value_type>(
            Engine::name, size(), b, x, /*may_be_same=*/true,
            [&](dense_view<const value_type> right, dense_view<value_type> unknowns) {
                if (const std::size_t row = refuses_nan ? first_row_not_finite(right) : size();
                    row < size()) {
                    raise({"row ", row, " of the right-hand side holds NaN or infinity"});
                }
                if (size() > 0) {
                    solve(right, unknowns);
                }
            });
    }

private:
    friend struct factor_access;

    [[nodiscard]] std::size_t size() const { return own_.engine ? own_.engine->rows() : 0; }
    [[nodiscard]] const Engine& engine() const { return static_cast<const Engine&>(*own_.engine); }

    [[nodiscard]] bool is_singular() const { return size() > 0 && !factored().findings.zero_rows.empty(); }

    /// The accurate factor, if that has been asked for.
    [[nodiscard]] const Engine& last_shown() const {
        const auto* const made = own_.stricter.find();
        return made != nullptr && *made ? static_cast<const Engine&>(**made) : engine();
    }

    template <class B>
    [[nodiscard]] auto solution_with(const means& with, const B& b) const {
        return returned<result_element<B, value_type>>(b, size(), [&](auto right, auto x) {
            try {
                solve_with(with, right, x);
            } catch (const factor_error& error) {
                const bool is_finite = first_row_not_finite(as_columns(right)) == size();
                constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
                throw solve_error(error.what(),
                                  {false, 0, unknown,
                                   is_finite ? solve_reason::singular : solve_reason::not_finite,
                                   Engine::name, "none", "csr", unknown});
            }
        });
    }

    static void raise(const status& result) { raise_factor_error(Engine::name, result); }

    /// For a new object.
    template <execution_policy Policy, any_matrix Matrix>
    status start(const Policy& policy, const Matrix& A, const direct_options& options, bool factors) {
        require_exact_arithmetic<value_type>();
        own_.built_with = means_of(policy);
        own_.given_order = options.order.items;
        own_.has_signs = !options.pivot_signs.items.empty();
        const bool has_limit = options.max_bytes > 0;
        own_.watch = {Engine::name, has_limit ? as_size<std::int64_t>(options.max_bytes) : available_memory(),
                      !has_limit};
        with_square_rows<value_type>(
            Engine::name, policy.threads(), A, [&](const prepared_matrix<value_type>& given) {
                check_options(options, given.size());
                if (given.size() == 0) {
                    static_cast<void>(checked_order(options, 0));
                } else {
                    const monitor watch = monitor_for(options);
                    own_.last = unfinished;
                    own_.engine.reset(function_of<new_factor_job<Engine>>()(given).release());
                    own_.engine->analyse({given, own_.built_with, options, watch});
                    own_.last = factors ? own_.engine->take_values({given, own_.built_with, options, watch})
                                        : unfinished;
                }
            });
        return own_.last;
    }

    template <any_matrix Matrix>
    status update(const means& with, const Matrix& A, const direct_options& options) {
        check_same_size(A, rows(), rows());
        check_options(options, size());
        if (size() == 0) {
            return {};
        }
        if (!own_.has_signs && !options.pivot_signs.items.empty()) {
            fail<std::invalid_argument>("update_values: the first pivot_signs need a new factorisation");
        }
        with_rows<value_type>(
            Engine::name, with.threads, A,
            [&](const prepared_matrix<value_type>& given) {
                const std::optional<prepared_matrix<value_type>> spread =
                    spread_over(own_.engine->A.given, given);
                if (spread && own_.engine->A.is_symmetric && given.part() != stored_part::both &&
                    spread->part() == stored_part::both && spread->first_asymmetry(/*conjugates=*/false)) {
                    fail<std::invalid_argument>(
                        "update_values: only one triangle is stored, but the first matrix had both");
                }
                const std::vector<std::int64_t>& wanted = options.order.items;
                if (!wanted.empty() && own_.last.before != unfinished.before && wanted != own_.given_order &&
                    !std::ranges::equal(wanted, last_shown().order())) {
                    fail<std::invalid_argument>("update_values: another order needs a new factorisation");
                }
                own_.last = unfinished;
                own_.stricter = {};
                const prepared_matrix<value_type>& own = spread ? *spread : given;
                own.take_facts(std::exchange(own_.facts, {}));
                own_.last = own_.engine->take_values({own, with, options, monitor_for(options)});
                own_.facts = own.give_facts();
            },
            &own_.room);
        return own_.last;
    }

    /// The limit on memory is that of the first call.
    [[nodiscard]] monitor monitor_for(const direct_options& options) const {
        monitor watch = own_.watch;
        if (options.progress) {
            watch.goes_on = [&options](double share) {
                options.progress(share);
                return true;
            };
        }
        return watch;
    }

    static void check_options(const direct_options& options, std::size_t rows) {
        check_direct_options(Engine::name, options, rows, requires { Engine::takes_signs; });
    }

    static constexpr status unfinished{"no values have been factored from row ", 0, " on"};

    struct members {
        engine_pointer<Engine> engine;
        /// It holds null where the engine's own factor is accurate.
        made_once<std::unique_ptr<factorisation<value_type>>> stricter;
        means built_with;
        monitor watch;
        std::vector<std::int64_t> given_order;
        bool has_signs = false;
        /// So that an update allocates nothing.
        matrix_facts<value_type> facts;
        rows_draft<value_type> room;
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
    static bool is_singular(const factor_shell<Engine>& F) {
        return F.is_singular();
    }

    template <class Engine>
    static const Engine& engine(const factor_shell<Engine>& F) {
        return F.engine();
    }
};

} // namespace quadsparse::detail
