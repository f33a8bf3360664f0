#pragma once

#include <quadsparse/qcsr/encodings/bundle_runs.hpp>
#include <quadsparse/qcsr/encodings/lane_runs.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Neighbouring rows share diagonals: one index serves a whole step, and x is loaded contiguously.
struct diagonals {
    static constexpr const char* name = "diagonals";
    static constexpr const char* colour = "#d55e00";
    static constexpr std::array shapes{
        run_shape{.height = tile_height, .lanes = true, .bundled_if_large = true},
        run_shape{.height = bundle_run::tiles_per_bundle * tile_height, .lanes = true, .plain = true},
        run_shape{.height = tile_height, .lanes = true, .uniform_steps = true}};

    /// Takes the diagonals that tile_height neighbouring rows share.
    template <number Value>
    static void take(turn now, bool /*forced*/, leaf_draft<Value>& leaf, run_draft* drafts) {
        if (now != turn::shared_diagonals) {
            return;
        }
        pending_entries& pending = leaf.pending;
        shared_diagonals& shared = leaf.shared;
        buffer<step_kind> kinds;
        search_pace pace;
        for (std::size_t first = 0; first < pending.rows.size();) {
            if (!pending.adjacent(first, tile_height)) {
                ++first;
                continue;
            }
            const std::size_t height =
                shared.take_shifted_rows(pending, first) ? tile_height : take_shared(pending, shared, first);
            if (height == tile_height) {
                write_tile(pending.rows[first].index, leaf, kinds, /*varied=*/drafts[0],
                           /*uniform=*/drafts[2]);
            }
            // A row that broke the tile starts the next, which aligns tiles with the lines of a grid.
            first += height + pace.rows_to_skip(height > 2);
        }
        if (!kinds.empty()) {
            pending.drop_empty_rows();
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        std::conditional_t<Height == tile_height, lane_run<true>, bundle_run>::template walk<Height>(
            words, entries, values, visit);
    }

private:
    enum class step_kind : std::uint8_t { varied, uniform, written };

    /// A tile costs about as much as this many of its steps save.
    static constexpr std::size_t min_length = 3;

    static bool pays(std::size_t length, std::size_t row_length) {
        return length == row_length || (length >= min_length && 4 * length >= row_length);
    }

    /// Returns how many rows from `first` on share enough diagonals. Takes them only if that is a whole tile.
    QUADSPARSE_NOINLINE static std::size_t take_shared(pending_entries& pending, shared_diagonals& shared,
                                                       std::size_t first) {
        shared.start(pending, first);
        std::size_t length = 0;
        for (std::size_t height = 1; height < tile_height; ++height) {
            length = shared.add(pending, height);
            if (!pays(length, pending.rows[first].length)) {
                return height;
            }
        }
        shared.take(pending, length);
        return tile_height;
    }

    template <number Value>
    static void write_tile(std::size_t row, const leaf_draft<Value>& leaf, buffer<step_kind>& kinds,
                           run_draft& varied, run_draft& uniform) {
        const shared_diagonals& shared = leaf.shared;
        const std::size_t length = shared.cols().size();
        std::size_t uniform_length = 0;
        kinds.resize(length);
        for (std::size_t k = 0; k < length; ++k) {
            std::size_t i = 1;
            while (leaf.wants_uniform_steps && i < tile_height &&
                   leaf.same_value(shared.sources(0)[k], shared.sources(i)[k])) {
                ++i;
            }
            kinds[k] = i == tile_height ? step_kind::uniform : step_kind::varied;
            uniform_length += i == tile_height ? 1U : 0U;
        }
        // A tile of their own costs about as much as so many uniform steps save.
        const std::size_t min_uniform = leaf.saves_bytes ? min_length : 2 * min_length;
        if (uniform_length < std::min<>(length, min_uniform)) {
            std::fill(kinds.begin(), kinds.end(), step_kind::varied);
            uniform_length = 0;
        }
        write_steps(row, shared, kinds, step_kind::uniform, uniform_length, uniform);
        write_steps(row, shared, kinds, step_kind::varied, length - uniform_length, varied);
    }

    /// Writes the `length` steps of the `wanted` kind.
    QUADSPARSE_NOINLINE static void write_steps(std::size_t row, const shared_diagonals& shared,
                                                buffer<step_kind>& kinds, step_kind wanted,
                                                std::size_t length, run_draft& run) {
        if (length == 0) {
            return;
        }
        local_index* const words = run.add_tile(length, 1 + length);
        source_index* const sources = run.planes[0].extend(tile_height * length);
        words[0] = static_cast<local_index>(row);
        run.add_rows(row, tile_height);
        // A transposed product stalls if it loads a part of y that it has just stored. So each sweep takes
        // diagonals that are at least a tile apart, and leaves their neighbours to the next.
        for (std::size_t step = 0; step < length;) {
            std::size_t free_col = 0;
            for (std::size_t k = 0; k < kinds.size(); ++k) {
                if (kinds[k] == wanted && shared.cols()[k] >= free_col) {
                    kinds[k] = step_kind::written;
                    free_col = shared.cols()[k] + tile_height;
                    words[1 + step] = shared.cols()[k];
                    for (std::size_t i = 0; i < tile_height; ++i) {
                        sources[step * tile_height + i] = shared.sources(i)[k];
                    }
                    ++step;
                }
            }
        }
    }
};

} // namespace quadsparse::detail
