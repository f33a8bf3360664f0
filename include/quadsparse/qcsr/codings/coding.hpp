#pragma once

// A coding stores the values of one run exactly. It is a struct with:
//
//   name                        for statistics
//   only_if_large               whether it pays only where the values outgrow the caches
//   suits<Value>(shape)         each pair is a kernel that a user's build compiles, so only those that pay do
//   write(values, stream)       appends them and returns where they start, or changes nothing and returns
//   `inexact` source(first, entries)      the value_source that reads them

#include <quadsparse/qcsr/encodings/draft.hpp>
#include <quadsparse/qcsr/run_shape.hpp>

namespace quadsparse::detail {

inline constexpr std::size_t inexact = SIZE_MAX;

/// The values of a run that is still to be coded, in its order.
template <number Value>
struct run_values {
    const Value* band_values;
    array_ref<source_index> sources;
    run_shape shape;

    [[nodiscard]] std::size_t size() const { return sources.size(); }
    [[nodiscard]] Value operator[](std::size_t k) const { return band_values[sources[k]]; }

    template <callable<Value> Test>
    [[nodiscard]] bool all(const Test& test) const {
        std::size_t k = 0;
        while (k < size() && test((*this)[k])) {
            ++k;
        }
        return k == size();
    }

    /// Appends every step-th value as a `Stored`, and returns where the first is.
    template <number Stored = Value>
    QUADSPARSE_NOINLINE std::size_t append_to(buffer<Value>& stream, std::size_t step = 1) const {
        const std::size_t first = stream.size();
        Stored* stored = extend_as<Stored>(stream, size() / step);
        for (std::size_t k = 0; k < size(); k += step) {
            *stored++ = static_cast<Stored>((*this)[k]);
        }
        return first;
    }

    /// Makes room in the stream for `count` > 0 elements of a type that may be smaller than its own.
    template <class Element>
    static Element* extend_as(buffer<Value>& stream, std::size_t count) {
        Value* const first = stream.extend(divide_up(count * sizeof(Element), sizeof(Value)));
        std::memset(static_cast<void*>(&stream.back()), 0, sizeof(Value));
        return reinterpret_cast<Element*>(first);
    }
};

} // namespace quadsparse::detail
