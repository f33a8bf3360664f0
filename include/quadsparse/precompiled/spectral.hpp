#pragma once

#include <quadsparse/precompiled/keep.hpp>
#include <quadsparse/spectral/eigenpairs.hpp>
#include <quadsparse/spectral/least_squares.hpp>
#include <quadsparse/spectral/singular_triplets.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> spectral_unit::precompiled() {
    return &Job::run;
}

template <number Value, integer Index>
void keep_spectral() {
    if constexpr (field<Value>) {
        keep<eigen_job<default_arch, Value, true>, eigen_job<default_arch, Value, false>,
             singular_job<default_arch, Value>>();
        keep<least_squares_job<default_arch, Value, true>, least_squares_job<default_arch, Value, false>>();
    }
}

} // namespace quadsparse::detail
