#pragma once

// A strip is 8 rows of a matrix, stored column after column. That is the form in which registers read it, so
// nothing is packed. A taller matrix is its strips, one after another.

#include <quadsparse/core/field.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/simd/pack.hpp>

namespace quadsparse::detail {

inline constexpr std::size_t strip_height = 8;

template <field Value, architecture Arch>
using strip_pack = pack<Value, strip_height, Arch>;

template <field Value>
struct strips {
    const Value* values;
    std::size_t width;

    /// A row's elements lie strip_height apart.
    [[nodiscard]] QUADSPARSE_INLINE const Value* row(std::size_t i) const {
        return values + (i - i % strip_height) * width + i % strip_height;
    }
};

/// The shape of the sums that fill the registers.
template <field Value, architecture Arch>
struct strip_tile {
    static constexpr std::size_t registers_a_strip = divide_up(strip_height, lanes<Value, Arch>);
    /// A complex product needs more registers beside its sums.
    static constexpr std::size_t sums = avx512_family<Arch> ? 16 : complex_number<Value> ? 8 : 12;
    static constexpr std::size_t strip_count = registers_a_strip == 1 ? 2 : 1;
    static constexpr std::size_t columns =
        sums < 2 * registers_a_strip ? 1 : sums / (strip_count * registers_a_strip);
};

/// The same pack. g++ would otherwise load it again for each of its uses.
template <class Pack>
QUADSPARSE_INLINE Pack in_registers(Pack given) {
#if defined(__GNUC__) && XSIMD_WITH_AVX
    if constexpr (requires { given.low; }) {
        return {in_registers(given.low), in_registers(given.high)};
    } else if constexpr (requires { requires has_halves<typename Pack::batch::arch_type>; }) {
        asm("" : "+v"(given.values.data));
    }
#endif
    return given;
}

/// Calls visit<Count>(first) for pieces of a range, of at most `Most` each. The last
/// piece may reach past the end.
template <std::size_t Most, class Visit>
QUADSPARSE_INLINE void in_pieces(interval range, const Visit& visit) {
    while (range.first < range.last) {
        const std::size_t left = range.size();
        // Two pieces of 4 keep the processor busier than one of 6 and one of 2.
        if (Most <= 2 || (left > 4 && !(Most == 6 && (left == 7 || left == 8)))) {
            visit.template operator()<Most>(std::exchange(range.first, range.first + Most));
        } else if constexpr (Most > 2) {
            constexpr std::size_t middle = Most < 4 ? Most : 4;
            left > 2 ? visit.template operator()<middle>(std::exchange(range.first, range.first + middle))
                     : visit.template operator()<2>(std::exchange(range.first, range.first + 2));
        }
    }
}

/// What multiply_strips() may write past its last column.
inline constexpr std::size_t spare_tile_columns = 3;

/// One or two strips of A times the transpose, or the adjoint, of some rows of B, over their first `depth`
/// columns. The tile gets a column for each of those rows.
template <architecture Arch, std::size_t Strips, bool Conjugate, field Value>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_strips(strips<Value> A, strips<Value> B, interval rows,
                                                            std::size_t depth, Value* tile) {
    using Pack = strip_pack<Value, Arch>;
    in_pieces<strip_tile<Value, Arch>::columns>(
        rows, [&]<std::size_t Count>(std::size_t first) QUADSPARSE_INLINE_LAMBDA {
            const Value* b[Count];
            Pack sums[Count * Strips];
            QUADSPARSE_UNROLL
            for (std::size_t j = 0; j < Count; ++j) {
                b[j] = B.row(first + j < rows.last ? first + j : first);
            }
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Count * Strips; ++i) {
                sums[i] = Pack::broadcast(Value{});
            }
            for (std::size_t k = 0; k < depth * strip_height; k += strip_height) {
                const Pack upper = in_registers(Pack::load(A.values + k));
                const Pack lower = Strips == 1 ? upper : in_registers(Pack::load(A.row(strip_height) + k));
                QUADSPARSE_UNROLL
                for (std::size_t i = 0; i < Count * Strips; ++i) {
                    const Value factor = b[i / Strips][k];
                    sums[i] = sums[i].plus_product(i % Strips == 0 ? upper : lower,
                                                   Pack::broadcast(Conjugate ? conjugated(factor) : factor));
                }
            }
            Value* const out = tile + (first - rows.first) * Strips * strip_height;
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Count * Strips; ++i) {
                sums[i].store(out + i * strip_height);
            }
        });
}

template <class Pack>
QUADSPARSE_INLINE Pack minus(const Pack& a, const Pack& b) {
    return a.combine(b, [](const auto& u, const auto& v) QUADSPARSE_INLINE_LAMBDA { return u - v; });
}

template <class Pack>
QUADSPARSE_INLINE Pack conjugated_if([[maybe_unused]] bool conjugates, const Pack& values) {
    if constexpr (complex_number<typename Pack::value_type>) {
        return conjugates ? values.conjugate() : values;
    } else {
        return values;
    }
}

/// to -= values
template <class Pack>
QUADSPARSE_INLINE void subtract_from(typename Pack::value_type* to, const Pack& values) {
    minus(Pack::load(to), values).store(to);
}

template <class Pack>
QUADSPARSE_INLINE Pack times_real(const Pack& values, real_of<typename Pack::value_type> factor) {
    if constexpr (complex_number<typename Pack::value_type>) {
        return values.times_parts(Pack::broadcast({factor, factor}));
    } else {
        return values * Pack::broadcast(factor);
    }
}

} // namespace quadsparse::detail
