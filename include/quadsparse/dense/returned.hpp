#pragma once

// What the short forms share: they take one dense argument, and return their result.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/dense/operands.hpp>

#include <valarray>
#include <vector>

namespace quadsparse::detail {

/// What an operator on std::valarray returns, where that is not a std::valarray.
template <class T>
concept valarray_expression = !array_range<T> && requires(const T& expression) {
    expression.cshift(1);
    std::valarray<typename T::value_type>(expression);
};

template <valarray_expression Expression>
struct foreign_dense<Expression> {
    static std::valarray<typename Expression::value_type> evaluate(const Expression& expression) {
        return expression;
    }
};

/// The argument itself, unless it is another library's expression.
template <class Dense>
decltype(auto) evaluated(const Dense& given) {
    if constexpr (requires { foreign_dense<Dense>::evaluate(given); }) {
        return foreign_dense<Dense>::evaluate(given);
    } else {
        return given;
    }
}

template <class Dense>
struct evaluated_type {
    using type = Dense;
};
template <class Dense>
    requires requires(const Dense& given) { foreign_dense<Dense>::evaluate(given); }
struct evaluated_type<Dense> {
    using type = decltype(foreign_dense<Dense>::evaluate(std::declval<const Dense&>()));
};

template <class Dense>
using given_element = element_or_void<typename evaluated_type<std::remove_cvref_t<Dense>>::type>;

template <class Dense>
concept dense_argument = number<given_element<Dense>>;

/// The narrowest type that holds both. Where none does, it has at least the digits of a double.
template <number Left, number Right>
struct common_number {
    using common = std::common_type_t<real_of<Left>, real_of<Right>>;
    using real = std::conditional_t<holds<common, real_of<Left>> && holds<common, real_of<Right>>, common,
                                    std::common_type_t<common, double>>;
    using type = std::conditional_t<complex_number<Left> || complex_number<Right>, std::complex<real>, real>;
};

/// The value type of what a matrix of `Stored` makes of this argument.
template <dense_argument Dense, number Stored>
using result_element = typename common_number<given_element<Dense>, Stored>::type;

template <class Dense, class Matrix>
concept argument_for = dense_argument<Dense> && any_matrix<Matrix> &&
                       holds<result_element<Dense, value_of<Matrix>>, value_of<Matrix>>;

template <class Vector, class Value>
concept resizable_owner = std::default_initializable<Vector> && !std::ranges::borrowed_range<Vector> &&
                          output_vector<Vector&, Value> && !requires { foreign_dense<Vector>::is_foreign; } &&
                          requires(Vector& vector, std::size_t size) { vector.resize(size); };

template <number Value, dense_operand Given>
auto result_like(std::size_t rows, std::size_t cols) {
    if constexpr (requires { foreign_dense<Given>::template result<Value>(rows, cols); }) {
        return foreign_dense<Given>::template result<Value>(rows, cols);
    } else {
        std::conditional_t<resizable_owner<Given, Value>, Given, std::vector<Value>> result;
        result.resize(rows * cols);
        return result;
    }
}

/// Elements with no gaps, as a span or as a dense view like `given`.
template <class Element, class Given>
std::span<Element> shaped_like(std::span<Given> /*given*/, Element* data, std::size_t rows) {
    return {data, rows};
}

template <class Element, class Given>
dense_view<Element> shaped_like(dense_view<Given> given, Element* data, std::size_t rows) {
    return {data, rows, given.cols(), given.order()};
}

/// The span or the dense view itself if it has that type, and else one of a copy in `room`.
template <number Value, class Dense>
auto with_element_type(Dense given, [[maybe_unused]] buffer<Value>& room) {
    if constexpr (std::same_as<typename Dense::value_type, Value>) {
        return given;
    } else {
        const auto from = as_columns(given);
        room.resize(from.rows() * from.cols());
        for (std::size_t line = 0, k = 0; line < line_count(from); ++line) {
            for (const auto element : line_of(from, line)) {
                room[k++] = widened<Value>(element);
            }
        }
        return shaped_like<const Value>(given, room.data(), from.rows());
    }
}

/// Returns what compute(x, y) writes to y, which has `rows` rows and may start with any values. x and y are
/// two spans or two dense views of `Value`.
template <number Value, dense_argument Dense, class Compute>
auto returned(const Dense& given, std::size_t rows, const Compute& compute) {
    const auto& plain = evaluated(given);
    buffer<Value> room;
    const auto x = with_element_type(as_dense<const given_element<Dense>>(plain), room);
    auto result = result_like<Value, typename evaluated_type<Dense>::type>(rows, as_columns(x).cols());
    compute(x, shaped_like(x, as_columns(as_dense<Value>(result)).data(), rows));
    return result;
}

} // namespace quadsparse::detail
