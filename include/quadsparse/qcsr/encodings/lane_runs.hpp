#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// What slices, diagonals and short row groups share: a run of lane tiles.
/// Index words of a tile: its length, its number of pairs unless it is `Consecutive`, its rows, and its
/// columns step by step. Its values lie step by step too.
template <bool Consecutive>
struct lane_run {
    static constexpr std::size_t step_words = Consecutive ? 1 : tile_height;

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        while (entries > 0) {
            const std::size_t length = tile_length(words);
            const std::size_t pairs = Consecutive ? 0 : words[1];
            words += Consecutive ? 1 : 2;
            visit(lane_tile<Consecutive, Height / tile_height, Values>{words, words + step_words, length,
                                                                       values, pairs});
            words += step_words * (1 + length - pairs);
            entries -= Height * length;
            values = values.after(Height * length);
        }
    }
};

/// Writes one tile of `lanes` of equal length, with the pairs that the first has. The entries of a lane's
/// `depth` rows lie end to end.
QUADSPARSE_NOINLINE inline void write_lanes(const pending_entries& pending, const pending_entries::row* lanes,
                                            std::size_t depth, run_draft& run) {
    const std::size_t length = lanes[0].length;
    const std::size_t pairs = lanes[0].pairs;
    local_index* words = run.add_tile(length, 1 + tile_height * (1 + length - pairs));
    *words++ = static_cast<local_index>(pairs);
    local_index* const rows = run.rows.extend(tile_height * depth);
    source_index* const sources = run.planes[0].extend(tile_height * depth * length);
    const std::size_t height = depth * tile_height;
    for (std::size_t i = 0; i < tile_height; ++i) {
        const local_index* const cols = &pending.cols[lanes[i].first];
        const source_index* const from = &pending.sources[lanes[i].first];
        words[i] = static_cast<local_index>(lanes[i].index);
        std::size_t k = 0;
        // A branch here would often be mispredicted. So a single entry is written twice, where a pair has
        // two.
        for (std::size_t pair = 0; pair < pairs;) {
            const std::size_t starts_pair = cols[k] + 1 == cols[k + 1] ? 1 : 0;
            const std::size_t single = k + 2 * (pairs - pair);
            const std::size_t step = starts_pair != 0 ? 2 * pair : single;
            words[(1 + (starts_pair != 0 ? pair : single - pairs)) * tile_height + i] = cols[k];
            sources[step * height + i] = from[k];
            sources[(step + starts_pair) * height + i] = from[k + starts_pair];
            pair += starts_pair;
            k += 1 + starts_pair;
        }
        for (; k < length; ++k) {
            words[(1 + k - pairs) * tile_height + i] = cols[k];
            sources[k * height + i] = from[k];
        }
        rows[i] = words[i];
    }
    // No entry of a group has been taken yet, so each of its rows has its sources in one stretch.
    for (std::size_t d = 1; d < depth; ++d) {
        std::array<source_index, tile_height> distances{};
        for (std::size_t i = 0; i < tile_height; ++i) {
            rows[d * tile_height + i] = static_cast<local_index>(rows[i] + d);
            distances[i] = pending.sources[lanes[i].first + d * length] - pending.sources[lanes[i].first];
        }
        for (source_index* step = sources; step != sources + height * length; step += height) {
            std::transform(step, step + tile_height, distances.begin(), step + d * tile_height,
                           std::plus<>{});
        }
    }
}

inline std::uint32_t pairs_in(array_ref<local_index> cols) {
    std::uint32_t pairs = 0;
    std::uint32_t ends_pair = 0;
    for (std::size_t k = 1; k < cols.size(); ++k) {
        ends_pair = (cols[k - 1] + 1 == cols[k] ? 1U : 0U) & ~ends_pair;
        pairs += ends_pair;
    }
    return pairs;
}

/// Whether pairs hold a quarter of the entries, in a sample of the lanes. Fewer do not repay their sort.
inline bool has_many_pairs(const pending_entries& pending, const buffer<pending_entries::row>& lanes) {
    constexpr std::size_t samples = 32;
    // An even step would meet only every other unknown of a node.
    const std::size_t step = lanes.size() / samples / 2 * 2 + 1;
    std::size_t paired = 0;
    std::size_t entries = 0;
    for (std::size_t k = 0; k < lanes.size(); k += step) {
        paired += std::size_t{2} * pairs_in(pending.cols_of(lanes[k]));
        entries += lanes[k].length;
    }
    return 4 * paired >= entries;
}

/// A stable sort.
QUADSPARSE_NOINLINE inline buffer<pending_entries::row> sorted_by(std::uint32_t pending_entries::row::* key,
                                                                  const buffer<pending_entries::row>& lanes) {
    std::uint32_t largest = 0;
    for (const pending_entries::row& lane : lanes) {
        largest = std::max<>(largest, lane.*key);
    }
    counting_sort<std::uint32_t> by_key(std::size_t{largest} + 1);
    for (const pending_entries::row& lane : lanes) {
        by_key.count(lane.*key);
    }
    buffer<pending_entries::row> sorted(by_key.start_placing());
    for (const pending_entries::row& lane : lanes) {
        sorted[by_key.place(lane.*key)] = lane;
    }
    return sorted;
}

/// Sorts `lanes` by length and then by their pairs, and writes a tile of each tile_height equally long ones.
/// Leaves those that fill no tile. The lanes of a tile otherwise stay near each other, and read nearby parts
/// of x.
QUADSPARSE_NOINLINE inline void write_equal_lanes(const pending_entries& pending,
                                                  buffer<pending_entries::row>& lanes, std::size_t depth,
                                                  run_draft& run) {
    if (lanes.size() < tile_height) {
        return;
    }
    if (pending.allows_pairs && has_many_pairs(pending, lanes)) {
        for (pending_entries::row& lane : lanes) {
            lane.pairs = pairs_in(pending.cols_of(lane));
        }
        lanes = sorted_by(&pending_entries::row::pairs, lanes);
    }
    const buffer<pending_entries::row> sorted = sorted_by(&pending_entries::row::length, lanes);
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
