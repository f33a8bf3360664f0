#pragma once

#include <quadsparse/factor/checks/solve_columns.hpp>
#include <quadsparse/factor/factor_forecast.hpp>

namespace quadsparse::detail {

/// An engine, as a planned_factor knows it.
template <field Value>
struct factor_kind {
    const char* name;
    factor_costs costs;
    std::unique_ptr<factorisation<Value>> (*make)(const prepared_matrix<Value>&);
};

template <class Engine>
factor_kind<typename Engine::value_type> factor_kind_of() {
    return {Engine::name, Engine::costs, function_of<new_factor_job<Engine>>()};
}

/// A factor that the caller has not asked for, and that has iterations as an alternative: first its cost, and
/// then factors of matrices with one pattern, in one order. It reports a lack of memory, and does not throw
/// it.
template <field Value>
class planned_factor {
public:
    /// Empty unless the factor is too large, or the system has not granted its memory.
    std::string refusal;

    monitor watch;

    /// A has about the pattern. A `max_bytes` of 0 stands for the default.
    template <field Given>
    planned_factor(const factor_means<Value>& with, const factor_kind<Value>& kind, const rows_view<Given>& A,
                   std::int64_t max_bytes, bool is_solid = false)
        : watch{kind.name, max_bytes_or_default(max_bytes)}, with_(with), kind_(kind),
          forecast_(A, is_solid) {}
    QUADSPARSE_NOINLINE ~planned_factor() = default;

    [[nodiscard]] const char* name() const { return kind_.name; }
    /// After factor(), unless there is a refusal.
    [[nodiscard]] const factorisation<Value>& get() const { return *F_; }

    /// Whether it fits, and ends so many solves with less work than `other`. `spent` has gone into
    /// iterations. It asks for the matrix, to order it, only when a bound and a guess no longer settle that.
    QUADSPARSE_NOINLINE bool is_cheaper_than(double other, double spent, double solves,
                                             function_ref<const prepared_matrix<Value>&()> matrix,
                                             const direct_options& options = {}) try {
        if (!counts_ && refusal.empty()) {
            const double ordering = kind_.costs.ordering * forecast_.ordering;
            const auto total = [&](const factor_counts& L) {
                return ordering + forecast_.work(kind_.costs, L, solves);
            };
            if (!fits(forecast_.least) || other <= total(forecast_.least) ||
                (other <= total(forecast_.guessed) && spent + other / 2 < 2 * ordering)) {
                return false;
            }
            const prepared_matrix<Value>& A = matrix();
            F_ = kind_.make(A);
            F_->find_order({A, with_, options, watch});
            ordered_ = F_->ordered;
            // Where dissection follows, it leaves about this share of the entries.
            const double share = ordered_->repays_dissection() ? 0.7 : 1;
            counts_ = {share * static_cast<double>(ordered_->tree.entries),
                       share * share * ordered_->tree.operations};
            fits(*counts_);
        }
        return refusal.empty() && forecast_.work(kind_.costs, *counts_, solves) < other;
    } catch (const std::bad_alloc&) {
        give_up("the system does not grant the memory for its ordering");
        return false;
    }

    /// An order may rest on the values, until they have been factored.
    void forget_unused_order() {
        if (!is_analysed_) {
            counts_.reset();
        }
    }

    /// The next factor is of this kind.
    void switch_to(const factor_kind<Value>& kind) {
        if (kind.make != kind_.make) {
            kind_ = kind;
            watch.caller = kind.name;
            F_.reset();
            is_analysed_ = false;
        }
    }

    /// As a factorisation's. is_cheaper_than() has been true.
    status factor(const prepared_matrix<Value>& A, const direct_options& options = {}) {
        return within_memory([&] {
            if (!F_) {
                F_ = kind_.make(A);
            }
            if (!is_analysed_) {
                F_->ordered = ordered_;
                F_->analyse({A, with_, options, watch});
                is_analysed_ = true;
            }
            const status finite = A.check_finite();
            return finite.ok() ? F_->factor({A, with_, options, watch}) : finite;
        });
    }
    status verify(const prepared_matrix<Value>& A, const direct_options& options = {}) {
        return within_memory([&] { return F_->verify({A, with_, options, watch}); });
    }

    /// Returns false if a check has refused X. It then has the factor's own solution. For up to eight
    /// columns, X may be B.
    QUADSPARSE_NOINLINE bool solve(dense_view<const Value> B, dense_view<Value> X,
                                   solve_effort effort) const {
        const bool is_met = solve_columns_with<Value>({*F_, with_}, B, X, effort).ok();
        if (!is_met) {
            static_cast<void>(solve_columns_with<Value>({*F_, with_}, B, X, solve_effort::unchecked));
        }
        return is_met;
    }

private:
    bool fits(const factor_counts& L) {
        const double bytes = kind_.costs.elements * L.entries * sizeof(Value);
        if (bytes > static_cast<double>(watch.max_bytes)) {
            give_up(join("the factor needs about ", static_cast<std::uint64_t>(std::min<>(bytes, 1e19)),
                         " bytes or more, and the limit is ", watch.max_bytes));
        }
        return refusal.empty();
    }

    void give_up(const std::string& cause) {
        F_.reset();
        ordered_.reset();
        refusal = cause;
    }

    QUADSPARSE_NOINLINE status within_memory(function_ref<status()> work) try {
        return work();
    } catch (const std::bad_alloc& error) {
        give_up(error.what());
        return {"there is no memory from row ", 0, " on"};
    }

    factor_means<Value> with_;
    factor_kind<Value> kind_;
    factor_forecast forecast_;
    std::optional<factor_counts> counts_;
    std::shared_ptr<ordered_graph> ordered_;
    std::unique_ptr<factorisation<Value>> F_;
    bool is_analysed_ = false;
};

} // namespace quadsparse::detail
