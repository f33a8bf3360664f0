#pragma once

// x += T x, tile by tile. Each kernel moves the cursor past its tile.

#include <quadsparse/precondition/triangular/layout.hpp>
#include <quadsparse/simd/pack.hpp>

namespace quadsparse::detail {

template <architecture Arch, number Value, number Stored, integer Word>
struct sweep_cursor {
    using quad = pack<Value, sweep_lanes, Arch>;
    using single = scalar_pack<Value>;

    const Word* words;
    const Stored* values;
    Value* x;
    /// From a row to the next in the sweep: 1 or -1.
    std::ptrdiff_t direction;

    QUADSPARSE_KERNEL_PART void lanes() {
        const std::size_t length = words[0];
        const Word* const rows = words + 1;
        words += 1 + sweep_lanes;
        quad sums = quad::gather(x, rows);
        for (const Word* const end = words + length * sweep_lanes; words != end;
             words += sweep_lanes, values += sweep_lanes) {
            sums = sums.plus_product(quad::load(values), quad::gather(x, words));
        }
        sums.scatter(x, rows);
    }

    QUADSPARSE_KERNEL_PART void short_row() {
        const std::size_t length = words[0];
        Value* const unknown = x + words[1];
        words += 2;
        single sum{*unknown};
        for (const Word* const end = words + length; words != end; ++words, ++values) {
            sum = sum.plus_product(single::load(values), {x[*words]});
        }
        *unknown = sum.value;
    }

    template <std::ptrdiff_t Height>
    QUADSPARSE_KERNEL_PART void group() {
        Value* const unknowns = x + words[0];
        const Word* const spans_end = words + 4 + words[1];
        const Word* const quads_end = spans_end + words[2] * sweep_lanes;
        const Word* const end = quads_end + words[3];
        quad sums[std::size_t{Height}];
        single totals[std::size_t{Height}];
        QUADSPARSE_UNROLL
        for (quad& sum : sums) {
            sum = quad::broadcast(Value{});
        }
        for (words += 4; words != spans_end; ++words) {
            add_step(sums, quad::load(x + *words));
        }
        for (; words != quads_end; words += sweep_lanes) {
            add_step(sums, quad::gather(x, words));
        }
        QUADSPARSE_UNROLL
        for (std::ptrdiff_t i = 0; i < Height; ++i) {
            totals[i] = {unknowns[i * direction] + sums[i].fold(sum_of{})};
        }
        for (; words != end; ++words) {
            add_step(totals, single{x[*words]});
        }
        QUADSPARSE_UNROLL
        for (std::ptrdiff_t i = 0; i < Height; ++i) {
            QUADSPARSE_UNROLL
            for (std::ptrdiff_t j = 0; j < i; ++j) {
                totals[i] = totals[i].plus_product(single::load(values++), totals[j]);
            }
            unknowns[i * direction] = totals[i].value;
        }
    }

private:
    template <class Pack, std::size_t Height>
    QUADSPARSE_INLINE void add_step(Pack (&sums)[Height], const Pack& known) {
        QUADSPARSE_UNROLL
        for (Pack& sum : sums) {
            sum = sum.plus_product(Pack::load(values), known);
            values += Pack::size;
        }
    }
};

template <architecture Arch, number Value, number Stored, integer Word>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void sweep_tiles(const buffer<Word>& words, const Stored* values,
                                                        Value* x, bool lower) {
    sweep_cursor<Arch, Value, Stored, Word> at{words.data(), values, x, lower ? 1 : -1};
    for (const Word* const end = words.end(); at.words != end;) {
        const auto kind = static_cast<sweep_tile>(*at.words++);
        if (kind == sweep_tile::lanes) {
            at.lanes();
        } else if (kind == sweep_tile::short_row) {
            at.short_row();
        } else if (kind == sweep_tile::group1) {
            at.template group<1>();
        } else if (kind == sweep_tile::group2) {
            at.template group<2>();
        } else if (kind == sweep_tile::group3) {
            at.template group<3>();
        } else {
            at.template group<4>();
        }
    }
}

} // namespace quadsparse::detail
