#pragma once

// For a product that writes all over y. Its items are cut into parts. Each part but the first sums into a
// copy of y, and the copies are added in order. The parts follow from the matrix alone, so the threads change
// no bit.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/execution/partition.hpp>

#include <algorithm>
#include <bit>

namespace quadsparse::detail {

inline constexpr std::size_t max_copy_parts = 64;
/// Clearing and adding one element of a copy costs about half an entry. With this many entries for each, that
/// is little.
inline constexpr std::size_t entries_per_copied_element = 16;

/// Into how many parts to cut, where each but the first may write all of its copy.
inline std::size_t scratch_parts(std::size_t entries, std::size_t rows, std::size_t outputs) {
    if (entries < 4 * min_work_per_thread || entries < 2 * outputs) {
        return 1;
    }
    const std::size_t by_time = 1 + entries / (entries_per_copied_element * outputs);
    const std::size_t by_memory = 1 + 7 * (rows + outputs) / outputs;
    const std::size_t by_work = entries / (2 * min_work_per_thread);
    return std::bit_floor(
        std::clamp<std::size_t>(std::min<>({by_time, by_memory, by_work}), 2, max_copy_parts));
}

/// The columns of some evenly spaced entries, sorted.
template <integer Index>
buffer<std::size_t> column_sample(std::span<const Index> columns) {
    buffer<std::size_t> sample(std::min<std::size_t>(columns.size() / 256, 127));
    for (std::size_t s = 0; s < sample.size(); ++s) {
        const std::size_t col = as_size(columns[columns.size() / sample.size() * s]);
        std::size_t place = s;
        for (; place > 0 && sample[place - 1] > col; --place) {
            sample[place] = sample[place - 1];
        }
        sample[place] = col;
    }
    return sample;
}

class copy_schedule {
public:
    /// From this many entries, a product should keep so many threads busy, even at some cost to a single one.
    static constexpr std::size_t large = 400'000;
    static constexpr std::size_t parts_if_large = 8;
    /// A part clears and adds only the chunks of its copy that it writes.
    static constexpr std::size_t chunk = 128;

    /// mark(items, flags) sets the flag of each chunk that those items write.
    using chunk_marker = function_ref<void(interval, bool*)>;

    /// Each takes a copy, where 0 is y itself.
    struct actions {
        function_ref<void(std::size_t, interval)> start_rows;
        function_ref<void(std::size_t, interval)> multiply_items;
        function_ref<void(std::size_t, interval)> add_rows;
    };

    copy_schedule() = default;

    /// With no analysis: every part may write everywhere.
    QUADSPARSE_NOINLINE copy_schedule(std::size_t entries, std::size_t items, std::size_t outputs,
                                      cumulative_work work_before)
        : outputs_(outputs) {
        cut(scratch_parts(entries, items, outputs), items, work_before);
    }

    /// As many parts as cost one thread little, and more on a large matrix.
    QUADSPARSE_NOINLINE copy_schedule(int threads, std::size_t entries, std::size_t items,
                                      std::size_t outputs, cumulative_work work_before, chunk_marker mark)
        : outputs_(outputs) {

        const std::size_t chunks = divide_up(outputs, chunk);
        cut(entries < 2 * outputs ? 1 : std::min<>(parts_by_work(entries), std::bit_floor(items)), items,
            work_before);
        if (parts() == 1) {
            return;
        }
        written_.resize(parts() * chunks);
        for_each_task(threads_for(entries, threads), parts(), [&](std::size_t part) {
            std::fill_n(&written_[part * chunks], chunks, false);
            mark({starts_[part], starts_[part + 1]}, &written_[part * chunks]);
        });
        while (parts() > 2 &&
               copied_elements() *
                       (entries >= large && parts() <= parts_if_large ? 1 : entries_per_copied_element) >
                   entries) {
            merge_pairs();
        }
        written_ = buffer<bool>(written_);
    }

    [[nodiscard]] std::size_t outputs() const { return outputs_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(starts_, written_); }

    /// One thread adds each copy at once, and uses it again.
    [[nodiscard]] std::size_t copies_for(int threads) const {
        return threads > 1 ? parts() - 1 : std::min<std::size_t>(parts() - 1, 1);
    }

    /// finish(first, last), if there is one, gets rows of y once they are final.
    QUADSPARSE_NOINLINE void run(int threads, cumulative_work work_before, const actions& act,
                                 range_action finish) const {
        const interval all{0, outputs_};
        const auto before_part = [&](std::size_t part) { return work_before(starts_[part]); };
        for_each_range(threads, parts(), before_part, [&](std::size_t first, std::size_t last) {
            for (std::size_t part = first; part < last; ++part) {
                const std::size_t copy = threads > 1 ? part : std::min<std::size_t>(part, 1);
                if (copy == part) {
                    for_each_written(threads > 1 ? part : 0, all,
                                     [&](interval rows) { act.start_rows(copy, rows); });
                }
                act.multiply_items(copy, {starts_[part], starts_[part + 1]});
                if (threads == 1 && part > 0) {
                    for_each_written(part, all,
                                     [&](interval rows) { add_and_clear(act, rows, part + 1 < parts()); });
                }
            }
        });
        const auto before_chunk = [&](std::size_t c) { return c * chunk * parts() / 4; };
        for_each_range(threads, divide_up(outputs_, chunk), before_chunk,
                       [&](std::size_t first, std::size_t last) {
                           const interval own{first * chunk, std::min<>(last * chunk, outputs_)};
                           for (std::size_t part = 1; threads > 1 && part < parts(); ++part) {
                               for_each_written(part, own, [&](interval rows) { act.add_rows(part, rows); });
                           }
                           if (finish) {
                               finish(own.first, own.last);
                           }
                       });
    }

private:
    static std::size_t parts_by_work(std::size_t entries) {
        return std::bit_floor(
            std::clamp<std::size_t>(entries / (2 * min_work_per_thread), 1, max_copy_parts));
    }

    [[nodiscard]] std::size_t parts() const { return starts_.size() - 1; }
    [[nodiscard]] std::size_t copied_elements() const {
        return chunk *
               as_size(std::count(written_.begin() + divide_up(outputs_, chunk), written_.end(), true));
    }

    void cut(std::size_t parts, std::size_t items, cumulative_work work_before) {
        for (std::size_t part = 0; part <= parts; ++part) {
            starts_.push_back(part_start(part, parts, items, work_before));
        }
    }

    void merge_pairs() {
        const std::size_t chunks = divide_up(outputs_, chunk);
        const std::size_t half = parts() / 2;
        for (std::size_t part = 0; part < half; ++part) {
            const bool* const pair = &written_[2 * part * chunks];
            std::transform(pair, pair + chunks, pair + chunks, &written_[part * chunks],
                           [](bool a, bool b) { return a != b || a; });
            starts_[part + 1] = starts_[2 * part + 2];
        }
        starts_.resize(half + 1);
        written_.resize(half * chunks);
    }

    /// A few rows at a time, which are then still in cache.
    static void add_and_clear(const actions& act, interval rows, bool clears) {
        for (interval some{0, rows.first}; some.last < rows.last;) {
            some = {some.last, std::min<>(some.last + 4 * chunk, rows.last)};
            act.add_rows(1, some);
            if (clears) {
                act.start_rows(1, some);
            }
        }
    }

    /// `rows` start at a chunk. The first part stands for all of y.
    void for_each_written(std::size_t part, interval rows, function_ref<void(interval)> visit) const {
        if (part == 0 || written_.empty()) {
            return visit(rows);
        }
        const bool* const flags = &written_[part * divide_up(outputs_, chunk)];
        for (std::size_t c = rows.first / chunk, end = divide_up(rows.last, chunk); c < end; ++c) {
            const std::size_t first = c;
            while (c < end && flags[c]) {
                ++c;
            }
            if (c > first) {
                visit({first * chunk, std::min<>(c * chunk, rows.last)});
            }
        }
    }

    std::size_t outputs_ = 0;
    /// The first item of each part, and then their number.
    buffer<std::size_t> starts_;
    /// For each part and each chunk. Empty for all.
    buffer<bool> written_;
};

} // namespace quadsparse::detail
