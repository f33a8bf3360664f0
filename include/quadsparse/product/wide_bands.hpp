#pragma once

// QCSR's kernel for many vectors. A walk only brings each tile to the kernels' one form.

#include <quadsparse/product/unpacked_band.hpp>
#include <quadsparse/product/wide_ranges.hpp>
#include <quadsparse/qcsr/walk.hpp>

namespace quadsparse::detail {

template <architecture Arch, flow Flow, std::size_t Height, class Algebra, class Entries>
QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_wide_group(const wide_operands<Algebra>& shared,
                                                                tile_origin at, const Entries& given,
                                                                unsigned fresh) {
    over_slabs<Arch, Flow, max_slab_packs<Arch, typename Algebra::value_type>(Height), Flow == flow::forward>(
        shared, [&](const wide_operands<Algebra>& op, auto part) QUADSPARSE_INLINE_LAMBDA {
            multiply_wide_rows<Flow, Height>(op, part, at,
                                             Entries{given.cols, given.values, given.length, given.spans,
                                                     given.col_step, given.value_step, given.row_step},
                                             fresh);
        });
}

/// One band's product. It keeps a list of tiles, and multiplies many at once. With flow::mirrored it adds
/// only the mirror images.
template <architecture Arch, flow Flow, class Algebra, number Stored>
class wide_band {
public:
    using entries_type = strided_entries<local_index, Stored>;

    /// With op.overwrite, the first sum for a row replaces it, so that Y need not be cleared beforehand.
    wide_band(const wide_operands<Algebra>& op, interval rows, std::size_t ahead)
        : op_(op), ahead_(ahead), first_row_(rows.first), fresh_rows_(op.overwrite ? rows.size() : 0) {
        std::memset(static_cast<void*>(states_), 1, fresh_rows_);
    }

    void start_leaf(std::size_t first_col) { first_col_ = first_col; }

    template <bool Consecutive, value_source Values>
    QUADSPARSE_INLINE void take(const lane_tile<Consecutive, 1, Values>& tile) {
        with_values(tile.values, tile.length, tile_height,
                    [&](std::size_t k, std::size_t length, const Stored* values, std::size_t step) {
                        list(
                            {{tile.cols + k * tile.indices_per_step, values, length, 0, tile.indices_per_step,
                              step * tile_height, step, Consecutive || ahead_ == 0 ? 0U : 1U},
                             {first_row_ + (Consecutive ? tile.row(0) : 0), first_col_},
                             Consecutive ? nullptr : tile.rows,
                             tile_height,
                             take_rows(tile)});
                    });
    }

    /// Each lane is a row group.
    template <std::size_t Depth>
        requires(Depth > 1)
    QUADSPARSE_INLINE void take(const lane_tile<false, Depth, listed_values<Stored>>& tile) {
        flush();
        for (std::size_t i = 0; i < tile_height; ++i) {
            const row_tile<Depth, local_index, listed_values<Stored>> group{
                tile.rows[i], tile.cols + i, tile.length, tile.values.after(i)};
            multiply_wide_group<Arch, Flow, Depth>(op_, {first_row_ + group.first_row, first_col_},
                                                   entries_type{group.cols, group.values.values, group.length,
                                                                0, tile_height, tile.height, tile_height},
                                                   take_rows(group));
        }
    }

    template <std::size_t Height, value_source Values, bool HasSpans>
    QUADSPARSE_INLINE void take(const row_tile<Height, local_index, Values, HasSpans>& tile) {
        const tile_origin at{first_row_ + tile.first_row, first_col_};
        with_values(tile.values, tile.length, 1,
                    [&](std::size_t k, std::size_t length, const Stored* values, std::size_t step) {
                        const std::size_t before = k / span_width < tile.spans ? k / span_width : tile.spans;
                        const std::size_t spans = (k + length) / span_width < tile.spans
                                                      ? length / span_width
                                                      : tile.spans - before;
                        const entries_type entries{tile.cols + k - before * (span_width - 1),
                                                   values,
                                                   length,
                                                   spans,
                                                   1,
                                                   step,
                                                   step * tile.row_stride,
                                                   ahead_};
                        // Every forward product compiles the mirrored flow, so that has no kernels for
                        // groups.
                        if constexpr (Height == 1 || Flow == flow::mirrored) {
                            list({entries, at, nullptr, Height, take_rows(tile), Height > 1});
                        } else {
                            static_assert(is_in_place<Values>);
                            flush();
                            multiply_wide_group<Arch, Flow, Height>(op_, at, entries, take_rows(tile));
                        }
                    });
    }

    template <value_source Values>
    QUADSPARSE_INLINE void take(const entry_tile<local_index, Values>& tile) {
        finish();
        with_values(tile.values, tile.length, 1,
                    [&](std::size_t k, std::size_t length, const Stored* values, std::size_t step) {
                        list({{tile.cols + k, values, 1, 0, 1, step, step},
                              {first_row_, first_col_},
                              tile.rows + k,
                              length,
                              0});
                    });
    }

    /// Multiplies what is listed, and sets the rows that got no sum to zero.
    QUADSPARSE_NOINLINE void finish() {
        flush();
        for (const void* found = states_;
             (found = std::memchr(found, 1,
                                  as_size(states_ + fresh_rows_ - static_cast<const row_state*>(found)))) !=
             nullptr;) {
            const std::size_t row = as_size(static_cast<const row_state*>(found) - states_);
            states_[row] = row_state::written;
            for (std::size_t j = 0; j < op_.width; ++j) {
                op_.y[(first_row_ + row) * op_.y_stride + j] = op_.algebra.zero();
            }
        }
        fresh_rows_ = 0;
    }

private:
    enum class row_state : std::uint8_t { written, fresh };

    /// The rows of a lane tile or a row tile, or single entries as rows of one.
    struct listed_tile {
        entries_type first;
        tile_origin at;
        /// Null where the rows and their columns rise by one.
        const local_index* rows;
        std::size_t height;
        unsigned fresh;
        bool same_columns = false;
    };

    static constexpr std::size_t max_listed = 16;
    static constexpr std::size_t copy_size = 256;

    template <class Values>
    static constexpr bool is_in_place = one_of<Values, listed_values<Stored>, constant_values<Stored>>;

    /// Calls use(first, count, values, step) for parts of `length` steps of `height` values. Coded ones go
    /// through a copy.
    template <value_source Values, class Use>
    QUADSPARSE_INLINE void with_values(const Values& values, std::size_t length, std::size_t height,
                                       const Use& use) {
        if constexpr (std::same_as<Values, listed_values<Stored>>) {
            use(0, length, values.values, 1);
        } else if constexpr (is_in_place<Values>) {
            copies_[listed_][0] = values.value;
            use(0, length, +copies_[listed_], 0);
        } else {
            for (std::size_t k = 0, count = 0; k < length; k += count) {
                count = length - k < copy_size / height ? length - k : copy_size / height;
                for (std::size_t i = 0; i < count * height; ++i) {
                    copies_[listed_][i] = values.at(k * height + i);
                }
                use(k, count, +copies_[listed_], 1);
            }
        }
    }

    /// A bit for each of a tile's rows that has no sum yet.
    template <class Tile>
    QUADSPARSE_INLINE unsigned take_rows(const Tile& tile) {
        unsigned fresh = 0;
        if (Flow == flow::forward && fresh_rows_ > 0) {
            QUADSPARSE_UNROLL
            for (std::size_t i = 0; i < Tile::height; ++i) {
                fresh |= static_cast<unsigned>(std::exchange(states_[tile.row(i)], row_state::written)) << i;
            }
        }
        return fresh;
    }

    QUADSPARSE_INLINE void list(const listed_tile& tile) {
        tiles_[listed_++] = tile;
        if (listed_ == max_listed) {
            flush();
        }
    }

    QUADSPARSE_INLINE void flush() {
        if (listed_ > 0) {
            multiply_listed(std::exchange(listed_, 0));
        }
    }

    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void multiply_listed(std::size_t count) {
        // Wider rows of X are mostly unpacked, and so need no slabs of their own here.
        constexpr std::size_t packs = std::min<std::size_t>(
            max_slab_packs<Arch, typename Algebra::value_type>(1), Flow == flow::transposed ? 8 : 4);
        over_slabs<Arch, Flow, packs, Flow == flow::forward>(
            op_,
            [this, count]<class Slab>(const wide_operands<Algebra>& op, Slab part) QUADSPARSE_INLINE_LAMBDA {
                for (const listed_tile* tile = tiles_; tile != tiles_ + count; ++tile) {
                    const auto [first, at, rows, height, fresh, same_columns] = *tile;
                    if constexpr (Flow == flow::forward && Slab::ways == 2 &&
                                  !complex_number<typename Algebra::value_type>) {
                        if (height == tile_height && first.col_step == (rows == nullptr ? 1 : tile_height)) {
                            rows == nullptr ? sum_wide_lanes<true>(op, part, at, rows, first, fresh)
                                            : sum_wide_lanes<false>(op, part, at, rows, first, fresh);
                            continue;
                        }
                    }
                    entries_type entries = first;
                    for (std::size_t i = 0; i < height; ++i) {
                        const tile_origin corner =
                            rows == nullptr ? tile_origin{at.row + i, at.col + (same_columns ? 0 : i)}
                                            : tile_origin{at.row + rows[i], at.col};
                        multiply_wide_rows<Flow, 1>(op, part, corner, entries, fresh >> i % tile_height);
                        entries.cols += rows == nullptr ? 0 : 1;
                        entries.values += entries.row_step;
                    }
                }
            });
    }

    const wide_operands<Algebra>& op_;
    std::size_t ahead_;
    std::size_t first_row_;
    std::size_t fresh_rows_;
    std::size_t first_col_ = 0;
    std::size_t listed_ = 0;
    listed_tile tiles_[max_listed];

    Stored copies_[max_listed][copy_size];
    row_state states_[max_leaf_side];
};

/// What a walk calls for each tile.
template <class Band>
struct wide_tile_product {
    Band* band;

    template <class Tile>
    QUADSPARSE_INLINE void operator()(const Tile& tile) const {
        band->take(tile);
    }
};

/// With `overwrite`, it writes every row of the bands. With flow::mirrored, it walks the mirrored runs once
/// more.
template <architecture Arch, flow Flow, class Algebra, number Value>
QUADSPARSE_FLATTEN void multiply_wide(const wide_operands<Algebra>& op, const qcsr_storage<Value>& Q,
                                      std::size_t first, std::size_t last) {
    if constexpr (Flow == flow::mirrored) {
        multiply_wide<Arch, flow::forward>(op, Q, first, last);
    }
    using band_type = wide_band<Arch, Flow, Algebra, Value>;
    for (std::size_t b = first; b < last; ++b) {
        const band& own = Q.bands[b];
        if constexpr (Flow == flow::forward) {
            if (const unpacked_band layout(Q, own, op.width * sizeof *op.x);
                layout.pays && op.unpacking_room != nullptr) {
                multiply_unpacked<Arch>(op, Q, own, layout);
                continue;
            }
        }

        // Only a band with no leaves can be taller than a leaf.
        for (std::size_t top = own.first_row; top < own.last_row; top += max_leaf_side) {
            band_type product(op,
                              {top, own.last_row - top < max_leaf_side ? own.last_row : top + max_leaf_side},
                              lookahead_for(op, Q.size.cols));
            Q.for_each_run(own, [&](const leaf& l, const run& r) {
                if (l.first_col < op.outputs.last && l.first_col + l.cols > op.outputs.first &&
                    (Flow != flow::mirrored || r.mirrored)) {
                    product.start_leaf(l.first_col);
                    if constexpr (Flow == flow::mirrored) {
                        walk_mirrored_run(Q, r, wide_tile_product<band_type>{&product});
                    } else {
                        walk_run(Q, r, wide_tile_product<band_type>{&product}, codings{});
                    }
                }
            });
            product.finish();
        }
    }
}

} // namespace quadsparse::detail
