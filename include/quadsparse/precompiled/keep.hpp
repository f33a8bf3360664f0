#pragma once

// Each other header here lists the jobs of one unit, in a function keep_NAME<Value, Index>(). A source that
// quadsparse_add_precompiled() generates instantiates that function. Nothing calls it.

#include <quadsparse/convert/entries.hpp>

namespace quadsparse::detail {

/// To take a function's address makes the compiler keep it, for other files to link.
template <class Job>
void keep_job() {
    [[maybe_unused]] auto* const volatile address = &Job::unit::template precompiled<Job>;
}

template <class... Jobs>
void keep() {
    (keep_job<Jobs>(), ...);
}

template <number Value, integer Index>
struct listed_types {
    using narrow = csr_view<Value, Index, Index>;
    using wide = csr_view<Value, Index, std::int64_t>;
    using narrow_owner = csr_matrix<Value, Index, Index>;
    using wide_owner = csr_matrix<Value, Index, std::int64_t>;
    using coo = coo_matrix<Value, Index>;
    using qcsr = qcsr_matrix<Value, Index>;

    template <template <class> class Job>
    static void keep_for_views() {
        keep<Job<narrow>, Job<wide>>();
    }

    template <template <class, class> class Job>
    static void keep_for_pairs() {
        keep<Job<narrow, narrow>, Job<narrow, wide>, Job<wide, narrow>, Job<wide, wide>>();
    }

    /// For each format and its transpose.
    template <template <class> class Job>
    static void keep_for_formats() {
        keep_both_ways<Job, narrow, wide, narrow_owner, wide_owner, coo, qcsr>();
    }

private:
    template <template <class> class Job, matrix... Formats>
    static void keep_both_ways() {
        keep<Job<Formats>..., Job<transposed_view<Formats, false>>...>();
    }
};

} // namespace quadsparse::detail
