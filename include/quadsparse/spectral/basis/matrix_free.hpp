#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/core/lookup.hpp>

#include <functional>
#include <span>

namespace quadsparse::operations {

/// An operator with no entries, for eigenpairs(), singular_triplets() and least_squares().
template <detail::field Value>
struct matrix_free {
    /// That of its vectors.
    using value_type = Value;

    /// The elements of y in `multiply`.
    detail::size_option rows;
    /// The elements of x in `multiply`.
    detail::size_option cols;
    /// Sets y = A x.
    std::function<void(std::span<const Value> x, std::span<Value> y)> multiply;
    /// Sets y = A^H x. eigenpairs() does not need it.
    std::function<void(std::span<const Value> x, std::span<Value> y)> multiply_adjoint = nullptr;
};

} // namespace quadsparse::operations
