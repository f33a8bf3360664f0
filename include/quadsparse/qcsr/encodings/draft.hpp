#pragma once

// What the encodings read and write. They never touch a value: they carry each entry's position in the
// source.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/kernels/tiles.hpp>

#include <array>
#include <cstdint>
#include <cstring>

namespace quadsparse::detail {

/// Where an entry's value is, counted from the first entry of its band.
using source_index = std::uint32_t;

/// The entries of a leaf that no encoding has taken yet, row by row with rising columns.
struct pending_entries {
    struct row {
        std::uint32_t index;
        std::uint32_t first;
        std::uint32_t length;
    };

    std::size_t leaf_rows = 0;
    std::size_t leaf_cols = 0;
    buffer<row> rows;
    buffer<local_index> cols;
    buffer<source_index> sources;

    [[nodiscard]] array_ref<local_index> cols_of(const row& r) const {
        return {cols.data() + r.first, r.length};
    }
    [[nodiscard]] array_ref<source_index> sources_of(const row& r) const {
        return {sources.data() + r.first, r.length};
    }

    [[nodiscard]] bool same_cols(const row& a, const row& b) const {
        return a.length == b.length &&
               std::memcmp(&cols[a.first], &cols[b.first], a.length * sizeof(local_index)) == 0;
    }

    /// Whether rows[first] and the `count` - 1 after it are neighbours in the matrix.
    [[nodiscard]] bool adjacent(std::size_t first, std::size_t count) const {
        return first + count <= rows.size() && rows[first + count - 1].index - rows[first].index == count - 1;
    }

    QUADSPARSE_NOINLINE void drop_empty_rows() {
        std::size_t kept = 0;
        for (const row& r : rows) {
            rows[kept] = r;
            kept += r.length > 0 ? 1U : 0U;
        }
        rows.resize(kept);
    }
};

/// The values of a run lie in up to this many planes, which a walk reads side by side: one core draws far
/// more from memory through several streams than through one.
inline constexpr std::size_t max_planes = 4;

/// One run before its values are coded: its index words, and the entries of each plane.
struct run_draft {
    buffer<local_index> indices;
    std::array<buffer<source_index>, max_planes> planes;
    std::size_t tiles = 0;

    /// Starts a tile. Its length is stored less one, so that 65,536 fits. Returns the `words` that follow.
    QUADSPARSE_NOINLINE local_index* add_tile(std::size_t length, std::size_t words) {
        ++tiles;
        local_index* const header = indices.extend(1 + words);
        *header = static_cast<local_index>(length - 1);
        return header + 1;
    }
};

QUADSPARSE_INLINE std::size_t tile_length(const local_index* header) {
    return std::size_t{*header} + 1;
}

/// A 32-bit count takes two index words.
inline void store_count(local_index* words, std::size_t count) {
    const auto narrow = static_cast<std::uint32_t>(count);
    std::memcpy(words, &narrow, sizeof narrow);
}

QUADSPARSE_INLINE std::size_t load_count(const local_index* words) {
    std::uint32_t count = 0;
    std::memcpy(&count, words, sizeof count);
    return count;
}

} // namespace quadsparse::detail
