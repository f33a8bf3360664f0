#pragma once

// A slab is some neighbouring vectors of a product with many, as a few packs. Every vector gets the same
// bits, whichever slab and lane it falls in.
//
//   in(row)                               its place in a row of X or Y, as the others take it
//   load(row, p), store(pack, row, p)     read and write pack p

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/simd/lines.hpp>
#include <quadsparse/simd/pack.hpp>
#include <quadsparse/simd/prefetch.hpp>

#include <algorithm>

namespace quadsparse::detail {

template <class Pack, std::size_t Count>
struct slab_base {
    using pack_type = Pack;
    using value_type = typename Pack::value_type;
    static constexpr std::size_t count = Count;
    /// The entries of a row take turns over so many sums.
    static constexpr std::size_t ways = 1;

    /// The first vector, and their number.
    std::size_t first;
    std::size_t width;
    /// From its place to a byte in its last line.
    std::size_t last_byte = width * sizeof(value_type) - 1;

    template <class Element>
    QUADSPARSE_INLINE Element* in(Element* row) const {
        return row + first;
    }

    /// Asks for its lines in the row that lies `offset` elements on. That row need not exist.
    QUADSPARSE_INLINE void ask_for(const value_type* row, std::size_t offset) const {
        const value_type* const place = in_register(before(row, 0 - offset));
        QUADSPARSE_UNROLL
        for (std::size_t byte = 0; byte < Count * sizeof(Pack); byte += cache_line) {
            prefetch(place, byte);
        }
        prefetch(place, last_byte);
    }
};

/// Where the vectors do not fill the packs, the last pack overlaps the one before. So there is no tail.
template <class Pack, std::size_t Count, number Value = typename Pack::value_type>
struct slab : slab_base<Pack, Count> {
    QUADSPARSE_INLINE Pack load(const Value* row, std::size_t p) const { return Pack::load(row + offset(p)); }
    QUADSPARSE_INLINE void store(const Pack& values, Value* row, std::size_t p) const {
        values.store(row + offset(p));
    }

private:
    QUADSPARSE_INLINE std::size_t offset(std::size_t p) const {
        return p + 1 == Count && Count > 1 ? this->width - Pack::size : p * Pack::size;
    }
};

/// For full packs in rows that all start at one place within a cache line, as those of a std::vector do. Its
/// packs are the lines themselves, and the last holds both ends of the row.
template <line_pack Pack, std::size_t Count, number Value = typename Pack::value_type>
struct wrapped_slab : slab_base<Pack, Count> {
    using ops = line_ops<Value>;
    /// The elements of the first line that lie before the row. As many of the last line belong to it.
    std::size_t shift;
    line_mask head = static_cast<line_mask>(~0U << shift);
    line_mask tail = static_cast<line_mask>(~head);

    template <class Element>
    QUADSPARSE_INLINE Element* in(Element* row) const {
        return before(row + this->first, shift);
    }
    QUADSPARSE_INLINE Pack load(const Value* line, std::size_t p) const {
        return p + 1 < Count ? Pack::load(line + (p + 1) * Pack::size)
                             : Pack{ops::load(tail, line + Count * Pack::size, ops::load(head, line))};
    }
    QUADSPARSE_INLINE void store(const Pack& values, Value* line, std::size_t p) const {
        if (p + 1 < Count) {
            values.store(line + (p + 1) * Pack::size);
        } else {
            ops::store(values.values, head, line);
            ops::store(values.values, tail, line + Count * Pack::size);
        }
    }
};

/// The same for AVX, whose rows start in the middle of a register's worth of bytes.
template <class Pack, std::size_t Count, number Value = typename Pack::value_type>
struct halved_slab : slab_base<Pack, Count> {
    using half = decltype(Pack().template half<0>());

    QUADSPARSE_INLINE Pack load(const Value* row, std::size_t p) const {
        const Value* const own = row + half::size + p * Pack::size;
        return p + 1 < Count ? Pack::load(own) : Pack::join(half::load(own), half::load(row));
    }
    QUADSPARSE_INLINE void store(const Pack& values, Value* row, std::size_t p) const {
        Value* const own = row + half::size + p * Pack::size;
        if (p + 1 < Count) {
            values.store(own);
        } else {
            values.template half<0>().store(own);
            values.template half<1>().store(row);
        }
    }
};

/// With one or two packs, a single sum would leave the processor waiting.
template <class Slab>
struct two_way : Slab {
    static constexpr std::size_t ways = 2;
};

/// The most packs of each of `height` rows that a slab has. Their sums must fit the registers.
template <architecture Arch, number Value>
constexpr std::size_t max_slab_packs(std::size_t height) {
    if (lanes<Value, Arch> == 1 || complex_number<Value>) {
        return 2;
    }
    return height == 1           ? 8
           : avx512_family<Arch> ? std::min<std::size_t>(24 / height, 8)
                                 : std::min<std::size_t>(12 / height, 4);
}

/// Where the rows of the operand that each entry reads start within their cache lines.
struct row_alignment {
    /// All start at the same place.
    bool uniform;
    std::size_t shift;
};

/// With `NarrowLines`, rows of one or two whole lines get slabs of their own too.
template <class Pack, std::size_t MinCount, std::size_t MaxCount, bool NarrowLines, class Visit>
QUADSPARSE_INLINE void with_slab(std::size_t first, std::size_t width, [[maybe_unused]] row_alignment rows,
                                 const Visit& visit) {
    if constexpr (MaxCount > MinCount) {
        if (width <= (MaxCount - 1) * Pack::size) {
            return with_slab<Pack, MinCount, MaxCount - 1, NarrowLines>(first, width, rows, visit);
        }
    }
    // Rows of whole lines get kernels of their own only at the usual widths.
    constexpr bool usual = MaxCount % 4 == 0 || (NarrowLines && MaxCount <= 2);
    [[maybe_unused]] const bool whole_lines = usual && rows.uniform && width == MaxCount * Pack::size;
    if constexpr (line_pack<Pack> && usual) {
        if (whole_lines && rows.shift > 0) {
            return visit(wrapped_slab<Pack, MaxCount>{{first, width, MaxCount * cache_line}, rows.shift});
        }
    }
    if constexpr (half_line_pack<Pack> && usual) {
        if (whole_lines && rows.shift % Pack::size == Pack::size / 2) {
            return visit(halved_slab<Pack, MaxCount>{{first, width}});
        }
    }
    visit(slab<Pack, MaxCount>{{first, width}});
}

/// Cuts two or more vectors into slabs of nearly equal width, and calls visit(slab) for each. `rows` and
/// `stride` are those of the operand that each entry reads.
template <architecture Arch, std::size_t MaxCount, bool NarrowLines, number Value,
          std::size_t Lanes = lanes<Value, Arch>, class Visit>
QUADSPARSE_INLINE void for_each_slab(std::size_t width, const Value* rows, std::size_t stride,
                                     const Visit& visit) {
    if constexpr (Lanes > 2) {
        if (width < Lanes) {
            return for_each_slab<Arch, 2, false, Value, Lanes / 2>(width, rows, stride, visit);
        }
    }
    using Pack = pack<Value, Lanes, Arch>;
    // Where there must be several slabs, they take a usual width.
    constexpr std::size_t widest = std::min<std::size_t>(MaxCount, 8) * Lanes;
    const row_alignment alignment{stride % Lanes == 0, place_in_line(rows)};
    for (std::size_t first = 0, own = 0; first < width; first += own) {
        const std::size_t left = width - first;
        own = left <= MaxCount * Lanes ? left
              : left >= 2 * widest     ? widest
                                       : divide_up(left, Lanes) / 2 * Lanes;
        // The ways follow from the whole width, since rows of different heights are cut differently.
        if (MaxCount == 2 || width <= 2 * Lanes) {
            with_slab<Pack, 1, 2, NarrowLines>(first, own, alignment,
                                               [&]<class Slab>(Slab part)
                                                   QUADSPARSE_INLINE_LAMBDA { visit(two_way<Slab>{part}); });
        } else if constexpr (MaxCount > 2) {
            with_slab<Pack, (MaxCount > 4 ? 3 : 2), MaxCount, false>(first, own, alignment, visit);
        }
    }
}

} // namespace quadsparse::detail
