#pragma once

#include <quadsparse/spectral/parts/check_pencil.hpp>
#include <quadsparse/spectral/parts/column_set.hpp>
#include <quadsparse/spectral/parts/matrix_search.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value>
struct eigen_job;

} // namespace detail

/// What eigenpairs() has found, the most wanted first. It owns its vectors.
template <detail::field Value>
class [[nodiscard]] eigen_result {
public:
    /// Whether every residual meets the tolerance, and no eigenvalue is missing between the values.
    bool converged = false;
    /// The eigenvalues. A repeated one stands as often as it is repeated.
    std::vector<detail::real_of<Value>> values;
    /// |K x - lambda M x| / |lambda M x|, computed afresh. For a value near zero, rounding takes the place of
    /// lambda.
    std::vector<detail::real_of<Value>> residuals;
    /// The steps taken.
    int steps = 0;
    /// How it ended: "lanczos", "shift_invert" or "multigrid".
    std::string_view method = "lanczos";

    /// The eigenvector of values[j], with x^H M x = 1. Throws std::out_of_range.
    [[nodiscard]] std::span<const Value> vector(detail::integer auto j) const& {
        return vectors_.at("vector", static_cast<std::int64_t>(j));
    }
    /// All of them, as columns.
    [[nodiscard]] dense_view<const Value> vectors() const& { return vectors_.view(); }
    void vector(detail::integer auto j) const&& = delete;
    void vectors() const&& = delete;

private:
    template <detail::architecture Arch, detail::field Own>
    friend struct detail::eigen_job;

    detail::column_set<Value> vectors_;
};

namespace detail {

template <architecture Arch, field Value>
struct eigen_job {
    using real = real_of<Value>;

    /// A null M is the identity.
    static eigen_result<Value> run(int threads, const operand<Value>& K, const rows_view<Value>* M,
                                   std::int64_t count, const eigen_options& options) {
        constexpr map_needs needs{.blocks = true};
        const linear_map<Value> left = K.template map<Arch, needs>(threads);
        const spectrum which = checked_end(options, M != nullptr);
        check_pencil(threads, K, M, count, options);
        eigen_result<Value> result;
        if (count == 0) {
            result.converged = true;
            result.vectors_ = {left.rows, 0, {}};
            return result;
        }
        const pencil<baseline_of<Arch>, Value> P(threads, left,
                                                 operand<Value>{M}.template map<Arch, needs>(threads));
        const wanted_end<real> end{which, static_cast<real>(options.target.value_or(0))};
        const double tolerance = options.tolerance.value_or(spectral_tolerance<Value>);
        step_counter counter{options.max_steps, options.progress};
        if (K.entries == nullptr) {
            eigen_search<baseline_of<Arch>, Value> search(P, end, as_size(count), tolerance, K.work(),
                                                          counter);
            result.converged = search.run();
            take(search.found, P.rows(), as_size(count), result);
        } else {
            matrix_search<baseline_of<Arch>, Value> search(
                P, dense_kernels_for<front_kernels_job, Arch, Value>(), *K.entries, M, end, as_size(count),
                tolerance, options, counter);
            try {
                search.choose();
                result.converged = search.run();
            } catch (const step_counter::cancelled&) {
                result.converged = false;
            }
            result.method = search.method();
            take(search.found, P.rows(), as_size(count), result);
        }
        result.steps = counter.steps;
        return result;
    }

private:
    static void take(found_pairs<baseline_of<Arch>, Value>& found, std::size_t rows, std::size_t count,
                     eigen_result<Value>& result) {
        result.values.assign(found.values.begin(), found.values.end());
        result.residuals.assign(found.residuals.begin(), found.residuals.end());
        result.values.resize(count, std::numeric_limits<real>::quiet_NaN());
        result.residuals.resize(count, std::numeric_limits<real>::infinity());
        result.vectors_ = {rows, count, std::move(found.vectors)};
        result.vectors_.fix_signs();
    }
};

} // namespace detail

/// `count` eigenvalues of a Hermitian matrix or matrix_free operator, and their vectors. A failure to
/// converge is reported, not thrown. Throws std::invalid_argument if A is not Hermitian or not finite, or
/// `count` is above its rows.
template <execution_policy Policy, detail::spectral_operand Operand,
          class Value = detail::spectral_value<Operand>>
eigen_result<Value> eigenpairs(const Policy& policy, const Operand& A, detail::integer auto count,
                               const eigen_options& options = {}) {
    eigen_result<Value> result;
    detail::with_operand<Value>("eigenpairs", policy.threads(), A, [&](const detail::operand<Value>& own) {
        result = detail::eigen_job<typename Policy::arch_type, Value>::run(
            policy.threads(), own, nullptr,
            detail::checked_size<std::int64_t>(count, "eigenpairs: the count"), options);
    });
    return result;
}

/// The same for K x = lambda M x. M is positive semidefinite, and for the largest eigenvalues definite.
template <execution_policy Policy, matrix Left, matrix Right,
          class Value = detail::spectral_value<Left, Right>>
eigen_result<Value> eigenpairs(const Policy& policy, const Left& K, const Right& M,
                               detail::integer auto count, const eigen_options& options = {}) {
    eigen_result<Value> result;
    detail::with_operand<Value>("eigenpairs", policy.threads(), K, [&](const detail::operand<Value>& left) {
        detail::with_operand<Value>(
            "eigenpairs, in M", policy.threads(), M, [&](const detail::operand<Value>& right) {
                result = detail::eigen_job<typename Policy::arch_type, Value>::run(
                    policy.threads(), left, right.entries,
                    detail::checked_size<std::int64_t>(count, "eigenpairs: the count"), options);
            });
    });
    return result;
}

/// For one matrix, on one thread.
template <detail::spectral_operand Operand>
auto eigenpairs(const Operand& A, detail::integer auto count, const eigen_options& options = {}) {
    return eigenpairs(serial<>{}, A, count, options);
}

/// For a pair, on one thread.
template <matrix Left, matrix Right>
auto eigenpairs(const Left& K, const Right& M, detail::integer auto count,
                const eigen_options& options = {}) {
    return eigenpairs(serial<>{}, K, M, count, options);
}

} // namespace quadsparse
