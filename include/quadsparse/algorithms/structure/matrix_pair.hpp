#pragma once

// The types of an operation that makes one matrix of two.

#include <quadsparse/convert/to_csr.hpp>

namespace quadsparse::detail {

template <class Left, class Right>
concept alike_matrices = matrix<Left> && matrix<Right> && std::same_as<value_of<Left>, value_of<Right>> &&
                         std::same_as<index_of<Left>, index_of<Right>>;

/// Has the wider of their offset types.
template <class Left, class Right>
    requires alike_matrices<Left, Right>
using csr_for_pair =
    csr_for<std::conditional_t<(sizeof(offset_of<Right>) > sizeof(offset_of<Left>)), Right, Left>>;

} // namespace quadsparse::detail
