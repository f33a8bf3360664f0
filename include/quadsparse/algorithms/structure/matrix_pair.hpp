#pragma once

// The types of an operation that makes one matrix of two.

#include <quadsparse/convert/to_csr.hpp>

namespace quadsparse::detail {

template <class Left, class Right>
concept alike_matrices =
    any_matrix<Left> && any_matrix<Right> && std::same_as<value_of<Left>, value_of<Right>> &&
    std::same_as<index_of<Left>, index_of<Right>>;

// clang-format off
QUADSPARSE_MISTAKE(unlike_matrices, "Both matrices need one value type and one index type: convert one, as with to_value_type.");
// clang-format on

/// Has the wider of their offset types.
template <class Left, class Right>
    requires alike_matrices<Left, Right>
using csr_for_pair =
    csr_for<std::conditional_t<(sizeof(offset_of<Right>) > sizeof(offset_of<Left>)), Right, Left>>;

/// Returns what Job<view of A, view of B>::run(threads, a, b, rest...) does, for views with sorted rows.
template <template <class, class> class Job, execution_policy Policy, any_matrix Left, any_matrix Right,
          class... Rest>
auto run_on_sorted_pair(const Policy& policy, const Left& A, const Right& B, const Rest&... rest) {
    return with_sorted_rows(policy, A, [&]<class LeftView>(const LeftView& a) {
        return with_sorted_rows(policy, B, [&]<class RightView>(const RightView& b) {
            return function_of<Job<LeftView, RightView>>()(policy.threads(), a, b, rest...);
        });
    });
}

/// Throws std::overflow_error if the result's offsets cannot count so many entries.
template <integer Offset>
void check_entries(std::size_t entries, const char* what) {
    checked_size<Offset>(entries, what);
}

using entry_limit = void (*)(std::size_t entries, const char* what);

/// The base of a job for run_on_sorted_pair().
template <csr_like Left, csr_like Right>
struct pair_job : job<algebra_unit, precompiled_for<Left, Right>> {
    using draft_type = csr_draft<value_of<Left>, index_of<Left>, std::size_t>;
};

} // namespace quadsparse::detail
