#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/product/misuse.hpp>
#include <quadsparse/product/multiply_dense.hpp>

namespace quadsparse {
namespace detail {

template <number Value>
void check_right_side(std::span<const Value> b, std::span<Value> r) {
    if (b.size() != r.size()) {
        fail<std::invalid_argument>("residual: b has ", b.size(), " elements, but r has ", r.size());
    }
    if (b.data() != r.data() && overlap(b, r)) {
        fail<std::invalid_argument>("residual: b and r overlap, but are not the same");
    }
}

template <number Value>
void check_right_side(dense_view<const Value> B, dense_view<Value> R) {
    if (B.rows() != R.rows() || B.cols() != R.cols()) {
        fail<std::invalid_argument>("residual: B is ", B.rows(), " x ", B.cols(), ", but R is ", R.rows(),
                                    " x ", R.cols());
    }
    if ((B.data() != R.data() || B.order() != R.order() || B.stride() != R.stride()) && overlap(B, R)) {
        fail<std::invalid_argument>("residual: B and R overlap, but are not the same");
    }
}

} // namespace detail

namespace operations {

/// Computes r = b - A * x in one pass, for three vectors or three dense views. r may be b.
/// Throws std::invalid_argument if a size is wrong, or r overlaps x, A or only a part of b.
template <execution_policy Policy, detail::any_matrix Matrix, class X, class B, class R>
    requires detail::dense_pair_for<X, R, Matrix> && detail::dense_pair_for<B, R, Matrix>
void residual(const Policy& policy, const Matrix& A, const X& x, const B& b, R&& r) {
    using Value = detail::sum_type<R, Matrix>;
    const auto in = detail::as_dense<const Value>(x);
    const auto right_side = detail::as_dense<const Value>(b);
    const auto out = detail::as_dense<Value>(r);
    detail::check_operands("residual", "r", A, in, out);
    detail::check_right_side(right_side, out);
    const detail::plus_times_of<Value, Matrix> subtracting{static_cast<Value>(-1)};
    detail::multiply_dense<typename Policy::arch_type>(policy.threads(), subtracting, A, in, Value{1},
                                                       right_side, out);
}

/// The same on one thread.
template <detail::any_matrix Matrix, class X, class B, class R>
    requires detail::dense_pair_for<X, R, Matrix> && detail::dense_pair_for<B, R, Matrix>
void residual(const Matrix& A, const X& x, const B& b, R&& r) {
    residual(serial<>{}, A, x, b, std::forward<R>(r));
}

} // namespace operations

namespace by_name {

/// Names the mistake in a call that is nearly right.
template <class... Arguments>
detail::residual_misuse<Arguments...> residual(Arguments&&... arguments);

} // namespace by_name
} // namespace quadsparse
