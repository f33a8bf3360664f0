#pragma once

// In a large graph, most entries lie in few columns, and each of those has a cache line of x to itself. A
// product first gathers these columns' elements, which then fit the cache.

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/qcsr/encodings/draft.hpp>

#include <bit>

namespace quadsparse::detail {

class hot_columns {
public:
    /// The hot columns, rising. Empty unless gathering them pays.
    buffer<std::uint32_t> list;

    /// A column is hot if a sample of about two entries for each column meets it twice.
    template <integer Index>
    QUADSPARSE_NOINLINE void find(int allowed, const Index* columns, std::size_t entries, std::size_t cols) {
        if (cols > entries || cols > UINT32_MAX) {
            return;
        }
        const std::size_t step = divide_up(entries, 2 * cols);
        const std::size_t samples = entries / step;
        const std::size_t words = divide_up(cols, 64);
        const std::size_t parts = as_size(threads_for(samples, std::min<>(allowed, 32)));
        buffer<sightings> seen(parts * words);
        for_each_task(allowed, parts, [&](std::size_t part) {
            sightings* const own = &seen[part * words];
            std::memset(own, 0, words * sizeof(sightings));
            for (std::size_t s = samples * part / parts; s < samples * (part + 1) / parts; ++s) {
                const std::size_t col = as_size(columns[s * step]);
                own[col / 64].add({std::uint64_t{1} << col % 64, 0});
            }
        });
        const std::size_t count = keep_seen_twice(allowed, seen, words);

        // A sample overrates its own hot columns, so these entries lie between its own, unless it has all.
        constexpr std::size_t trials = 1024;
        std::size_t hits = 0;
        for (std::size_t t = 0; t < trials; ++t) {
            hits += holds(as_size(columns[samples * t / trials * step + step / 2])) ? 1U : 0U;
        }
        if (3 * hits >= 2 * trials && 4 * count <= cols) {
            write_list();
        }
    }

    /// Moves the hot entries of a run in column order to `hot`. After their rows and columns, it has their
    /// places among the leaf's hot columns, and then the number of those before the leaf.
    QUADSPARSE_NOINLINE void split(run_draft& run, std::size_t first_col, run_draft& hot) const {
        const std::size_t entries = run.planes[0].size();
        local_index* const rows = run.indices.data();
        local_index* const cols = rows + entries;
        std::size_t count = 0;
        for (std::size_t k = 0; k < entries; ++k) {
            count += holds(first_col + cols[k]) ? 1U : 0U;
        }
        if (count == 0) {
            return;
        }
        const std::size_t before = place_of(first_col);
        local_index* const words = hot.indices.extend(3 * count + 2);
        source_index* const sources = hot.planes[0].extend(count);
        std::size_t kept = 0;
        for (std::size_t k = 0; k < entries; ++k) {
            if (const std::size_t taken = k - kept; holds(first_col + cols[k])) {
                words[taken] = rows[k];
                words[count + taken] = cols[k];
                words[2 * count + taken] = static_cast<local_index>(place_of(first_col + cols[k]) - before);
                sources[taken] = run.planes[0][k];
            } else {
                rows[kept] = rows[k];
                cols[kept] = cols[k];
                run.planes[0][kept++] = run.planes[0][k];
            }
        }
        store_count(words + 3 * count, before);
        std::memmove(rows + kept, cols, kept * sizeof(local_index));
        run.indices.resize(2 * kept);
        run.planes[0].resize(kept);
    }

private:
    /// Of 64 columns.
    struct sightings {
        std::uint64_t once;
        std::uint64_t twice;

        void add(sightings more) { *this = {once | more.once, twice | more.twice | (once & more.once)}; }
    };

    struct word {
        std::uint64_t hot;
        std::size_t hot_before;
    };

    [[nodiscard]] bool holds(std::size_t col) const { return (words_[col / 64].hot >> col % 64 & 1U) != 0; }

    [[nodiscard]] std::size_t place_of(std::size_t col) const {
        const word& w = words_[col / 64];
        return w.hot_before + as_size(std::popcount(w.hot & ((std::uint64_t{1} << col % 64) - 1)));
    }

    /// `seen` has `words` for each part of the sample. Returns the number of hot columns.
    std::size_t keep_seen_twice(int allowed, const buffer<sightings>& seen, std::size_t words) {
        words_.resize(words);
        for_each_range(allowed, words, [&](std::size_t first, std::size_t last) {
            for (std::size_t w = first; w < last; ++w) {
                sightings all{0, 0};
                for (std::size_t i = w; i < seen.size(); i += words) {
                    all.add(seen[i]);
                }
                words_[w].hot = all.twice;
            }
        });
        std::size_t count = 0;
        for (word& w : words_) {
            w.hot_before = std::exchange(count, count + as_size(std::popcount(w.hot)));
        }
        return count;
    }

    void write_list() {
        for (std::size_t w = 0; w < words_.size(); ++w) {
            for (std::uint64_t bits = words_[w].hot; bits != 0; bits &= bits - 1) {
                list.push_back(static_cast<std::uint32_t>(64 * w + as_size(std::countr_zero(bits))));
            }
        }
    }

    buffer<word> words_;
};

} // namespace quadsparse::detail
