#pragma once

// What callers may pass as vectors and dense views.

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/vector_adapter.hpp>

namespace quadsparse::detail {

template <class X, class Y, class Value>
concept dense_view_pair =
    std::convertible_to<const X&, dense_view<const Value>> && std::convertible_to<Y, dense_view<Value>>;

/// Two vectors or two dense views of `Value`, the second writable.
template <class X, class Y, class Value>
concept dense_pair = (input_vector<X, Value> && output_vector<Y, Value>) || dense_view_pair<X, Y, Value>;

/// The type of a vector's or a dense view's elements, and for anything else `Otherwise`.
template <class Dense, class Otherwise>
struct element_type {
    using type = Otherwise;
};
template <class Dense, class Otherwise>
    requires requires(Dense& dense) { detail::span_of(dense); }
struct element_type<Dense, Otherwise> {
    using type = std::remove_cvref_t<decltype(*detail::span_of(std::declval<Dense&>()).data())>;
};
template <class Element, class Otherwise>
struct element_type<dense_view<Element>, Otherwise> {
    using type = std::remove_const_t<Element>;
};
template <class Dense, class Otherwise>
    requires requires { typename foreign_view<Dense&>; }
struct element_type<Dense, Otherwise> {
    using type = typename foreign_view<Dense&>::value_type;
};

template <class Argument>
using element_or_void = typename element_type<std::remove_cvref_t<Argument>, void>::type;

/// A vector, or what converts to a dense view.
template <class Dense>
concept dense_operand = number<element_or_void<Dense>>;

/// The type that a product with this matrix sums in: that of its result.
template <class Y, any_matrix Matrix>
using sum_type = typename element_type<std::remove_cvref_t<Y>, value_of<Matrix>>::type;

template <class X, class Y, class Matrix>
concept dense_pair_for =
    holds<sum_type<Y, Matrix>, value_of<Matrix>> && dense_pair<X, Y, sum_type<Y, Matrix>>;

/// A span or a dense view of `Element`.
template <class Element, class Dense>
auto as_dense(Dense& dense) {
    if constexpr (std::convertible_to<Dense&, dense_view<Element>>) {
        return dense_view<Element>(dense);
    } else {
        return std::span<Element>(detail::span_of(dense));
    }
}

template <class Element>
dense_view<Element> as_columns(std::span<Element> v) {
    return {v.data(), v.size(), 1, col_major};
}

template <class Element>
dense_view<Element> as_columns(dense_view<Element> X) {
    return X;
}

} // namespace quadsparse::detail
