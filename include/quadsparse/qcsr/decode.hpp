#pragma once

// The one decoder, for whatever only reads QCSR. Positions and values are decoded apart, so it takes one
// walker for each shape and one loop for each coding, and not one for each pair.

#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/core/interval.hpp>
#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/qcsr/walk.hpp>

namespace quadsparse::detail {

struct local_place {
    local_index row;
    local_index col;
};

/// Writes the place of each entry of a tile at that entry's number.
struct place_writer {
    local_place* places;

    template <class Tile>
    void operator()(const Tile& tile) const {
        for (std::size_t k = 0; k < tile.length; ++k) {
            if constexpr (requires { Tile::height; }) {
                for (std::size_t i = 0; i < Tile::height; ++i) {
                    places[tile.value(i, k)] = {static_cast<local_index>(tile.row(i)),
                                                static_cast<local_index>(column_of(tile, i, k))};
                }
            } else {
                places[tile.values.at(k)] = {tile.rows[k], tile.cols[k]};
            }
        }
    }
};

template <class Coding, number Value>
void decode_values([[maybe_unused]] const Value* coded, [[maybe_unused]] buffer<Value>& values) {
    if constexpr (is_used<Coding, Value>) {
        const auto source = Coding::source(coded, values.size());
        for (std::size_t k = 0, count = values.size(); k < count; ++k) {
            values[k] = widened<Value>(source.at(k));
        }
    }
}

template <number Value>
struct decoded_run {
    /// The corner of its leaf.
    std::size_t first_row = 0;
    std::size_t first_col = 0;
    bool mirrored = false;
    buffer<local_place> places;
    buffer<Value> values;
};

template <number Value>
using run_reader = function_ref<void(const decoded_run<Value>&)>;

/// Calls read(run) for each run of these bands whose leaf reaches into `cols`.
template <number Value>
void decode_bands(const qcsr_storage<Value>& Q, interval bands, interval cols, run_reader<Value> read) {
    static constexpr auto value_decoders = []<class... Codings>(type_list<Codings...>) {
        return std::array{&decode_values<Codings, Value>...};
    }(codings{});
    decoded_run<Value> decoded;
    for (std::size_t b = bands.first; b < bands.last; ++b) {
        Q.for_each_run(Q.bands[b], [&](const leaf& l, const run& r) {
            if (l.first_col >= cols.last || l.first_col + l.cols <= cols.first) {
                return;
            }
            decoded.first_row = Q.bands[b].first_row;
            decoded.first_col = l.first_col;
            decoded.mirrored = r.mirrored;
            decoded.places.resize(r.entries);
            decoded.values.resize(r.entries);
            walk_places(Q, r, place_writer{decoded.places.data()});
            value_decoders[r.coding](&Q.values[r.first_value], decoded.values);
            read(decoded);
        });
    }
}

template <number Value>
struct decoding_job : job<conversion_unit, precompiled_for<Value>> {
    static void run(const qcsr_storage<Value>& Q, interval bands, interval cols, run_reader<Value> read) {
        decode_bands(Q, bands, cols, read);
    }
};

/// Calls visit(row, column, value) for the entries of those runs, mirror images included, in no useful order.
template <number Value, callable<std::size_t, std::size_t, Value> Visit>
void for_each_entry(const qcsr_storage<Value>& Q, interval bands, interval cols, const Visit& visit) {
    function_of<decoding_job<Value>>()(Q, bands, cols, [&](const decoded_run<Value>& r) {
        for (std::size_t k = 0, count = r.values.size(); k < count; ++k) {
            const std::size_t row = r.first_row + r.places[k].row;
            const std::size_t col = r.first_col + r.places[k].col;
            visit(row, col, r.values[k]);
            if (r.mirrored) {
                visit(col, row, r.values[k]);
            }
        }
    });
}

} // namespace quadsparse::detail
