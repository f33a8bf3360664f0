#pragma once

// What a .tns file's entries alone tell of its extents.

#include <quadsparse/tensor/coo_tensor.hpp>

namespace quadsparse::detail {

/// One past the largest index, of at least one.
template <integer Index>
Index implied_extent(std::span<const Index> indices) {
    return static_cast<Index>((std::ranges::max)(indices) + 1);
}

/// Whether the first entry could as well be a line of
/// sizes: the extents, and the number of the other entries.
template <number Value, integer Index>
bool starts_like_a_header(const coo_tensor<Value, Index>& X) {
    bool alike = X.nnz() > 2 && static_cast<double>(X.values()[0]) == static_cast<double>(X.nnz() - 1);
    for (std::size_t mode = 0; alike && mode < X.order(); ++mode) {
        alike = X.indices(mode)[0] == X.extents()[mode] - 1;
    }
    return alike;
}

/// Whether the entries alone would not read back as this tensor.
template <number Value, integer Index>
bool needs_declared_extents(const coo_tensor<Value, Index>& X) {
    bool needs = X.nnz() == 0 || X.order() == 0 || starts_like_a_header(X);
    for (std::size_t mode = 0; !needs && mode < X.order(); ++mode) {
        needs = implied_extent(X.indices(mode)) != X.extents()[mode];
    }
    return needs;
}

} // namespace quadsparse::detail
