#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/qcsr/codings/list.hpp>
#include <quadsparse/qcsr/encodings/list.hpp>

#include <cstdint>

namespace quadsparse {

/// How a matrix that equals its transpose, bit for bit, is stored.
enum class symmetric_storage : std::uint8_t { automatic, both_triangles, one_triangle };

/// The defaults give the tuned form.
struct qcsr_options {
    /// No leaf is taller or wider than this, nor than 65,536. With 0, the builder shapes the leaves.
    detail::size_option leaf_size = 0;
    /// Uses this encoding wherever it applies, and slices for the rest.
    leaf_encoding encoding = leaf_encoding::automatic;
    /// Allows update_values(). Values stay plain, both triangles are stored, and the pattern is kept.
    bool updatable = false;
    /// Uses this coding wherever it applies and is exact, and plain values for the rest.
    value_coding coding = value_coding::automatic;
    /// one_triangle is for float and double, and has no effect on a matrix that is not symmetric.
    symmetric_storage symmetry = symmetric_storage::automatic;
};

} // namespace quadsparse
