#pragma once

// What a solve reads from the entries of A to judge a residual.

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/system/accurate_sum.hpp>

namespace quadsparse::detail {

/// Calls add(sums[row], column, value) for each entry. With `merge`, a long row has several sums that start
/// as zero, and so do not wait for each other.
template <field Value, class Sum, any_matrix Matrix, class Sums, callable<Sum&, std::size_t, Value> Add,
          class Merge = std::nullptr_t>
void fold_rows([[maybe_unused]] int threads, const Matrix& A, Sums sums, const Add& add,
               [[maybe_unused]] const Merge& merge = {}) {
    if constexpr (csr_like<Matrix>) {
        const auto fold = [=, offsets = A.row_offsets().data(), cols = A.col_indices().data(),
                           values = A.values().data()](std::size_t first, std::size_t last) {
            for (std::size_t row = first, k = as_size(offsets[first]); row < last; ++row) {
                Sum sum = sums[row];
                const std::size_t end = as_size(offsets[row + 1]);
                if constexpr (!std::is_null_pointer_v<Merge>) {
                    if (end - k >= 8) {
                        Sum parts[4] = {sum};
                        for (; end - k >= 4; k += 4) {
                            unrolled<4>([&](std::size_t i) {
                                add(parts[i], as_size(cols[k + i]), widened<Value>(values[k + i]));
                            });
                        }
                        sum = merge(merge(parts[0], parts[1]), merge(parts[2], parts[3]));
                    }
                }
                for (; k < end; ++k) {
                    add(sum, as_size(cols[k]), widened<Value>(values[k]));
                }
                sums[row] = sum;
            }
        };
        for_each_range(threads, as_size(A.rows()), work_before_row(A.view()), fold);
    } else {
        for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix> value) {
            add(sums[row], col, widened<Value>(value));
        });
    }
}

/// The largest entry of each row.
template <std::floating_point Real>
struct row_sizes {
    /// 0 for a row of zeros. Empty for an operator with no entries.
    buffer<Real> inverses;
    /// Over the rows that are not zero.
    Real least = 1;
    Real most = 1;

    row_sizes() = default;

    explicit row_sizes(buffer<Real> largest)
        : inverses(std::move(largest)), least(largest_of<Real>), most(0) {
        for (Real& size : inverses) {
            if (size > 0) {
                size = std::clamp(size, smallest_of<Real>, largest_of<Real>);
                least = std::min<>(least, size);
                most = std::max<>(most, size);
                size = 1 / size;
            }
        }
        if (most == 0) {
            least = most = 1;
        }
    }
};

/// A holds each place once.
template <field Value, any_matrix Matrix>
row_sizes<real_of<Value>> row_sizes_of(int threads, const Matrix& A) {
    using real = real_of<Value>;
    buffer<real> largest(as_size(A.rows()), 0);
    fold_rows<Value, real>(
        threads, A, largest.data(),
        [](real& size, std::size_t /*col*/, Value entry) {
            // The absolute value of a complex number is slow, and rough_size() is never below it.
            size =
                complex_number<Value> && rough_size(entry) <= size ? size : std::max<>(size, std::abs(entry));
        },
        [](real a, real b) { return std::max<>(a, b); });
    return row_sizes<real>(std::move(largest));
}

/// r = b - A x and terms = |A| |x| + |b|, in one pass over A. r may be b.
template <field Value, any_matrix Matrix>
void residual_and_terms(int threads, const Matrix& A, const Value* b, const Value* x, Value* r,
                        real_of<Value>* terms) {
    using sum = std::pair<Value, real_of<Value>>;
    struct both {
        Value* rest;
        real_of<Value>* size;

        std::pair<Value&, real_of<Value>&> operator[](std::size_t row) const {
            return {rest[row], size[row]};
        }
    };
    for (std::size_t row = 0; row < as_size(A.rows()); ++row) {
        terms[row] = rough_size(r[row] = b[row]);
    }
    fold_rows<Value, sum>(
        threads, A, both{r, terms},
        [x](auto&& own, std::size_t col, Value entry) {
            own.first -= times(entry, x[col]);
            own.second += rough_size(entry) * rough_size(x[col]);
        },
        [](sum u, sum v) { return sum{u.first + v.first, u.second + v.second}; });
}

/// r = b - A x, where cancellation loses nothing. r may be b.
template <field Value, any_matrix Matrix>
void accurate_residual(int threads, const Matrix& A, const Value* b, const Value* x, Value* r) {
    buffer<accurate_sum<Value>> sums(as_size(A.rows()), {});
    fold_rows<Value, accurate_sum<Value>>(
        threads, A, sums.data(),
        [=](accurate_sum<Value>& sum, std::size_t col, Value entry) { sum.add(-entry, x[col]); });
    for (std::size_t row = 0; row < sums.size(); ++row) {
        sums[row].add(b[row], Value{1});
        r[row] = sums[row].value();
    }
}

} // namespace quadsparse::detail
