#pragma once

#include <quadsparse/factor/factor_error.hpp>
#include <quadsparse/graph/fill_reducing_order.hpp>
#include <quadsparse/solvers/choice/work.hpp>
#include <quadsparse/system/memory_limit.hpp>

#include <optional>

namespace quadsparse::detail {

/// What a factorisation would cost. It has the matrix ordered only when a bound and a guess no longer settle
/// a question.
class factor_forecast {
public:
    /// A `max_bytes` of 0 stands for the default.
    factor_forecast(const factor_work& counted, std::size_t element_bytes, std::int64_t max_bytes)
        : work(counted), element_bytes_(element_bytes), max_bytes_(max_bytes_or_default(max_bytes)) {}

    factor_work work;
    /// Empty unless the factor is too large.
    std::string refusal;

    [[nodiscard]] std::size_t max_bytes() const { return max_bytes_; }
    void forget_order() { counts_.reset(); }

    /// Whether it fits, and ends so many solves with less work than `other`. `spent` has gone into
    /// iterations.
    QUADSPARSE_NOINLINE bool is_cheaper_than(double other, double spent, double solves,
                                             function_ref<const ordered_graph&()> order) try {
        if (!counts_ && refusal.empty()) {
            const auto total = [&](const factor_counts& L) {
                return work.ordering() + work.to_solve(L, solves);
            };
            if (!fits(work.least()) || other <= total(work.least()) ||
                (other <= total(work.guessed()) && spent < 2 * work.ordering())) {
                return false;
            }
            const ordered_graph& G = order();
            const double share = G.repays_dissection() ? 0.7 : 1;
            counts_ = {share * static_cast<double>(G.tree.entries), share * share * G.tree.operations};
            fits(*counts_);
        }
        return refusal.empty() && work.to_solve(*counts_, solves) < other;
    } catch (const std::bad_alloc&) {
        refusal = "the system does not grant the memory for its ordering";
        return false;
    }

private:
    bool fits(const factor_counts& L) {
        const double bytes = work.elements(L) * static_cast<double>(element_bytes_);
        if (bytes > static_cast<double>(max_bytes_)) {
            refusal = join("the factor needs about ", static_cast<std::uint64_t>(std::min<>(bytes, 1e19)),
                           " bytes or more, and the limit is ", max_bytes_);
        }
        return refusal.empty();
    }

    std::size_t element_bytes_;
    std::size_t max_bytes_;
    std::optional<factor_counts> counts_;
};

} // namespace quadsparse::detail
