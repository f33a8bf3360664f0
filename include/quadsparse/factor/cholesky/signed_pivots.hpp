#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/dense/strip_cholesky.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/factor/interface/pivot_rule.hpp>

namespace quadsparse::detail {

/// Turns Cholesky's L L^H into L S L^H, where the diagonal S has signs.
template <field Value>
struct signed_pivots : pivot_rule<Value> {
    using real = real_of<Value>;
    using Pack = strip_pack<Value, default_arch>;
    using pivot_rule<Value>::signs, pivot_rule<Value>::terms;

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
            pivot = std::abs(this->checked(first_col + j, pivot));
            inverses[j] = pivot > 0 ? 1 / std::sqrt(pivot) : 0;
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
