#pragma once

// What a product does to ranges of y's rows, apart from its sums. It goes element by element, so its bits
// depend neither on the instruction set nor on where a range ends.

#include <quadsparse/kernels/operation.hpp>

#include <cstring>

namespace quadsparse::detail {

/// to[i] = combine(to[i], from[i]), for values or registers.
template <number Value, class Combine>
void combine_into(Value* to, const Value* from, std::size_t count, const Combine& combine) {
    using wide = pack<Value, lanes<Value, default_arch>, default_arch>;
    const std::size_t whole = count - count % wide::size;
    for (std::size_t i = 0; i < whole; i += wide::size) {
        wide::load(to + i).combine(wide::load(from + i), combine).store(to + i);
    }
    for (std::size_t i = whole; i < count; ++i) {
        to[i] = combine(to[i], from[i]);
    }
}

/// Out of line: a vectorised loop could fuse a complex product differently in its body and in its tail.
template <complex_number Value>
QUADSPARSE_NOINLINE Value one_product(Value a, Value b) {
    return times(a, b);
}

/// to[i] = factor * from[i]. The arrays are the same, or apart.
template <number Value>
void copy_scaled(Value factor, const Value* from, std::size_t count, Value* to) {
    if (factor == Value{1}) {
        if (to != from && count > 0) {
            std::memcpy(static_cast<void*>(to), from, count * sizeof(Value));
        }
    } else if constexpr (complex_number<Value>) {
        for (std::size_t i = 0; i < count; ++i) {
            to[i] = one_product(factor, from[i]);
        }
    } else if constexpr (integer<Value>) {
        for (std::size_t i = 0; i < count; ++i) {
            to[i] = times(factor, from[i]);
        }
    } else {
        combine_into(to, from, count, [factor]<class T>(T /*old*/, T value) { return T(factor) * value; });
    }
}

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

/// Adds sums that have no gaps between their rows.
template <class Algebra, vectors Count>
void add_rows(const operation<Algebra, Count>& op, const typename Algebra::value_type* sums,
              std::size_t first, std::size_t last) {
    const bool contiguous = op.y_stride == op.width;
    const std::size_t length = contiguous ? (last - first) * op.width : op.width;
    for (std::size_t row = first; row < last; row = contiguous ? last : row + 1) {
        combine_into(op.y + row * op.y_stride, sums + row * op.width, length, op.algebra.add);
    }
}

} // namespace quadsparse::detail
