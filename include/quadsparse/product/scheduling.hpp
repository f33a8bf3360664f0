#pragma once

// How each format shares an operation among threads.

#include <quadsparse/core/transposed.hpp>
#include <quadsparse/execution/scatter_schedule.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/formats/row_range.hpp>
#include <quadsparse/product/kernel_for.hpp>
#include <quadsparse/product/output_rows.hpp>
#include <quadsparse/product/scattering.hpp>
#include <quadsparse/qcsr/matrix.hpp>

namespace quadsparse::detail {

template <architecture Arch, flow Flow, class Algebra, vectors Count, number Value, integer Index,
          integer Offset>
void schedule(int threads, operation<Algebra, Count> op, const csr_view<Value, Index, Offset>& A) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Count>, csr_view<Value, Index, Offset>>();
    const std::size_t rows = as_size(A.rows());
    const auto work_before = [&, before = work_before_row(A)](std::size_t row) {
        return before(row) * work_per_entry(op);
    };
    if constexpr (Flow == flow::forward) {
        // A block of y stays in the first-level cache from its start to its finish.
        const std::size_t block = op.start || op.finish ? std::max<std::size_t>(1024 / op.width, 64) : rows;
        op.overwrite = !op.start;
        for_each_range(threads, rows, work_before, [&](std::size_t first, std::size_t last) {
            for (std::size_t end = 0; first < last; first = end) {
                end = std::min<>(first + block, last);
                if (op.start) {
                    op.start(first, end);
                }
                multiply(op, A, first, end);
                finish_rows(op, first, end);
            }
        });
    } else {
        const std::size_t cols = as_size(A.cols());
        const interval entries = stored_entries(A);
        if constexpr (Count == vectors::one) {
            scatter_in_parts(threads, op, multiply, A, copy_schedule(entries.size(), rows, cols, work_before),
                             work_before);
        } else {
            scatter_by_outputs(
                threads, op, multiply, A, rows, work_before(rows),
                column_sample(A.col_indices().subspan(entries.first, threads > 1 ? entries.size() : 0)),
                cols);
        }
    }
}

template <architecture Arch, flow Flow, class Algebra, vectors Count, number Value, integer Index>
void schedule(int threads, const operation<Algebra, Count>& op, const coo_matrix<Value, Index>& A) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Count>, coo_matrix<Value, Index>>();
    if (Flow == flow::transposed || !A.sorted_by_row()) {
        const std::size_t outputs = as_size(Flow == flow::forward ? A.rows() : A.cols());
        start_rows(op, 0, outputs);
        multiply(op, A, 0, as_size(A.nnz()));
        finish_rows(op, 0, outputs);
    } else if constexpr (Flow == flow::forward) {
        const auto entries_before = [rows = A.row_indices()](std::size_t row) {
            return as_size(
                std::partition_point(rows.begin(), rows.end(), [&](Index r) { return as_size(r) < row; }) -
                rows.begin());
        };
        const auto work_before = [&](std::size_t row) {
            return (entries_before(row) + row) * work_per_entry(op);
        };
        for_each_range(threads, as_size(A.rows()), work_before, [&](std::size_t first, std::size_t last) {
            start_rows(op, first, last);
            multiply(op, A, entries_before(first), entries_before(last));
            finish_rows(op, first, last);
        });
    }
}

/// Copies x at the hot columns.
template <number Value>
void gather(int threads, const Value* x, const buffer<std::uint32_t>& hot_columns, Value* to) {
    for_each_range(threads, hot_columns.size(),
                   [x, to, cols = hot_columns.data()](std::size_t first, std::size_t last) {
                       for (std::size_t i = first; i < last; ++i) {
                           to[i] = x[cols[i]];
                       }
                   });
}

/// What one thread needs to unpack any band.
template <number Value>
std::size_t most_bytes_to_unpack(const qcsr_storage<Value>& Q, std::size_t row_bytes) {
    std::size_t most = 0;
    for (const band& b : Q.bands) {
        most = std::max<>(most, unpacked_band(Q, b, row_bytes).bytes());
    }
    return divide_up(most, cache_line) * cache_line;
}

/// At least the working memory of a forward product with `width` vectors of `Vector`.
template <number Vector, any_matrix Matrix>
std::size_t scratch_bytes([[maybe_unused]] int threads, [[maybe_unused]] const Matrix& A,
                          [[maybe_unused]] std::size_t width) {
    if constexpr (requires { qcsr_access::storage(A); }) {
        const auto& Q = qcsr_access::storage(A);
        return Q.one_triangle ? Q.copies.copies_for(threads) * size_of_copy(Q.copies, width) * sizeof(Vector)
               : width == 1   ? Q.hot_columns.size() * sizeof(Vector)
                              : std::min<>(as_size(threads), Q.bands.size()) *
                                  most_bytes_to_unpack(Q, width * sizeof(Vector));
    }
    return 0;
}

/// One thread's bands of a forward product.
template <class Algebra, vectors Count, number Value>
void multiply_bands(operation<Algebra, Count> op,
                    kernel<operands<Algebra, Count>, qcsr_storage<Value>>* multiply,
                    const qcsr_storage<Value>& Q, interval bands, std::byte* unpacking_room) {
    op.overwrite = !op.start;
    op.unpacking_room = unpacking_room;
    for (std::size_t b = bands.first; b < bands.last; ++b) {
        if (op.start || (Count == vectors::one && !Q.bands[b].lists_unopened)) {
            start_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
        }
        multiply(op, Q, b, b + 1);
        finish_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
    }
}

template <architecture Arch, flow Flow, class Algebra, vectors Count, number Value>
void schedule_bands(int threads, operation<Algebra, Count> op, const qcsr_storage<Value>& Q) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Count>, qcsr_storage<Value>>();
    const auto work_before = [&](std::size_t b) { return Q.work_before_band()(b) * work_per_entry(op); };
    if constexpr (Flow == flow::forward) {
        using Vector = typename Algebra::value_type;
        const std::size_t parts = parts_for(threads, Q.bands.size(), work_before);
        buffer<std::byte> own_room;
        std::byte* room = nullptr;
        std::size_t room_each = 0;
        if constexpr (Count == vectors::many) {
            room_each = most_bytes_to_unpack(Q, op.width * sizeof(Vector));
            room = take_room(op, own_room, parts * room_each);
        } else if (!Q.hot_columns.empty()) {
            auto* const hot_x =
                reinterpret_cast<Vector*>(take_room(op, own_room, Q.hot_columns.size() * sizeof(Vector)));
            gather(threads, op.x, Q.hot_columns, hot_x);
            op.hot_x = hot_x;
        }
        for_each_part(parts, Q.bands.size(), work_before,
                      [&](std::size_t part, std::size_t first, std::size_t last) {
                          multiply_bands(op, multiply, Q, {first, last}, room + part * room_each);
                      });
    } else if (Q.schedule.empty()) {
        if constexpr (Count == vectors::many && Flow == flow::transposed) {
            scatter_by_outputs(threads, op, multiply, Q, Q.bands.size(), work_before(Q.bands.size()),
                               Q.sampled_columns, Q.size.cols);
        } else {
            scatter_in_parts(threads, op, multiply, Q, Q.copies, work_before);
        }
    } else {
        Q.schedule.run(
            threads, Q.size.cols, [&](std::size_t first, std::size_t last) { start_rows(op, first, last); },
            [&](std::size_t first, std::size_t last) { multiply(op, Q, first, last); });
        finish_all_rows(threads, op, Q.size.cols);
    }
}

template <architecture Arch, flow Flow, class Operation, number Value, integer Index>
void schedule(int threads, const Operation& op, const qcsr_matrix<Value, Index>& A) {
    const qcsr_storage<Value>& Q = qcsr_access::storage(A);
    if constexpr (mirrorable<Value>) {
        if (Q.one_triangle) {
            return schedule_bands<Arch, flow::mirrored>(threads, op, Q);
        }
        if (Q.symmetric) {
            return schedule_bands<Arch, flow::forward>(threads, op, Q);
        }
    }
    schedule_bands<Arch, Flow>(threads, op, Q);
}

/// Runs an operation whose sizes are right, on a csr_view, a COO or a QCSR matrix.
template <architecture Arch, flow Flow, class Algebra, vectors Count, matrix Matrix>
void run_operation(int threads, const operation<Algebra, Count>& op, const Matrix& A) {
    if constexpr (std::same_as<Arch, runtime_arch> && is_linked<Arch>) {
        // A bad request fails even a product with no terms.
        static_cast<void>(Arch::name());
    }
    bool has_terms = A.nnz() > 0;
    if constexpr (csr_like<Matrix>) {
        has_terms = stored_entries(A).size() > 0;
    }
    if constexpr (is_ordinary<Algebra>) {
        has_terms = has_terms && op.algebra.alpha != op.algebra.zero();
    }
    if (has_terms) {
        schedule<Arch, Flow>(threads, op, A);
    } else {
        const std::size_t outputs = as_size(Flow == flow::forward ? A.rows() : A.cols());
        start_rows(op, 0, outputs);
        finish_rows(op, 0, outputs);
    }
}

template <class Matrix>
inline constexpr bool is_conjugated = false;
template <any_matrix Matrix>
inline constexpr bool is_conjugated<transposed_view<Matrix, true>> = true;

/// Ordinary arithmetic for this matrix under vectors of `Value`.
template <number Value, any_matrix Matrix>
using plus_times_of = plus_times_for<Value, value_of<Matrix>, is_conjugated<Matrix>>;

} // namespace quadsparse::detail
