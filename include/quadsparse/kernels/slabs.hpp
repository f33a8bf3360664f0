#pragma once

// A slab is some neighbouring vectors of a product with many, as a few packs. load(row, p) reads its pack p
// from a row of X or Y. Every vector gets the same bits, whichever slab and lane it falls in.

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/simd/pack.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Where the vectors do not fill the packs, the last pack overlaps the one before. So there is no tail.
template <class Pack, std::size_t Count>
struct slab {
    using pack_type = Pack;
    using value_type = typename Pack::value_type;
    static constexpr std::size_t count = Count;

    /// The first vector, and that of the last pack counted from there.
    std::size_t first;
    std::size_t last_pack;

    QUADSPARSE_INLINE Pack load(const value_type* row, std::size_t p) const {
        return Pack::load(row + offset(p));
    }
    QUADSPARSE_INLINE void store(const Pack& values, value_type* row, std::size_t p) const {
        values.store(row + offset(p));
    }

private:
    QUADSPARSE_INLINE std::size_t offset(std::size_t p) const {
        return p + 1 == Count && Count > 1 ? last_pack : p * Pack::size;
    }
};

/// For full packs in rows that all start at one place within a cache line, as those of a std::vector do. A
/// load across two lines costs two, so its packs are the lines themselves, and the last holds both ends of
/// the row.
template <class Pack, std::size_t Count>
struct wrapped_slab {
    using pack_type = Pack;
    using value_type = typename Pack::value_type;
    static constexpr std::size_t count = Count;

    std::size_t first;
    /// The vectors before the first whole line.
    std::size_t head;

    QUADSPARSE_INLINE Pack load(const value_type* row, std::size_t p) const {
        return p + 1 < Count ? Pack::load(row + head + p * Pack::size)
                             : Pack{load_ends<typename Pack::batch>(row, Count * Pack::size, head)};
    }
    QUADSPARSE_INLINE void store(const Pack& values, value_type* row, std::size_t p) const {
        p + 1 < Count ? values.store(row + head + p * Pack::size)
                      : store_ends(values.values, row, Count * Pack::size, head);
    }
};

/// The most packs of each of `height` rows whose sums fit the registers.
template <architecture Arch, number Value>
constexpr std::size_t max_slab_packs(std::size_t height) {
    if (lanes<Value, Arch> == 1 || complex_number<Value>) {
        return 2;
    }
    return height == 1 ? 8 : std::min<std::size_t>((avx512_family<Arch> ? 24 : 12) / height, 4);
}

/// `head` is 0 unless a wrapped slab would pay.
template <class Pack, std::size_t MaxCount, class Visit>
QUADSPARSE_INLINE void with_slab(std::size_t first, std::size_t width, [[maybe_unused]] std::size_t head,
                                 const Visit& visit) {
    if constexpr (MaxCount > 1) {
        if (width <= (MaxCount - 1) * Pack::size) {
            return with_slab<Pack, MaxCount - 1>(first, width, head, visit);
        }
    }
    if constexpr (MaxCount % 4 == 0 && sizeof(Pack) == cache_line &&
                  requires { requires avx512_family<typename Pack::batch::arch_type>; }) {
        if (head > 0 && width == MaxCount * Pack::size) {
            return visit(wrapped_slab<Pack, MaxCount>{first, head});
        }
    }
    visit(slab<Pack, MaxCount>{first, width - Pack::size});
}

/// Cuts two or more vectors into slabs of nearly equal width, and calls visit(slab) for each. `rows` and
/// `stride` are those of the operand that each entry reads.
template <architecture Arch, std::size_t MaxCount, number Value, std::size_t Lanes = lanes<Value, Arch>,
          class Visit>
QUADSPARSE_INLINE void for_each_slab(std::size_t width, const Value* rows, std::size_t stride,
                                     const Visit& visit) {
    if constexpr (Lanes > 2) {
        if (width < Lanes) {
            return for_each_slab<Arch, 2, Value, Lanes / 2>(width, rows, stride, visit);
        }
    }
    constexpr std::size_t widest = MaxCount * Lanes;
    const std::size_t head =
        stride % Lanes == 0 ? (Lanes - reinterpret_cast<std::uintptr_t>(rows) / sizeof(Value) % Lanes) % Lanes
                            : 0;
    for (std::size_t first = 0, own = 0; first < width; first += own) {
        const std::size_t left = width - first;
        own = left <= widest ? left : left >= 2 * widest ? widest : divide_up(left, Lanes) / 2 * Lanes;
        with_slab<pack<Value, Lanes, Arch>, MaxCount>(first, own, head, visit);
    }
}

} // namespace quadsparse::detail
