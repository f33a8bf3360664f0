#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/tensor/dense_places.hpp>

namespace quadsparse {

/// The matrix with a row for each index of one mode, and a column for each place in the others, the last of
/// which runs fastest. Throws std::overflow_error if those places outgrow `Wide`.
template <detail::integer Wide = std::int64_t, detail::number Value, detail::integer Index>
[[nodiscard]] csr_matrix<Value, Wide> to_unfolding(const coo_tensor<Value, Index>& X,
                                                   detail::any_integer mode) {
    const std::size_t row_mode = detail::checked_mode(mode, X.order(), "to_unfolding");
    const detail::dense_places<Index> column_of(X, detail::other_modes(X.order(), row_mode),
                                                std::min<std::size_t>(detail::largest_of<Wide>, PTRDIFF_MAX),
                                                "to_unfolding");
    coo_matrix<Value, Wide> coo(X.extents()[row_mode], column_of.size());
    coo.reserve(X.nnz());
    const std::span<const Index> rows = X.indices(row_mode);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        coo.add(rows[k], column_of(k), X.values()[k]);
    }
    return to_csr(coo);
}

/// A policy is accepted. The conversion runs on one thread.
template <detail::integer Wide = std::int64_t, execution_policy Policy, detail::number Value,
          detail::integer Index>
[[nodiscard]] csr_matrix<Value, Wide>
to_unfolding(const Policy& /*policy*/, const coo_tensor<Value, Index>& X, detail::any_integer mode) {
    return to_unfolding<Wide>(X, mode);
}

} // namespace quadsparse
