#pragma once

#include <quadsparse/system/matrix_sum.hpp>

namespace quadsparse::detail {

/// A mean that is far above its column's spread would leave only rounding in a centred product. Such a column
/// has an entry in most rows, so a copy of A with that mean taken off is hardly larger. It is empty if there
/// is none.
template <field Value>
QUADSPARSE_NOINLINE rows_draft<Value> without_large_means(const rows_view<Value>& A) {
    using wide = double_of<Value>;
    const auto rows = static_cast<real_of<wide>>(A.rows());
    buffer<wide> means(as_size(A.cols()), wide{});
    for (std::size_t k = 0; k < A.values().size(); ++k) {
        means[as_size(A.col_indices()[k])] += static_cast<wide>(A.values()[k]) / rows;
    }
    // The mean squares over the square of the mean, which is 1 for a constant.
    buffer<real_of<wide>> squares(means.size(), 0);
    for (std::size_t k = 0; k < A.values().size(); ++k) {
        const std::size_t col = as_size(A.col_indices()[k]);
        squares[col] += std::norm(static_cast<wide>(A.values()[k]) / rough_size(means[col])) / rows;
    }
    rows_draft<Value> chosen{{1, 0}, {}, {}};
    for (std::size_t col = 0; col < means.size(); ++col) {
        if (means[col] != wide{} &&
            4 * squares[col] * std::norm(rough_size(means[col]) / std::abs(means[col])) < 5) {
            chosen.columns.push_back(static_cast<std::int32_t>(col));
            chosen.values.push_back(static_cast<Value>(means[col]));
        }
    }
    end_row(chosen);
    return chosen.columns.empty() ? rows_draft<Value>()
                                  : matrix_sum<Value>(1, A, -1, view_of_draft(chosen, means.size()));
}

} // namespace quadsparse::detail
