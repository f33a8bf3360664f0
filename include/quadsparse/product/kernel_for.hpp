#pragma once

#include <quadsparse/dispatch/installed.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/product/ranges.hpp>
#include <quadsparse/product/wide_ranges.hpp>

namespace quadsparse::detail {

template <flow Flow, class Operands, class Matrix>
inline constexpr kernel<Operands, Matrix>*& installed_kernel =
    installed<kernel<Operands, Matrix>, std::integral_constant<flow, Flow>>;

template <number Value>
inline constexpr bool is_listed<qcsr_storage<Value>> = precompiled_value<Value>;

/// Only ordinary arithmetic in the matrix's own type is precompiled.
template <flow Flow, class Algebra, class Value>
concept ordinary_product =
    std::same_as<Algebra, plus_times<Value>> ||
    (Flow == flow::transposed && std::same_as<Algebra, plus_times<Value, entry_use::conjugated>>);

template <architecture Arch, flow Flow, class Operands, class Matrix>
QUADSPARSE_INLINE kernel<Operands, Matrix>* compiled_kernel() {
    if constexpr (Operands::count == vectors::one) {
        return multiply_range<Arch, Flow, Operands>;
    } else {
        return multiply_wide<Arch, Flow, decltype(Operands::algebra)>;
    }
}

template <architecture Arch, flow Flow, class Operands, class Matrix>
struct kernel_job
    : job<product_unit, precompiled_for<Arch, Matrix> && ordinary_product<Flow, decltype(Operands::algebra),
                                                                          typename Matrix::value_type>> {
    static kernel<Operands, Matrix>* run() { return compiled_kernel<Arch, Flow, Operands, Matrix>(); }
};

template <architecture Arch, flow Flow, class Operands, class Matrix>
kernel<Operands, Matrix>* kernel_for() {
    static_assert(is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
        if (kernel<Operands, Matrix>* const picked = installed_kernel<Flow, Operands, Matrix>) {
            return picked;
        }
    }
    return function_of<kernel_job<baseline_of<Arch>, Flow, Operands, Matrix>>()();
}

} // namespace quadsparse::detail
