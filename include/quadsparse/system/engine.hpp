#pragma once

// An engine is a preconditioner or a factor without its public interface. It has a `name`, a `value_type` and
// an `options_type`, and works in three steps:
//
//   analyse(threads, A, options)     keeps what follows from the pattern
//   take_values(threads, A)          returns a status, and after a refusal has changed nothing
//   apply<Arch>(threads, R, Z)       on two dense views, or else on two pointers. Z may be R. It is const,
//   and
//                                    safe on many threads
//
// first_differing_row(threads, A) compares a pattern with the analysed one, and returns rows() if they agree.

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/system/columns.hpp>
#include <quadsparse/system/misuse.hpp>
#include <quadsparse/system/square_rows.hpp>
#include <quadsparse/system/status.hpp>

namespace quadsparse::detail {

template <class Engine, field Value = typename Engine::value_type>
struct set_up_job : job<iteration_unit, precompiled_for<Value>> {
    /// Without options, it keeps the analysis, and throws std::invalid_argument for another pattern.
    QUADSPARSE_NOINLINE static status run(Engine& engine, int threads, const prepared_matrix<Value>& A,
                                          const typename Engine::options_type* options) {
        if (options != nullptr) {
            engine.analyse(threads, A, *options);
        } else if (const std::size_t row = engine.first_differing_row(threads, A); row < engine.rows()) {
            fail<std::invalid_argument>("update_values: the pattern differs in row ", row);
        }
        return engine.take_values(threads, A);
    }
};

template <class Engine, architecture Arch, field Value = typename Engine::value_type>
struct apply_job : job<iteration_unit, precompiled_for<Arch, Value>> {
    static void run(const Engine& engine, int threads, dense_view<const Value> R, dense_view<Value> Z) {
        if constexpr (requires { engine.template apply<Arch>(threads, R, Z); }) {
            engine.template apply<Arch>(threads, R, Z);
        } else {
            for_each_column<Value>(
                R, Z, [&](const Value* r, Value* z) { engine.template apply<Arch>(threads, r, z); });
        }
    }
};

/// The public interface of an engine.
template <class Engine>
class engine_shell {
public:
    using value_type = typename Engine::value_type;
    using options_type = typename Engine::options_type;

    engine_shell() = default;

    /// Throws std::invalid_argument, with a row, where A's values do not allow it.
    template <execution_policy Policy, matrix_for<value_type> Matrix>
    engine_shell(const Policy& policy, const Matrix& A, const options_type& options = {})
        : threads_(policy.threads()) {
        set_up(threads_, A, &options).throw_if_refused(Engine::name);
    }

    /// The same on one thread.
    template <matrix_for<value_type> Matrix>
    explicit engine_shell(const Matrix& A, const options_type& options = {})
        : engine_shell(serial<>{}, A, options) {}

    /// Names the mistake of a value type that is too narrow.
    template <any_matrix Matrix, class Mistake = matrix_unlike_solver>
        requires(!matrix_for<Matrix, value_type>)
    explicit engine_shell(const Matrix& A, const options_type& options = {})
        QUADSPARSE_DELETED(QUADSPARSE_MATRIX_UNLIKE_SOLVER);

    [[nodiscard]] std::int64_t rows() const noexcept { return static_cast<std::int64_t>(engine_.rows()); }

    /// Solves for z, from two vectors or two dense views. z may be r. Many threads may call it at once.
    template <execution_policy Policy, class R, class Z>
        requires dense_pair<R, Z, value_type>
    void apply(const Policy& policy, const R& r, Z&& z) const {
        const dense_view<const value_type> right = as_columns(as_dense<const value_type>(r));
        const dense_view<value_type> result = as_columns(as_dense<value_type>(z));
        check_columns(Engine::name, engine_.rows(), right, result, /*may_be_same=*/true);
        function_of<apply_job<Engine, typename Policy::arch_type>>()(engine_, policy.threads(), right,
                                                                     result);
    }

    /// The same on as many threads as it was built on.
    template <class R, class Z>
        requires dense_pair<R, Z, value_type>
    void apply(const R& r, Z&& z) const {
        apply(parallel(threads_), r, std::forward<Z>(z));
    }

    /// Takes the values of a matrix with the pattern that it was built on, and keeps its analysis.
    /// Throws std::invalid_argument, and changes nothing, where the pattern differs or the constructor would.
    template <execution_policy Policy, matrix_for<value_type> Matrix>
    void update_values(const Policy& policy, const Matrix& A) {
        check_same_size(A, rows(), rows());
        if (rows() > 0) {
            set_up(policy.threads(), A, nullptr).throw_if_refused(Engine::name);
        }
    }

    /// The same on as many threads as it was built on.
    template <matrix_for<value_type> Matrix>
    void update_values(const Matrix& A) {
        update_values(parallel(threads_), A);
    }

protected:
    all_or_nothing<Engine> engine_;

private:
    friend struct engine_access;

    template <any_matrix Matrix>
    status set_up(int threads, const Matrix& A, const options_type* options) {
        status result;
        with_square_rows<value_type>(Engine::name, threads, A, [&](const prepared_matrix<value_type>& given) {
            result = function_of<set_up_job<Engine>>()(engine_, threads, given, options);
        });
        return result;
    }

    int threads_ = 1;
};

struct engine_access {
    template <class Engine>
    static const Engine& engine(const engine_shell<Engine>& shell) {
        return shell.engine_;
    }
};

} // namespace quadsparse::detail
