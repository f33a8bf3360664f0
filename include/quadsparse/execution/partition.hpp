#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/execution/tasks.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace quadsparse::detail {

/// Work is counted in units of one CSR entry. With less than this, a thread costs more to wake than it saves.
inline constexpr std::size_t min_work_per_thread = 4096;

inline int threads_for(std::size_t work, int allowed) {
    return static_cast<int>(
        std::clamp<std::size_t>(probe.eager ? work : work / min_work_per_thread, 1, as_size(allowed)));
}

/// work_before(i) is the work of the items before i. It never falls.
using cumulative_work = function_ref<std::size_t(std::size_t)>;

/// The boundary in [first, last] whose preceding work is nearest to `target`.
QUADSPARSE_NOINLINE inline std::size_t nearest_boundary(std::size_t first, std::size_t last,
                                                        std::size_t target, cumulative_work work_before) {
    while (last - first > 1) {
        const std::size_t middle = first + (last - first) / 2;
        (work_before(middle) <= target ? first : last) = middle;
    }
    return work_before(first) + work_before(last) < 2 * target ? last : first;
}

/// Where part `part` starts when `items` are cut into `parts` ranges of nearly equal work, or of one each.
QUADSPARSE_NOINLINE inline std::size_t part_start(std::size_t part, std::size_t parts, std::size_t items,
                                                  cumulative_work work_before) {
    if (part == 0 || part == parts || parts == items) {
        return part == parts ? items : part;
    }
    return nearest_boundary(0, items, work_before(items) / parts * part, work_before);
}

/// How many ranges for_each_range() makes.
QUADSPARSE_NOINLINE inline std::size_t parts_for(int allowed, std::size_t items,
                                                 cumulative_work work_before) {
    return std::min<>(as_size(allowed > 1 && items > 0 ? threads_for(work_before(items), allowed) : 1),
                      items);
}

/// Calls body(first, last) for one range of nearly equal work per thread.
QUADSPARSE_NOINLINE inline void for_each_range(int allowed, std::size_t items, cumulative_work work_before,
                                               range_action body) {
    const std::size_t parts = parts_for(allowed, items, work_before);
    if (parts == 1) {
        return body(0, items);
    }
    for_each_task(static_cast<int>(parts), parts, [&](std::size_t part) {
        body(part_start(part, parts, items, work_before), part_start(part + 1, parts, items, work_before));
    });
}

/// The same, for items of one unit of work each.
inline void for_each_range(int allowed, std::size_t items, range_action body) {
    for_each_range(allowed, items, [](std::size_t item) { return item; }, body);
}

/// Whether test(first, last) holds for every range.
inline bool all_ranges(int allowed, std::size_t items, cumulative_work work_before,
                       function_ref<bool(std::size_t, std::size_t)> test) {
    const std::size_t parts = as_size(threads_for(work_before(items), allowed));
    std::atomic<bool> holds = true;
    for_each_task(allowed, parts, [&](std::size_t part) {
        if (!test(part_start(part, parts, items, work_before),
                  part_start(part + 1, parts, items, work_before))) {
            holds = false;
        }
    });
    return holds;
}

} // namespace quadsparse::detail
