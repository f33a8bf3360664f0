#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/kernels/algebra.hpp>

#include <cstdint>
#include <utility>

namespace quadsparse::detail {

/// What an entry a(i, j) adds: a x[j] to y[i], a x[i] to y[j], or both.
enum class flow : std::uint8_t { forward, transposed, mirrored };

template <flow Flow>
inline constexpr bool sums_rows = Flow != flow::transposed;
template <flow Flow>
inline constexpr bool spreads_to_columns = Flow != flow::forward;

/// A product is compiled for one vector, and for any number of them.
enum class vectors : std::uint8_t { one, many };

/// What the kernels see of an operation: its algebra, and `width` vectors whose elements lie side by side,
/// one stride apart. A single vector is contiguous.
template <class Algebra, vectors Count>
struct operands {
    using value_type = typename Algebra::value_type;
    static constexpr vectors count = Count;

    Algebra algebra;
    const value_type* x;
    value_type* y;
    std::size_t width = 1;
    std::size_t x_stride = 1;
    std::size_t y_stride = 1;

    /// Sums replace y, and do not add to it. With one vector, only for tiles that hold each row once.
    bool overwrite = false;
    /// A transposed product of many vectors leaves the other rows of y alone.
    interval outputs{0, SIZE_MAX};
    /// For QCSR: the values come from memory, not from a cache.
    bool streamed = false;
    /// For QCSR, forward: x at the hot columns.
    const value_type* hot_x = nullptr;
};

/// Everything about a product but its matrix. Both actions get ranges of y's rows that cover it once, on any
/// thread.
template <class Algebra, vectors Count>
struct operation : operands<Algebra, Count> {
    /// Writes what the sums are added to. Without it they start from zero, and y is never read.
    range_action start;
    /// Sees rows once they are final, as a rule while they are still in cache. It may be empty.
    range_action finish;
    /// Where a forward product of QCSR keeps its working memory, if not in memory of its own. With
    /// scratch_bytes() reserved, it allocates nothing.
    buffer<std::byte>* room = nullptr;
};

/// Where a tile's indices count from.
struct tile_origin {
    std::size_t row = 0;
    std::size_t col = 0;
};

} // namespace quadsparse::detail
