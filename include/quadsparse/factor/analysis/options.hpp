#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/mirror.hpp>

#include <functional>
#include <vector>

namespace quadsparse {
namespace detail {

/// A field of an options struct that copies an array of any integer type, or for `double` of any real type.
template <class Element>
struct array_option {
    std::vector<Element> items;

    array_option() = default;
    array_option(std::initializer_list<Element> given) : items(given) {}
    template <array_range Array>
        requires(integer<std::ranges::range_value_t<Array>> ||
                 (std::floating_point<Element> && std::floating_point<std::ranges::range_value_t<Array>>))
    array_option(const Array& given) : items(std::ranges::begin(given), std::ranges::end(given)) {}
};

} // namespace detail

/// For a factorisation, and for its updates.
struct direct_options {
    /// The rows in the order of their elimination, as minimum_degree() gives them. If empty, one is picked.
    /// An update keeps the first.
    detail::array_option<std::int64_t> order = {};
    /// Factors A + shift I. Each update has its own.
    double shift = 0;
    /// A factor that needs more bytes is refused before it is allocated, or as soon as pivoting makes it that
    /// large. With 0, that is all the memory that the process may use.
    detail::size_option max_bytes = 0;
    /// Called on the calling thread with the share of the work that is done, after each hundredth or so, and
    /// now and then during a long ordering. It may throw, to cancel.
    std::function<void(double)> progress = nullptr;
    /// Whether a complex matrix is `symmetric` or `hermitian`, for ldl. One triangle with a real diagonal can
    /// be read both ways, and needs this. It holds for later updates.
    matrix_symmetry symmetry = matrix_symmetry::general;
    /// Empty, or a further shift for each row. Each update has its own.
    detail::array_option<double> shifts = {};
    /// For ldl of a quasi-definite matrix: +1 or -1 for each row. There is then no pivoting. They hold for
    /// later updates.
    detail::array_option<std::int64_t> pivot_signs = {};
};

} // namespace quadsparse
