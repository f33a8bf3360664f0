#pragma once

// The heavy templates are reached through function pointers where CMake compiles them apart from their
// callers: once for each instruction set with quadsparse_add_dispatch(), and once for a project with
// quadsparse_add_precompiled(). The generated files fill the pointers.

#include <quadsparse/core/concepts.hpp>

namespace quadsparse::detail {

/// `Key` tells apart functions with one signature.
template <class Function, class... Key>
inline Function* installed = nullptr;

#if defined(QUADSPARSE_PRECOMPILED_VALUES)
template <class Value>
concept precompiled_value = one_of<Value, QUADSPARSE_PRECOMPILED_VALUES>;
template <class Index>
concept precompiled_index = one_of<Index, QUADSPARSE_PRECOMPILED_INDICES>;
#else
template <class Value>
concept precompiled_value = false;
template <class Index>
concept precompiled_index = false;
#endif

/// Each listed index type also serves as the offset type of those no wider.
template <class Index, class Offset>
concept precompiled_indices =
    precompiled_index<Index> && precompiled_index<Offset> && sizeof(Offset) >= sizeof(Index);

/// The offset type that is compiled in place of one too narrow for the index type.
template <integer Index, integer Offset>
using offset_for = std::conditional_t<(sizeof(Offset) < sizeof(Index)), Index, Offset>;

/// Defined in the generated files. Each call but the first does nothing.
template <number Value>
void install_precompiled_qcsr();
template <class Arch, number Value>
void install_precompiled_kernels();

/// Defined in the generated files, for each job whose `is_precompiled` may be true.
template <class Job>
decltype(&Job::run) precompiled_function();

/// Job::run, which this file then compiles only if no generated one has.
template <class Job>
decltype(&Job::run) function_of() {
    if constexpr (Job::is_precompiled) {
        return precompiled_function<Job>();
    } else {
        return &Job::run;
    }
}

/// A method or an engine that the generated files list says so with `precompiles`.
template <class Part, class Value>
concept precompiled_part = precompiled_value<Value> && Part::precompiles;

} // namespace quadsparse::detail
