#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/factor_shell.hpp>
#include <quadsparse/factor/pivoted/ldl_engine.hpp>
#include <quadsparse/solvers/choice/factor_forecast.hpp>
#include <quadsparse/system/widened.hpp>

namespace quadsparse::detail {

/// Factors of a K + b M for Hermitian K and M, all in one order. It holds one at a time, and borrows the
/// matrices.
template <field Value>
class shifted_factor {
public:
    using real = real_of<Value>;

    /// A null M is the identity. A factorisation tells its progress, which may throw.
    shifted_factor(int threads, const front_kernels<Value>& kernels, const rows_view<Value>& K,
                   const rows_view<Value>* M, std::int64_t max_bytes, std::function<void(double)> progress)
        : threads_(threads), kernels_(kernels), K_(K), M_(M),
          forecast_({{static_cast<double>(K.rows()), static_cast<double>(K.nnz())},
                     mean_block_size_of(K),
                     factor_choice::cholesky},
                    sizeof(Value), max_bytes),
          options_{.max_bytes = forecast_.max_bytes(), .progress = std::move(progress)} {}
    QUADSPARSE_NOINLINE ~shifted_factor() = default;

    /// As an engine has it.
    double data_epsilon = epsilon_of<Value>;

    /// Empty unless a factor is too large, or the system has not granted its memory.
    [[nodiscard]] const std::string& refusal() const { return forecast_.refusal; }

    /// Call it before any factorisation.
    bool is_cheaper_than(double work, double spent, double solves) {
        return forecast_.is_cheaper_than(work, spent, solves, [&]() -> const ordered_graph& {
            return ordered_.emplace(ordered_graph_of(M_ == nullptr ? K_ : matrix(1, 0), options_));
        });
    }

    /// a K + b M. It lasts until the next call.
    QUADSPARSE_NOINLINE rows_view<Value> matrix(real a, real b) {
        sum_.offsets = {1, 0};
        sum_.columns.clear();
        sum_.values.clear();
        const Value one{1};
        for (node_index row = 0; row < K_.rows(); ++row) {
            const auto [cols, values] = K_.row(row);
            const std::span<const node_index> other_cols =
                M_ != nullptr ? M_->row(row).columns : std::span(&row, 1);
            const Value* const others = M_ != nullptr ? M_->row(row).values.data() : &one;
            node_index* const to_cols = sum_.columns.extend(cols.size() + other_cols.size());
            Value* const to = sum_.values.extend(cols.size() + other_cols.size());
            std::size_t k = 0;
            for (std::size_t i = 0, j = 0; i < cols.size() || j < other_cols.size(); ++k) {
                const node_index col = to_cols[k] = std::min<>(
                    i < cols.size() ? cols[i] : INT32_MAX, j < other_cols.size() ? other_cols[j] : INT32_MAX);
                to[k] = i < cols.size() && cols[i] == col ? a * values[i++] : Value{};
                to[k] += j < other_cols.size() && other_cols[j] == col ? b * others[j++] : Value{};
            }
            sum_.columns.resize(as_size(sum_.offsets.back()) + k);
            sum_.values.resize(sum_.columns.size());
            end_row(sum_);
        }
        return view_of_draft(sum_, as_size(K_.rows()));
    }

    /// Returns whether that matrix is positive definite.
    QUADSPARSE_NOINLINE bool factor_definite(real a, real b) {
        ldl_.reset();
        return factor(cholesky_, kernels_.solves, a, b);
    }

    /// Returns the negative eigenvalues of that matrix, unless it is singular.
    QUADSPARSE_NOINLINE std::optional<std::size_t> factor_indefinite(real a, real b) {
        cholesky_.reset();
        return factor(ldl_, kernels_, a, b) && !ldl_->is_singular()
                   ? std::optional(as_size(ldl_->inertia().negative))
                   : std::nullopt;
    }

    /// With the last factor. X may be B.
    QUADSPARSE_NOINLINE void solve(dense_view<const Value> B, dense_view<Value> X) const {
        if (cholesky_) {
            return cholesky_->substitute(threads_, kernels_.solves, B, X);
        }
        // Next to an eigenvalue, only the direction of X counts.
        if (!function_of<substitution_job<ldl_engine<Value>>>()(*ldl_, threads_, kernels_, B, X, false)
                 .ok()) {
            ldl_->substitute(threads_, kernels_, B, X, false);
        }
    }

    /// That of a solve with a block.
    [[nodiscard]] double solve_work() const {
        return 3 * static_cast<double>(cholesky_ ? cholesky_->entries() : 3 * ldl_->entries());
    }

private:
    template <class Engine>
    bool factor(std::optional<Engine>& engine, const typename Engine::kernels_type& kernels, real a,
                real b) try {
        const bool is_plain = M_ == nullptr && a == 1;
        const rows_view<Value> A = is_plain ? K_ : matrix(a, b);
        options_.shift = is_plain ? static_cast<double>(b) : 0;
        if (!engine) {
            ordered_->improve(threads_, ordering_pulse(options_));
            ordered_graph copy = *ordered_;
            engine.emplace().analyse(threads_, A, options_, copy);
            engine->trusts_symmetry = true;
            engine->data_epsilon = data_epsilon;
        }
        return function_of<factor_job<Engine>>()(*engine, threads_, kernels, A, options_).ok();
    } catch (const std::bad_alloc& error) {
        engine.reset();
        sum_ = {};
        forecast_.refusal = error.what();
        return false;
    }

    int threads_;
    front_kernels<Value> kernels_;
    const rows_view<Value>& K_;
    const rows_view<Value>* M_;
    factor_forecast forecast_;
    direct_options options_;
    rows_draft<Value> sum_;
    std::optional<ordered_graph> ordered_;
    std::optional<cholesky_engine<Value>> cholesky_;
    std::optional<ldl_engine<Value>> ldl_;
};

} // namespace quadsparse::detail
