// CI compiles this for AVX-512 in both assembler syntaxes, and compares the two objects.

#include <quadsparse/simd/lines.hpp>

std::uint16_t loaded(const std::uint16_t& mask) {
    return quadsparse::detail::load_mask(mask);
}
