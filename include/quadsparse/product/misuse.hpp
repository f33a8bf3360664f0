#pragma once

// A call that is nearly right resolves to an overload whose result cannot be destroyed. The compiler then
// prints one line of this file, and not every candidate; and a requires-expression still sees that the call
// is wrong.

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/product/multiply_dense.hpp>

#include <algorithm>
#include <string_view>

namespace quadsparse::detail {

// clang-format off
struct arguments_out_of_order {
    ~arguments_out_of_order() = delete; // The order is: any policy, any semiring or alpha, the matrix, x, any beta or b, the result.
};
struct result_not_writable {
    ~result_not_writable() = delete; // The result comes last, and can be neither const nor a temporary container.
};
struct result_missing {
    ~result_missing() = delete; // A dense result is not returned: make the vector first, and pass it last, as in multiply(A, x, y).
};
struct wrong_value_type {
    ~wrong_value_type() = delete; // All vectors need one value type, which holds every value of the matrix's type.
};
struct vector_beside_dense_view {
    ~vector_beside_dense_view() = delete; // Pass only vectors, or only dense views.
};
// clang-format on

template <class Argument>
using element_or_void = typename element_type<std::remove_cvref_t<Argument>, void>::type;

template <class Argument>
concept semiring_like = requires(const Argument& semiring) { semiring.add(1.0, 1.0); };

/// A letter for each kind of argument: policy, semiring, number, matrix, dense.
template <class Argument>
inline constexpr char argument_kind = execution_policy<Argument>              ? 'p'
                                      : matrix<Argument>                      ? 'm'
                                      : number<std::remove_cvref_t<Argument>> ? 'n'
                                      : number<element_or_void<Argument>>     ? 'd'
                                      : semiring_like<Argument>               ? 's'
                                                                              : '?';

enum class order : std::uint8_t { unknown, wrong, lacks_result, right };

/// Whether the arguments are those of one of the forms, after any policy, and in its order.
constexpr order order_among(std::string_view given, std::initializer_list<std::string_view> forms) {
    order best = order::unknown;
    for (const std::string_view form : forms) {
        const std::string_view after_policy = given.substr(given.starts_with('p') ? 1 : 0);
        if (after_policy == form || after_policy == form.substr(0, form.size() - 1)) {
            return after_policy == form ? order::right : order::lacks_result;
        }
        bool same_kinds = true;
        for (const char kind : {'s', 'n', 'm', 'd', '?'}) {
            same_kinds = same_kinds && std::count(given.begin(), given.end(), kind) ==
                                           std::count(form.begin(), form.end(), kind);
        }
        best = same_kinds ? order::wrong : best;
    }
    return best;
}

template <class Argument, class Value>
inline constexpr bool has_values_for =
    argument_kind<Argument> != 'd' || std::same_as<element_or_void<Argument>, Value>;
template <matrix Argument, class Value>
inline constexpr bool has_values_for<Argument, Value> = holds<Value, value_of<Argument>>;

template <class Mistake>
struct found {
    using mistake = Mistake;
};

/// Returns a `found`, or 0 if there is no mistake that has a name.
template <order Order, class... Arguments>
constexpr auto find_misuse() {
    if constexpr (Order == order::right) {
        using Result = typename decltype((std::type_identity<Arguments>{}, ...))::type;
        using Value = element_or_void<Result>;
        constexpr bool is_vector = input_vector<Result, Value>;
        if constexpr (!(has_values_for<Arguments, Value> && ...)) {
            return found<wrong_value_type>{};
        } else if constexpr (!output_vector<Result, Value> &&
                             !std::convertible_to<Result, dense_view<Value>>) {
            return found<result_not_writable>{};
        } else if constexpr (((argument_kind<Arguments> == 'd' &&
                               input_vector<Arguments, Value> != is_vector) ||
                              ...)) {
            return found<vector_beside_dense_view>{};
        } else {
            return 0;
        }
    } else if constexpr (Order == order::lacks_result) {
        return found<result_missing>{};
    } else if constexpr (Order == order::wrong) {
        return found<arguments_out_of_order>{};
    } else {
        return 0;
    }
}

template <class... Arguments>
inline constexpr char argument_kinds[] = {argument_kind<Arguments>..., '\0'};

/// Only dense views may stand before the matrix.
template <class Argument>
concept has_span = requires(Argument& argument) { detail::span_of(argument); };

/// The struct that names the mistake in a call. It does not exist for any other call.
template <class... Arguments>
using multiply_misuse =
    typename decltype(find_misuse<order_among(
                                      argument_kinds<Arguments...>,
                                      {"mdd", "smdd", "nmdnd", (has_span<Arguments> || ...) ? "mdd" : "dmd"}),
                                  Arguments...>())::mistake;
template <class... Arguments>
using residual_misuse = typename decltype(find_misuse<order_among(argument_kinds<Arguments...>, {"mddd"}),
                                                      Arguments...>())::mistake;

} // namespace quadsparse::detail
