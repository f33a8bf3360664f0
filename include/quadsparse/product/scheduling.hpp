#pragma once

// How each format shares an operation among threads.

#include <quadsparse/convert/to_csr.hpp>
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

/// At least the working memory of a forward product with one vector of `Vector`.
template <number Vector, any_matrix Matrix>
std::size_t scratch_bytes([[maybe_unused]] int threads, [[maybe_unused]] const Matrix& A) {
    if constexpr (requires { qcsr_access::storage(A); }) {
        const auto& Q = qcsr_access::storage(A);
        return (Q.one_triangle ? Q.copies.copies_for(threads) * size_of_copy(Q.copies)
                               : Q.hot_columns.size()) *
               sizeof(Vector);
    }
    return 0;
}

template <architecture Arch, flow Flow, class Algebra, number Value>
void schedule_bands(int threads, operation<Algebra, vectors::one> op, const qcsr_storage<Value>& Q) {
    const auto multiply = kernel_for<Arch, Flow, operands<Algebra, vectors::one>, qcsr_storage<Value>>();
    if constexpr (Flow == flow::forward) {
        using Vector = typename Algebra::value_type;
        buffer<std::byte> own_room;
        if (!Q.hot_columns.empty()) {
            auto* const hot_x =
                reinterpret_cast<Vector*>(take_room(op, own_room, Q.hot_columns.size() * sizeof(Vector)));
            gather(threads, op.x, Q.hot_columns, hot_x);
            op.hot_x = hot_x;
        }
        op.overwrite = !op.start;
        for_each_range(threads, Q.bands.size(), Q.work_before_band(),
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t b = first; b < last; ++b) {
                               if (op.start || !Q.bands[b].lists_unopened) {
                                   start_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
                               }
                               multiply(op, Q, b, b + 1);
                               finish_rows(op, Q.bands[b].first_row, Q.bands[b].last_row);
                           }
                       });
    } else if (Q.schedule.empty()) {
        scatter_in_parts(threads, op, multiply, Q, Q.copies, Q.work_before_band());
    } else {
        Q.schedule.run(
            threads, Q.size.cols, [&](std::size_t first, std::size_t last) { start_rows(op, first, last); },
            [&](std::size_t first, std::size_t last) { multiply(op, Q, first, last); });
        finish_all_rows(threads, op, Q.size.cols);
    }
}

template <architecture Arch, flow Flow, class Algebra, number Value, integer Index>
void schedule(int threads, const operation<Algebra, vectors::one>& op, const qcsr_matrix<Value, Index>& A) {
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

/// With many vectors, the time goes into the rows of X and Y, and those are best read in their own order.
/// QCSR sorts rows by length and splits them among runs, so it multiplies by a CSR copy of itself.
template <architecture Arch, flow Flow, class Algebra, number Value, integer Index>
void schedule(int threads, const operation<Algebra, vectors::many>& op, const qcsr_matrix<Value, Index>& A) {
    const auto& copy = qcsr_access::as_csr(A).get([&] { return to_csr<std::int64_t>(A); });
    if constexpr (mirrorable<Value> && Flow == flow::transposed) {
        if (qcsr_access::storage(A).symmetric) {
            return schedule<Arch, flow::forward>(threads, op, copy.view());
        }
    }
    schedule<Arch, Flow>(threads, op, copy.view());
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
