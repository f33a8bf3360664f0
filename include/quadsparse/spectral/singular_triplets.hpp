#pragma once

#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/spectral/basis/column_set.hpp>
#include <quadsparse/spectral/basis/operand.hpp>
#include <quadsparse/spectral/eigen/centred_columns.hpp>
#include <quadsparse/spectral/eigen/triplet_search.hpp>
#include <quadsparse/system/misuse.hpp>

namespace quadsparse {

/// For singular_triplets().
struct singular_options {
    /// Takes each column's mean off it, as for a principal component analysis. The matrix stays sparse.
    bool center = false;
    /// For the residuals. By default it is 1e-8, and 1e-4 in float.
    std::optional<double> tolerance = {};
    /// A step adds eight vectors to the basis.
    detail::size_option max_steps = 10'000;
    /// Gets the steps so far and an estimate of the largest residual. Returning false stops the search.
    std::function<bool(int step, double residual)> progress = nullptr;
};

namespace detail {

template <architecture Arch, field Value>
struct singular_job;

} // namespace detail

/// What singular_triplets() has found, the largest first: A right(j) = values[j] left(j). It owns its
/// vectors.
template <detail::field Value>
class [[nodiscard]] singular_result {
public:
    /// Whether every residual meets the tolerance, and no value is missing between them.
    bool converged = false;
    /// The singular values.
    std::vector<detail::real_of<Value>> values;
    /// |A^H u - sigma v| over the largest value, computed afresh; for a wide matrix, |A v - sigma u|. The
    /// other of the two is zero but for rounding.
    std::vector<detail::real_of<Value>> residuals;
    /// The steps taken.
    int steps = 0;

    /// It has an element for each row of A. Throws std::out_of_range.
    [[nodiscard]] std::span<const Value> left(detail::integer auto j) const& {
        return lefts_.at("left", static_cast<std::int64_t>(j));
    }
    /// It has an element for each column of A. Throws std::out_of_range.
    [[nodiscard]] std::span<const Value> right(detail::integer auto j) const& {
        return rights_.at("right", static_cast<std::int64_t>(j));
    }
    /// All left vectors, as orthonormal columns.
    [[nodiscard]] dense_view<const Value> lefts() const& { return lefts_.view(); }
    /// All right vectors, as orthonormal columns.
    [[nodiscard]] dense_view<const Value> rights() const& { return rights_.view(); }
    void left(detail::integer auto j) const&& = delete;
    void right(detail::integer auto j) const&& = delete;
    void lefts() const&& = delete;
    void rights() const&& = delete;

private:
    template <detail::architecture Arch, detail::field Own>
    friend struct detail::singular_job;

    detail::column_set<Value> lefts_;
    detail::column_set<Value> rights_;
};

namespace detail {

template <architecture Arch, field Value>
struct singular_job : job<spectral_unit, precompiled_for<Arch, Value>> {
    static singular_result<Value> run(int threads, const operand<Value>& given, std::size_t count,
                                      const singular_options& options) {
        std::optional<prepared_matrix<Value>> centred;
        if (options.center && given.entries != nullptr) {
            if (rows_draft<Value> copy = without_large_means(*given.entries); !copy.offsets.empty()) {
                centred.emplace(*given.entries, std::move(copy));
            }
        }
        const operand<Value> A = centred ? operand<Value>{&*centred} : given;
        const linear_map<Value> map =
            A.template map<Arch, map_needs{.blocks = true, .adjoint = true}>(threads);
        const double tolerance = options.tolerance.value_or(spectral_tolerance<Value>);
        check_tolerance("singular_triplets", tolerance);
        check_adjoint("singular_triplets", map);
        if (count > std::min<>(map.rows, map.cols)) {
            fail<std::invalid_argument>("singular_triplets: the count is ", count, ", but a ", map.rows,
                                        " x ", map.cols, " matrix has only ", std::min<>(map.rows, map.cols),
                                        " singular values");
        }
        triplet_search<baseline_of<Arch>, Value> search(threads, map, options.center);
        step_counter counter{options.max_steps, options.progress};
        singular_result<Value> result;
        result.converged = (count == 0 || search.run(count, tolerance, A.work(), counter)) &&
                           std::ranges::all_of(search.residuals, [&](real_of<Value> r) {
                               return static_cast<double>(r) <= tolerance;
                           });
        result.values.assign(search.values.begin(), search.values.end());
        result.residuals.assign(search.residuals.begin(), search.residuals.end());
        result.values.resize(count, std::numeric_limits<real_of<Value>>::quiet_NaN());
        result.residuals.resize(count, std::numeric_limits<real_of<Value>>::infinity());
        result.steps = counter.steps;
        result.lefts_ = {map.rows, count, std::move(search.is_adjoint ? search.rights : search.lefts)};
        result.rights_ = {map.cols, count, std::move(search.is_adjoint ? search.lefts : search.rights)};
        result.rights_.fix_signs(&result.lefts_);
        return result;
    }
};

} // namespace detail

namespace operations {

/// The `count` largest singular values of any matrix or matrix_free operator, and their vectors. A failure to
/// converge is reported, not thrown. Throws std::invalid_argument if A is not finite, or `count` is above its
/// rows or its columns.
template <execution_policy Policy, detail::spectral_operand Operand,
          class Value = detail::spectral_value<Operand>>
singular_result<Value> singular_triplets(const Policy& policy, const Operand& A, detail::integer auto count,
                                         const singular_options& options = {}) {
    singular_result<Value> result;
    detail::with_operand<Value>(
        "singular_triplets", policy.threads(), A, [&](const detail::operand<Value>& own) {
            result = detail::function_of<detail::singular_job<typename Policy::arch_type, Value>>()(
                policy.threads(), own,
                detail::checked_size<std::size_t>(count, "singular_triplets: the count"), options);
        });
    return result;
}

/// The same on one thread.
template <detail::spectral_operand Operand>
auto singular_triplets(const Operand& A, detail::integer auto count, const singular_options& options = {}) {
    return operations::singular_triplets(serial<>{}, A, count, options);
}

} // namespace operations

namespace by_name {

QUADSPARSE_NAME_MISTAKES(singular_triplets, detail::search_misuse, singular_options);

} // namespace by_name
} // namespace quadsparse
