#pragma once

#include <quadsparse/convert/to_coo.hpp>
#include <quadsparse/convert/to_minimal_quadtree.hpp>
#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/precompiled/keep.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> conversion_unit::precompiled() {
    return &Job::run;
}

template <number Value, integer Index>
void keep_conversions() {
    using types = listed_types<Value, Index>;
    keep<decoding_job<Value>, threaded_sorting_job<typename types::coo>>();
    types::template keep_for_views<qcsr_job>();
    types::template keep_for_views<self_transpose_job>();
    types::template keep_for_views<sorted_copy_job>();
    types::template keep_for_views<to_coo_job>();
    types::template keep_for_formats<minimal_quadtree_job>();
    types::template keep_for_formats<sorting_job>();
}

} // namespace quadsparse::detail
