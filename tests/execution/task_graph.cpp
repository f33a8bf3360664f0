#include "support/catch.hpp"
#include "support/threads.hpp"

#include <quadsparse/execution/task_graph.hpp>

#include <random>

namespace {

quadsparse::detail::task_graph random_task_graph(unsigned seed) {
    std::mt19937 engine(seed);
    quadsparse::detail::task_graph graph{2 + engine() % 40, {}};
    for (std::size_t k = 0, edges = engine() % (2 * graph.tasks); k < edges; ++k) {
        const std::size_t after = 1 + engine() % (graph.tasks - 1);
        graph.edges.push_back({engine() % after, after});
    }
    return graph;
}

} // namespace

TEST_CASE("each task and each piece runs once, after those that it waits for", "[tasks]") {
    const test::thread_watch watch;
    for (unsigned seed = 0; seed < 200; ++seed) {
        const quadsparse::detail::task_graph graph = random_task_graph(seed);
        const bool backwards = seed % 2 == 1;
        std::atomic<std::size_t> clock = 0;
        std::vector<std::size_t> starts(graph.tasks);
        std::vector<std::size_t> ends(graph.tasks);
        std::vector<std::vector<int>> pieces(graph.tasks);
        const auto run = [&](const quadsparse::detail::task_thread& thread, std::size_t task) {
            starts[task] = ++clock;
            std::vector<int> own(task % 7);
            thread.share(
                own.size(), [&](std::size_t /*thread*/, std::size_t piece) { ++own[piece]; },
                [&](std::size_t /*thread*/, std::size_t piece) {
                    own[piece] += piece == 0 ? 1 : own[0] - 1;
                });
            pieces[task] = own;
            ends[task] = ++clock;
        };
        graph.run(1 + static_cast<int>(seed % 5), run, backwards);
        CHECK(clock == 2 * graph.tasks);
        for (const auto [before, after] : graph.edges) {
            CHECK((backwards ? ends[after] < starts[before] : ends[before] < starts[after]));
        }
        for (std::size_t task = 0; task < graph.tasks; ++task) {
            CHECK(pieces[task] == std::vector<int>(task % 7, 2));
        }
    }
    CHECK(watch.reached(5));
}

TEST_CASE("after a task has thrown, none that waits for it starts", "[tasks]") {
    quadsparse::detail::task_graph graph{20, {}};
    for (std::size_t task = 0; task < 19; ++task) {
        graph.edges.push_back({task, 19});
    }
    std::atomic<bool> has_reached_root = false;
    const auto run = [&](const quadsparse::detail::task_thread& /*thread*/, std::size_t task) {
        if (task == 7) {
            throw std::runtime_error("task 7");
        }
        if (task == 19) {
            has_reached_root = true;
        }
    };
    CHECK_ERROR(std::runtime_error, "task 7", graph.run(3, run));
    CHECK(!has_reached_root);
}
