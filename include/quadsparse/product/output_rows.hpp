#pragma once

// What a product does to ranges of y's rows, apart from its sums. It goes element by element, so its bits
// depend neither on the instruction set nor on where a range ends.

#include <quadsparse/dense/scaled_copy.hpp>
#include <quadsparse/kernels/operation.hpp>

#include <cstring>

namespace quadsparse::detail {

/// Readies rows for sums to be added.
template <class Algebra, vectors Count>
QUADSPARSE_NOINLINE void start_rows(const operation<Algebra, Count>& op, std::size_t first,
                                    std::size_t last) {
    if (op.start) {
        return op.start(first, last);
    }
    const auto zero = op.algebra.zero();
    const bool contiguous = op.y_stride == op.width;
    const std::size_t length = contiguous ? (last - first) * op.width : op.width;
    for (std::size_t row = first; row < last; row = contiguous ? last : row + 1) {
        auto* const line = op.y + row * op.y_stride;
        if constexpr (is_ordinary<Algebra>) {
            // Unlike a loop, this is fast in a debug build too.
            std::memset(static_cast<void*>(line), 0, length * sizeof zero);
        } else {
            combine_into(line, line, length, [zero]<class T>(T /*old*/, T /*same*/) { return T(zero); });
        }
    }
}

template <class Algebra, vectors Count>
void finish_rows(const operation<Algebra, Count>& op, std::size_t first, std::size_t last) {
    if (op.finish) {
        op.finish(first, last);
    }
}

} // namespace quadsparse::detail
