#pragma once

// Kernels are assembled from small functions and must be as fast at -O2 as at -O3.
#if defined(__GNUC__)
#define QUADSPARSE_INLINE [[gnu::always_inline]] inline
#define QUADSPARSE_INLINE_LAMBDA __attribute__((always_inline))
#define QUADSPARSE_NOINLINE [[gnu::noinline]]
#define QUADSPARSE_FLATTEN [[gnu::flatten]]
#define QUADSPARSE_PREFETCH(address) __builtin_prefetch(address)
// Before a short loop with a constant count, so that small arrays stay in registers.
#define QUADSPARSE_UNROLL _Pragma("GCC unroll 16")
#else
#define QUADSPARSE_INLINE inline
#define QUADSPARSE_INLINE_LAMBDA
#define QUADSPARSE_NOINLINE
#define QUADSPARSE_FLATTEN
#define QUADSPARSE_PREFETCH(address) static_cast<void>(address)
#define QUADSPARSE_UNROLL
#endif
