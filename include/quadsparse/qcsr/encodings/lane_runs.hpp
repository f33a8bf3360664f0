#pragma once

#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// What slices and diagonals share: a run of lane tiles, which take their values from three planes in turn.
/// Index words: where the second and third plane start, then for each tile its length, its rows, and its
/// columns step by step. A tile's values lie step by step too.
template <bool Consecutive>
struct lane_run {
    static constexpr std::size_t step_words = Consecutive ? 1 : tile_height;
    static constexpr std::size_t header_words = 4;

    struct tile_draft {
        local_index* rows;
        local_index* cols;
        source_index* sources;
    };

    /// Makes room for a tile, for the caller to fill.
    QUADSPARSE_NOINLINE static tile_draft add_tile(run_draft& run, std::size_t length) {
        if (run.tiles == 0) {
            run.indices.extend(header_words);
        }
        source_index* const sources = run.planes[run.tiles % 3].extend(tile_height * length);
        store_count(&run.indices[0], run.planes[0].size());
        store_count(&run.indices[2], run.planes[0].size() + run.planes[1].size());
        local_index* const words = run.add_tile(length, step_words * (1 + length));
        return {words, words + step_words, sources};
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        Values second = values.after(load_count(words));
        Values third = values.after(load_count(words + 2));
        for (words += header_words; entries > 0;) {
            const std::size_t length = tile_length(words);
            visit(lane_tile<Consecutive, Values>{words + 1, words + 1 + step_words, length, values});
            words += 1 + step_words * (1 + length);
            entries -= tile_height * length;
            const Values rest = values.after(tile_height * length);
            values = second;
            second = third;
            third = rest;
        }
    }
};

} // namespace quadsparse::detail
