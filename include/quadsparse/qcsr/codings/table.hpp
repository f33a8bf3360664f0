#pragma once

#include <quadsparse/qcsr/codings/coding.hpp>

#include <algorithm>
#include <array>
#include <bit>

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

    [[nodiscard]] array_ref<double> values() const { return {values_.data(), size_}; }

private:
    static constexpr int slot_bits = 11;
    std::array<std::uint16_t, std::size_t{1} << slot_bits> slots_{};
    std::array<double, capacity> values_{};
    std::size_t size_ = 0;
};

struct table_values {
    const double* table;
    const unsigned char* codes;

    QUADSPARSE_INLINE double at(std::size_t k) const { return table[codes[k]]; }
    template <class Pack>
    QUADSPARSE_INLINE Pack load(std::size_t k) const {
        return Pack::gather(table, codes + k);
    }
    QUADSPARSE_INLINE table_values after(std::size_t k) const { return {table, codes + k}; }
};

/// One byte for each entry, and then the table that they pick from.
struct table_coding {
    static constexpr const char* name = "table";
    static constexpr bool only_if_large = true;

    template <number Value>
    static constexpr bool suits(run_shape shape) {
        return std::same_as<Value, double> && shape.lanes && !shape.plain;
    }

    /// Refuses values that are too many, or too seldom repeated to halve the bytes.
    QUADSPARSE_NOINLINE static std::size_t write(const run_values<double>& values, buffer<double>& stream) {
        const std::size_t first = stream.size();
        auto* const codes = run_values<double>::extend_as<unsigned char>(stream, values.size());
        const std::size_t max_values = std::min<>(value_table::capacity, values.size() / 4);
        value_table table;
        for (std::size_t k = 0; k < values.size(); ++k) {
            const std::size_t code = table.code_of(values[k]);
            if (code >= max_values) {
                stream.resize(first);
                return inexact;
            }
            codes[k] = static_cast<unsigned char>(code);
        }
        stream.append(table.values());
        return first;
    }

    QUADSPARSE_INLINE static table_values source(const double* first, std::size_t entries) {
        return {first + divide_up(entries, sizeof(double)), reinterpret_cast<const unsigned char*>(first)};
    }
};

} // namespace quadsparse::detail
