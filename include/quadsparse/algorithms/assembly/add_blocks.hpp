#pragma once

#include <quadsparse/algorithms/assembly/finite_elements.hpp>

namespace quadsparse {
namespace detail {

/// Elements go in batches. Threads first compute a batch's blocks, and then each adds those rows that it
/// owns, in the order of the elements.
template <number Value, integer Index, integer Offset, integer Given>
void add_in_batches(int threads, const csr_view<Value, Index, Offset>& A, Value* values,
                    std::span<const Given> indices, std::size_t side,
                    function_ref<void(std::size_t, dense_view<Value>)> fill) {
    // A thread's part of a batch stays in its cache. Its rows come in stretches, so that threads seldom share
    // a cache line.
    constexpr std::size_t entries_per_thread = 16'384;
    constexpr std::size_t stretch = 48;
    const std::size_t area = side * side;
    const std::size_t elements = indices.size() / side;
    const std::size_t batch = std::min<>(elements, as_size(threads) * divide_up(entries_per_thread, area));
    buffer<Value> blocks(batch * area);
    buffer<std::size_t> places(batch * area);
    for (std::size_t start = 0; start < elements; start += batch) {
        const std::size_t count = std::min<>(batch, elements - start);
        for_each_range(
            threads, count, [&](std::size_t e) { return e * area; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t e = first; e < last; ++e) {
                    const std::span<const Given> own = indices.subspan((start + e) * side, side);
                    find_places(A, own, own, &places[e * area]);
                    std::fill_n(&blocks[e * area], area, Value{});
                    fill(start + e, {&blocks[e * area], side, side, row_major});
                }
            });
        const int owners = threads_for(count * area, threads);
        for_each_task(owners, as_size(owners), [&](std::size_t owner) {
            for (std::size_t line = 0; line < count * side; ++line) {
                if (as_size(indices[start * side + line]) / stretch % as_size(owners) != owner) {
                    continue;
                }
                for (std::size_t k = line * side; k < (line + 1) * side; ++k) {
                    if (places[k] != no_place) {
                        values[places[k]] = checked_plus(values[places[k]], blocks[k]);
                    }
                }
            }
        });
    }
}

} // namespace detail

/// Adds a square block for each element, with the bits of a loop over add_block(), on any number of threads.
/// `indices` has `side` for each element. fill(element, block) sets a dense_view that starts as zeros, and
/// must be safe to call from several threads. Throws as add_block() does, or what `fill` throws, and then
/// changes nothing.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::integer Offset,
          detail::index_array Indices, detail::integer Side,
          detail::callable<std::size_t, dense_view<Value>> Fill>
void add_blocks(const Policy& policy, csr_matrix<Value, Index, Offset>& A, const Indices& indices, Side side,
                const Fill& fill) {
    if (std::cmp_less(side, 1) || detail::size_of(indices) % detail::as_size(side) != 0) {
        detail::fail<std::invalid_argument>("add_blocks: ", detail::size_of(indices),
                                            " indices for elements of ", side, " each");
    }
    const auto copy = [&](const Value* from, Value* to) {
        detail::for_each_range(policy.threads(), A.values().size(), [=](std::size_t first, std::size_t last) {
            std::copy(from + first, from + last, to + first);
        });
    };
    detail::buffer<Value> sums(A.values().size());
    copy(A.values().data(), sums.data());
    detail::add_in_batches<Value>(
        policy.threads(), A.view(), sums.data(), detail::elements_of(indices), detail::as_size(side),
        [&](std::size_t element, dense_view<Value> block) { fill(element, block); });
    copy(sums.data(), A.values().data());
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset, detail::index_array Indices,
          detail::integer Side, detail::callable<std::size_t, dense_view<Value>> Fill>
void add_blocks(csr_matrix<Value, Index, Offset>& A, const Indices& indices, Side side, const Fill& fill) {
    add_blocks(serial<>{}, A, indices, side, fill);
}

} // namespace quadsparse
