#pragma once

#include <quadsparse/precompiled/keep.hpp>
#include <quadsparse/product/multiply_dense.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> product_unit::precompiled() {
    return &Job::run;
}

template <flow Flow, class Algebra, class Arrays>
void keep_kernels() {
    keep<kernel_job<default_arch, Flow, operands<Algebra, vectors::one>, Arrays>>();
    if constexpr (matrix<Arrays>) {
        keep<kernel_job<default_arch, Flow, operands<Algebra, vectors::many>, Arrays>>();
    }
}

template <flow Flow, class Algebra, matrix Matrix, class Arrays>
void keep_product() {
    using Value = value_of<Matrix>;
    keep<product_job<default_arch, Flow, Algebra, Matrix, std::span<const Value>, std::span<Value>>,
         product_job<default_arch, Flow, Algebra, Matrix, dense_view<const Value>, dense_view<Value>>>();
    keep_kernels<Flow, Algebra, Arrays>();
}

/// `Arrays` is what the format's kernels read.
template <matrix Matrix, class Arrays = Matrix>
void keep_products_of() {
    using Value = value_of<Matrix>;
    keep_product<flow::forward, plus_times<Value>, Matrix, Arrays>();
    keep_product<flow::transposed, plus_times<Value>, Matrix, Arrays>();
    if constexpr (complex_number<Value>) {
        keep_product<flow::transposed, plus_times<Value, entry_use::conjugated>, Matrix, Arrays>();
    }
}

template <number Value, integer Index>
void keep_products() {
    using types = listed_types<Value, Index>;
    keep_products_of<typename types::narrow>();
    keep_products_of<typename types::wide>();
    keep_products_of<typename types::coo>();
    keep_products_of<typename types::qcsr, qcsr_storage<Value>>();
    if constexpr (mirrorable<Value>) {
        keep_kernels<flow::mirrored, plus_times<Value>, qcsr_storage<Value>>();
    }
}

} // namespace quadsparse::detail
