#pragma once

#include <quadsparse/leaves/runs.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

namespace quadsparse::detail {

/// Gives up to 256 distinct values a byte each, comparing bits.
class value_table {
public:
    static constexpr std::size_t capacity = 256;

    /// The value's code, or `capacity` if it is new and the table is full.
    std::size_t code_of(double value) {
        std::size_t slot = fibonacci_hash(std::bit_cast<std::uint64_t>(value), slot_bits);
        for (; slots_[slot] != 0; slot = (slot + 1) % slots_.size()) {
            if (same_bits(values_[slots_[slot] - 1U], value)) {
                return slots_[slot] - 1U;
            }
        }
        if (size_ == capacity) {
            return capacity;
        }
        values_[size_++] = value;
        slots_[slot] = static_cast<std::uint16_t>(size_);
        return size_ - 1;
    }

    [[nodiscard]] std::span<const double> values() const { return {values_.data(), size_}; }

private:
    static constexpr int slot_bits = 11;
    std::array<std::uint16_t, std::size_t{1} << slot_bits> slots_{};
    std::array<double, capacity> values_{};
    std::size_t size_ = 0;
};

/// Subnormal floats are left out: a processor set to flush them would change the value.
inline bool fits_float(double value) {
    const double size = std::abs(value);
    return is_zero(value) || (size >= 0x1p-126 && size <= 0x1.fffffep127 &&
                              static_cast<double>(static_cast<float>(value)) == value);
}

/// Which codings a run may use.
struct allowed_codings {
    bool constant = false;
    bool per_diagonal = false;
    bool narrow = false;
    bool table = false;
};

/// Appends the values of one run to the streams, in the smallest coding allowed.
template <number Value>
class value_coder {
public:
    value_coder(const Value* source, std::span<const source_index> order, run_streams<Value>& streams)
        : source_(source), order_(order), streams_(streams) {}

    /// Sets the coding and the first value of `r`. The caller allows per_diagonal only where it holds.
    void write(allowed_codings allowed, run& r) const {
        r.first_value = streams_.values.size();
        if constexpr (constant_codable<Value>) {
            if (allowed.constant && takes(r.layout, value_coding::constant) &&
                all([first = source_[order_[0]]](Value v) { return same_bits(v, first); })) {
                r.coding = value_coding::constant;
                return streams_.values.push_back(source_[order_[0]]);
            }
        }
        if (allowed.per_diagonal) {
            r.coding = value_coding::per_diagonal;
            return copy_every(tile_height, streams_.values);
        }
        if constexpr (byte_saving_codable<Value>) {
            if (allowed.table && takes(r.layout, value_coding::table) && write_table()) {
                r.coding = value_coding::table;
                return;
            }
            if (allowed.narrow && takes(r.layout, value_coding::narrow) &&
                all([](double v) { return fits_float(v); })) {
                r.coding = value_coding::narrow;
                r.first_value = streams_.narrow_values.size();
                return copy_every(1, streams_.narrow_values);
            }
        }
        if (r.layout == run_layout::slices || r.layout == run_layout::diagonals) {
            align_to_step(streams_.values);
        }
        r.coding = value_coding::plain;
        r.first_value = streams_.values.size();
        copy_every(1, streams_.values);
    }

    /// Pads with zeros that nothing reads, so that no step of a lane tile straddles two cache lines.
    static void align_to_step(buffer<Value>& values) {
        values.resize(divide_up(values.size(), tile_height) * tile_height, Value{});
    }

private:
    template <std::predicate<Value> Test>
    [[nodiscard]] bool all(const Test& test) const {
        std::size_t k = 0;
        while (k < order_.size() && test(source_[order_[k]])) {
            ++k;
        }
        return k == order_.size();
    }

    template <number Stored>
    void copy_every(std::size_t step, buffer<Stored>& stream) const {
        Stored* stored = stream.extend(order_.size() / step);
        for (std::size_t k = 0; k < order_.size(); k += step) {
            *stored++ = static_cast<Stored>(source_[order_[k]]);
        }
    }

    /// Leaves the streams as they were if the values are too many, or too seldom repeated to halve the bytes.
    [[nodiscard]] bool write_table() const {
        const std::size_t first_word = streams_.words.size();
        local_index* const words = streams_.words.extend(divide_up(order_.size(), 2));
        streams_.words.back() = 0;
        auto* const codes = reinterpret_cast<unsigned char*>(words);
        const std::size_t max_values = std::min(value_table::capacity, order_.size() / 4);
        value_table table;
        for (std::size_t k = 0; k < order_.size(); ++k) {
            const std::size_t code = table.code_of(source_[order_[k]]);
            if (code >= max_values) {
                streams_.words.resize(first_word);
                return false;
            }
            codes[k] = static_cast<unsigned char>(code);
        }
        streams_.values.append(table.values());
        return true;
    }

    const Value* source_;
    std::span<const source_index> order_;
    run_streams<Value>& streams_;
};

} // namespace quadsparse::detail
