#pragma once

// For the files that quadsparse_add_precompiled() generates.

#include <quadsparse/qcsr/builder/build.hpp>
#include <quadsparse/qcsr/decode.hpp>

namespace quadsparse::detail {

template <number Value, integer Index, integer... Offsets>
void install_builders() {
    ((installed<qcsr_builder<Value, Index, offset_for<Index, Offsets>>> =
          build_qcsr<Value, Index, offset_for<Index, Offsets>>),
     ...);
}

/// A matrix that is not CSR reaches the builder with 64-bit offsets.
template <number Value, integer... Indices>
void install_qcsr() {
    (install_builders<Value, Indices, std::int64_t, Indices...>(), ...);
    installed<qcsr_decoder<Value>> = decode_bands<Value>;
}

} // namespace quadsparse::detail
