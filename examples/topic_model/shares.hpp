#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <vector>

namespace topics {

/// Calls body(share, first, last) for one range of items on each thread. work_before(i) sums the work of the
/// items before i, and the ranges get equal parts of it.
template <std::invocable<std::size_t> Work, std::invocable<std::size_t, std::size_t, std::size_t> Body>
void for_each_share(int threads, std::size_t items, const Work& work_before, const Body& body) {
    const auto shares = static_cast<std::size_t>(threads);
    std::vector<std::size_t> starts(shares + 1, items);
    for (std::size_t share = 0, item = 0; share < shares; ++share) {
        while (work_before(item) < work_before(items) / shares * share) {
            ++item;
        }
        starts[share] = item;
    }
    // No exception may leave an OpenMP loop.
    std::vector<std::exception_ptr> failures(shares);
#if defined(_OPENMP)
#pragma omp parallel for num_threads(threads)
#endif
    for (std::size_t share = 0; share < shares; ++share) {
        try {
            body(share, starts[share], starts[share + 1]);
        } catch (...) {
            failures[share] = std::current_exception();
        }
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) {
            std::rethrow_exception(failure);
        }
    }
}

} // namespace topics
