#pragma once

#include <cstddef>

namespace quadsparse::detail {

/// The positions [first, last).
struct interval {
    std::size_t first;
    std::size_t last;

    [[nodiscard]] std::size_t size() const { return last - first; }
};

} // namespace quadsparse::detail
