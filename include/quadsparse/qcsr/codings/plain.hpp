#pragma once

#include <quadsparse/qcsr/codings/coding.hpp>

namespace quadsparse::detail {

/// Pads with zeros that nothing reads, so that no step of a lane tile straddles two cache lines.
template <number Value>
QUADSPARSE_NOINLINE void align_to_step(buffer<Value>& stream) {
    stream.resize(divide_up(stream.size(), tile_height) * tile_height, Value{});
}

/// Every value as it is.
struct plain_coding {
    static constexpr const char* name = "plain";
    static constexpr bool only_if_large = false;

    template <number Value>
    static constexpr bool suits(run_shape /*shape*/) {
        return true;
    }

    template <number Value>
    static std::size_t write(const run_values<Value>& values, buffer<Value>& stream) {
        if (values.shape.lanes) {
            align_to_step(stream);
        }
        return values.append_to(stream);
    }

    template <number Value>
    QUADSPARSE_INLINE static listed_values<Value> source(const Value* first, std::size_t /*entries*/) {
        return {first};
    }
};

} // namespace quadsparse::detail
