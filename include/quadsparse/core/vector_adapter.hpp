#pragma once

#include <quadsparse/core/concepts.hpp>

#include <cstdint>
#include <span>

namespace quadsparse {

/// Specialise this to pass a vector type that is not a contiguous range. Give it a static `span_of` that
/// returns a std::span for a `Vector&` and for a `const Vector&`.
template <class Vector>
struct vector_adapter;

namespace detail {

template <class Vector>
concept adapted = requires(Vector& vector) { vector_adapter<std::remove_cvref_t<Vector>>::span_of(vector); };

template <class Vector>
    requires adapted<Vector> || array_range<Vector&>
auto span_of(Vector& vector) {
    if constexpr (adapted<Vector>) {
        return vector_adapter<std::remove_cvref_t<Vector>>::span_of(vector);
    } else {
        return std::span(std::ranges::data(vector), std::ranges::size(vector));
    }
}

template <class Vector, class Value>
concept input_vector = requires(const Vector& vector) {
    { detail::span_of(vector) } -> std::convertible_to<std::span<const Value>>;
};

/// A result written into a temporary container would be lost, so that does not compile.
template <class Vector, class Value>
concept output_vector = (adapted<Vector> || std::ranges::borrowed_range<Vector>) && requires(Vector& vector) {
    { detail::span_of(vector) } -> std::convertible_to<std::span<Value>>;
};

/// Whether two arrays share a byte, whatever their types.
template <class Left, class Right>
bool overlap(std::span<Left> a, std::span<Right> b) {
    const auto first = [](const void* data) { return reinterpret_cast<std::uintptr_t>(data); };
    return !a.empty() && !b.empty() && first(a.data()) < first(b.data()) + b.size_bytes() &&
           first(b.data()) < first(a.data()) + a.size_bytes();
}

} // namespace detail
} // namespace quadsparse
