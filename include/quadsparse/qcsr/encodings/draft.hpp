#pragma once

// What the encodings read and write. They never touch a value: they carry each entry's position in the
// source.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/kernels/tiles.hpp>

#include <algorithm>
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
        /// How many pairs of neighbouring columns it has, once they are counted.
        std::uint32_t pairs = 0;
    };

    std::size_t leaf_rows = 0;
    std::size_t leaf_cols = 0;
    /// Whether lane tiles may have pairs.
    bool allows_pairs = false;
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
        return a.length == b.length && cols[a.first] == cols[b.first] &&
               std::memcmp(&cols[a.first], &cols[b.first], a.length * sizeof(local_index)) == 0;
    }

    void set_lengths(std::size_t first, std::size_t count, std::uint32_t length) {
        for (std::size_t i = first; i < first + count; ++i) {
            rows[i].length = length;
        }
    }

    /// Where the row with this index is among `rows`.
    [[nodiscard]] std::size_t place_of(std::size_t index) const {
        return as_size(
            std::partition_point(rows.begin(), rows.end(), [&](const row& r) { return r.index < index; }) -
            rows.begin());
    }

    /// Whether rows[first] and the `count` - 1 after it are neighbours in the matrix.
    [[nodiscard]] bool adjacent(std::size_t first, std::size_t count) const {
        return first + count <= rows.size() && rows[first + count - 1].index - rows[first].index == count - 1;
    }

    QUADSPARSE_NOINLINE void drop_empty_rows() {
        row* kept = rows.begin();
        for (const row r : rows) {
            *kept = r;
            kept += r.length > 0 ? 1 : 0;
        }
        rows.resize(as_size(kept - rows.begin()));
    }
};

/// The values of a run of row groups lie in one plane for each of a group's rows, which a walk reads side by
/// side.
inline constexpr std::size_t max_planes = 3;

/// A search among neighbouring rows tries ever fewer places while it finds nothing, since most leaves that
/// have no such rows at some places have none at all.
class search_pace {
public:
    /// The rows to pass over after an attempt.
    std::size_t rows_to_skip(bool found) {
        misses_ = found ? 0 : std::min<>(misses_ + 1, misses_per_row * max_skipped);
        return misses_ / misses_per_row;
    }

private:
    static constexpr std::size_t misses_per_row = 16;
    static constexpr std::size_t max_skipped = 12;
    std::size_t misses_ = 0;
};

/// One run before its values are coded: its index words, and the entries of each plane.
struct run_draft {
    buffer<local_index> indices;
    std::array<buffer<source_index>, max_planes> planes;
    /// The rows that its tiles hold, each once. Single entries list none.
    buffer<local_index> rows;

    QUADSPARSE_NOINLINE void add_rows(std::size_t first, std::size_t count) {
        local_index* const added = rows.extend(count);
        for (std::size_t i = 0; i < count; ++i) {
            added[i] = static_cast<local_index>(first + i);
        }
    }

    /// Starts a tile. Its length is stored less one, so that 65,536 fits. Returns the `words` that follow.
    local_index* add_tile(std::size_t length, std::size_t words) {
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
