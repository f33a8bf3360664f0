#pragma once

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/tensor/segment_kernel.hpp>

namespace quadsparse {
namespace detail {

template <number Value>
void copy_elements(dense_view<const Value> from, dense_view<Value> to) {
    for (std::size_t row = 0; row < from.rows(); ++row) {
        for (std::size_t col = 0; col < from.cols(); ++col) {
            to(row, col) = from(row, col);
        }
    }
}

/// Room in `storage` for a row-major matrix of the same shape.
template <number Value>
dense_view<Value> row_major_like(dense_view<const Value> shape, buffer<Value>& storage) {
    storage.resize(shape.rows() * shape.cols());
    return {storage.data(), shape.rows(), shape.cols(), row_major};
}

template <number Value>
void clear_rows(dense_rows<Value> out, std::size_t first, std::size_t last, std::size_t rank) {
    const std::size_t at_once = out.stride == rank ? last - first : 1;
    for (std::size_t row = first; row < last; row += at_once) {
        std::fill_n(out.data + row * out.stride, at_once * rank, Value{});
    }
}

/// Threads take chunks. Then each chunk's carry is added to its segment, in order.
template <architecture Arch, number Value, integer Index>
void sum_all_segments(int threads, const fcoo_storage<Value, Index>& F,
                      const segment_operands<Value, Index>& op, std::size_t rows, std::size_t rank) {
    const std::size_t chunks = divide_up(F.values.size(), fcoo_chunk);
    buffer<Value> carries(chunks * rank);
    const auto work_before = [&](std::size_t chunk) {
        return std::min<>(chunk * fcoo_chunk, F.values.size()) * divide_up(rank, 4);
    };
    const auto rows_before = [&](std::size_t chunk) {
        return chunk == 0 ? 0 : op.row_of(F.segments_before[chunk] - 1) + 1;
    };
    for_each_range(threads, chunks, work_before, [&](std::size_t first, std::size_t last) {
        for (std::size_t chunk = first; chunk < last; ++chunk) {
            // One sweep over all the chunk's rows is faster than finding those that no segment writes.
            if (rows > F.segments()) {
                clear_rows(op.out, rows_before(chunk), rows_before(chunk + 1), rank);
            }
            sum_chunk<Arch, 16>(F, op, chunk, 0, rank, &carries[chunk * rank]);
        }
    });
    clear_rows(op.out, rows_before(chunks), rows, rank);
    for (std::size_t chunk = 1; chunk < chunks; ++chunk) {
        if (!F.starts_segment(chunk * fcoo_chunk)) {
            Value* const sum = op.out.data + (rows_before(chunk) - 1) * op.out.stride;
            std::transform(sum, sum + rank, &carries[chunk * rank], sum,
                           [](Value a, Value b) { return plus(a, b); });
        }
    }
}

/// `factors` has one view for each product mode. Whatever is column-major goes through a copy.
template <execution_policy Policy, number Value, integer Index>
void segmented_product(const Policy& policy, const char* caller, const fcoo_storage<Value, Index>& F,
                       std::span<const dense_view<const Value>> factors, dense_view<Value> out) {
    const bool by_segment = F.product == tensor_product::ttm;
    const std::size_t rows = by_segment ? F.segments() : as_size(F.extents[F.mode]);
    if (out.rows() != rows) {
        fail<std::invalid_argument>(caller, ": out has ", out.rows(), " rows, but must have ", rows,
                                    by_segment ? ", one for each segment" : ", the extent of the mode");
    }
    for (std::size_t m = 0; m < factors.size(); ++m) {
        const std::size_t mode = F.product_modes[m];
        if (factors[m].rows() != as_size(F.extents[mode]) || factors[m].cols() != out.cols()) {
            fail<std::invalid_argument>(caller, ": the factor of mode ", mode, " is ", factors[m].rows(),
                                        " x ", factors[m].cols(), ", but must be ", F.extents[mode], " x ",
                                        out.cols());
        }
        if (overlap(factors[m], out)) {
            fail<std::invalid_argument>(caller, ": out overlaps the factor of mode ", mode);
        }
    }
    if (rows == 0 || out.cols() == 0) {
        return;
    }

    std::vector<buffer<Value>> copies(factors.size() + 1);
    buffer<dense_rows<const Value>> by_rows;
    for (dense_view<const Value> factor : factors) {
        if (factor.order() == col_major) {
            const dense_view<Value> copy = row_major_like(factor, copies[by_rows.size()]);
            copy_elements(std::exchange(factor, copy), copy);
        }
        by_rows.push_back({factor.data(), factor.stride()});
    }
    // A factor below this size stays in the nearer caches. The factors fall in size.
    constexpr std::size_t near_bytes = std::size_t{256} << 10;
    const std::size_t large = as_size(std::ranges::count_if(factors, [](dense_view<const Value> factor) {
        return factor.rows() * factor.cols() * sizeof(Value) > near_bytes;
    }));
    const dense_view<Value> sums = out.order() == row_major ? out : row_major_like<Value>(out, copies.back());
    sum_all_segments<baseline_of<typename Policy::arch_type>>(
        policy.threads(), F,
        {by_rows, large, {sums.data(), sums.stride()}, by_segment ? nullptr : F.segment_indices[0].data()},
        rows, out.cols());
    if (out.order() == col_major) {
        copy_elements<Value>(sums, out);
    }
}

template <class Factors, class Value>
concept factor_range =
    std::ranges::input_range<const Factors> &&
    std::convertible_to<std::ranges::range_reference_t<const Factors>, dense_view<const Value>>;

} // namespace detail

/// The matricised tensor times the Khatri-Rao product, in F's mode. For mode 0 of three,
/// out(i, r) = the sum of x(i, j, k) * factors[1](j, r) * factors[2](k, r). It overwrites all of `out`.
/// There is a factor for every mode, but that of F's mode is not looked at, and may be `out` itself.
/// Throws std::invalid_argument if a size is wrong or `out` overlaps another factor.
template <execution_policy Policy, detail::number Value, detail::integer Index,
          detail::factor_range<Value> Factors = std::initializer_list<dense_view<const Value>>>
void mttkrp(const Policy& policy, const fcoo_tensor<Value, Index>& F, const Factors& factors,
            std::type_identity_t<dense_view<Value>> out) {
    const detail::fcoo_storage<Value, Index>& storage =
        detail::fcoo_access::storage(F, tensor_product::mttkrp);
    std::vector<dense_view<const Value>> given;
    std::ranges::copy(factors, std::back_inserter(given));
    if (given.size() != F.order()) {
        detail::fail<std::invalid_argument>("mttkrp: ", given.size(), " factors for a tensor of order ",
                                            F.order());
    }
    std::vector<dense_view<const Value>> used;
    std::ranges::transform(storage.product_modes, std::back_inserter(used),
                           [&](std::size_t mode) { return given[mode]; });
    detail::segmented_product<Policy, Value>(policy, "mttkrp", storage, used, out);
}

/// The same on one thread.
template <detail::number Value, detail::integer Index,
          detail::factor_range<Value> Factors = std::initializer_list<dense_view<const Value>>>
void mttkrp(const fcoo_tensor<Value, Index>& F, const Factors& factors,
            std::type_identity_t<dense_view<Value>> out) {
    mttkrp(serial<>{}, F, factors, out);
}

/// The tensor times a matrix, in F's mode. For mode 2 of three, y(i, j, r) = the sum of x(i, j, k) * U(k, r).
/// `out` gets a row for each fibre (i, j) that holds entries; F.segment_indices() tells which.
/// Throws std::invalid_argument if a size is wrong or `out` overlaps U.
template <execution_policy Policy, detail::number Value, detail::integer Index>
void ttm(const Policy& policy, const fcoo_tensor<Value, Index>& F,
         std::type_identity_t<dense_view<const Value>> U, std::type_identity_t<dense_view<Value>> out) {
    detail::segmented_product<Policy, Value>(
        policy, "ttm", detail::fcoo_access::storage(F, tensor_product::ttm), {&U, 1}, out);
}

/// The same on one thread.
template <detail::number Value, detail::integer Index>
void ttm(const fcoo_tensor<Value, Index>& F, std::type_identity_t<dense_view<const Value>> U,
         std::type_identity_t<dense_view<Value>> out) {
    ttm(serial<>{}, F, U, out);
}

} // namespace quadsparse
