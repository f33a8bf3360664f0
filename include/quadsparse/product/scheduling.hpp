#pragma once

// How each format shares an operation among threads.

#include <quadsparse/core/transposed.hpp>
#include <quadsparse/execution/scatter_schedule.hpp>
#include <quadsparse/formats/csr_matrix.hpp>
#include <quadsparse/product/kernel_for.hpp>
#include <quadsparse/product/output_rows.hpp>
#include <quadsparse/qcsr/matrix.hpp>

namespace quadsparse::detail {

/// A panel of vectors reads the matrix once, so each further vector costs a fraction of the first.
constexpr std::size_t panel_work(std::size_t width) {
    return divide_up(width, 4);
}

template <class Algebra, std::size_t Width>
void finish_all_rows(int threads, const operation<Algebra, Width>& op, std::size_t outputs) {
    if (op.finish) {
        for_each_range(threads, outputs, [](std::size_t row) { return row * Width; }, op.finish);
    }
}

/// For items that may write anywhere in y. The first of `parts` ranges adds to y, and each other one to a
/// copy of its own; the copies are then added in order.
template <class Algebra, std::size_t Width, class Matrix>
void scatter_in_parts(int allowed, const operation<Algebra, Width>& op,
                      kernel<operands<Algebra, Width>, Matrix>* multiply, const Matrix& A,
                      std::size_t outputs, std::size_t parts, std::size_t items,
                      cumulative_work work_before) {
    const std::size_t copy_size = divide_up(outputs * Width, cache_line) * cache_line;
    buffer<typename Algebra::value_type> copies((parts - 1) * copy_size);
    const int threads = threads_for(work_before(items), allowed);
    for_each_task(threads, parts, [&](std::size_t part) {
        operation<Algebra, Width> own = op;
        if (part > 0) {
            own.start = {};
            own.y = &copies[(part - 1) * copy_size];
            own.y_stride = Width;
        }
        start_rows(own, 0, outputs);
        multiply(own, A, part_start(part, parts, items, work_before),
                 part_start(part + 1, parts, items, work_before));
    });
    const auto join_work = [&](std::size_t row) { return row * Width * (parts - 1) / 4; };
    for_each_range(threads, outputs, join_work, [&](std::size_t first, std::size_t last) {
        for (std::size_t part = 1; part < parts; ++part) {
            add_rows(op, &copies[(part - 1) * copy_size], first, last);
        }
        finish_rows(op, first, last);
    });
}

template <architecture Arch, flow Flow, class Algebra, std::size_t Width, number Value, integer Index,
          integer Offset>
void schedule(int threads, operation<Algebra, Width> op, const csr_view<Value, Index, Offset>& A) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Width>, csr_view<Value, Index, Offset>>();
    const std::size_t rows = as_size(A.rows());
    const auto work_before = [before = work_before_row(A)](std::size_t row) {
        return before(row) * panel_work(Width);
    };
    if constexpr (Flow == flow::forward) {
        // A block of y stays in the first-level cache from its start to its finish.
        constexpr std::size_t block = 1024 / Width;
        op.overwrite = !op.start;
        for_each_range(threads, rows, work_before, [&](std::size_t first, std::size_t last) {
            for (std::size_t end = 0; first < last; first = end) {
                end = std::min(first + block, last);
                if (op.start) {
                    op.start(first, end);
                }
                multiply(op, A, first, end);
                finish_rows(op, first, end);
            }
        });
    } else {
        const std::size_t cols = as_size(A.cols());
        scatter_in_parts(threads, op, multiply, A, cols, scratch_parts(as_size(A.nnz()), rows, cols), rows,
                         work_before);
    }
}

template <architecture Arch, flow Flow, class Operation, number Value, integer Index, integer Offset>
void schedule(int threads, const Operation& op, const csr_matrix<Value, Index, Offset>& A) {
    schedule<Arch, Flow>(threads, op, A.view());
}

template <architecture Arch, flow Flow, class Algebra, std::size_t Width, number Value, integer Index>
void schedule(int threads, const operation<Algebra, Width>& op, const coo_matrix<Value, Index>& A) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Width>, coo_matrix<Value, Index>>();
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
            return (entries_before(row) + row) * panel_work(Width);
        };
        for_each_range(threads, as_size(A.rows()), work_before, [&](std::size_t first, std::size_t last) {
            start_rows(op, first, last);
            multiply(op, A, entries_before(first), entries_before(last));
            finish_rows(op, first, last);
        });
    }
}

template <architecture Arch, flow Flow, class Algebra, std::size_t Width, number Value>
void schedule_bands(int threads, operation<Algebra, Width> op, const qcsr_storage<Value>& Q) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, Width>, qcsr_storage<Value>>();
    const auto work_before = [&](std::size_t b) { return Q.work_before_band()(b) * panel_work(Width); };
    if constexpr (Flow == flow::forward) {
        op.overwrite = !op.start;
        for_each_range(threads, Q.bands.size(), work_before, [&](std::size_t first, std::size_t last) {
            for (std::size_t b = first; b < last; ++b) {
                start_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
                multiply(op, Q, b, b + 1);
                finish_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
            }
        });
    } else if (Q.schedule.empty()) {
        const std::size_t parts =
            std::min(scratch_parts(Q.entries, Q.size.rows, Q.size.cols), Q.bands.size());
        scatter_in_parts(threads, op, multiply, Q, Q.size.cols, parts, Q.bands.size(), work_before);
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

/// Runs an operation whose sizes are right, on any matrix. A transposed view conjugates only through the
/// algebra.
template <architecture Arch, class Algebra, std::size_t Width, matrix Matrix>
void run_operation(int threads, const operation<Algebra, Width>& op, const Matrix& A) {
    static_assert(is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
    }
    bool has_terms = A.nnz() > 0;
    if constexpr (is_ordinary<Algebra>) {
        has_terms = has_terms && op.algebra.alpha != op.algebra.zero();
    }
    if (!has_terms) {
        start_rows(op, 0, as_size(A.rows()));
        finish_rows(op, 0, as_size(A.rows()));
    } else if constexpr (is_transposed<Matrix>) {
        schedule<Arch, flow::transposed>(threads, op, A.source());
    } else {
        schedule<Arch, flow::forward>(threads, op, A);
    }
}

template <class Matrix>
inline constexpr bool is_conjugated = false;
template <matrix Matrix>
inline constexpr bool is_conjugated<transposed_view<Matrix, true>> = true;

/// Ordinary arithmetic for this matrix under vectors of `Value`.
template <number Value, matrix Matrix>
using plus_times_of = plus_times_for<Value, value_of<Matrix>, is_conjugated<Matrix>>;

} // namespace quadsparse::detail
