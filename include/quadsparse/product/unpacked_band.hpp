#pragma once

// QCSR sorts rows by length, and splits them among runs. With long rows of X and Y, that order costs more
// than it takes to unpack a band into CSR, and to multiply that.

#include <quadsparse/product/wide_rows.hpp>
#include <quadsparse/qcsr/walk.hpp>

namespace quadsparse::detail {

using unpacked_index = std::int32_t;

static_assert(spare_words >= wide_lookahead);

/// A band as CSR in scratch memory: its values, then its columns, then its offsets.
template <number Value>
struct unpacked_band {
    std::size_t rows;
    std::size_t entries = 0;
    /// Whether unpacking pays.
    bool pays;

    /// For rows of X with `row_bytes`.
    QUADSPARSE_INLINE unpacked_band(const qcsr_storage<Value>& Q, const band& b, std::size_t row_bytes)
        : rows(b.last_row - b.first_row) {
        std::size_t in_slow_tiles = 0;
        Q.for_each_run(b, [&](const leaf& /*l*/, const run& r) QUADSPARSE_INLINE_LAMBDA {
            const run_shape& shape = run_shapes[r.shape];
            entries += r.entries;
            // With short rows of X, the rows of a lane tile are multiplied side by side.
            in_slow_tiles +=
                shape.single_entries || (shape.lanes && row_bytes > short_row_bytes) ? r.entries : 0;
        });
        pays = 4 * in_slow_tiles > entries && entries <= INT32_MAX && Q.size.cols <= INT32_MAX;
    }

    /// These count indices from the start of the memory.
    [[nodiscard]] QUADSPARSE_INLINE std::size_t first_column() const {
        return divide_up(entries * sizeof(Value), sizeof(unpacked_index));
    }
    [[nodiscard]] QUADSPARSE_INLINE std::size_t first_offset() const {
        return first_column() + entries + spare_words;
    }
    [[nodiscard]] QUADSPARSE_INLINE std::size_t bytes() const {
        return pays ? (first_offset() + rows + 2) * sizeof(unpacked_index) : 0;
    }
};

/// Adds each tile's length to its rows' counts.
template <architecture Arch>
struct length_counter {
    unpacked_index* counts;

    template <class Tile>
    QUADSPARSE_INLINE void operator()(const Tile& tile) const {
        if constexpr (requires { Tile::height; }) {
            const auto length = static_cast<unpacked_index>(tile.length);
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Tile::height; ++i) {
                counts[tile.row(i)] += length;
            }
        } else {
            for (std::size_t k = 0; k < tile.length; ++k) {
                ++counts[tile.rows[k]];
            }
        }
    }
};

/// Appends each tile's entries to their rows.
template <architecture Arch, number Value>
struct row_filler {
    unpacked_index* cursors;
    unpacked_index* cols;
    Value* values;
    std::size_t first_col;

    template <class Tile>
    QUADSPARSE_INLINE void operator()(const Tile& tile) const {
        if constexpr (requires { Tile::height; }) {
            // A tall tile goes in parts, which keeps the code small.
            constexpr std::size_t together = std::min<>(Tile::height, tile_height);
            for (std::size_t top = 0; top < Tile::height; top += together) {
                std::size_t places[together];
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < together; ++i) {
                    places[i] = as_size(cursors[tile.row(top + i)]);
                    cursors[tile.row(top + i)] = static_cast<unpacked_index>(places[i] + tile.length);
                }
                for (std::size_t k = 0; k < tile.length; ++k) {
                    QUADSPARSE_UNROLL
                    for (std::size_t i = 0; i < together; ++i) {
                        put(places[i] + k, column_of(tile, top + i, k), tile.value(top + i, k));
                    }
                }
            }
        } else {
            for (std::size_t k = 0; k < tile.length; ++k) {
                put(as_size(cursors[tile.rows[k]]++), tile.cols[k], tile.values.at(k));
            }
        }
    }

private:
    template <number Stored>
    QUADSPARSE_INLINE void put(std::size_t place, std::size_t col, Stored value) const {
        cols[place] = static_cast<unpacked_index>(first_col + col);
        values[place] = widened<Value>(value);
    }
};

/// op.unpacking_room has the bytes of the layout.
template <architecture Arch, class Algebra, number Value>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_unpacked(const wide_operands<Algebra>& op,
                                                              const qcsr_storage<Value>& Q, const band& b,
                                                              const unpacked_band<Value>& layout) {
    const auto [rows, entries, pays] = layout;
    auto* const values = reinterpret_cast<Value*>(op.unpacking_room);
    auto* const cols = reinterpret_cast<unpacked_index*>(op.unpacking_room) + layout.first_column();
    auto* const offsets = reinterpret_cast<unpacked_index*>(op.unpacking_room) + layout.first_offset();
    std::memset(cols + entries, 0, (spare_words + rows + 2) * sizeof(unpacked_index));

    // Each row's count lies two places on, and its cursor one, which leaves the offsets in place.
    Q.for_each_run(
        b, [&](const leaf& /*l*/, const run& r) { walk_places(Q, r, length_counter<Arch>{offsets + 2}); });
    for (std::size_t row = 2; row <= rows; ++row) {
        offsets[row] += offsets[row - 1];
    }
    Q.for_each_run(b, [&](const leaf& l, const run& r) {
        walk_run(Q, r, row_filler<Arch, Value>{offsets + 1, cols, values, l.first_col}, codings{});
    });
    multiply_wide_list<Arch, flow::forward, /*Groups=*/false>(
        op, row_list<Value, unpacked_index, unpacked_index>{
                {b.first_row, b.last_row}, offsets, cols, values, lookahead_for(op, Q.size.cols) > 0});
}

} // namespace quadsparse::detail
