#pragma once

// The arithmetic of a Cholesky factorisation on supernodes. A supernode is summed up in a column-major panel,
// and written once, as strips.

#include <quadsparse/dense/strip_product.hpp>

namespace quadsparse::detail {

inline constexpr std::size_t max_supernode_width = 128;

/// Neighbouring columns of a factor that have the same rows.
template <field Value>
struct supernode_view : strips<Value> {
    /// Its own columns first. They fill whole strips, with one past the matrix's last row at the end.
    const std::int32_t* rows;
    std::size_t height;
    /// Those of its diagonal entries.
    const real_of<Value>* inverses;
};

/// Some rows of a supernode that is being summed up.
template <field Value>
struct panel {
    Value* values;
    std::size_t stride;
    /// From a row of the matrix to its place in a column.
    const std::int32_t* places;
    std::int32_t first_col;

    /// A place in each column that nothing reads.
    [[nodiscard]] QUADSPARSE_INLINE std::int32_t spare_place() const {
        return static_cast<std::int32_t>(stride - 1);
    }
};

/// The rows of a supernode from `first` on, or a changed copy of them.
template <field Value>
struct strips_from {
    strips<Value> rows;
    std::size_t first = 0;
};

template <architecture Arch, std::size_t Strips, field Value>
QUADSPARSE_INLINE void update_strips(const supernode_view<Value>& source, strips_from<Value> right,
                                     std::size_t top, interval rows, interval cols,
                                     const panel<Value>& target, Value* const* columns) {
    constexpr std::size_t height = Strips * strip_height;
    constexpr std::size_t run = 4;
    using Run = pack<Value, run, Arch>;
    // Nothing above the diagonal is needed.
    cols.last = cols.last < top + height ? cols.last : top + height;
    alignas(64) real_of<Value>
        room[(max_supernode_width + spare_tile_columns) * height * sizeof(Value) / sizeof(real_of<Value>)];
    auto* const tile = reinterpret_cast<Value*>(room);
    multiply_strips<Arch, Strips, complex_number<Value>, Value>(
        {source.row(top), source.width}, right.rows, {cols.first - right.first, cols.last - right.first},
        source.width, tile);
    for (std::size_t i = rows.first > top ? (rows.first - top) / run * run : 0;
         i < height && top + i < rows.last; i += run) {
        std::int32_t places[run];
        unrolled<run>([&](std::size_t lane) {
            const std::size_t k = top + i + lane;
            places[lane] =
                k - rows.first < rows.size() ? target.places[source.rows[k]] : target.spare_place();
        });
        const Value* sums = tile + i;
        if (places[3] - places[0] == 3 && places[3] != target.spare_place()) {
            for (std::size_t j = 0; j < cols.size(); ++j, sums += height) {
                subtract_from(columns[j] + places[0], Run::load(sums));
            }
        } else {
            for (std::size_t j = 0; j < cols.size(); ++j, sums += height) {
                unrolled<run>(
                    [&, column = columns[j]](std::size_t lane) { column[places[lane]] -= sums[lane]; });
            }
        }
    }
}

/// Subtracts from the panel the source's `rows` times the adjoint of the rows `cols` in `right`, which are
/// the panel's columns.
template <architecture Arch, field Value>
QUADSPARSE_FLATTEN void update_panel(const supernode_view<Value>& source, const strips_from<Value>& right,
                                     interval rows, interval cols, const panel<Value>& target) {
    constexpr std::size_t together = strip_tile<Value, Arch>::strip_count;
    Value* columns[max_supernode_width];
    for (std::size_t j = 0; j < cols.size(); ++j) {
        columns[j] = target.values + as_size(source.rows[cols.first + j] - target.first_col) * target.stride;
    }
    std::size_t top = rows.first - rows.first % strip_height;
    if constexpr (together > 1) {
        for (; top + (together - 1) * strip_height < rows.last; top += together * strip_height) {
            update_strips<Arch, together>(source, right, top, rows, cols, target, columns);
        }
    }
    for (; top < rows.last; top += strip_height) {
        update_strips<Arch, 1>(source, right, top, rows, cols, target, columns);
    }
}

/// Calls finish(j, column) for up to 8 columns of X L^T = B from `first` on, or of X L^H = B. It must write
/// that column of X: `column` over L's diagonal entry. X is one strip, whose earlier columns are known. B's
/// columns lie `stride` apart.
template <architecture Arch, bool Conjugate, field Value, class Finish>
QUADSPARSE_INLINE void solve_eight_columns(strips<Value> L, std::size_t first, const Value* B,
                                           std::size_t stride, const Value* X, const Finish& finish) {
    using Pack = strip_pack<Value, Arch>;
    const std::size_t count = L.width - first < strip_height ? L.width - first : strip_height;
    alignas(64) Value known[(strip_height + spare_tile_columns) * strip_height];
    if (first > 0) {
        multiply_strips<Arch, 1, Conjugate, Value>({X, L.width}, L, {first, first + count}, first, known);
    }
    const Value* const corner = L.row(first) + first * strip_height;
    QUADSPARSE_UNROLL
    for (std::size_t j = 0; j < strip_height; ++j) {
        if (j == count) {
            break;
        }
        Pack sum = first > 0 ? Pack::load(known + j * strip_height) : Pack::broadcast(Value{});
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < j; ++i) {
            const Value entry = corner[i * strip_height + j];
            sum = sum.plus_product(Pack::load(X + (first + i) * strip_height),
                                   Pack::broadcast(Conjugate ? conjugated(entry) : entry));
        }
        finish(first + j, minus(Pack::load(B + (first + j) * stride), sum));
    }
}

/// The first `columns` of such a solve, which are whole eights or all of them. X may be B.
template <architecture Arch, bool Conjugate, field Value>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void solve_strip(const supernode_view<Value>& given,
                                                        std::size_t columns, const Value* B,
                                                        std::size_t stride, Value* X) {
    const supernode_view<Value> L = given;
    for (std::size_t first = 0; first < columns; first += strip_height) {
        solve_eight_columns<Arch, Conjugate, Value>(
            L, first, B, stride, X, [&](std::size_t j, const auto& column) QUADSPARSE_INLINE_LAMBDA {
                times_real(column, L.inverses[j]).store(X + j * strip_height);
            });
    }
}

/// Writes the strips of some of a supernode's rows, from their panel. Those of its own columns must be
/// written first. `values` and `inverses` are L's own. A pivot that is not positive and finite leaves an
/// inverse that is not either.
template <architecture Arch, field Value>
QUADSPARSE_FLATTEN void factor_panel(const supernode_view<Value>& L, interval rows,
                                     const panel<Value>& source, Value* values, real_of<Value>* inverses) {
    using real = real_of<Value>;
    using Pack = strip_pack<Value, Arch>;
    static constexpr real below[2 * strip_height] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    for (std::size_t top = rows.first; top < rows.last; top += strip_height) {
        const Value* const B = source.values + (top - rows.first);
        Value* const X = values + top * L.width;
        solve_strip<Arch, complex_number<Value>>(L, top < L.width ? top : L.width, B, source.stride, X);
        if (top < L.width) {
            solve_eight_columns<Arch, complex_number<Value>, Value>(
                L, top, B, source.stride, X, [&](std::size_t j, const Pack& column) QUADSPARSE_INLINE_LAMBDA {
                    Value* const own = X + j * strip_height;
                    (column * Pack::load(below + strip_height - (j - top))).store(own);
                    const real pivot = std::real(own[j - top]);
                    inverses[j] = pivot > 0 ? 1 / std::sqrt(pivot) : 0;
                    times_real(Pack::load(own), inverses[j]).store(own);
                });
        }
    }
}

} // namespace quadsparse::detail
