#pragma once

// A call that is nearly right resolves to an overload whose result cannot be destroyed. The compiler's first
// line then has one sentence, and it lists no candidates. A requires-expression still sees that the call is
// wrong.

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>

#include <cstddef>

namespace quadsparse::detail {

/// g++ prints this text with the name of a type.
template <std::size_t Size>
struct sentence {
    char text[Size] = {};

    constexpr sentence(const char (&given)[Size]) {
        for (std::size_t k = 0; k < Size; ++k) {
            text[k] = given[k];
        }
    }
};

template <sentence Text>
struct mistake;

/// As a parameter, it is a worse match than any other. So its overload captures no call to a user's function.
struct some_matrix {
    template <any_matrix Matrix>
    some_matrix(const Matrix& /*A*/);
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names

/// Declares `name` as the result of such an overload.
#define QUADSPARSE_MISTAKE(name, text)                                                                       \
    template <>                                                                                              \
    struct mistake<text> {                                                                                   \
        ~mistake() QUADSPARSE_DELETED(text);                                                                 \
    };                                                                                                       \
    using name = mistake<text>

/// Declares such overloads of a function that ends with options. Those may be a braced list, from which no
/// type can be deduced, so one variadic overload would not do.
#define QUADSPARSE_NAME_MISTAKES(function, misuse, options, ...)                                             \
    template <class A>                                                                                       \
    misuse<A> function(A&&, const options& = {}) __VA_ARGS__;                                                \
    template <class A, class B>                                                                              \
    misuse<A, B> function(A&&, B&&, const options& = {}) __VA_ARGS__;                                        \
    template <class A, class B, class C>                                                                     \
    misuse<A, B, C> function(A&&, B&&, C&&, const options& = {}) __VA_ARGS__;                                \
    template <class A, class B, class C, class D>                                                            \
    misuse<A, B, C, D> function(A&&, B&&, C&&, D&&, const options& = {}) __VA_ARGS__;                        \
    template <class A, class B, class C, class D, class E>                                                   \
    misuse<A, B, C, D, E> function(A&&, B&&, C&&, D&&, E&&, const options& = {}) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

} // namespace quadsparse::detail
