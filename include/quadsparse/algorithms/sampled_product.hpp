#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/product/multiply_dense.hpp>

namespace quadsparse {
namespace detail {

/// A horizontal sum for each entry would cost as much as its products. So a batch's sums stay in their lanes,
/// and are then added up several at a time.
template <architecture Arch, number Value, integer Index, integer Offset>
struct row_sampler {
    const Value* x;
    std::size_t x_stride;
    const Value* y;
    std::size_t y_stride;
    std::size_t width;
    csr_view<Value, Index, Offset> C;
    Value* values;

    void run(interval rows) const {
        const std::size_t packs = width / wide::size;
        const auto for_width = packs == 2   ? &row_sampler::multiply<2>
                               : packs == 4 ? &row_sampler::multiply<4>
                               : packs == 8 ? &row_sampler::multiply<8>
                                            : &row_sampler::multiply<0>;
        // An entry's lane follows from its place in C, and not from where a thread starts.
        narrow sums[batch];
        std::fill_n(sums, batch, narrow::broadcast(Value{}));
        std::size_t row = rows.first;
        for (interval k{0, end_of(rows.first)}; k.last < end_of(rows.last);) {
            k = {k.last, std::min<>(k.last - k.last % batch + batch, end_of(rows.last))};
            row = (this->*for_width)(row, k, sums);
            add_up(sums, k);
        }
        for (row = rows.first; row < rows.last && width % wide::size > 0; ++row) {
            add_tails(row);
        }
    }

private:
    using wide = pack<Value, lanes<Value, Arch>, Arch>;
    using narrow = pack<Value, lanes<Value, gather_arch<Arch>>, gather_arch<Arch>>;
    static constexpr std::size_t batch = 128;

    /// Of the rows before this one.
    [[nodiscard]] std::size_t end_of(std::size_t row) const { return as_size(C.row_offsets()[row]); }

    /// With `Packs` other than 0, a row of X is that many and stays in registers. Returns the last entry's
    /// row.
    template <std::size_t Packs>
    QUADSPARSE_FLATTEN std::size_t multiply(std::size_t row, interval entries, narrow* sums) const {
        const row_sampler own = *this;
        const Index* const cols = C.col_indices().data();
        for (std::size_t k = entries.first;; ++row) {
            const Value* const left = own.x + row * own.x_stride;
            wide held[Packs + 1];
            QUADSPARSE_UNROLL
            for (std::size_t p = 0; p != Packs; ++p) {
                held[p] = wide::load(left + p * wide::size);
            }
            for (const std::size_t end = std::min<>(own.end_of(row + 1), entries.last); k < end; ++k) {
                const Value* const right = own.y + as_size(cols[k]) * own.y_stride;
                wide sum = wide::broadcast(Value{});
                QUADSPARSE_UNROLL
                for (std::size_t p = 0; p != Packs; ++p) {
                    sum = sum.plus_product(held[p], wide::load(right + p * wide::size));
                }
                for (std::size_t i = 0; Packs == 0 && i + wide::size <= own.width; i += wide::size) {
                    sum = sum.plus_product(wide::load(left + i), wide::load(right + i));
                }
                if constexpr (narrow::size < wide::size) {
                    sums[k % batch] = sum.template half<0>() + sum.template half<1>();
                } else {
                    sums[k % batch] = sum;
                }
            }
            if (k == entries.last) {
                return row;
            }
        }
    }

    void add_up(const narrow* sums, interval entries) const {
        Value totals[batch];
        const interval own{entries.first % batch, entries.first % batch + entries.size()};
        for (std::size_t k = own.first - own.first % narrow::size; k < own.last; k += narrow::size) {
            if constexpr (std::floating_point<Value> && narrow::size > 1 &&
                          (sse_family<gather_arch<Arch>> || avx_family<gather_arch<Arch>>)) {
                typename narrow::batch group[narrow::size];
                unrolled<narrow::size>([&](std::size_t i) { group[i] = sums[k + i].values; });
                haddp(+group).store_unaligned(totals + k);
            } else {
                unrolled<narrow::size>([&](std::size_t i) { totals[k + i] = sums[k + i].fold(sum_of{}); });
            }
        }
        std::copy_n(totals + own.first, own.size(), values + entries.first);
    }

    QUADSPARSE_NOINLINE void add_tails(std::size_t row) const {
        for (std::size_t k = end_of(row); k < end_of(row + 1); ++k) {
            Value total = values[k];
            for (std::size_t i = width - width % wide::size; i < width; ++i) {
                total =
                    plus(total, times(x[row * x_stride + i], y[as_size(C.col_indices()[k]) * y_stride + i]));
            }
            values[k] = total;
        }
    }
};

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
    detail::block_room<Value> room;
    detail::column_block<const Value> x(X, {0, X.cols()}, room.x);
    detail::column_block<const Value> y(Y, {0, Y.cols()}, room.y);
    x.fill_copy(policy.threads());
    y.fill_copy(policy.threads());
    const csr_view<Value, Index, Offset> pattern = C.view();
    detail::for_each_range(
        policy.threads(), X.rows(),
        [&](std::size_t row) {
            return detail::work_before_row(pattern)(row) * detail::divide_up(X.cols(), 8);
        },
        [&](std::size_t first, std::size_t last) {
            detail::row_sampler<detail::baseline_of<typename Policy::arch_type>, Value, Index, Offset>{
                x.data, x.stride, y.data, y.stride, X.cols(), pattern, C.values().data()}
                .run({first, last});
        });
}

/// The same on one thread.
template <detail::number Value, detail::integer Index, detail::integer Offset>
void sampled_multiply(dense_view<const std::type_identity_t<Value>> X,
                      dense_view<const std::type_identity_t<Value>> Y, csr_matrix<Value, Index, Offset>& C) {
    sampled_multiply(serial<>{}, X, Y, C);
}

} // namespace quadsparse
