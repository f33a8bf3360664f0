#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/pivoted/ldl_engine.hpp>
#include <quadsparse/factor/pivoted/lu_engine.hpp>
#include <quadsparse/krylov/error_bound.hpp>
#include <quadsparse/solvers/choice/factor_forecast.hpp>
#include <quadsparse/system/widened.hpp>

namespace quadsparse::detail {

/// A solver's factorisation: first its cost, and then the factor of
/// the cheapest kind that A allows. It is in double, and borrows A.
template <field Value>
class owned_factor {
public:
    using wide = double_of<Value>;

    owned_factor(int threads, const front_kernels<wide>& kernels, const rows_view<Value>& A,
                 const matrix_kind& kind, std::int64_t max_bytes)
        : is_hermitian_(kind.hermitian), is_like_graph_(kind.hermitian && kind.zero_share > 0.95),
          threads_(threads), kernels_(kernels), given_(A),
          forecast_({{static_cast<double>(A.rows()), static_cast<double>(A.nnz())},
                     kind.mean_block_size,
                     kind.may_be_definite && !kind.negative     ? factor_choice::cholesky
                     : kind.hermitian || kind.complex_symmetric ? factor_choice::ldl
                                                                : factor_choice::lu},
                    sizeof(wide), max_bytes) {}
    QUADSPARSE_NOINLINE ~owned_factor() = default;

    [[nodiscard]] const char* name() const {
        constexpr const char* names[] = {"cholesky", "ldl", "lu"};
        return names[static_cast<std::size_t>(forecast_.work.kind)];
    }
    /// Why it is of no use, or may fail.
    [[nodiscard]] const std::string& remark() const { return is_too_large() ? forecast_.refusal : remark_; }
    [[nodiscard]] bool is_too_large() const { return !forecast_.refusal.empty(); }
    [[nodiscard]] bool is_singular() const { return is_singular_; }
    [[nodiscard]] bool is_hasty() const { return is_hasty_; }
    [[nodiscard]] bool is_shifted() const { return is_hasty_ && is_like_graph_; }
    [[nodiscard]] bool is_ready() const { return is_ready_; }

    /// Whether it fits, and ends so many solves with less work. `spent` has gone into iterations.
    bool is_cheaper_than(double work, double spent, double solves,
                         function_ref<std::function<void(double)>()> progress) {
        return forecast_.is_cheaper_than(work, spent, solves, [&]() -> const ordered_graph& {
            return order({.max_bytes = forecast_.max_bytes(), .progress = progress()});
        });
    }

    /// A has new values. The analysis stays.
    void take_new_values() {
        is_ready_ = false;
        if (lu_ && !has_factored_) {
            lu_.reset();
            forecast_.forget_order();
        }
    }

    /// Returns whether there is a factor. One with pivots is hasty, until make_sound(). is_cheaper_than() has
    /// been true.
    bool factor(const std::function<void(double)>& progress) {
        has_factored_ = true;
        return within_memory(progress, [&](const direct_options& options) {
            A_ = widened_rows(given_, wide_values_);
            if (forecast_.work.kind == factor_choice::cholesky && !factor_by_cholesky(options)) {
                cholesky_.reset();
                forecast_.work.kind = factor_choice::ldl;
            }
            if (forecast_.work.kind == factor_choice::ldl) {
                analyse(ldl_, options);
            }
            is_hasty_ = !cholesky_;
            return ldl_ ? ldl_->factor_hastily(
                              threads_, kernels_, A_,
                              {.shift = is_like_graph_ ? small_shift() : 0, .progress = progress})
                   : lu_ ? lu_->factor_hastily(threads_, kernels_, A_, options)
                         : status{};
        });
    }

    /// Returns whether there is still a factor, even a singular one.
    bool make_sound(const std::function<void(double)>& progress) {
        is_hasty_ = false;
        return within_memory(progress, [&](const direct_options& options) {
            return is_like_graph_ ? ldl_->take_values(threads_, kernels_, A_, options)
                   : ldl_         ? ldl_->make_sound(threads_, kernels_, options)
                                  : lu_->make_sound(threads_, kernels_, options);
        });
    }

    /// For an x that no factor has checked. Its residual may have converged only because the rows that it
    /// does not meet have small units.
    [[nodiscard]] bool meets_all_rows(const linear_system<Value>& system, const Value* b, Value* x,
                                      measured_report& report) const {
        buffer<Value> r(system.size());
        system.entries.accurate_residual(system.entries.source, system.threads, b, x, r.data());
        return !cholesky_ && is_small_beside(r.data(), b, ldl_ ? ldl_->row_scales() : lu_->row_scales()) &&
               error_bound<Value>(system, nullptr, b, x, report).row_error() <=
                   std::max<>(1e-6, 64 * few_roundings<Value>);
    }

    /// X is not B. It is as near to the solution as the factor can come. Returns whether it is backward
    /// stable, row by row.
    [[nodiscard]] QUADSPARSE_NOINLINE bool solve(dense_view<const Value> B, dense_view<Value> X) const {
        return solve_widened(B, X, [&](dense_view<const wide> right, dense_view<wide> unknowns) {
            if (cholesky_) {
                return cholesky_->solve(threads_, kernels_.solves, right, unknowns, false).ok();
            }
            // A hasty factor's zero pivots may be false.
            const bool can_check =
                !is_refused_ && !is_shifted() && !(is_hasty_ && ldl_ && ldl_->is_singular());
            const auto with = [&](const auto& engine) {
                if (can_check && engine.solve(threads_, kernels_, right, unknowns, false).ok()) {
                    return true;
                }
                engine.substitute(threads_, kernels_, right, unknowns, false);
                return false;
            };
            return ldl_ ? with(*ldl_) : with(*lu_);
        });
    }

private:
    [[nodiscard]] double small_shift() const {
        real_of<Value> largest = 0;
        for (const Value entry : given_.values()) {
            largest = std::max<>(largest, rough_size(entry));
        }
        return static_cast<double>(largest) *
               std::pow(static_cast<double>(std::numeric_limits<real_of<Value>>::epsilon()), 0.4);
    }

    const ordered_graph& order(const direct_options& options) {
        A_ = widened_rows(given_, wide_values_);
        if (forecast_.work.kind != factor_choice::lu) {
            return ordered_.emplace(is_like_graph_ ? ordered_graph_of(A_, options)
                                                   : ldl_engine<wide>::order_for(A_, options));
        }
        lu_.emplace().analyse(threads_, A_, options);
        lu_->data_epsilon = epsilon_of<Value>;
        return lu_->foresee(A_, options);
    }

    template <class Engine>
    void analyse(std::optional<Engine>& engine, const direct_options& options) {
        if (!engine) {
            Engine analysed;
            analysed.analyse(threads_, A_, options, *ordered_);
            analysed.trusts_symmetry = is_hermitian_;
            analysed.data_epsilon = epsilon_of<Value>;
            engine = std::move(analysed);
        }
    }

    bool factor_by_cholesky(const direct_options& options) {
        analyse(cholesky_, options);
        return cholesky_->take_values(threads_, kernels_.solves, A_, options).ok();
    }

    QUADSPARSE_NOINLINE bool within_memory(const std::function<void(double)>& progress,
                                           function_ref<status(const direct_options&)> work) try {
        is_ready_ = false;
        status found = work({.max_bytes = forecast_.max_bytes(), .progress = progress});
        is_refused_ = !found.ok();
        if (found.ok() && !is_hasty_ && ldl_ && ldl_->is_singular()) {
            found = {"the matrix is singular: row ", ldl_->zero_row(), " depends on others"};
        }
        is_singular_ = !found.ok();
        remark_ = is_singular_ ? found.message() : "";
        is_ready_ = true;
        return true;
    } catch (const std::bad_alloc& error) {
        cholesky_.reset();
        ldl_.reset();
        lu_.reset();
        forecast_.refusal = error.what();
        return false;
    }

    bool is_hermitian_;
    /// With hardly any diagonal, as in a graph, many rows may depend on others, and each would be delayed
    /// through many fronts. The hasty factor is then that of A + shift I, which GMRES makes up for.
    bool is_like_graph_;
    int threads_;
    front_kernels<wide> kernels_;
    const rows_view<Value>& given_;
    buffer<wide> wide_values_;
    rows_view<wide> A_;
    factor_forecast forecast_;
    std::optional<ordered_graph> ordered_;
    std::optional<cholesky_engine<wide>> cholesky_;
    std::optional<ldl_engine<wide>> ldl_;
    std::optional<lu_engine<wide>> lu_;
    bool has_factored_ = false;
    bool is_ready_ = false;
    bool is_hasty_ = false;
    bool is_singular_ = false;
    /// A singular matrix is, unless it has zero pivots to show for it.
    bool is_refused_ = false;
    std::string remark_;
};

} // namespace quadsparse::detail
