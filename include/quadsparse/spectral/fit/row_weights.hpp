#pragma once

#include <quadsparse/factor/scaling/balancing.hpp>
#include <quadsparse/spectral/fit/column_lengths.hpp>

namespace quadsparse::detail {

template <field Value>
bool has_uneven_rows(const prepared_matrix<Value>& A) {
    return are_uneven<real_of<Value>>(A.sizes().inverses, A.rows() < A.cols() ? 1000 : 100'000);
}

/// Powers of two that make A's rows about even, or nothing if only the columns of a tall matrix make them
/// uneven.
template <field Value>
QUADSPARSE_NOINLINE buffer<real_of<Value>> even_row_weights(const prepared_matrix<Value>& A) {
    using real = real_of<Value>;
    buffer<real> weights = A.sizes().inverses;
    buffer<std::int32_t> logs(weights.size());
    if (A.rows() < A.cols()) {
        std::ranges::transform(weights, logs.begin(),
                               [](real inverse) { return inverse > 0 ? rough_log(inverse) : 0; });
    } else {
        buffer<std::int32_t> entries(A.values().size());
        std::ranges::transform(A.values(), entries.begin(), rough_log<Value>);
        logs = balancing_logs({weights.size(), A.row_offsets().data(), A.col_indices().data()},
                              as_size(A.cols()), entries);
    }
    std::transform(logs.begin(), logs.begin() + weights.size(), weights.begin(), power_of_two<real>);
    return are_uneven<real>(weights, 1000) ? weights : buffer<real>();
}

} // namespace quadsparse::detail
