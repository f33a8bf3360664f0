#pragma once

#include <quadsparse/qcsr/codings/coding.hpp>

namespace quadsparse::detail {

/// One value for the whole run.
struct constant_coding {
    static constexpr const char* name = "constant";
    static constexpr bool only_if_large = false;

    template <number Value>
    static constexpr bool suits(run_shape shape) {
        return bitwise_comparable<Value> && !shape.plain;
    }

    template <number Value>
    static std::size_t write(const run_values<Value>& values, buffer<Value>& stream) {
        const bool exact = values.all([first = values[0]](Value value) { return same_bits(value, first); });
        return exact ? values.append_to(stream, values.size()) : inexact;
    }

    template <number Value>
    QUADSPARSE_INLINE static constant_values<Value> source(const Value* first, std::size_t /*entries*/) {
        return {*first};
    }
};

} // namespace quadsparse::detail
