#pragma once

#include <quadsparse/execution/copy_schedule.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/qcsr/builder/subdivision.hpp>
#include <quadsparse/qcsr/encodings/draft.hpp>

#include <algorithm>
#include <array>

namespace quadsparse::detail {

/// A range of rows that one thread subdivides and encodes.
struct subtree {
    interval rows;
    std::size_t depth;
    /// Its rows read x all over, which is faster in column order.
    bool scattered;
};

/// The top of the tuned tree: halves the rows by work. Cuts between rows cost almost nothing, and give
/// threads their shares, so they all come before any cut between columns.
template <number Value, integer Index, integer Offset>
class row_split {
public:
    /// `streamed` tells that the values will come from memory rather than from a cache.
    row_split(const csr_view<Value, Index, Offset>& A, bool streamed)
        : A_(A), streamed_(streamed), max_entries_(entries_per_band(as_size(A.nnz()))) {
        split({0, as_size(A.rows())}, 0);
    }

    buffer<subtree> subtrees;

private:
    /// Rows are sorted into slices within a band. Its part of y should stay in the first-level cache.
    static constexpr std::size_t max_band_rows = 4096;
    /// A scattered band reads all of x, so it is as tall as a leaf can be.
    static constexpr std::size_t max_scattered_rows = max_leaf_side;
    /// Smaller bands leave too few rows of equal length to fill slices.
    static constexpr std::size_t min_band_entries = 12288;
    /// The encoder's lists for one band should stay in cache.
    static constexpr std::size_t max_band_entries = 131072;

    /// Up to this size, x stays in cache in whatever order it is read.
    static constexpr std::size_t second_level_bytes = std::size_t{2} << 20;
    /// Beyond this, reads of x miss the first-level cache, and queue behind values that stream from memory.
    static constexpr std::size_t first_level_bytes = std::size_t{64} << 10;

    /// Halving makes up to twice as many. Each band costs one thread a little, so only a large matrix is cut
    /// for many.
    static std::size_t wanted_bands(std::size_t entries) {
        return entries < copy_schedule::large ? 12 : entries < 2'000'000 ? 30 : 60;
    }

    /// A matrix that is worth two threads gets two bands at least.
    static std::size_t entries_per_band(std::size_t entries) {
        const std::size_t least =
            std::min<>(min_band_entries, std::max<>(2 * min_work_per_thread, entries * 3 / 4));
        return std::clamp(entries / wanted_bands(entries), least, max_band_entries);
    }

    [[nodiscard]] interval entries_of(interval rows) const {
        return {as_size(A_.row_offsets()[rows.first]), as_size(A_.row_offsets()[rows.last])};
    }

    QUADSPARSE_NOINLINE void split(interval rows, std::size_t depth) {
        const std::size_t entries = entries_of(rows).size();
        const std::size_t range = rows.size() <= max_scattered_rows ? scattered_range(entries_of(rows)) : 0;
        const bool scattered = range > second_level_bytes;
        const bool is_small =
            scattered ? entries <= std::max<>(max_entries_,
                                              as_size(A_.nnz()) /
                                                  std::min<std::size_t>(wanted_bands(as_size(A_.nnz())), 30))
                      : entries <= max_entries_ && rows.size() <= max_band_rows;
        // A few long rows stay together, so that they can share columns.
        const bool few_rows =
            rows.size() <= tile_height && 3 * entries <= as_size(A_.nnz()) && entries <= max_band_entries;
        if (is_small || few_rows || entries == 0 || rows.size() == 1) {
            subtrees.push_back({rows, depth, scattered || (streamed_ && range > first_level_bytes)});
            return;
        }
        const auto work_before = work_before_row(A_);
        const std::size_t half = (work_before(rows.first) + work_before(rows.last)) / 2;
        // Tall nodes are cut at a multiple of the tallest band, which leaves the fewest scattered bands.
        const std::size_t unit = rows.size() > max_scattered_rows ? max_scattered_rows : 1;
        const std::size_t units =
            (nearest_boundary(rows.first, rows.last, half, work_before) - rows.first + unit / 2) / unit;
        const std::size_t cut =
            rows.first + unit * std::clamp<std::size_t>(units, 1, (rows.size() - 1) / unit);
        split({rows.first, cut}, depth + 1);
        split({cut, rows.last}, depth + 1);
    }

    /// The bytes of x that a few sampled stretches of entries span; 0 unless most entries of a stretch have a
    /// cache line of their own.
    [[nodiscard]] std::size_t scattered_range(interval entries) const {
        constexpr std::size_t samples = 8;
        constexpr std::size_t sample_size = 256;
        const std::size_t harmless_bytes = streamed_ ? first_level_bytes : second_level_bytes;
        if (entries.size() < samples * sample_size || as_size(A_.cols()) <= harmless_bytes / sizeof(Value)) {
            return 0;
        }
        std::size_t lines = 0;
        interval used{SIZE_MAX, 0};
        for (std::size_t s = 0; s < samples; ++s) {
            const Index* const cols = A_.col_indices().data() + entries.first + entries.size() / samples * s;
            // The modulus is prime, so that lines a power of two apart do not collide.
            std::array<bool, 4093> seen{};

            for (std::size_t k = 0; k < sample_size; ++k) {
                const std::size_t byte = as_size(cols[k]) * sizeof(Value);
                lines += std::exchange(seen[byte / cache_line % seen.size()], true) ? 0U : 1U;
                used = {std::min<>(used.first, byte), std::max<>(used.last, byte)};
            }
        }
        return 3 * lines > 2 * samples * sample_size ? used.size() : 0;
    }

    csr_view<Value, Index, Offset> A_;
    bool streamed_;
    std::size_t max_entries_;
};

} // namespace quadsparse::detail
