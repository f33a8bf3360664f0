#pragma once

#include <quadsparse/precompiled/keep.hpp>
#include <quadsparse/solvers/gauss_seidel.hpp>
#include <quadsparse/solvers/incomplete_cholesky.hpp>
#include <quadsparse/solvers/jacobi.hpp>
#include <quadsparse/solvers/solve.hpp>
#include <quadsparse/solvers/solver.hpp>
#include <quadsparse/solvers/triangular_plan.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> iteration_unit::precompiled() {
    return &Job::run;
}

template <class... Engines>
void keep_preconditioners() {
    keep<set_up_job<Engines>..., apply_job<Engines, default_arch>...>();
}

template <field Value, template <class, class> class... Methods>
void keep_methods() {
    keep<krylov_job<Methods, default_arch, Value>...>();
}

template <any_matrix Matrix>
using own_passes_job = entry_passes_job<Matrix, value_of<Matrix>>;

template <number Value, integer Index>
void keep_iterations() {
    if constexpr (field<Value>) {
        keep<chooser_job<default_arch, Value>, packer_job<default_arch, Value>, krylov_columns_job<Value>>();
        keep_methods<Value, bicgstab_method, conjugate_gradients_method, gmres_method, minres_method>();
        keep_preconditioners<gauss_seidel_engine<Value>, incomplete_cholesky_engine<Value>,
                             incomplete_lu_engine<Value>, jacobi_engine<Value>, multigrid_engine<Value>,
                             triangular_engine<Value>>();
        listed_types<Value, Index>::template keep_for_formats<own_passes_job>();
    }
}

} // namespace quadsparse::detail
