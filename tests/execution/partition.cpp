#include "support/catch.hpp"

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/execution/scatter_schedule.hpp>

#include <atomic>
#include <random>

namespace qs = quadsparse;

TEST_CASE("one long row gets a part to itself", "[execution]") {
    const auto work_before = [](std::size_t row) { return row == 0 ? 0 : 999 + row; };
    CHECK(qs::detail::part_start(1, 2, 1001, work_before) == 1);
}

TEST_CASE("as many parts as items get one each, however uneven", "[execution]") {
    const auto work_before = [](std::size_t item) { return item * item; };
    for (std::size_t part = 0; part <= 8; ++part) {
        CHECK(qs::detail::part_start(part, 8, 8, work_before) == part);
    }
}

TEST_CASE("small work stays on the calling thread", "[execution]") {
    std::atomic<int> calls = 0;
    qs::detail::for_each_range(8, 1000, [&](std::size_t, std::size_t) { ++calls; });
    CHECK(calls == 1);
    qs::detail::for_each_range(8, 1'000'000, [&](std::size_t, std::size_t) { ++calls; });
    CHECK(calls == 9);
}

TEST_CASE("the first task's exception leaves the parallel region", "[execution]") {
    CHECK_ERROR(std::runtime_error, "task 3", qs::detail::for_each_task(4, 8, [](std::size_t task) {
                    if (task >= 3) {
                        throw std::runtime_error("task " + std::to_string(task));
                    }
                }));
}

TEST_CASE("a thread count is checked", "[execution]") {
    CHECK_ERROR(std::invalid_argument, "-1", qs::parallel(-1));
    CHECK_ERROR(std::invalid_argument, "is 0", qs::parallel(0));
#if defined(_OPENMP)
    CHECK(qs::parallel(std::size_t{4}).threads() == 4);
#else
    CHECK(qs::parallel(std::size_t{4}).threads() == 1);
#endif
}

TEST_CASE("parts of one phase never write the same element, and y is prepared first", "[execution]") {
    constexpr std::size_t outputs = 1000;
    std::mt19937 engine(1);
    for (int trial = 0; trial < 100; ++trial) {
        qs::detail::buffer<qs::detail::footprint> bands;
        for (std::size_t b = 0; b < 50; ++b) {
            const std::size_t first = 20 * b - std::min<std::size_t>(20 * b, engine() % 40);
            bands.push_back({first, std::min<std::size_t>(outputs, 20 * b + engine() % 60), b});
        }
        bands.push_back({0, 0, 50});
        const qs::detail::alternating_schedule schedule(bands, outputs, 2);
        REQUIRE(!schedule.empty());
        std::vector<int> prepared(outputs);
        std::size_t previous = 0;
        std::size_t written = 0;
        std::size_t visited = 0;
        schedule.run(
            1, outputs,
            [&](std::size_t first, std::size_t last) {
                std::for_each(prepared.data() + first, prepared.data() + last, [](int& n) { ++n; });
            },
            [&](std::size_t first, std::size_t last) {
                const std::size_t written_before = first < std::exchange(previous, first) ? 0 : written;
                written = written_before;
                for (const qs::detail::footprint& f : std::span(bands).subspan(first, last - first)) {
                    REQUIRE(f.first >= written_before);
                    REQUIRE(std::count(prepared.data() + f.first, prepared.data() + f.last, 0) == 0);
                    written = std::max(written, f.last);
                    ++visited;
                }
            });
        CHECK(visited == 50);
        CHECK(std::ranges::count(prepared, 1) == outputs);
    }
}
