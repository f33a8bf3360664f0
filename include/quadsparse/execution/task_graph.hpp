#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/execution/tasks.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace quadsparse::detail {

/// Takes the thread that runs it, and the number of a piece of work. It must not throw.
using piece_action = function_ref<void(std::size_t thread, std::size_t piece)>;

/// The thread that runs a task, and its way to ask the others for help.
struct task_thread {
    /// 0 is the caller's.
    std::size_t index = 0;
    /// The threads that may take pieces, this one included.
    int team = 1;
    function_ref<void(std::size_t, piece_action, piece_action)> offer = {};

    /// Returns once all pieces are done. Any `finish` follows each piece on its thread, but waits until the
    /// first piece has had it.
    void share(std::size_t pieces, piece_action piece, piece_action finish = {}) const {
        if (team > 1 && pieces > 1) {
            return offer(pieces, piece, finish);
        }
        for (std::size_t k = 0; k < pieces; ++k) {
            piece(index, k);
            if (finish) {
                finish(index, k);
            }
        }
    }
};

using task_action = function_ref<void(const task_thread&, std::size_t task)>;

struct task_edge {
    std::size_t before;
    std::size_t after;
};

/// One run of a task_graph on several threads. A free thread takes a ready task, or else a piece of
/// another's.
class task_scheduler {
public:
    task_scheduler(std::size_t tasks, const buffer<task_edge>& edges, bool backwards)
        : waits_(tasks, 0), followers_(edges.size()), unfinished_(tasks) {
        counting_sort<std::size_t> by_task(tasks);
        for (const auto [before, after] : edges) {
            by_task.count(backwards ? after : before);
            ++waits_[backwards ? before : after];
        }
        by_task.start_placing();
        for (const auto [before, after] : edges) {
            followers_[by_task.place(backwards ? after : before)] = backwards ? before : after;
        }
        follower_starts_ = by_task.take_offsets();
        ready_.reserve(tasks);
        for (std::size_t task = tasks; task-- > 0;) {
            if (waits_[task] == 0) {
                ready_.push_back(task);
            }
        }
    }

    void work(std::size_t thread, int team, task_action task, function_ref<void()> after_helping) try {
        const auto offer = [&](std::size_t pieces, piece_action piece, piece_action then) {
            share(thread, {piece, then, pieces});
        };
        for (lock own(mutex_); unfinished_ > 0 && !has_failed_;) {
            if (!ready_.empty()) {
                const std::size_t taken = ready_.back();
                ready_.resize(ready_.size() - 1);
                without(own, [&] { task({thread, team, offer}, taken); });
                finish(taken);
            } else if (!offers_.empty()) {
                take_piece(thread, *offers_[0], own);
                without(own, after_helping);
            } else {
                wait(own);
            }
        }
    } catch (...) {
        const lock own(mutex_);
        has_failed_ = true;
        announce();
        throw;
    }

private:
    using lock = std::unique_lock<std::mutex>;

    struct shared_work {
        piece_action piece;
        piece_action finish;
        std::size_t count;
        std::size_t started = 0;
        std::size_t done = 0;
    };

    static void without(lock& own, function_ref<void()> action) {
        own.unlock();
        action();
        own.lock();
    }

    void announce() {
        ++changes_;
        changed_.notify_all();
    }

    /// It sleeps on a condition variable, since on Windows libstdc++ 12's `atomic::wait` can miss its call.
    void wait(lock& own) {
        const auto has_changed = [this, seen = changes_.load()] { return changes_.load() != seen; };
        without(own, [&] {
            // Most waits end sooner than a thread that sleeps can be woken.
            int spins = 1 << 16;
            while (spins > 0 && !has_changed()) {
                --spins;
            }
        });
        changed_.wait(own, has_changed);
    }

    void finish(std::size_t task) {
        for (std::size_t k = follower_starts_[task]; k < follower_starts_[task + 1]; ++k) {
            if (--waits_[followers_[k]] == 0) {
                ready_.push_back(followers_[k]);
            }
        }
        --unfinished_;
        announce();
    }

    void take_piece(std::size_t thread, shared_work& work, lock& own) {
        const std::size_t piece = work.started++;
        if (work.started == work.count) {
            offers_.resize(as_size(std::remove(offers_.begin(), offers_.end(), &work) - offers_.begin()));
        }
        without(own, [&] { work.piece(thread, piece); });
        if (work.finish) {
            while (piece > 0 && work.done == 0) {
                wait(own);
            }
            without(own, [&] { work.finish(thread, piece); });
        }
        if (++work.done == work.count || piece == 0) {
            announce();
        }
    }

    void share(std::size_t thread, shared_work work) {
        lock own(mutex_);
        offers_.push_back(&work);
        announce();
        while (work.started < work.count) {
            take_piece(thread, work, own);
        }
        while (work.done < work.count) {
            wait(own);
        }
    }

    /// For each task, those before it that have not ended.
    buffer<std::size_t> waits_;
    buffer<std::size_t> follower_starts_;
    buffer<std::size_t> followers_;
    buffer<std::size_t> ready_;
    /// Those with pieces that have not started.
    buffer<shared_work*> offers_;
    std::size_t unfinished_;
    bool has_failed_ = false;
    std::mutex mutex_;
    std::condition_variable changed_;
    /// Written under the mutex, and read without it by a thread that spins.
    std::atomic<unsigned> changes_ = 0;
};

/// Tasks, numbered so that each comes after those that it waits for.
struct task_graph {
    std::size_t tasks = 0;
    buffer<task_edge> edges;

    /// A benchmark may set this to run the graphs itself, and so time their critical paths.
    static inline thread_local void (*replay)(const task_graph&, task_action, bool backwards) = nullptr;

    /// With `backwards`, every edge is turned round. The caller's thread calls `pulse` after each piece that
    /// it takes from another. Once that or a task has thrown, no more tasks start.
    QUADSPARSE_NOINLINE void run(int threads, task_action task, bool backwards = false,
                                 function_ref<void()> pulse = {}) const {
        if (threads == 1) {
            for (std::size_t k = 0; k < tasks; ++k) {
                task({}, backwards ? tasks - 1 - k : k);
            }
        } else if (replay != nullptr) {
            replay(*this, task, backwards);
        } else {
            task_scheduler scheduler(tasks, edges, backwards);
            for_each_task(threads, as_size(threads), [&](std::size_t thread) {
                scheduler.work(thread, threads, task, [&] {
                    if (thread == 0 && pulse) {
                        pulse();
                    }
                });
            });
        }
    }
};

} // namespace quadsparse::detail
