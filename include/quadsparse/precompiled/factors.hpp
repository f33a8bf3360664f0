#pragma once

#include <quadsparse/algorithms/structure/orderings.hpp>
#include <quadsparse/precompiled/keep.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>
#include <quadsparse/solvers/schur_complement.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> factor_unit::precompiled() {
    return &Job::run;
}

template <class... Engines>
void keep_factor_engines() {
    keep<new_factor_job<Engines>..., copy_factor_job<Engines>...>();
}

template <number Value, integer Index>
void keep_factors() {
    listed_types<Value, Index>::template keep_for_views<ordering_job>();
    if constexpr (field<Value>) {
        keep_factor_engines<cholesky_engine<Value>, ldl_engine<Value>, lu_engine<Value>>();
        keep<accurate_copy_job<ldl_engine<Value>>, accurate_copy_job<lu_engine<Value>>,
             factor_matrix_job<Value>, half_solve_job<Value>, schur_job<default_arch, Value>>();
        keep<factor_kernels_job<default_arch, Value, false>, factor_kernels_job<default_arch, Value, true>,
             factor_solve_job<Value>, finiteness_job<Value>, selected_inverse_job<Value>>();
    }
}

} // namespace quadsparse::detail
