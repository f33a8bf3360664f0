#pragma once

#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// A run of diagonal tiles in bundles of three. Each tile of a bundle has its values in another plane, so a
/// product reads three streams: from one, a core gets only about two thirds of its bandwidth.
/// Index words: the entries of the first two planes, then each tile as in a lane_run.
struct bundle_run {
    static constexpr std::size_t tiles_per_bundle = 3;
    static_assert(tiles_per_bundle <= max_planes);

    /// Moves the tiles of a lane_run to `bundles`, but for the last one or two that fill none.
    QUADSPARSE_NOINLINE static void take(run_draft& tiles, run_draft& bundles) {
        std::size_t count = 0;
        for (std::size_t word = 0; word < tiles.indices.size(); word += words_of(&tiles.indices[word])) {
            ++count;
        }
        if (count < tiles_per_bundle) {
            return;
        }
        std::size_t words = 0;
        std::size_t entries = 0;
        for (std::size_t t = 0; t < count - count % tiles_per_bundle; ++t) {
            const std::size_t own = tile_height * tile_length(&tiles.indices[words]);
            bundles.planes[t % tiles_per_bundle].append(&tiles.planes[0][entries], own);
            words += words_of(&tiles.indices[words]);
            entries += own;
        }
        local_index* const header = bundles.indices.extend(header_words);
        store_count(header, bundles.planes[0].size());
        store_count(header + 2, bundles.planes[1].size());
        bundles.indices.append(tiles.indices.data(), words);
        drop_first(tiles.indices, words);
        drop_first(tiles.planes[0], entries);
    }

    /// A visitor that has in_lockstep(tiles) gets whole bundles. Any other gets one tile after another.
    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        using tile = lane_tile<true, 1, Values>;
        Values second = values.after(load_count(words));
        Values third = second.after(load_count(words + 2));
        words += header_words;
        const auto next_tile = [&]() QUADSPARSE_INLINE_LAMBDA {
            const tile next{words + 1, words + 2, tile_length(words), values};
            words += words_of(words);
            entries -= tile_height * next.length;
            values = second;
            second = third;
            third = next.values.after(tile_height * next.length);
            return next;
        };
        while (entries > 0) { // NOLINT(bugprone-infinite-loop): next_tile() counts them down
            if constexpr (requires(tile(&tiles)[tiles_per_bundle]) { visit.in_lockstep(tiles); }) {
                tile tiles[tiles_per_bundle]{next_tile(), next_tile(), next_tile()};
                visit.in_lockstep(tiles);
            } else {
                visit(next_tile());
            }
        }
    }

private:
    static constexpr std::size_t header_words = 4;

    QUADSPARSE_INLINE static std::size_t words_of(const local_index* tile) { return 2 + tile_length(tile); }

    template <class Element>
    static void drop_first(buffer<Element>& items, std::size_t count) {
        std::memmove(items.data(), items.data() + count, (items.size() - count) * sizeof(Element));
        items.resize(items.size() - count);
    }
};

} // namespace quadsparse::detail
