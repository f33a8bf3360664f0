// Prints a product, and which optional dependencies the target has brought.

#include <quadsparse/algorithms/multiply.hpp>

#include <array>
#include <cstdio>

#if defined(QUADSPARSE_WITH_ZLIB)
#include <zlib.h>
#endif

#if defined(PACKAGE_MINOR)
static_assert(QUADSPARSE_VERSION / 100 % 100 == PACKAGE_MINOR);
#endif

int main() {
    const quadsparse::csr_matrix<double> A(1, 1, {0, 1}, {0}, {2});
    std::array<double, 1> y{};
#if defined(QUADSPARSE_DISPATCH)
    quadsparse::multiply(quadsparse::parallel<quadsparse::runtime_arch>(2), A, std::array{3.0}, y);
#else
    quadsparse::multiply(quadsparse::parallel(2), A, std::array{3.0}, y);
#endif
    std::printf("y=%g threads=%d", y[0], quadsparse::parallel(2).threads());
#if defined(QUADSPARSE_WITH_ZLIB)
    std::printf(" zlib=%c", *zlibVersion());
#endif
}
