#pragma once

#include <quadsparse/algorithms/algebra/combine.hpp>
#include <quadsparse/algorithms/algebra/entry_products.hpp>
#include <quadsparse/algorithms/algebra/masked_product.hpp>
#include <quadsparse/algorithms/algebra/norms.hpp>
#include <quadsparse/algorithms/algebra/product_into_pattern.hpp>
#include <quadsparse/algorithms/algebra/triangular_solve.hpp>
#include <quadsparse/precompiled/keep.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> algebra_unit::precompiled() {
    return &Job::run;
}

/// Those with a third matrix: a result's pattern, or a mask.
template <csr_like Third>
void keep_algebra_beside() {
    using types = listed_types<value_of<Third>, index_of<Third>>;
    types::template keep_for_pairs<sums_into<Third>::template values_job>();
    types::template keep_for_pairs<products_into<Third>::template values_job>();
    types::template keep_for_pairs<products_under<Third>::template masked_job>();
}

template <number Value, integer Index>
void keep_algebra() {
    using types = listed_types<Value, Index>;
    types::template keep_for_pairs<element_product_job>();
    types::template keep_for_pairs<kronecker_job>();
    types::template keep_for_pairs<sparse_product_job>();
    types::template keep_for_pairs<sum_job>();
    types::template keep_for_pairs<sum_in_place_job>();
    keep<scaling_job<Value>>();
    keep_algebra_beside<typename types::narrow>();
    keep_algebra_beside<typename types::wide>();
    types::template keep_for_formats<norms_job>();
    if constexpr (!integer<Value>) {
        types::template keep_for_formats<triangular_solve_job>();
    }
}

} // namespace quadsparse::detail
