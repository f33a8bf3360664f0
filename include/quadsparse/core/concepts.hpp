#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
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

// <windows.h> defines min and max as macros, so no header here writes either word before a parenthesis.
template <class T>
inline constexpr T largest_of = (std::numeric_limits<T>::max)();
/// For a floating type, the smallest normal number above zero.
template <class T>
inline constexpr T smallest_of = (std::numeric_limits<T>::min)();

/// An adapter sets this for a range that has data() and size(), but no contiguous iterators.
template <class T>
inline constexpr bool is_foreign_array = false;

template <class Range>
concept array_range = (std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>) ||
                      is_foreign_array<std::remove_cvref_t<Range>>;

/// A foreign array's own size may be signed.
template <std::ranges::sized_range Range>
std::size_t size_of(const Range& range) {
    return static_cast<std::size_t>(std::ranges::size(range));
}

template <array_range Range>
std::span<const std::ranges::range_value_t<Range>> elements_of(const Range& range) {
    if constexpr (is_foreign_array<Range>) {
        return {range.data(), size_of(range)};
    } else {
        return range;
    }
}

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

/// An adapter specialises this for another library's sparse matrices, which have rows() and cols(). It has:
///
///   value_type and index_type
///   with_view(A, use)    returns use(view), for a csr_view or a transposed one, of A's arrays or of a copy
///   with_rows(A, use)    the same for a csr_view with sorted rows
///   at(A, row, col)      one element
///   values(A)            a span of the values that A stores itself
template <class T>
struct foreign_sparse {};

template <class T>
using adapter_of = foreign_sparse<std::remove_cvref_t<T>>;

template <class T>
concept foreign_matrix = requires { typename adapter_of<T>::index_type; };

/// What our functions read.
template <class T>
concept any_matrix = matrix<T> || foreign_matrix<T>;

/// What has the member types of a matrix or an operator.
template <class T>
using types_of = std::conditional_t<foreign_matrix<T>, adapter_of<T>, std::remove_cvref_t<T>>;

template <any_matrix Matrix>
using value_of = typename types_of<Matrix>::value_type;

template <any_matrix Matrix>
using index_of = typename types_of<Matrix>::index_type;

template <any_matrix Matrix>
std::int64_t nnz_of(const Matrix& A) {
    if constexpr (foreign_matrix<Matrix>) {
        return adapter_of<Matrix>::with_view(A, [](const auto& view) { return view.nnz(); });
    } else {
        return A.nnz();
    }
}

} // namespace quadsparse::detail
