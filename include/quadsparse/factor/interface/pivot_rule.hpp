#pragma once

#include <quadsparse/core/field.hpp>

#include <atomic>

namespace quadsparse::detail {

/// What a symmetric factorisation in a fixed order does with its pivots, unless it is Cholesky's. Both arrays
/// have the factor's order.
template <field Value>
struct pivot_rule {
    using real = real_of<Value>;

    /// Unless they are given, each pivot sets its own.
    real* signs;
    bool are_given;
    /// The size of each diagonal entry, to which those of the terms of its pivot are added.
    real* terms;
    std::atomic<std::int64_t> replaced = 0;

    /// The pivot to go on with. One that is replaced is so large that its column's rounding is small, and so
    /// small that refinement makes up for it. With no given signs, a pivot that is mostly rounding becomes 0.
    QUADSPARSE_INLINE real checked(std::size_t col, real pivot) {
        constexpr real epsilon = std::numeric_limits<real>::epsilon();
        if (!are_given) {
            signs[col] = std::copysign(real{1}, pivot);
        }
        if (signs[col] * pivot > 16 * epsilon * terms[col]) [[likely]] {
            return pivot;
        }
        ++replaced;
        return are_given ? signs[col] * std::sqrt(epsilon) * terms[col] : 0;
    }
};

} // namespace quadsparse::detail
