#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/product/misuse.hpp>
#include <quadsparse/product/multiply_dense.hpp>

namespace quadsparse {
namespace operations {

/// Computes y = alpha * A * x + beta * y, for two vectors or two dense views. Their value type is that of the
/// sums, and may be wider than the matrix's. With beta == 0, y may hold anything; with alpha == 0, so may x.
/// Throws std::invalid_argument if a size is wrong, or y overlaps x or A.
template <execution_policy Policy, detail::any_matrix Matrix, detail::number Alpha, detail::number Beta,
          class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> && detail::factor_for<Alpha, detail::sum_type<Y, Matrix>> &&
             detail::factor_for<Beta, detail::sum_type<Y, Matrix>>
void multiply(const Policy& policy, Alpha alpha, const Matrix& A, const X& x, Beta beta, Y&& y) {
    using Value = detail::sum_type<Y, Matrix>;
    detail::multiply_checked<typename Policy::arch_type>(
        policy.threads(), detail::plus_times_of<Value, Matrix>{detail::as_factor<Value>(alpha)}, A, x,
        detail::as_factor<Value>(beta), y);
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::number Alpha, detail::number Beta, class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> && detail::factor_for<Alpha, detail::sum_type<Y, Matrix>> &&
             detail::factor_for<Beta, detail::sum_type<Y, Matrix>>
void multiply(Alpha alpha, const Matrix& A, const X& x, Beta beta, Y&& y) {
    multiply(serial<>{}, alpha, A, x, beta, std::forward<Y>(y));
}

/// Computes y = A * x.
template <execution_policy Policy, detail::any_matrix Matrix, class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix>
void multiply(const Policy& policy, const Matrix& A, const X& x, Y&& y) {
    multiply(policy, 1, A, x, 0, std::forward<Y>(y));
}

/// The same on one thread.
template <detail::any_matrix Matrix, class X, class Y>
    requires detail::dense_pair_for<X, Y, Matrix>
void multiply(const Matrix& A, const X& x, Y&& y) {
    multiply(serial<>{}, 1, A, x, 0, std::forward<Y>(y));
}

/// Computes Y = X * A, for two dense views. It is fastest where they are column-major.
template <execution_policy Policy, class X, detail::any_matrix Matrix, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> &&
             detail::dense_view_pair<X, Y, detail::sum_type<Y, Matrix>>
void multiply(const Policy& policy, const X& x, const Matrix& A, Y&& y) {
    using Value = detail::sum_type<Y, Matrix>;
    const dense_view<const Value> left = x;
    const dense_view<Value> result = y;
    if (left.cols() != detail::as_size(A.rows()) || result.cols() != detail::as_size(A.cols()) ||
        left.rows() != result.rows()) {
        detail::fail<std::invalid_argument>("multiply: X is ", left.rows(), " x ", left.cols(), " and Y is ",
                                            result.rows(), " x ", result.cols(), ", but A is ", A.rows(),
                                            " x ", A.cols());
    }
    const auto multiply_by = [&](const auto& transpose) {
        const dense_view<Value> out = detail::transpose_of(result);
        detail::multiply_checked<typename Policy::arch_type>(
            policy.threads(), detail::plus_times_of<Value, Matrix>{Value{1}}, transpose,
            detail::transpose_of(left), Value{}, out);
    };
    if constexpr (detail::is_transposed<Matrix>) {
        multiply_by(A.source());
    } else {
        multiply_by(transposed(A));
    }
}

/// The same on one thread.
template <class X, detail::any_matrix Matrix, class Y>
    requires detail::dense_pair_for<X, Y, Matrix> &&
             detail::dense_view_pair<X, Y, detail::sum_type<Y, Matrix>>
void multiply(const X& x, const Matrix& A, Y&& y) {
    multiply(serial<>{}, x, A, std::forward<Y>(y));
}

} // namespace operations

namespace by_name {

/// Returns A * x, for a vector or a dense matrix. The result has the type of x where that owns its elements
/// and can hold the values. Otherwise it is a std::vector, in the order of a dense view.
template <execution_policy Policy, detail::any_matrix Matrix, detail::argument_for<Matrix> X>
[[nodiscard]] auto multiply(const Policy& policy, const Matrix& A, const X& x) {
    return detail::returned<detail::result_element<X, detail::value_of<Matrix>>>(
        x, detail::as_size(A.rows()), [&](auto in, auto out) { operations::multiply(policy, A, in, out); });
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::argument_for<Matrix> X>
[[nodiscard]] auto multiply(const Matrix& A, const X& x) {
    return by_name::multiply(serial<>{}, A, x);
}

/// Names the mistake in a call that is nearly right.
template <class... Arguments>
detail::multiply_misuse<Arguments...> multiply(Arguments&&... arguments);

} // namespace by_name
} // namespace quadsparse
