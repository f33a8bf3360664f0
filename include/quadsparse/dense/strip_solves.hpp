#pragma once

// Substitution with one supernode. x has one vector, or 8 of them side by side.

#include <quadsparse/dense/strip_cholesky.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/simd/prefetch.hpp>

namespace quadsparse::detail {

/// Where a forward solve adds: rows from `first_shifted` on lie `shift` rows further.
template <field Value>
struct solve_target {
    Value* x;
    std::int32_t first_shifted;
    std::size_t shift;

    [[nodiscard]] QUADSPARSE_INLINE std::size_t place_of(std::int32_t row) const {
        return as_size(row) + (row >= first_shifted ? shift : 0);
    }
};

/// Solves for the supernode's own unknowns where the rows start at 0, and subtracts their terms from the
/// other rows. `rows` start at a strip, and hold all of its own or none.
template <architecture Arch, field Value>
QUADSPARSE_FLATTEN void forward_one(const supernode_view<Value>& given, interval rows,
                                    solve_target<Value> target) {
    using Pack = strip_pack<Value, Arch>;
    const supernode_view<Value> L = given;
    Value* const own = target.x + L.rows[0];
    for (std::size_t top = rows.first; top < rows.last; top += strip_height) {
        const Value* const strip = L.row(top);
        const auto add = [&](Pack& sum, std::size_t k) QUADSPARSE_INLINE_LAMBDA {
            sum = sum.plus_product(Pack::load(strip + k * strip_height), Pack::broadcast(own[k]));
        };
        const std::size_t depth = top < L.width ? top : L.width;
        Pack sum = Pack::broadcast(Value{});
        Pack other = sum;
        for (std::size_t k = 1; k < depth; k += 2) {
            add(sum, k - 1);
            add(other, k);
        }
        if (depth % 2 == 1) {
            add(sum, depth - 1);
        }
        sum = sum + other;
        Value sums[strip_height];
        sum.store(sums);
        if (top >= L.width) {
            unrolled<strip_height>(
                [&](std::size_t i) { target.x[target.place_of(L.rows[top + i])] -= sums[i]; });
            continue;
        }
        QUADSPARSE_UNROLL
        for (std::size_t i = 0; i < strip_height; ++i) {
            if (const std::size_t k = top + i; k < L.width) {
                own[k] = (own[k] - sums[i]) * L.inverses[k];
                add(sum, k);
                sum.store(sums);
            } else {
                target.x[target.place_of(L.rows[k])] -= sums[i];
            }
        }
    }
}

template <architecture Arch, field Value>
QUADSPARSE_FLATTEN void forward_eight(const supernode_view<Value>& L, interval rows,
                                      solve_target<Value> target) {
    constexpr std::size_t together = 24;
    Value* const own = target.x + as_size(L.rows[0]) * strip_height;
    if (rows.first == 0) {
        solve_strip<Arch, false>(L, L.width, own, strip_height, own);
        rows.first = L.width;
    }
    alignas(64) Value sums[(together + spare_tile_columns) * strip_height];
    for (; rows.first < rows.last; rows.first += together) {
        const interval some{rows.first, rows.size() < together ? rows.last : rows.first + together};
        multiply_strips<Arch, 1, false, Value>({own, L.width}, L, some, L.width, sums);
        for (std::size_t i = 0; i < some.size(); ++i) {
            subtract_from(target.x + target.place_of(L.rows[some.first + i]) * strip_height,
                          strip_pack<Value, Arch>::load(sums + i * strip_height));
        }
    }
}

/// Subtracts from some of the supernode's own unknowns the terms of the adjoint that lie in `rows`.
template <architecture Arch, std::size_t Lanes, field Value>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void backward_rows(const supernode_view<Value>& given, interval rows,
                                                          interval cols, Value* x) {
    using Pack = strip_pack<Value, Arch>;
    // So many rows are few enough streams for the processor to follow.
    constexpr std::size_t together = 8 * strip_height;
    constexpr std::size_t most = strip_tile<Value, Arch>::columns;
    const supernode_view<Value> L = given;
    Value* const own = x + as_size(L.rows[0]) * Lanes;
    for (std::size_t top = rows.first - rows.first % strip_height; top < rows.last; top += together) {
        const std::size_t end = rows.last - top < together ? rows.last : top + together;
        [[maybe_unused]] Value known[Lanes == 1 ? together : 1];
        for (std::size_t strip = top; Lanes == 1 && strip < end; strip += strip_height) {
            Pack::generate(
                [&](std::size_t i) QUADSPARSE_INLINE_LAMBDA {
                    // Other threads may write the rows before.
                    const Value value = x[L.rows[i < rows.first ? rows.first : i]];
                    return i - rows.first < rows.size() ? value : Value{};
                },
                strip)
                .store(known + (strip - top));
        }
        in_pieces<(Lanes == 1 && most > 4 ? 4 : most)>(cols, [&]<std::size_t Count>(
                                                                 std::size_t first) QUADSPARSE_INLINE_LAMBDA {
            std::size_t places[Count];
            Pack sums[Count];
            QUADSPARSE_UNROLL
            for (std::size_t j = 0; j < Count; ++j) {
                places[j] = (first + j < cols.last ? first + j : first) * strip_height;
                sums[j] = Pack::broadcast(Value{});
            }
            for (std::size_t strip = top; strip < end; strip += strip_height) {
                const Value* const values = L.row(strip);
                if constexpr (Lanes == 1) {
                    const Pack part = in_registers(Pack::load(known + (strip - top)));
                    QUADSPARSE_UNROLL
                    for (std::size_t j = 0; j < Count; ++j) {
                        sums[j] = plus_inner(sums[j], Pack::load(values + places[j]), part);
                    }
                } else {
                    const std::size_t last = end - strip < strip_height ? end - strip : strip_height;
                    for (std::size_t i = strip < rows.first ? rows.first - strip : 0; i < last; ++i) {
                        const Pack part = in_registers(Pack::load(x + as_size(L.rows[strip + i]) * Lanes));
                        const Value* const row = in_register(values + i);
                        QUADSPARSE_UNROLL
                        for (std::size_t j = 0; j < Count; ++j) {
                            sums[j] = sums[j].plus_product(part, Pack::broadcast(conjugated(row[places[j]])));
                        }
                    }
                }
            }
            QUADSPARSE_UNROLL
            for (std::size_t j = 0; j < Count; ++j) {
                if constexpr (Lanes == 1) {
                    own[places[j] / strip_height] -= first + j < cols.last ? sums[j].fold(sum_of{}) : Value{};
                } else if (first + j < cols.last) {
                    subtract_from(own + places[j], sums[j]);
                }
            }
        });
    }
}

/// Solves for the supernode's own unknowns, once the terms of its other rows are subtracted.
template <architecture Arch, std::size_t Lanes, field Value>
QUADSPARSE_FLATTEN void backward_own(const supernode_view<Value>& L, Value* x) {
    using Pack = pack<Value, Lanes, std::conditional_t<Lanes == 1, scalar_arch, Arch>>;
    for (std::size_t last = L.width, first = 0; last > 0; last = first) {
        first = (last - 1) - (last - 1) % strip_height;
        if (last < L.width) {
            backward_rows<Arch, Lanes>(L, {last, L.width}, {first, last}, x);
        }
        Value* const own = x + (as_size(L.rows[0]) + first) * Lanes;
        const Value* const corner = L.row(first) + first * strip_height;
        QUADSPARSE_UNROLL
        for (std::size_t done = 0; done < strip_height; ++done) {
            if (const std::size_t j = strip_height - 1 - done; first + j < last) {
                const Pack solved = times_real(Pack::load(own + j * Lanes), L.inverses[first + j]);
                solved.store(own + j * Lanes);
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < j; ++i) {
                    subtract_from(own + i * Lanes,
                                  solved * Pack::broadcast(conjugated(corner[i * strip_height + j])));
                }
            }
        }
    }
}

} // namespace quadsparse::detail
