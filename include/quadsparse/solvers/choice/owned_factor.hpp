#pragma once

#include <quadsparse/solvers/choice/factor_forecast.hpp>
#include <quadsparse/solvers/direct/cholesky_engine.hpp>
#include <quadsparse/solvers/direct/ldl_engine.hpp>
#include <quadsparse/solvers/direct/lu_engine.hpp>

namespace quadsparse::detail {

/// A solver's factorisation: first its cost, and then the factor of
/// the cheapest kind that A allows. It borrows A.
template <field Value>
class owned_factor {
public:
    owned_factor(int threads, const front_kernels<Value>& kernels, const rows_view<Value>& A,
                 const matrix_kind& kind, std::size_t max_bytes)
        : is_hermitian_(kind.hermitian), is_like_graph_(kind.hermitian && kind.zero_share > 0.95),
          threads_(threads), kernels_(kernels), A_(A),
          forecast_({{static_cast<double>(A.rows()), static_cast<double>(A.nnz())},
                     kind.mean_block_size,
                     kind.may_be_definite && !kind.negative     ? factor_choice::cholesky
                     : kind.hermitian || kind.complex_symmetric ? factor_choice::ldl
                                                                : factor_choice::lu},
                    sizeof(Value), max_bytes) {}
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
    bool is_cheaper_than(double work, double spent, double solves) {
        return forecast_.is_cheaper_than(work, spent, solves,
                                         [&]() -> const ordered_graph& { return order(); });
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
            const status found = is_like_graph_ ? ldl_->take_values(threads_, kernels_, A_, options)
                                 : ldl_         ? ldl_->make_sound(threads_, kernels_, options)
                                                : lu_->make_sound(threads_, kernels_, options);
            return found.ok() && ldl_ && ldl_->is_singular()
                       ? status{"the matrix is singular: row ", ldl_->zero_row(), " depends on others"}
                       : found;
        });
    }

    /// X is not B. It is as near to the solution as the factor can come.
    QUADSPARSE_NOINLINE void solve(dense_view<const Value> B, dense_view<Value> X) const {
        if (cholesky_) {
            return cholesky_->substitute(threads_, kernels_.solves, B, X);
        }
        const auto with = [&](const auto& engine) {
            if (is_singular_ || is_shifted() || !engine.solve(threads_, kernels_, B, X, false).ok()) {
                for (std::size_t k = 0; k < B.rows() * B.cols(); ++k) {
                    X(k % B.rows(), k / B.rows()) = B(k % B.rows(), k / B.rows());
                }
                engine.substitute(threads_, kernels_, X, false);
            }
        };
        ldl_ ? with(*ldl_) : with(*lu_);
    }

private:
    [[nodiscard]] double small_shift() const {
        real_of<Value> largest = 0;
        for (const Value entry : A_.values()) {
            largest = std::max(largest, rough_size(entry));
        }
        return static_cast<double>(largest) *
               std::pow(static_cast<double>(std::numeric_limits<real_of<Value>>::epsilon()), 0.4);
    }

    const ordered_graph& order() {
        if (forecast_.work.kind != factor_choice::lu) {
            return ordered_.emplace(is_like_graph_ ? ordered_graph_of(A_, {})
                                                   : ldl_engine<Value>::order_for(A_, {}));
        }
        lu_.emplace().analyse(threads_, A_, {.max_bytes = forecast_.max_bytes()});
        return lu_->foresee(A_);
    }

    template <class Engine>
    void analyse(std::optional<Engine>& engine, const direct_options& options) {
        if (!engine) {
            Engine analysed;
            analysed.analyse(threads_, A_, options, *ordered_);
            analysed.trusts_symmetry = is_hermitian_;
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
        const status found = work({.max_bytes = forecast_.max_bytes(), .progress = progress});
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
    front_kernels<Value> kernels_;
    const rows_view<Value>& A_;
    factor_forecast forecast_;
    std::optional<ordered_graph> ordered_;
    std::optional<cholesky_engine<Value>> cholesky_;
    std::optional<ldl_engine<Value>> ldl_;
    std::optional<lu_engine<Value>> lu_;
    bool has_factored_ = false;
    bool is_ready_ = false;
    bool is_hasty_ = false;
    bool is_singular_ = false;
    std::string remark_;
};

} // namespace quadsparse::detail
