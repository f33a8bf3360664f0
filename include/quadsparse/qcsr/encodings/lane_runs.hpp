#pragma once

#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// What slices and diagonals share: a run of lane tiles, which take their values from three planes in turn.
/// Index words: where the second and third plane start, then for each tile its length, its rows, and its
/// columns step by step. A tile's values lie step by step too. Consecutive tiles come in stacks, whose height
/// follows the length.
template <bool Consecutive>
struct lane_run {
    static constexpr std::size_t step_words = Consecutive ? 1 : tile_height;
    static constexpr std::size_t header_words = 4;
    static constexpr std::size_t height_words = Consecutive ? 1 : 0;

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
        source_index* const sources = add_values(run, run.tiles % 3, length);
        local_index* const words = run.add_tile(length, height_words + step_words * (1 + length));
        if constexpr (Consecutive) {
            *words = 1;
        }
        return {words + height_words, words + height_words + step_words, sources};
    }

    /// Makes room for a consecutive tile's values, in the last stack if it continues that.
    QUADSPARSE_NOINLINE static source_index* add_to_stack(run_draft& run, std::size_t row,
                                                          array_ref<local_index> cols, bool may_stack) {
        if (may_stack && run.tiles > 0 && tile_length(&run.indices[run.last_tile]) == cols.size()) {
            local_index* const last = &run.indices[run.last_tile + 1];
            const std::size_t shift = tile_height * last[0];
            bool continues = last[0] < stack_height && last[1] + shift == row;
            for (std::size_t k = 0; k < cols.size(); ++k) {
                continues = continues && last[2 + k] + shift == cols[k];
            }
            if (continues) {
                ++last[0];
                return add_values(run, (run.tiles - 1) % 3, cols.size());
            }
        }
        const tile_draft tile = add_tile(run, cols.size());
        *tile.rows = static_cast<local_index>(row);
        std::memcpy(tile.cols, cols.data(), cols.size() * sizeof(local_index));
        return tile.sources;
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        Values second = values.after(load_count(words));
        Values third = values.after(load_count(words + 2));
        for (words += header_words; entries > 0;) {
            const std::size_t length = tile_length(words);
            const local_index* const rows = words + 1 + height_words;
            const lane_tile<Consecutive, Values> tile{rows, rows + step_words, length, values};
            const std::size_t tiles = Consecutive ? words[1] : 1;
            if constexpr (Consecutive) {
                visit_stack(tile_stack<Values>{tile, tiles}, visit);
            } else {
                visit(tile);
            }
            words = rows + step_words * (1 + length);
            entries -= tiles * tile_height * length;
            const Values rest = values.after(tiles * tile_height * length);
            values = second;
            second = third;
            third = rest;
        }
    }

private:
    static source_index* add_values(run_draft& run, std::size_t plane, std::size_t length) {
        source_index* const sources = run.planes[plane].extend(tile_height * length);
        store_count(&run.indices[0], run.planes[0].size());
        store_count(&run.indices[2], run.planes[0].size() + run.planes[1].size());
        return sources;
    }

    template <value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void visit_stack(const tile_stack<Values>& stack, const Visit& visit) {
        if constexpr (requires { visit.takes(stack); }) {
            if (visit.takes(stack)) {
                return;
            }
        }
        for (std::size_t t = 0; t < stack.tiles; ++t) {
            visit(stack[t]);
        }
    }
};

} // namespace quadsparse::detail
