#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <quadsparse/core/version.hpp>
#include <span> // Also the range concepts, in a fraction of the time that <ranges> takes to compile.
#include <type_traits>

namespace quadsparse::detail {

template <class T, class... Candidates>
concept one_of = (std::same_as<T, Candidates> || ...);

/// std::invocable for plain calls, which takes a user's build a fraction of the time.
template <class Function, class... Arguments>
concept callable = requires(const Function& function, Arguments... arguments) { function(arguments...); };

template <class T>
concept integer = std::integral<T> && !one_of<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

template <class T>
concept complex_number = one_of<T, std::complex<float>, std::complex<double>, std::complex<long double>>;

/// What a matrix can hold.
template <class T>
concept number = integer<T> || std::floating_point<T> || complex_number<T>;

template <class T>
struct real_type {
    using type = T;
};

template <class T>
struct real_type<std::complex<T>> {
    using type = T;
};

template <class T>
using real_of = typename real_type<T>::type;

template <class Range>
concept array_range = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>;

template <class Range>
concept index_array = array_range<Range> && integer<std::ranges::range_value_t<Range>>;

/// What a braced list of indices becomes.
using index_list = std::initializer_list<std::int64_t>;

template <class Range>
concept value_array = array_range<Range> && number<std::ranges::range_value_t<Range>>;

/// An array that outlives the call it is passed to: an lvalue, or a view such as a span.
template <class Range, class T>
concept borrowed_array_of = array_range<Range> && std::ranges::borrowed_range<Range> &&
                            std::same_as<std::ranges::range_value_t<Range>, T>;

/// Each format specialises these.
template <class T>
inline constexpr bool is_matrix = false;
template <class T>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_transposed = false;

} // namespace quadsparse::detail

namespace quadsparse {

/// Any sparse format, or its transposed() or adjoint(). It has value_type, index_type, rows(), cols() and
/// nnz().
template <class T>
concept matrix = detail::is_matrix<std::remove_cvref_t<T>>;

} // namespace quadsparse

namespace quadsparse::detail {

template <matrix Matrix>
using value_of = typename std::remove_cvref_t<Matrix>::value_type;

template <matrix Matrix>
using index_of = typename std::remove_cvref_t<Matrix>::index_type;

} // namespace quadsparse::detail
