#pragma once

// From a caller's vectors and dense views to operations: Y = A X + beta B, where B may be Y.

#include <quadsparse/dense/column_block.hpp>
#include <quadsparse/dense/operands.hpp>
#include <quadsparse/product/checks.hpp>
#include <quadsparse/product/scheduling.hpp>

namespace quadsparse::detail {

template <architecture Arch, flow Flow, class Algebra, matrix Matrix, number Value>
void multiply_stored(int threads, const Algebra& algebra, const Matrix& A, std::span<const Value> x,
                     Value beta, std::span<const Value> b, std::span<Value> y) {
    const auto start = [&](std::size_t first, std::size_t last) {
        copy_scaled(beta, b.data() + first, last - first, y.data() + first);
    };
    run_operation<Arch, Flow>(threads,
                              operation<Algebra, vectors::one>{{algebra, x.data(), y.data()},
                                                               beta == Value{} ? range_action() : start,
                                                               {}},
                              A);
}

/// The memory that all blocks of a product share.
template <number Value>
struct block_room {
    buffer<Value> x;
    buffer<Value> y;
    buffer<std::byte> scratch;
};

template <architecture Arch, flow Flow, vectors Count, class Algebra, matrix Matrix, number Value>
void multiply_block(int threads, const Algebra& algebra, const Matrix& A, dense_view<const Value> X,
                    Value beta, dense_view<const Value> B, dense_view<Value> Y, interval cols,
                    block_room<Value>& room) {
    column_block<const Value> x(X, cols, room.x);
    column_block<Value> y(Y, cols, room.y);
    x.fill_copy(threads);
    const auto start = [&](std::size_t first, std::size_t last) { y.read(beta, B, first, last); };
    const auto finish = [&](std::size_t first, std::size_t last) { y.write_back(first, last); };
    run_operation<Arch, Flow>(
        threads,
        operation<Algebra, Count>{{algebra, x.data, y.data, cols.size(), x.stride, y.stride},
                                  beta == Value{} ? range_action() : start,
                                  y.is_copy() ? finish : range_action(),
                                  &room.scratch},
        A);
}

template <architecture Arch, flow Flow, class Algebra, matrix Matrix, number Value>
void multiply_stored(int threads, const Algebra& algebra, const Matrix& A, dense_view<const Value> X,
                     Value beta, dense_view<const Value> B, dense_view<Value> Y) {
    const bool in_place = X.order() == row_major && Y.order() == row_major;
    // A copy's rows are one cache line each. It does not pay for two columns that are contiguous already.
    const std::size_t widest = in_place ? X.cols() : std::max<std::size_t>(cache_line / sizeof(Value), 4);
    const std::size_t narrowest = X.order() == col_major && Y.order() == col_major ? 3 : 2;
    const auto block_after = [&](interval cols) {
        const std::size_t left = X.cols() - cols.last;
        return interval{cols.last, cols.last + std::min<>(left, left < narrowest ? 1 : widest)};
    };
    const interval first = block_after({0, 0});
    // Running out of memory after the first block would leave Y partly written.
    block_room<Value> room;
    for (interval cols = first, last{0, 0}; cols.size() > 0 && first.last < X.cols();
         cols = block_after(last = cols)) {
        if (cols.size() != last.size()) {
            room.x.reserve(column_block<const Value>::elements_to_copy(X, cols.size()));
            room.y.reserve(column_block<Value>::elements_to_copy(Y, cols.size()));
            if constexpr (Flow == flow::forward) {
                room.scratch.reserve(cols.size() == 1 ? scratch_bytes<Value>(threads, A) : 0);
            }
        }
    }
    for (interval cols = first; cols.size() > 0; cols = block_after(cols)) {
        cols.size() == 1
            ? multiply_block<Arch, Flow, vectors::one>(threads, algebra, A, X, beta, B, Y, cols, room)
            : multiply_block<Arch, Flow, vectors::many>(threads, algebra, A, X, beta, B, Y, cols, room);
    }
}

/// `In` and `Out` are two spans or two dense views.
template <architecture Arch, flow Flow, class Algebra, matrix Matrix, class In, class Out>
struct product_job
    : job<product_unit, precompiled_for<Arch, Matrix> && ordinary_product<Flow, Algebra, value_of<Matrix>>> {
    static void run(int threads, const Algebra& algebra, const Matrix& A, In x,
                    typename Algebra::value_type beta, In b, Out y) {
        multiply_stored<Arch, Flow>(threads, algebra, A, x, beta, b, y);
    }
};

/// For any matrix, whose sizes are right. With beta == 0, b is not read. A transposed view conjugates only
/// through the algebra.
template <architecture Arch, flow Flow = flow::forward, class Algebra, any_matrix Matrix, class In, class Out>
void multiply_dense(int threads, const Algebra& algebra, const Matrix& A, In x,
                    typename Algebra::value_type beta, In b, Out y) {
    if constexpr (is_transposed<Matrix>) {
        constexpr flow opposite = Flow == flow::forward ? flow::transposed : flow::forward;
        multiply_dense<Arch, opposite>(threads, algebra, A.source(), x, beta, b, y);
    } else if constexpr (foreign_matrix<Matrix>) {
        adapter_of<Matrix>::with_view(
            A, [&](const auto& view) { multiply_dense<Arch, Flow>(threads, algebra, view, x, beta, b, y); });
    } else if constexpr (requires { A.by_offsets(); }) {
        multiply_dense<Arch, Flow>(threads, algebra, A.by_offsets(), x, beta, b, y);
    } else if constexpr (csr_like<Matrix> && !is_view<Matrix>) {
        multiply_dense<Arch, Flow>(threads, algebra, A.view(), x, beta, b, y);
    } else {
        function_of<product_job<Arch, Flow, Algebra, Matrix, In, Out>>()(threads, algebra, A, x, beta, b, y);
    }
}

/// Checks and computes y = A x + beta y.
template <architecture Arch, class Algebra, any_matrix Matrix, class X, class Y,
          number Value = typename Algebra::value_type>
void multiply_checked(int threads, const Algebra& algebra, const Matrix& A, const X& x, Value beta, Y& y) {
    const auto in = as_dense<const Value>(x);
    const auto out = as_dense<Value>(y);
    check_operands("multiply", "y", A, in, out);
    multiply_dense<Arch>(threads, algebra, A, in, beta, decltype(in)(out), out);
}

} // namespace quadsparse::detail
