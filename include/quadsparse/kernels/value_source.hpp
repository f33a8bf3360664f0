#pragma once

// Where a kernel finds a tile's values. A source is a cursor over entries:
//
//   at(k)           the value of entry k
//   load<Pack>(k)   the values of entries k, k + 1, ...
//   after(k)        the same source, k entries on

#include <quadsparse/core/arithmetic.hpp>

#include <cstddef>

namespace quadsparse::detail {

template <class Source>
concept value_source = requires(const Source source, std::size_t k) {
    source.at(k);
    source.after(k);
};

/// One value for each entry.
template <number Stored>
struct listed_values {
    const Stored* values;

    QUADSPARSE_INLINE Stored at(std::size_t k) const { return values[k]; }
    template <class Pack>
    QUADSPARSE_INLINE Pack load(std::size_t k) const {
        return Pack::load(values + k);
    }
    QUADSPARSE_INLINE const Stored* listed() const { return values; }
    QUADSPARSE_INLINE listed_values after(std::size_t k) const { return {values + k}; }
};

/// The same value for every entry.
template <number Value>
struct constant_values {
    Value value;

    QUADSPARSE_INLINE Value at(std::size_t /*k*/) const { return value; }
    template <class Pack>
    QUADSPARSE_INLINE Pack load(std::size_t /*k*/) const {
        return Pack::broadcast(widened<typename Pack::value_type>(value));
    }
    QUADSPARSE_INLINE constant_values after(std::size_t /*k*/) const { return *this; }
};

} // namespace quadsparse::detail
