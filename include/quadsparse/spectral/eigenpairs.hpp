#pragma once

#include <quadsparse/spectral/basis/column_set.hpp>
#include <quadsparse/spectral/eigen/check_pencil.hpp>
#include <quadsparse/spectral/eigen/matrix_search.hpp>
#include <quadsparse/system/misuse.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value, bool HasEntries>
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
    template <detail::architecture Arch, detail::field Own, bool HasEntries>
    friend struct detail::eigen_job;

    detail::column_set<Value> vectors_;
};

namespace detail {

template <architecture Arch, field Value, bool HasEntries>
struct eigen_job : job<spectral_unit, precompiled_for<Arch, Value>> {
    /// A null M is the identity.
    static eigen_result<Value> run(int threads, const operand<Value>& K,
                                   [[maybe_unused]] const prepared_matrix<Value>* M, std::int64_t count,
                                   const eigen_options& options) {
        if constexpr (HasEntries) {
            return run_matrices(threads, *K.entries, M, count, options);
        } else {
            return run_operator(threads, K, count, options);
        }
    }

private:
    using arch = baseline_of<Arch>;
    using wide = double_of<Value>;

    /// An operator's products have its own precision.
    static eigen_result<Value> run_operator(int threads, const operand<Value>& A, std::int64_t count,
                                            const eigen_options& options) {
        check_pencil<Value>(A, nullptr, count, options);
        const spectrum which = checked_end(options, /*is_pair=*/false);
        if (count == 0) {
            return no_pairs(A.rows());
        }
        const pencil<arch, Value> P(threads, A.products, {}, (std::ranges::min)(sizes_in_product(A.products)),
                                    tolerance_in(options));
        step_counter counter{options.max_steps, options.progress};
        eigen_search<arch, Value> search(P, {which, 0}, as_size(count), A.work(), counter);
        eigen_result<Value> result;
        result.converged = search.run();
        result.steps = counter.steps;
        take(search.found, P.rows(), as_size(count), {}, result);
        return result;
    }

    /// It computes in double.
    static eigen_result<Value> run_matrices(int threads, const prepared_matrix<Value>& K,
                                            const prepared_matrix<Value>* M, std::int64_t count,
                                            const eigen_options& options) {
        const wanted_end<real_of<wide>> end{checked_end(options, M != nullptr),
                                            static_cast<real_of<wide>>(options.target.value_or(0))};
        check_pencil<Value>({&K}, M, count, options);
        if (count == 0) {
            return no_pairs(as_size(K.rows()));
        }
        const scaled_pencil<wide> entries(K.wide(), M != nullptr ? &M->wide() : nullptr);
        const auto products = [&](const prepared_matrix<wide>* A) {
            return operand<wide>{A}.template map<Arch, map_needs{.blocks = true}>(threads);
        };
        pencil<arch, wide> P(threads, products(&entries.K()), products(entries.M()), entries.least_size,
                             tolerance_in(options));
        step_counter counter{options.max_steps, options.progress};
        const auto search = [&] {
            return search_matrices(P, entries, end, as_size(count), options, counter);
        };
        P.weights = entries.residual_weights();
        eigen_result<Value> result = search();
        // Only a tolerance that is given must hold in the caller's units, however uneven they are.
        if (!result.converged && !options.tolerance && !P.weights.empty() && !counter.has_ended()) {
            P.weights.clear();
            result = search();
        }
        return result;
    }

    static double tolerance_in(const eigen_options& options) {
        return options.tolerance.value_or(spectral_tolerance<Value>);
    }

    static eigen_result<Value> no_pairs(std::size_t rows) {
        eigen_result<Value> result;
        result.converged = true;
        result.vectors_ = {rows, 0, block_list<Value>()};
        return result;
    }

    static eigen_result<Value> search_matrices(const pencil<arch, wide>& P,
                                               const scaled_pencil<wide>& entries,
                                               wanted_end<real_of<wide>> end, std::size_t count,
                                               const eigen_options& options, step_counter& counter) {
        matrix_search<arch, wide> search(P, factor_kernels_for<Arch, wide>(), entries, end, count, options,
                                         counter);
        eigen_result<Value> result;
        try {
            search.choose();
            result.converged = search.run();
        } catch (const cancelled&) {
            result.converged = false;
        }
        if (result.converged) {
            search.found.correct_values([&](const wide* x, wide* y) {
                std::fill_n(y, P.rows(), wide{});
                accurate_residual(P.threads, entries.K().view(), y, x, y);
                std::transform(y, y + P.rows(), y, std::negate<>{});
            });
        }
        result.method = search.method();
        result.steps = counter.steps;
        take(search.found, P.rows(), count, entries.scales, result);
        return result;
    }

    template <field Own>
    static void take(found_pairs<arch, Own>& found, std::size_t rows, std::size_t count,
                     const buffer<real_of<Own>>& scales, eigen_result<Value>& result) {
        using real = real_of<Value>;
        result.values.assign(count, std::numeric_limits<real>::quiet_NaN());
        result.residuals.assign(count, std::numeric_limits<real>::infinity());
        for (std::size_t k = 0; k < found.values.size(); ++k) {
            result.values[k] = static_cast<real>(found.values[k]);
            result.residuals[k] = static_cast<real>(found.residuals[k]);
        }
        result.vectors_ = {rows, count, std::move(found.vectors), scales};
        result.vectors_.fix_signs();
    }
};

} // namespace detail

namespace operations {

/// `count` eigenvalues of a Hermitian matrix or matrix_free operator, and their vectors. A failure to
/// converge is reported, not thrown. Throws std::invalid_argument if A is not Hermitian or not finite, or
/// `count` is above its rows.
template <execution_policy Policy, detail::spectral_operand Operand,
          class Value = detail::spectral_value<Operand>>
eigen_result<Value> eigenpairs(const Policy& policy, const Operand& A, detail::integer auto count,
                               const eigen_options& options = {}) {
    eigen_result<Value> result;
    detail::with_operand<Value>("eigenpairs", policy.threads(), A, [&](const detail::operand<Value>& own) {
        using job = detail::eigen_job<typename Policy::arch_type, Value, detail::any_matrix<Operand>>;
        result = detail::function_of<job>()(
            policy.threads(), own, nullptr,
            detail::checked_size<std::int64_t>(count, "eigenpairs: the count"), options);
    });
    return result;
}

/// The same for K x = lambda M x. M is positive semidefinite, and for the largest eigenvalues definite.
template <execution_policy Policy, detail::any_matrix Left, detail::any_matrix Right,
          class Value = detail::spectral_value<Left, Right>>
eigen_result<Value> eigenpairs(const Policy& policy, const Left& K, const Right& M,
                               detail::integer auto count, const eigen_options& options = {}) {
    eigen_result<Value> result;
    detail::with_operand<Value>("eigenpairs", policy.threads(), K, [&](const detail::operand<Value>& left) {
        detail::with_operand<Value>(
            "eigenpairs, in M", policy.threads(), M, [&](const detail::operand<Value>& right) {
                using job = detail::eigen_job<typename Policy::arch_type, Value, true>;
                result = detail::function_of<job>()(
                    policy.threads(), left, right.entries,
                    detail::checked_size<std::int64_t>(count, "eigenpairs: the count"), options);
            });
    });
    return result;
}

/// For one matrix, on one thread.
template <detail::spectral_operand Operand>
auto eigenpairs(const Operand& A, detail::integer auto count, const eigen_options& options = {}) {
    return operations::eigenpairs(serial<>{}, A, count, options);
}

/// For a pair, on one thread.
template <detail::any_matrix Left, detail::any_matrix Right>
auto eigenpairs(const Left& K, const Right& M, detail::integer auto count,
                const eigen_options& options = {}) {
    return operations::eigenpairs(serial<>{}, K, M, count, options);
}

} // namespace operations

namespace by_name {

QUADSPARSE_NAME_MISTAKES(eigenpairs, detail::search_misuse, eigen_options);

} // namespace by_name
} // namespace quadsparse
