#pragma once

// Kernels are assembled from small functions and must be as fast at -O2 as at -O3.
#if defined(__GNUC__)
#define QUADSPARSE_INLINE [[gnu::always_inline]] inline
#define QUADSPARSE_INLINE_LAMBDA __attribute__((always_inline))
#define QUADSPARSE_NOINLINE [[gnu::noinline]]
#define QUADSPARSE_FLATTEN [[gnu::flatten]]
// Before a short loop with a constant count, so that small arrays stay in registers.
#define QUADSPARSE_UNROLL _Pragma("GCC unroll 16")
// Before a short loop that the compiler vectorises only while it is still a loop.
#define QUADSPARSE_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define QUADSPARSE_INLINE inline
#define QUADSPARSE_INLINE_LAMBDA
#define QUADSPARSE_NOINLINE
#define QUADSPARSE_FLATTEN
#define QUADSPARSE_UNROLL
#define QUADSPARSE_KEEP_LOOP
#endif

// A large part of a kernel, which is inlined by the QUADSPARSE_FLATTEN function that it ends up in. g++ would
// optimise a QUADSPARSE_INLINE one again in each caller on the way. clang flattens only one level.
#if defined(__clang__)
#define QUADSPARSE_KERNEL_PART [[gnu::always_inline]] inline
#else
#define QUADSPARSE_KERNEL_PART inline
#endif

// After a function's declaration. Where the compiler can, it prints the reason with the error.
#if defined(__cpp_deleted_function) && defined(__clang__)
#define QUADSPARSE_DELETED(reason)                                                                           \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc++26-extensions\"") =            \
        delete (reason)_Pragma("clang diagnostic pop")
#else
#define QUADSPARSE_DELETED(reason) = delete
#endif
