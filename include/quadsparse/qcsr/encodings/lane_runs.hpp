#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// What slices, diagonals and short row groups share: a run of lane tiles.
/// Index words of a tile: its length, its rows, and its columns step by step. Its values lie step by step
/// too.
template <bool Consecutive>
struct lane_run {
    static constexpr std::size_t step_words = Consecutive ? 1 : tile_height;

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        while (entries > 0) {
            const std::size_t length = tile_length(words);
            visit(lane_tile<Consecutive, Height / tile_height, Values>{words + 1, words + 1 + step_words,
                                                                       length, values});
            words += 1 + step_words * (1 + length);
            entries -= Height * length;
            values = values.after(Height * length);
        }
    }
};

/// Writes one tile of `lanes` of equal length. The entries of a lane's `depth` rows lie end to end.
QUADSPARSE_NOINLINE inline void write_lanes(const pending_entries& pending, const pending_entries::row* lanes,
                                            std::size_t depth, run_draft& run) {
    const std::size_t length = lanes[0].length;
    local_index* const words = run.add_tile(length, tile_height * (1 + length));
    local_index* const rows = run.rows.extend(tile_height * depth);
    source_index* const sources = run.planes[0].extend(tile_height * depth * length);
    for (std::size_t i = 0; i < tile_height; ++i) {
        const local_index* const cols = &pending.cols[lanes[i].first];
        const source_index* const from = &pending.sources[lanes[i].first];
        words[i] = static_cast<local_index>(lanes[i].index);
        for (std::size_t k = 0; k < length; ++k) {
            words[(1 + k) * tile_height + i] = cols[k];
            sources[k * depth * tile_height + i] = from[k];
        }
        rows[i] = words[i];
        for (std::size_t d = 1; d < depth; ++d) {
            rows[d * tile_height + i] = static_cast<local_index>(words[i] + d);
            for (std::size_t k = 0; k < length; ++k) {
                sources[(k * depth + d) * tile_height + i] = from[d * length + k];
            }
        }
    }
}

/// Sorts `lanes` by length, and writes a tile of each tile_height equal ones. Leaves those that fill no tile.
/// The sort is stable, so that the lanes of a tile stay near each other and read nearby parts of x.
QUADSPARSE_NOINLINE inline void write_equal_lanes(const pending_entries& pending,
                                                  buffer<pending_entries::row>& lanes, std::size_t depth,
                                                  run_draft& run) {
    if (lanes.size() < tile_height) {
        return;
    }
    std::uint32_t longest = 0;
    for (const pending_entries::row& lane : lanes) {
        longest = std::max<>(longest, lane.length);
    }
    counting_sort<std::uint32_t> by_length(std::size_t{longest} + 1);
    for (const pending_entries::row& lane : lanes) {
        by_length.count(lane.length);
    }
    buffer<pending_entries::row> sorted(by_length.start_placing());
    for (const pending_entries::row& lane : lanes) {
        sorted[by_length.place(lane.length)] = lane;
    }
    lanes.clear();
    for (std::size_t first = 0; first < sorted.size();) {
        if (first + tile_height <= sorted.size() &&
            sorted[first].length == sorted[first + tile_height - 1].length) {
            write_lanes(pending, &sorted[first], depth, run);
            first += tile_height;
        } else {
            lanes.push_back(sorted[first++]);
        }
    }
}

} // namespace quadsparse::detail
