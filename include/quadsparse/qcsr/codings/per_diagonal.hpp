#pragma once

#include <quadsparse/qcsr/codings/coding.hpp>

namespace quadsparse::detail {

template <number Value>
struct diagonal_values {
    const Value* values;

    QUADSPARSE_INLINE Value at(std::size_t k) const { return values[k / tile_height]; }
    template <class Pack>
    QUADSPARSE_INLINE Pack load(std::size_t k) const {
        return Pack::broadcast(widened<typename Pack::value_type>(at(k)));
    }
    QUADSPARSE_INLINE diagonal_values after(std::size_t k) const { return {values + k / tile_height}; }
};

/// One value for each diagonal of each tile.
struct per_diagonal_coding {
    static constexpr const char* name = "per diagonal";
    static constexpr bool only_if_large = false;

    template <number Value>
    static constexpr bool suits(run_shape shape) {
        return one_of<Value, float, double> && shape.uniform_steps;
    }

    template <number Value>
    static std::size_t write(const run_values<Value>& values, buffer<Value>& stream) {
        return values.append_to(stream, tile_height);
    }

    template <number Value>
    QUADSPARSE_INLINE static diagonal_values<Value> source(const Value* first, std::size_t /*entries*/) {
        return {first};
    }
};

} // namespace quadsparse::detail
