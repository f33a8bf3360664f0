#pragma once

// Finds the mistake in a call of a solver that is nearly right. See core/mistake.hpp.

#include <quadsparse/product/misuse.hpp>
#include <quadsparse/system/columns.hpp>

namespace quadsparse::detail {

// clang-format off
QUADSPARSE_MISTAKE(solver_out_of_order, "The order is: any policy, the matrix, b, any x, and then the rest.");
QUADSPARSE_MISTAKE(number_for_options, "Options have names, as in {.tolerance = 1e-10, .max_steps = 500}.");
QUADSPARSE_MISTAKE(member_out_of_order, "The order is: any policy, b, any x; the object has its matrix already.");
QUADSPARSE_MISTAKE(search_out_of_order, "The order is: any policy, the matrix, any mass matrix, the count, any options.");
QUADSPARSE_MISTAKE(integer_vectors, "Solvers compute in floating point: make b and x vectors of double.");
QUADSPARSE_MISTAKE(vectors_unlike_solver, "The vectors need the value type of the factor or solver, or its complex type.");
// A constructor has no result. It is deleted with this text for clang, and has the type as a template argument for g++.
#define QUADSPARSE_MATRIX_UNLIKE_SOLVER "This value type cannot hold every value of the matrix: leave it out, or convert the matrix with to_value_type."
QUADSPARSE_MISTAKE(matrix_unlike_solver, QUADSPARSE_MATRIX_UNLIKE_SOLVER);
// clang-format on

/// An options struct as a deduced argument would make two of the overloads for mistakes fit.
template <class T>
concept options_struct = requires(const T& options) {
    options.max_steps;
    options.progress;
};

/// A preconditioner is of no known kind, and comes last.
template <class... Arguments>
inline constexpr std::string_view kinds_before_options = [] {
    const std::string_view kinds = (options_struct<Arguments> || ...) ? "" : argument_kinds<Arguments...>;
    return kinds.substr(0, kinds.find_last_not_of('?') + 1);
}();

/// An operator with no entries is of no known kind either.
template <bool HasShortForm, class... Arguments>
constexpr auto find_mistake_in_solve() {
    constexpr std::string_view kinds = kinds_before_options<Arguments...>;
    constexpr order given =
        HasShortForm ? order_among(kinds, {"mdd", "?dd"}, {"md", "?d"}) : order_among(kinds, {"mdd", "?dd"});
    if constexpr (given == order::writes && integer<element_or_void<last_dense_of<Arguments...>>>) {
        return found<integer_vectors>{};
    } else if constexpr (kinds.ends_with("dn")) {
        return found<number_for_options>{};
    } else {
        return find_mistake<given, solver_out_of_order, Arguments...>();
    }
}

template <class... Arguments>
using solve_misuse = typename decltype(find_mistake_in_solve<true, Arguments...>())::type;
template <class... Arguments>
using krylov_misuse = typename decltype(find_mistake_in_solve<false, Arguments...>())::type;

/// For a member of a factor or a solver of `Value`.
template <field Value, class... Arguments>
constexpr auto find_mistake_in_member() {
    using Last = last_dense_of<Arguments...>;
    constexpr std::string_view kinds = kinds_before_options<Arguments...>;
    constexpr order given = order_among(kinds, {"dd"}, {"d"});
    if constexpr (kinds.find('m') != std::string_view::npos) {
        return found<member_out_of_order>{};
    } else if constexpr ((given == order::writes && !solved_by<given_element<Last>, Value>) ||
                         (given == order::returns && !right_side_for<Last, Value>)) {
        return found<vectors_unlike_solver>{};
    } else {
        return find_mistake<given, member_out_of_order, Arguments...>();
    }
}

template <field Value, class... Arguments>
using member_misuse = typename decltype(find_mistake_in_member<Value, Arguments...>())::type;

/// For eigenpairs() and singular_triplets(). A missing count is reported as a wrong order.
template <class... Arguments>
constexpr auto find_mistake_in_search() {
    constexpr std::string_view kinds = kinds_before_options<Arguments...>;
    constexpr order given = order_among(kinds, {"mn", "mmn"});
    if constexpr (given == order::wrong || given == order::lacks_result) {
        return found<search_out_of_order>{};
    } else {
        return no_mistake{};
    }
}

template <class... Arguments>
using search_misuse = typename decltype(find_mistake_in_search<Arguments...>())::type;

/// For a deduction guide: the value type of the first of two arguments that is a matrix.
template <class First, class Second>
    requires any_matrix<First> || (execution_policy<First> && any_matrix<Second>)
struct guided_value {
    using given = value_of<std::conditional_t<any_matrix<First>, First, Second>>;
    using type = as_field<given>;

    static_assert(
        field<given>,
        "Solvers compute in floating point: convert this integer matrix with to_value_type<double>.");
    static_assert(!execution_policy<Second>, "The order is: any policy, the matrix, any options.");
};

template <class First, class Second>
using value_among = typename guided_value<First, Second>::type;

} // namespace quadsparse::detail
