#pragma once

#include <quadsparse/dispatch/installed.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>
#include <quadsparse/product/ranges.hpp>
#include <quadsparse/product/wide_bands.hpp>

namespace quadsparse::detail {

template <class Arch, flow Flow, class Operands, class Matrix>
inline constexpr kernel<Operands, Matrix>*& installed_kernel =
    installed<kernel<Operands, Matrix>, Arch, std::integral_constant<flow, Flow>>;

/// Whether quadsparse_add_precompiled() has compiled the ordinary products of this format, for vectors of
/// `Value`.
template <class Matrix, class Value>
inline constexpr bool precompiled_format = false;
template <number Value>
inline constexpr bool precompiled_format<qcsr_storage<Value>, Value> = precompiled_value<Value>;
template <number Value, integer Index>
inline constexpr bool precompiled_format<coo_matrix<Value, Index>, Value> =
    precompiled_value<Value> && precompiled_index<Index>;
template <number Value, integer Index, integer Offset>
inline constexpr bool precompiled_format<csr_view<Value, Index, Offset>, Value> =
    precompiled_value<Value> && precompiled_indices<Index, Offset>;

template <architecture Arch, flow Flow, class Operands, class Matrix>
QUADSPARSE_INLINE kernel<Operands, Matrix>* compiled_kernel() {
    if constexpr (Operands::count == vectors::one) {
        return multiply_range<Arch, Flow, Operands>;
    } else {
        return multiply_wide<Arch, Flow, decltype(Operands::algebra)>;
    }
}

template <architecture Arch, flow Flow, class Operands, class Matrix>
kernel<Operands, Matrix>* kernel_for() {
    using Value = typename Operands::value_type;
    static_assert(is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
        kernel<Operands, Matrix>* const picked = installed_kernel<Arch, Flow, Operands, Matrix>;
        return picked != nullptr ? picked : kernel_for<default_arch, Flow, Operands, Matrix>();
    } else if constexpr (std::same_as<Arch, default_arch> && precompiled_format<Matrix, Value> &&
                         one_of<decltype(Operands::algebra), plus_times<Value>,
                                plus_times<Value, Flow == flow::transposed ? entry_use::conjugated
                                                                           : entry_use::as_stored>>) {
        install_precompiled_kernels<Arch, Value>();
        return installed_kernel<Arch, Flow, Operands, Matrix>;
    } else {
        return compiled_kernel<Arch, Flow, Operands, Matrix>();
    }
}

} // namespace quadsparse::detail
