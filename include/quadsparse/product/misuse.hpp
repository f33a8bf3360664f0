#pragma once

// Finds the mistake in a call that is nearly right. See core/mistake.hpp.

#include <quadsparse/core/mistake.hpp>
#include <quadsparse/dense/returned.hpp>
#include <quadsparse/execution/policy.hpp>

#include <algorithm>
#include <string_view>

namespace quadsparse::detail {

// clang-format off
QUADSPARSE_MISTAKE(product_out_of_order, "The order is: any policy, any semiring or alpha, the matrix, x, any beta or b, the result.");
QUADSPARSE_MISTAKE(result_not_writable, "The result comes after the other vectors, and can be neither const nor a temporary container.");
QUADSPARSE_MISTAKE(result_missing, "This call does not return its result: make the vector first, and pass it after the others.");
QUADSPARSE_MISTAKE(wrong_value_type, "All vectors need one value type, which holds every value of the matrix: double for a matrix of double.");
QUADSPARSE_MISTAKE(vector_beside_dense_view, "Pass only vectors, or only dense matrices.");
QUADSPARSE_MISTAKE(expression_not_evaluated, "Only a call that returns its result takes an expression: store this one in a vector or a matrix first.");
// clang-format on

template <class Argument>
concept semiring_like = requires(const Argument& semiring) { semiring.add(1.0, 1.0); };

/// A letter for each kind of argument: policy, matrix, number, dense, semiring.
template <class Argument>
inline constexpr char argument_kind = execution_policy<Argument>              ? 'p'
                                      : any_matrix<Argument>                  ? 'm'
                                      : number<std::remove_cvref_t<Argument>> ? 'n'
                                      : dense_argument<Argument>              ? 'd'
                                      : semiring_like<Argument>               ? 's'
                                                                              : '?';

template <class... Arguments>
inline constexpr char argument_kinds[] = {argument_kind<Arguments>..., '\0'};

/// With `writes`, the order is right and the last dense argument is the result. With `returns`, it is right
/// too.
enum class order : std::uint8_t { unknown, wrong, lacks_result, returns, writes };

using call_forms = std::initializer_list<std::string_view>;

/// Compares the kinds of the arguments, after any policy, with the forms of a function.
constexpr order order_among(std::string_view given, call_forms writing, call_forms returning = {}) {
    const std::string_view after_policy = given.substr(given.starts_with('p') ? 1 : 0);
    const auto is_given = [&](std::string_view form) { return form == after_policy; };
    const auto is_shortened = [&](std::string_view form) {
        return is_given(form.substr(0, form.size() - 1));
    };
    const auto is_shuffled = [&](std::string_view form) {
        return std::ranges::all_of(std::string_view("mnds?"), [&](char kind) {
            return std::ranges::count(given, kind) == std::ranges::count(form, kind);
        });
    };
    if (std::ranges::any_of(writing, is_given)) {
        return order::writes;
    }
    if (std::ranges::any_of(returning, is_given)) {
        return order::returns;
    }
    if (std::ranges::any_of(writing, is_shortened)) {
        return order::lacks_result;
    }
    return std::ranges::any_of(writing, is_shuffled) || std::ranges::any_of(returning, is_shuffled)
               ? order::wrong
               : order::unknown;
}

template <class Last, class... Arguments>
struct last_dense {
    using type = Last;
};
template <class Last, class Next, class... Rest>
struct last_dense<Last, Next, Rest...>
    : last_dense<std::conditional_t<argument_kind<Next> == 'd', Next, Last>, Rest...> {};

template <class... Arguments>
using last_dense_of = typename last_dense<void, Arguments...>::type;

template <class Argument, class Value>
inline constexpr bool has_values_for =
    argument_kind<Argument> != 'd' || std::same_as<element_or_void<Argument>, Value>;
template <any_matrix Argument, class Value>
inline constexpr bool has_values_for<Argument, Value> = holds<Value, value_of<Argument>>;

template <class Mistake>
struct found {
    using type = Mistake;
};

struct no_mistake {};

/// For a call in the right order that writes its result.
template <class... Arguments>
constexpr auto find_mistake_in_vectors() {
    using Result = last_dense_of<Arguments...>;
    using Value = element_or_void<Result>;
    if constexpr (((argument_kind<Arguments> == 'd' && !dense_operand<Arguments>) || ...)) {
        return found<expression_not_evaluated>{};
    } else if constexpr (!(has_values_for<Arguments, Value> && ...)) {
        return found<wrong_value_type>{};
    } else if constexpr (!output_vector<Result, Value> && !std::convertible_to<Result, dense_view<Value>>) {
        return found<result_not_writable>{};
    } else if constexpr (((argument_kind<Arguments> == 'd' &&
                           input_vector<Arguments, Value> != input_vector<Result, Value>) ||
                          ...)) {
        return found<vector_beside_dense_view>{};
    } else {
        return no_mistake{};
    }
}

template <order Order, class OutOfOrder, class... Arguments>
constexpr auto find_mistake() {
    if constexpr (Order == order::writes) {
        return find_mistake_in_vectors<Arguments...>();
    } else if constexpr (Order == order::lacks_result) {
        return found<result_missing>{};
    } else if constexpr (Order == order::wrong) {
        return found<OutOfOrder>{};
    } else if constexpr (Order == order::returns &&
                         ((any_matrix<Arguments> && !std::is_void_v<last_dense_of<Arguments...>> &&
                           !argument_for<last_dense_of<Arguments...>, Arguments>) ||
                          ...)) {
        return found<wrong_value_type>{};
    } else {
        return no_mistake{};
    }
}

/// The type that names the mistake in a call. It does not exist for any other call.
template <order Order, class OutOfOrder, class... Arguments>
using mistake_in = typename decltype(find_mistake<Order, OutOfOrder, Arguments...>())::type;

template <class Argument>
concept has_span = requires(Argument& argument) { detail::span_of(argument); };

/// Only dense matrices may stand before the sparse one.
template <class... Arguments>
inline constexpr order order_in_multiply =
    order_among(argument_kinds<Arguments...>,
                {"mdd", "smdd", "nmdnd", (has_span<Arguments> || ...) ? "mdd" : "dmd"}, {"md"});

template <class... Arguments>
inline constexpr order order_in_residual = order_among(argument_kinds<Arguments...>, {"mddd"});

template <class... Arguments>
using multiply_misuse = mistake_in<order_in_multiply<Arguments...>, product_out_of_order, Arguments...>;
template <class... Arguments>
using residual_misuse = mistake_in<order_in_residual<Arguments...>, product_out_of_order, Arguments...>;

} // namespace quadsparse::detail
