#pragma once

// Products with another sum and another multiplication. A semiring is a struct with zero(), add(sum, term)
// and multiply(entry, x). With `static constexpr bool takes_batches = true`, the last two also get xsimd
// batches.

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/kernels/semiring_algebra.hpp>

#include <limits>

namespace quadsparse {
namespace detail {

/// A sum that keeps the smallest term, or the largest, and passes over NaN.
template <bool Smallest>
struct extreme_term {
    static constexpr bool takes_batches = true;

    template <number Value>
    static constexpr Value zero() {
        using limits = std::numeric_limits<Value>;
        if constexpr (integer<Value>) {
            return Smallest ? (limits::max)() : limits::lowest();
        } else {
            return Smallest ? limits::infinity() : -limits::infinity();
        }
    }

    template <class T>
    QUADSPARSE_INLINE static T add(T best, T term) {
        if constexpr (number<T>) {
            return (Smallest ? term < best : term > best) ? term : best;
        } else {
            return better_lanes<Smallest>(best, term);
        }
    }
};

/// Integers have no infinity: zero() stays what it is, and a sum that outgrows the type stops at its limit.
template <bool Smallest>
struct extreme_plus : extreme_term<Smallest> {
    template <class T>
    QUADSPARSE_INLINE static T multiply(T entry, T x) {
        if constexpr (integer<T>) {
            using limits = std::numeric_limits<T>;
            constexpr T none = extreme_term<Smallest>::template zero<T>();
            if (none != 0 && (entry == none || x == none)) {
                return none;
            }
            return x > 0 ? (entry > (limits::max)() - x ? (limits::max)() : plus(entry, x))
                         : (entry < limits::lowest() - x ? limits::lowest() : plus(entry, x));
        } else {
            return entry + x;
        }
    }
};

struct largest_product : extreme_term<false> {
    template <class T>
    QUADSPARSE_INLINE static T multiply(T entry, T x) {
        if constexpr (integer<T>) {
            return times(entry, x);
        } else {
            return entry * x;
        }
    }
};

struct any_of_both : extreme_term<false> {
    template <number Value>
    static constexpr Value zero() {
        return 0;
    }

    template <class T>
    QUADSPARSE_INLINE static T multiply(T entry, T x) {
        if constexpr (number<T>) {
            return entry == 0 || x == 0 ? T{0} : T{1};
        } else {
            const T no(typename T::value_type{0});
            return select((entry == no) | (x == no), no, T(typename T::value_type{1}));
        }
    }
};

} // namespace detail

/// y[i] is the least a(i, j) + x[j]. A term that is NaN is passed over, and a row with no other gives
/// +infinity.
inline constexpr detail::extreme_plus<true> min_plus;
/// y[i] is the greatest a(i, j) + x[j]. A term that is NaN is passed over, and a row with no other gives
/// -infinity.
inline constexpr detail::extreme_plus<false> max_plus;
/// y[i] is the greatest a(i, j) * x[j]. A term that is NaN is passed over, and a row with no other gives
/// -infinity.
inline constexpr detail::largest_product max_times;
/// y[i] is 1 if, for some j, neither a(i, j) nor x[j] is zero, and else 0. NaN is not zero.
inline constexpr detail::any_of_both or_and;

namespace operations {

/// Computes y = A * x in a semiring, over the stored entries, for two real vectors or two real dense views.
/// Throws std::invalid_argument if a size is wrong, or y overlaps x or A.
template <execution_policy Policy, class Semiring, detail::any_matrix Matrix, class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> &&
             detail::semiring_for<Semiring, detail::sum_type<Y, Matrix>>
void multiply(const Policy& policy, const Semiring& semiring, const Matrix& A, const X& x, Y&& y) {
    using Value = detail::sum_type<Y, Matrix>;
    detail::multiply_checked<typename Policy::arch_type>(
        policy.threads(), detail::semiring_algebra<Value, Semiring>(semiring), A, x, Value{}, y);
}

/// The same on one thread.
template <class Semiring, detail::any_matrix Matrix, class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> &&
             detail::semiring_for<Semiring, detail::sum_type<Y, Matrix>>
void multiply(const Semiring& semiring, const Matrix& A, const X& x, Y&& y) {
    multiply(serial<>{}, semiring, A, x, std::forward<Y>(y));
}

} // namespace operations
} // namespace quadsparse
