#pragma once

#include <quadsparse/factor/analysis/factor_layout.hpp>
#include <quadsparse/graph/elimination_tree.hpp>
#include <quadsparse/system/monitor.hpp>

namespace quadsparse::detail {

/// Calls factor(thread, task, supernodes) for all supernodes, each after those below it. The monitor hears of
/// each hundredth of the operations.
QUADSPARSE_NOINLINE inline void
run_factor_tasks(int allowed, const factor_layout& layout, const monitor& watch,
                 function_ref<void(const task_thread&, std::size_t, interval)> factor) {
    if (!watch.goes_on) {
        return layout.for_each_task(allowed, [&](const task_thread& thread, std::size_t task) {
            factor(thread, task, layout.supernodes_of(task));
        });
    }
    const auto work_of = [](const supernode& s) {
        return static_cast<std::int64_t>(
                   elimination_tree::operations_of(s.width, static_cast<double>(s.height) - s.width)) +
               1;
    };
    std::int64_t total = 0;
    for (const supernode& s : layout.supernodes) {
        total += work_of(s);
    }
    std::atomic<std::int64_t> done = 0;
    std::atomic<bool> is_cancelled = false;
    std::int64_t told = 0;
    const auto tell = [&] {
        if (const std::int64_t now = done; now > told + total / 100) {
            told = now;
            try {
                watch.tell(static_cast<double>(now) / static_cast<double>(total));
            } catch (...) {
                is_cancelled = true;
                throw;
            }
        }
    };
    const auto run = [&](const task_thread& thread, std::size_t task) {
        for (interval s = layout.supernodes_of(task); s.size() > 0; ++s.first) {
            if (is_cancelled) {
                // The caller gets the exception of its own thread.
                throw cancelled{};
            }
            factor(thread, task, {s.first, s.first + 1});
            done += work_of(layout.supernodes[s.first]);
            if (thread.index == 0) {
                tell();
            }
        }
    };
    layout.for_each_task(allowed, run, /*backwards=*/false, tell);
    tell();
}

} // namespace quadsparse::detail
