#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/dense/strip_cholesky.hpp>
#include <quadsparse/dense/vector_passes.hpp>

#include <atomic>

namespace quadsparse::detail {

/// Turns Cholesky's L L^H into L S L^H, where the diagonal S has given signs. All arrays have the factor's
/// order.
template <field Value>
struct signed_pivots {
    using real = real_of<Value>;
    using Pack = strip_pack<Value, default_arch>;

    const real* signs;
    /// The size of each diagonal entry, to which those of the terms of its pivot are added.
    real* terms;
    std::atomic<std::int64_t> replaced = 0;

    /// The inverse of L's diagonal entry. A pivot that is replaced is so large that its column's rounding is
    /// small, and so small that refinement makes up for it.
    real inverse_root(std::size_t col, real pivot) {
        constexpr real epsilon = std::numeric_limits<real>::epsilon();
        if (signs[col] * pivot > 16 * epsilon * terms[col]) {
            return 1 / std::sqrt(signs[col] * pivot);
        }
        ++replaced;
        return 1 / std::sqrt(std::sqrt(epsilon) * terms[col]);
    }

    /// Some rows of L S, in `room`.
    strips_from<Value> signed_rows(const supernode_view<Value>& L, interval rows, Value* room,
                                   bool adds_terms) const {
        const std::size_t first = rows.first - rows.first % strip_height;
        const real* const own = signs + L.rows[0];
        for (std::size_t top = first; top < rows.last; top += strip_height) {
            Pack squares = Pack::broadcast(Value{});
            for (std::size_t j = 0; j < L.width; ++j) {
                const Pack column = Pack::load(L.row(top) + j * strip_height);
                squares = plus_inner(squares, column, column);
                times_real(column, own[j]).store(room + (top - first) * L.width + j * strip_height);
            }
            Value sums[strip_height];
            squares.store(sums);
            for (std::size_t i = std::max<>(top, rows.first);
                 adds_terms && i < std::min<>(top + strip_height, rows.last); ++i) {
                terms[L.rows[i]] += std::real(sums[i - top]);
            }
        }
        return {{room, L.width}, first};
    }

    /// Writes the strips that hold a supernode's own rows, from their panel. `values` and `inverses` are L's
    /// own.
    void factor_own_rows(const supernode_view<Value>& L, const panel<Value>& sums, Value* values,
                         real* inverses) {
        const std::size_t first_col = as_size(L.rows[0]);
        Value weights[max_supernode_width];
        for (std::size_t j = 0; j < L.width; ++j) {
            const Value* const column = sums.values + j * sums.stride;
            real pivot = std::real(column[j]);
            for (std::size_t k = 0; k < j; ++k) {
                const Value entry = L.row(j)[k * strip_height];
                const real square = std::real(times(entry, conjugated(entry)));
                weights[k] = conjugated(entry) * -signs[first_col + k];
                pivot -= signs[first_col + k] * square;
                terms[first_col + j] += square;
            }
            inverses[j] = inverse_root(first_col + j, pivot);
            const std::size_t first = j - j % strip_height;
            for (std::size_t top = first; top < L.width; top += strip_height) {
                Pack rest = Pack::load(column + top);
                for (std::size_t k = 0; k < j; ++k) {
                    rest = rest.plus_product(Pack::load(L.row(top) + k * strip_height),
                                             Pack::broadcast(weights[k]));
                }
                times_real(rest, signs[first_col + j] * inverses[j])
                    .store(values + top * L.width + j * strip_height);
            }
            // Nothing reads the diagonal entry, or those above it, for a result.
            std::fill_n(values + first * L.width + j * strip_height, j - first + 1, Value{});
        }
    }

    /// Cholesky's kernel leaves L S in the other rows.
    void take_off_signs(const supernode_view<Value>& L, interval rows, Value* values) const {
        for (std::size_t top = rows.first; top < rows.last; top += strip_height) {
            for (std::size_t j = 0; j < L.width; ++j) {
                Value* const column = values + top * L.width + j * strip_height;
                times_real(Pack::load(column), signs[as_size(L.rows[0]) + j]).store(column);
            }
        }
    }
};

} // namespace quadsparse::detail
