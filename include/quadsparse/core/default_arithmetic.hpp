#pragma once

#include <cfenv>

#if defined(_WIN32) && (defined(__SSE2__) || defined(_M_X64))
#include <xmmintrin.h>
#define QUADSPARSE_SETS_SSE_CONTROL
#endif

namespace quadsparse::detail {

/// While it lives, this thread rounds to nearest and keeps subnormal numbers, whatever the program has set.
/// For code that stores, converts or compares values. Sums and products follow the program's setting.
class default_arithmetic {
public:
    default_arithmetic(const default_arithmetic&) = delete;
    default_arithmetic& operator=(const default_arithmetic&) = delete;

#if defined(QUADSPARSE_SETS_SSE_CONTROL)
    // MinGW's std::fesetenv neither clears nor restores the flags that flush subnormal numbers.
    default_arithmetic() { _mm_setcsr(_MM_MASK_MASK); }
    ~default_arithmetic() { _mm_setcsr(before_); }

private:
    unsigned before_ = _mm_getcsr();
#else
    default_arithmetic() {
        std::fegetenv(&before_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~default_arithmetic() { std::fesetenv(&before_); }

private:
    std::fenv_t before_{};
#endif
};

} // namespace quadsparse::detail
