#pragma once

// Every format hands its entries to the kernels as tiles. There are three kinds, one for each way to fill
// SIMD lanes, so a kernel is written three times at most, however many formats and encodings there are.

#include <quadsparse/kernels/value_source.hpp>

#include <cstddef>
#include <cstdint>

namespace quadsparse::detail {

/// A row or a column, counted from the corner of its leaf.
using local_index = std::uint16_t;
inline constexpr std::size_t max_leaf_side = std::size_t{1} << 16;

/// The lanes of a lane tile. However many of them a register holds, the layout stays the same.
inline constexpr std::size_t tile_height = 8;

/// The stored types whose lane tiles may have pairs.
template <class Value>
concept pairable = one_of<Value, float, double>;

/// tile_height lanes of equal length side by side. A lane holds `Depth` neighbouring rows with the same
/// columns. With `Consecutive`, rows and columns rise by one from lane to lane, and only the first lane's are
/// stored.
template <bool Consecutive, std::size_t Depth, value_source Values>
struct lane_tile {
    static constexpr std::size_t height = tile_height * Depth;
    static constexpr bool has_spans = false;
    static constexpr std::size_t indices_per_step = Consecutive ? 1 : tile_height;

    /// The first row of each lane.
    const local_index* rows;
    const local_index* cols;
    std::size_t length;
    Values values;
    /// So many pairs of steps come first. In every lane, a pair has neighbouring columns, and only the first
    /// is stored.
    std::size_t pairs = 0;

    /// `i` runs through the lanes' first rows, then through their second ones, and so on.
    QUADSPARSE_INLINE std::size_t row(std::size_t i) const {
        return Consecutive ? rows[0] + i : rows[i % tile_height] + i / tile_height;
    }
    QUADSPARSE_INLINE std::size_t single_col(std::size_t i, std::size_t k) const {
        if constexpr (Consecutive) {
            return cols[k] + i;
        }
        const local_index* const own = cols + i % tile_height;
        return k < 2 * pairs ? own[k / 2 * tile_height] + k % 2 : own[(k - pairs) * tile_height];
    }
    QUADSPARSE_INLINE auto value(std::size_t i, std::size_t k) const { return values.at(k * height + i); }
};

/// The consecutive columns that one index can stand for. A wide register takes several spans at once.
inline constexpr std::size_t span_width = 4;

/// Neighbouring rows with one list of columns; lanes run along the rows. A CSR row has height 1 and no spans.
template <std::size_t Height, integer Index, value_source Values, bool HasSpans = false>
struct row_tile {
    static constexpr std::size_t height = Height;
    static constexpr bool has_spans = HasSpans;

    std::size_t first_row;
    /// The first column of each span, then the columns of the other entries.
    const Index* cols;
    std::size_t length;
    Values values;
    /// From a value to the one below it.
    std::size_t row_stride = 0;
    std::size_t spans = 0;

    QUADSPARSE_INLINE std::size_t row(std::size_t i) const { return first_row + i; }
    QUADSPARSE_INLINE std::size_t span_col(std::size_t k) const {
        return as_size(cols[k / span_width]) + k % span_width;
    }
    QUADSPARSE_INLINE std::size_t single_col(std::size_t /*i*/, std::size_t k) const {
        return as_size(cols[k - spans * (span_width - 1)]);
    }
    QUADSPARSE_INLINE auto value(std::size_t i, std::size_t k) const { return values.at(i * row_stride + k); }
};

/// Unrelated entries, each with its own row and column.
template <integer Index, value_source Values>
struct entry_tile {
    const Index* rows;
    const Index* cols;
    std::size_t length;
    Values values;
};

/// The column of entry k in row i of a lane or row tile.
template <class Tile>
QUADSPARSE_INLINE std::size_t column_of(const Tile& tile, std::size_t i, std::size_t k) {
    if constexpr (Tile::has_spans) {
        if (k < tile.spans * span_width) {
            return tile.span_col(k);
        }
    }
    return tile.single_col(i, k);
}

} // namespace quadsparse::detail
