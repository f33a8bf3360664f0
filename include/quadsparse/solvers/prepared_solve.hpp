#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/solvers/columns.hpp>

namespace quadsparse::detail {

/// The interface that a triangular plan and every preconditioner share. `Engine` has the data, and:
///
///   Engine(threads, A, options...), and a default constructor
///   rows()
///   update(threads, A)              all or nothing
///   run<Arch>(threads, r, z)        const, safe on many threads at once; z may be r
template <field Value, class Engine>
class prepared_solve {
public:
    using value_type = Value;

    [[nodiscard]] std::int64_t rows() const noexcept { return static_cast<std::int64_t>(engine_.rows()); }

    /// Solves for z, from two vectors or two dense views. z may be r. Many threads may call it at once.
    template <execution_policy Policy, class R, class Z>
        requires dense_pair<R, Z, Value>
    void apply(const Policy& policy, const R& r, Z&& z) const {
        const dense_view<const Value> right = as_columns(as_dense<const Value>(r));
        const dense_view<Value> result = as_columns(as_dense<Value>(z));
        check_columns(Engine::name, engine_.rows(), right, result, /*may_be_same=*/true);
        for_each_column<Value>(right, result, [&](const Value* from, Value* to) {
            engine_.template run<typename Policy::arch_type>(policy.threads(), from, to);
        });
    }

    /// The same on as many threads as it was built on.
    template <class R, class Z>
        requires dense_pair<R, Z, Value>
    void apply(const R& r, Z&& z) const {
        apply(parallel(threads_), r, std::forward<Z>(z));
    }

    /// Takes the values of a matrix with the pattern that it was built on, and keeps its analysis.
    /// Throws std::invalid_argument, and changes nothing, where the pattern differs or the constructor would.
    template <execution_policy Policy, matrix_for<Value> Matrix>
    void update_values(const Policy& policy, const Matrix& A) {
        check_same_size(A, rows(), rows());
        with_square_rows<Value>(Engine::name, policy.threads(), A, [&](const rows_view<Value>& given) {
            engine_.update(policy.threads(), given);
        });
    }

    /// The same on as many threads as it was built on.
    template <matrix_for<Value> Matrix>
    void update_values(const Matrix& A) {
        update_values(parallel(threads_), A);
    }

protected:
    prepared_solve() = default;

    template <matrix_for<Value> Matrix, class... Options>
    prepared_solve(int threads, const Matrix& A, const Options&... options) : threads_(threads) {
        with_square_rows<Value>(Engine::name, threads, A, [&](const rows_view<Value>& given) {
            engine_ = Engine(threads, given, options...);
        });
    }

    all_or_nothing<Engine> engine_;

private:
    int threads_ = 1;
};

} // namespace quadsparse::detail
