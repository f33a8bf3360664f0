#pragma once

#include <quadsparse/qcsr/encodings/draft.hpp>

#include <cstdint>
#include <limits>

namespace quadsparse::detail {

/// Finds the diagonals that neighbouring rows have in common. Each diagonal carries the stamp of the last row
/// that agreed, so nothing is ever merged or cleared.
class shared_diagonals {
public:
    /// Starts a tile at `first_row`.
    QUADSPARSE_NOINLINE void start(const pending_entries& pending, std::size_t first_row) {
        if (stamps_.size() < pending.leaf_cols + tile_height || base_ > last_base) {
            stamps_.clear();
            stamps_.resize(pending.leaf_cols + tile_height, 0);
            base_ = 0;
        }
        base_ += tile_height;
        first_row_ = first_row;
        std::uint32_t* const stamps = stamps_for(0);
        const std::uint32_t stamp = base_;
        for (const local_index col : pending.cols_of(pending.rows[first_row])) {
            stamps[col] = stamp;
        }
    }

    /// Adds row i of the tile, after rows 0 to i - 1. Returns how many diagonals all of them share.
    std::size_t add(const pending_entries& pending, std::size_t i) {
        std::uint32_t* const stamps = stamps_for(i);
        const auto previous = static_cast<std::uint32_t>(base_ + i - 1);
        std::size_t shared = 0;
        for (const local_index col : pending.cols_of(pending.rows[first_row_ + i])) {
            const std::uint32_t agrees = stamps[col] == previous ? 1 : 0;
            stamps[col] += agrees;
            shared += agrees;
        }
        return shared;
    }

    /// Removes from the rows of the tile the `length` entries each that they share.
    QUADSPARSE_NOINLINE void take(pending_entries& pending, std::size_t length) {
        // The loop writes every entry to both sides and advances one, so each list needs a spare place.
        taken_cols_.resize(length + 1);
        taken_sources_.resize(tile_height * length + 1);
        length_ = length;
        const auto last = static_cast<std::uint32_t>(base_ + tile_height - 1);
        for (std::size_t i = 0; i < tile_height; ++i) {
            pending_entries::row& row = pending.rows[first_row_ + i];
            const std::uint32_t* const stamps = stamps_for(i);
            local_index* const cols = pending.cols.data() + row.first;
            source_index* const sources = pending.sources.data() + row.first;
            source_index* const taken_sources = taken_sources_.data() + i * length;
            const std::size_t count = row.length;
            for (std::size_t k = 0, taken = 0; k < count; ++k) {
                const local_index col = cols[k];
                const source_index source = sources[k];
                if (i == 0) {
                    taken_cols_[taken] = col;
                }
                cols[k - taken] = col;
                sources[k - taken] = taken_sources[taken] = source;
                taken += stamps[col] >= last ? 1 : 0;
            }
            row.length -= static_cast<std::uint32_t>(length);
        }
    }

    /// Takes tile_height whole rows if each has the columns of the one before, plus one. Most rows of a
    /// stencil do, and this test needs no stamps.
    QUADSPARSE_NOINLINE bool take_shifted_rows(pending_entries& pending, std::size_t first_row) {
        const pending_entries::row top = pending.rows[first_row];
        for (std::size_t i = 1; i < tile_height; ++i) {
            const pending_entries::row& row = pending.rows[first_row + i];
            if (row.length != top.length || row.first != top.first + i * top.length) {
                return false;
            }
        }
        const local_index* const cols = &pending.cols[top.first];
        for (std::size_t k = 0; k < (tile_height - 1) * top.length; ++k) {
            if (cols[k + top.length] != cols[k] + 1) {
                return false;
            }
        }
        length_ = top.length;
        taken_cols_.clear();
        taken_cols_.append(cols, length_);
        taken_sources_.clear();
        taken_sources_.append(&pending.sources[top.first], tile_height * length_);
        pending.set_lengths(first_row, tile_height, 0);
        return true;
    }

    /// After either take: the first row's columns, and the entries of row i.
    [[nodiscard]] array_ref<local_index> cols() const { return {taken_cols_.data(), length_}; }
    [[nodiscard]] array_ref<source_index> sources(std::size_t i) const {
        return {taken_sources_.data() + i * length_, length_};
    }

private:
    static constexpr std::uint32_t last_base = largest_of<std::uint32_t> - 2 * tile_height;

    std::uint32_t* stamps_for(std::size_t i) { return stamps_.data() + tile_height - i; }

    buffer<std::uint32_t> stamps_;
    std::uint32_t base_ = 0;
    std::size_t first_row_ = 0;
    std::size_t length_ = 0;
    buffer<local_index> taken_cols_;
    buffer<source_index> taken_sources_;
};

} // namespace quadsparse::detail
