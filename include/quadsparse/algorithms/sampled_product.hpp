#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/product/dense_operands.hpp>

namespace quadsparse {
namespace detail {

/// The dot products of one row of X with `Count` rows of Y, which share each load of X.
template <architecture Arch, std::size_t Count, number Value>
QUADSPARSE_INLINE void dot_rows(const Value* x, const Value* const* y, std::size_t width, Value* results) {
    using wide = pack<Value, lanes<Value, Arch>, Arch>;
    wide sums[Count];
    QUADSPARSE_UNROLL
    for (wide& sum : sums) {
        sum = wide::broadcast(Value{});
    }
    std::size_t k = 0;
    for (; k + wide::size <= width; k += wide::size) {
        const wide from_x = wide::load(x + k);
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Count; ++i) {
            sums[i] = sums[i].plus_product(from_x, wide::load(y[i] + k));
        }
    }
    QUADSPARSE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
        Value total = sums[i].fold(sum_of{});
        for (std::size_t rest = k; rest < width; ++rest) {
            total = plus(total, times(x[rest], y[i][rest]));
        }
        results[i] = total;
    }
}

template <architecture Arch, number Value, integer Index, integer Offset>
QUADSPARSE_FLATTEN void sample_rows(const panel<const Value>& X, const panel<const Value>& Y,
                                    std::size_t width, const csr_view<Value, Index, Offset>& C, Value* values,
                                    interval rows) {
    constexpr std::size_t together = 4;
    const Index* const cols = C.col_indices().data();
    const std::size_t all_end = as_size(C.row_offsets()[rows.last]);
    const auto sample = [&, y = Y.data, stride = Y.stride]<std::size_t Count>(
                            const Value* x, std::size_t k) QUADSPARSE_INLINE_LAMBDA {
        const Value* lines[Count];
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < Count; ++i) {
            lines[i] = y + as_size(cols[k + i]) * stride;
            const Value* const coming =
                y + as_size(cols[std::min(k + i + wide_lookahead, all_end - 1)]) * stride;
            for (std::size_t byte = 0; byte <= std::min<std::size_t>(width * sizeof(Value), 4 * cache_line);
                 byte += cache_line) {
                prefetch(coming, byte);
            }
        }
        dot_rows<Arch, Count>(x, lines, width, values + k);
    };
    for (std::size_t row = rows.first, k = as_size(C.row_offsets()[row]); row < rows.last; ++row) {
        const std::size_t end = as_size(C.row_offsets()[row + 1]);
        for (; k + together <= end; k += together) {
            sample.template operator()<together>(X.data + row * X.stride, k);
        }
        for (; k < end; ++k) {
            sample.template operator()<1>(X.data + row * X.stride, k);
        }
    }
}

} // namespace detail

/// Sets each stored c(i, j) to the dot product of row i of X and row j of Y, with no conjugate. Column-major
/// views are copied. Throws std::invalid_argument if a size is wrong, or X or Y lies in C's values.
template <execution_policy Policy, detail::number Value, detail::integer Index, detail::integer Offset>
void sampled_multiply(const Policy& policy, dense_view<const std::type_identity_t<Value>> X,
                      dense_view<const std::type_identity_t<Value>> Y, csr_matrix<Value, Index, Offset>& C) {
    using detail::as_size;
    if (X.rows() != as_size(C.rows()) || Y.rows() != as_size(C.cols()) || X.cols() != Y.cols()) {
        detail::fail<std::invalid_argument>("sampled_multiply: X is ", X.rows(), " x ", X.cols(),
                                            " and Y is ", Y.rows(), " x ", Y.cols(), ", but C is ", C.rows(),
                                            " x ", C.cols());
    }
    detail::check_apart("sampled_multiply", "X", X, C);
    detail::check_apart("sampled_multiply", "Y", Y, C);
    if (X.cols() == 0 || C.nnz() == 0) {
        std::ranges::fill(C.values(), Value{});
        return;
    }
    detail::panel<const Value> x(X, {0, X.cols()});
    detail::panel<const Value> y(Y, {0, Y.cols()});
    x.fill_copy(policy.threads());
    y.fill_copy(policy.threads());
    const csr_view<Value, Index, Offset> pattern = C.view();
    detail::for_each_range(
        policy.threads(), X.rows(),
        [&](std::size_t row) {
            return detail::work_before_row(pattern)(row) * detail::divide_up(X.cols(), 8);
        },
        [&](std::size_t first, std::size_t last) {
            detail::sample_rows<detail::baseline_of<typename Policy::arch_type>>(
                x, y, X.cols(), pattern, C.values().data(), {first, last});
        });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset>
void sampled_multiply(dense_view<const std::type_identity_t<Value>> X,
                      dense_view<const std::type_identity_t<Value>> Y, csr_matrix<Value, Index, Offset>& C) {
    sampled_multiply(serial<>{}, X, Y, C);
}

} // namespace quadsparse
