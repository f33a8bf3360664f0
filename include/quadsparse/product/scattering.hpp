#pragma once

// How threads share a product whose items may write anywhere in y.

#include <quadsparse/execution/copy_schedule.hpp>
#include <quadsparse/product/output_rows.hpp>
#include <quadsparse/product/ranges.hpp>

namespace quadsparse::detail {

/// Many vectors read the matrix once, so each further one costs a fraction of the first.
template <class Algebra, vectors Count>
std::size_t work_per_entry(const operands<Algebra, Count>& op) {
    return Count == vectors::one ? 1 : divide_up(op.width, 8);
}

template <class Algebra, vectors Count>
void finish_all_rows(int threads, const operation<Algebra, Count>& op, std::size_t outputs) {
    if (op.finish) {
        for_each_range(threads, outputs, [&](std::size_t row) { return row * op.width; }, op.finish);
    }
}

/// Working memory, which a product takes before it writes anything.
template <class Algebra>
std::byte* take_room(const operation<Algebra, vectors::one>& op, buffer<std::byte>& own, std::size_t bytes) {
    buffer<std::byte>& room = op.room != nullptr ? *op.room : own;
    room.clear();
    room.resize(bytes);
    return room.data();
}

inline std::size_t size_of_copy(const copy_schedule& parts) {
    return divide_up(parts.outputs(), cache_line) * cache_line;
}

/// The first part adds to y, and each other one to a copy.
template <class Algebra, class Matrix>
void scatter_in_parts(int threads, const operation<Algebra, vectors::one>& op,
                      kernel<operands<Algebra, vectors::one>, Matrix>* multiply, const Matrix& A,
                      const copy_schedule& parts, cumulative_work work_before) {
    using Value = typename Algebra::value_type;
    const std::size_t copy_size = size_of_copy(parts);
    buffer<std::byte> own_room;
    auto* const copies = reinterpret_cast<Value*>(
        take_room(op, own_room, parts.copies_for(threads) * copy_size * sizeof(Value)));
    const auto target = [&](std::size_t copy) {
        operation<Algebra, vectors::one> own = op;
        if (copy > 0) {
            own.start = {};
            own.y = &copies[(copy - 1) * copy_size];
        }
        return own;
    };
    parts.run(threads, work_before,
              {[&](std::size_t copy, interval rows) { start_rows(target(copy), rows.first, rows.last); },
               [&](std::size_t copy, interval items) { multiply(target(copy), A, items.first, items.last); },
               [&](std::size_t copy, interval rows) {
                   combine_into(op.y + rows.first, target(copy).y + rows.first, rows.size(), op.algebra.add);
               }},
              op.finish);
}

/// With many vectors, copies of Y would cost more than the product. Each thread reads all items instead, and
/// writes only its own rows of Y. `sampled` has sorted columns of evenly spaced entries.
template <class Algebra, class Matrix>
void scatter_by_outputs(int allowed, const operation<Algebra, vectors::many>& op,
                        kernel<operands<Algebra, vectors::many>, Matrix>* multiply, const Matrix& A,
                        std::size_t items, std::size_t work, const buffer<std::size_t>& sampled,
                        std::size_t outputs) {
    // Reading the items soon outweighs a thread's share of the arithmetic, and for rows of one cache line at
    // once.
    const std::size_t useful = op.width * sizeof *op.y > cache_line ? work_per_entry(op) : 1;
    const std::size_t parts = std::clamp<std::size_t>(std::min<>(as_size(threads_for(work, allowed)), useful),
                                                      1, sampled.size() + 1);
    const auto first_output = [&](std::size_t part) {
        return part == 0 ? 0 : part == parts ? outputs : sampled[sampled.size() * part / parts];
    };
    for_each_task(allowed, parts, [&](std::size_t part) {
        operation<Algebra, vectors::many> own = op;
        const interval rows{first_output(part), first_output(part + 1)};
        own.outputs = parts > 1 ? rows : op.outputs;
        start_rows(op, rows.first, rows.last);
        multiply(own, A, 0, items);
        finish_rows(op, rows.first, rows.last);
    });
}

} // namespace quadsparse::detail
