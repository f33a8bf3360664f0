#pragma once

// A heavy template is a job: a struct with one static function, `run`. Callers reach it through
// function_of(), and so need not compile it where quadsparse_add_precompiled() has.

#include <quadsparse/core/concepts.hpp>

namespace quadsparse::detail {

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

/// Whether the precompiled jobs are there for this type. Formats and architectures specialise it.
template <class T>
inline constexpr bool is_listed = precompiled_value<T>;

template <class... Types>
concept precompiled_for = (is_listed<Types> && ...);

template <class Value, class Index, class Offset = Index>
concept precompiled_arrays =
    precompiled_value<Value> && precompiled_index<Index> && one_of<Offset, Index, std::int64_t>;

template <class Job>
using run_of = decltype(&Job::run);

// Each unit is one header in precompiled/, which defines `precompiled` and lists the unit's jobs. The units
// are separate types so that no source compiles the jobs of another.
struct product_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct conversion_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct algebra_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct file_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct factor_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct iteration_unit {
    template <class Job>
    static run_of<Job> precompiled();
};
struct spectral_unit {
    template <class Job>
    static run_of<Job> precompiled();
};

/// The base of a job. With `IsListed`, the unit's header must list it, or else the link fails.
template <class Unit, bool IsListed>
struct job {
    using unit = Unit;
    static constexpr bool is_precompiled = IsListed;
};

template <class Job>
run_of<Job> function_of() {
    if constexpr (Job::is_precompiled) {
        return Job::unit::template precompiled<Job>();
    } else {
        return &Job::run;
    }
}

} // namespace quadsparse::detail
