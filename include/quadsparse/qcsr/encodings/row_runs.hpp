#pragma once

#include <quadsparse/qcsr/encodings/encoding.hpp>

namespace quadsparse::detail {

/// What row groups and lone rows share: a run of row tiles of one height.
/// Index words of a tile: its length, its first row, its number of spans, the first column of each span, the
/// other columns. Row i of every tile has its values in plane i.
struct row_run {
    /// Writes one tile. The entries of its row i are at sources + i * stride.
    QUADSPARSE_NOINLINE static void add_tile(run_draft& run, std::size_t first_row,
                                             array_ref<local_index> cols, std::size_t height,
                                             const source_index* sources, std::size_t stride) {
        const std::size_t length = cols.size();
        const auto starts_span = [&](std::size_t k) {
            return k + span_width <= length && cols[k] + (span_width - 1) == cols[k + span_width - 1];
        };
        std::size_t spans = 0;
        for (std::size_t k = 0; k < length; ++k) {
            if (starts_span(k)) {
                ++spans;
                k += span_width - 1;
            }
        }
        // A few spans save less than their loop costs.
        spans = spans >= 2 && 4 * spans * span_width >= length ? spans : 0;
        local_index* const words = run.add_tile(length, 2 + length - spans * (span_width - 1));
        words[0] = static_cast<local_index>(first_row);
        words[1] = static_cast<local_index>(spans);
        run.add_rows(first_row, height);
        if (spans == 0) {
            std::memcpy(words + 2, cols.data(), bytes_of(cols));
        }
        for (std::size_t i = 0; i < height; ++i) {
            source_index* const ordered = run.planes[i].extend(length);
            if (spans == 0) {
                std::memcpy(ordered, sources + i * stride, length * sizeof(source_index));
                continue;
            }
            for (std::size_t k = 0, span = 0, single = 0; k < length;) {
                if (starts_span(k)) {
                    words[2 + span] = cols[k];
                    std::memcpy(ordered + span++ * span_width, sources + i * stride + k,
                                span_width * sizeof(source_index));
                    k += span_width;
                } else {
                    words[2 + spans + single] = cols[k];
                    ordered[spans * span_width + single++] = sources[i * stride + k++];
                }
            }
        }
    }

    template <std::size_t Height, value_source Values, class Visit>
    QUADSPARSE_KERNEL_PART static void walk(const local_index* words, std::size_t entries, Values values,
                                            const Visit& visit) {
        const std::size_t plane = entries / Height;
        for (std::size_t left = plane; left > 0;) {
            const std::size_t length = tile_length(words);
            const std::size_t spans = words[2];
            visit(row_tile<Height, local_index, Values, true>{words[1], words + 3, length, values, plane,
                                                              spans});
            words += 3 + length - spans * (span_width - 1);
            values = values.after(length);
            left -= length;
        }
    }
};

} // namespace quadsparse::detail
