#pragma once

#include <quadsparse/precondition/triangular/matching_columns.hpp>
#include <quadsparse/precondition/triangular/two_sweeps.hpp>

namespace quadsparse {
namespace detail {

template <field Value>
struct incomplete_lu_engine : two_sweeps<Value> {
    static constexpr const char* name = "incomplete_lu";

    status take_values(int threads, const rows_view<Value>& A) {
        typename two_sweeps<Value>::parts F{buffer<Value>(this->lower().columns.size()),
                                            buffer<Value>(this->rows()),
                                            buffer<Value>(this->upper().columns.size())};
        const std::int32_t* const upper_cols = this->upper().columns.data();
        Value* const upper = F.upper.data();
        buffer<Value> inverses(F.diagonal.size());
        // The row so far. What falls outside its pattern lands here too, and is never read.
        buffer<Value> spread(F.diagonal.size(), Value{});
        for (std::size_t row = 0; row < F.diagonal.size(); ++row) {
            const auto [cols, given] = A.row(row);
            spread[row] = Value{};
            for (std::size_t k = 0; k < cols.size(); ++k) {
                spread[as_size(cols[k])] = given[k];
            }
            const interval left = this->lower().entries(row);
            for (std::size_t k = 0; k < left.size(); ++k) {
                const std::size_t col = as_size(cols[k]);
                const Value factor = spread[col];
                F.lower[left.first + k] = times(factor, inverses[col]);
                const auto subtract = [&, into = spread.data()](std::size_t u, std::size_t at) {
                    into[at] -= times(factor, upper[u]);
                };
                interval above = this->upper().entries(col);
                if (is_far_longer(above.size(), cols.size() - k)) {
                    for_each_match(upper_cols, above, cols.subspan(k + 1), subtract);
                    continue;
                }
                for (; above.size() > 0; ++above.first) {
                    subtract(above.first, as_size(upper_cols[above.first]));
                }
            }
            const interval right = this->upper().entries(row);
            F.diagonal[row] = spread[row];
            if (!is_pivot(F.diagonal[row])) {
                return refuse_pivot("the pivot in row ", row, F.diagonal[row]);
            }
            inverses[row] = Value{1} / F.diagonal[row];
            for (std::size_t u = right.first; u < right.last; ++u) {
                upper[u] = times(spread[as_size(upper_cols[u])], inverses[row]);
            }
        }
        this->store(threads, F);
        return {};
    }
};

} // namespace detail

/// The factors L U on A's own pattern, with no pivoting. It refuses a pivot that is zero or not finite.
template <detail::field Value>
class incomplete_lu : public detail::engine_shell<detail::incomplete_lu_engine<Value>> {
public:
    using detail::engine_shell<detail::incomplete_lu_engine<Value>>::engine_shell;
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = preconditioner_options>
incomplete_lu(const First&, const Second& = {}, const preconditioner_options& = {})
    -> incomplete_lu<detail::value_among<First, Second>>;

} // namespace quadsparse
