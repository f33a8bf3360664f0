#pragma once

// For the files that quadsparse_add_dispatch() generates. Each has one instruction set's flags.
//
// The linker keeps one copy of an inline function, and could hand such a file's copy to the baseline. So
// every function that these files leave out of line has `Arch` in its name: they are optimised in every build
// type, and use nothing that allocates or throws.

#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/product/kernel_for.hpp>

namespace quadsparse::detail {

/// The offset type that is compiled in place of one too narrow for the index type.
template <integer Index, integer Offset>
using offset_for = std::conditional_t<(sizeof(Offset) < sizeof(Index)), Index, Offset>;

/// Compiles the ordinary products and a factorisation's kernels for `Arch`.
template <architecture Arch, number Value>
struct kernel_installer {
    /// Each index type also serves as the offset type of those no wider.
    template <integer... Indices>
    static void install() {
        install_format<qcsr_storage<Value>, vectors::one>();
        if constexpr (field<Value>) {
            installed_kernels<Value> = factor_kernels_job<Arch, Value, /*Pivots=*/true>::run;
        }
        (install_indexed_formats<Indices, Indices...>(), ...);
    }

private:
    template <integer Index, integer... Offsets>
    static void install_indexed_formats() {
        install_format<coo_matrix<Value, Index>, vectors::one, vectors::many>();
        (install_format<csr_view<Value, Index, offset_for<Index, Offsets>>, vectors::one, vectors::many>(),
         ...);
        // QCSR multiplies many vectors in this form.
        install_format<csr_view<Value, Index, std::int64_t>, vectors::many>();
    }

    template <class Matrix, vectors... Counts>
    static void install_format() {
        (install_kernel<Matrix, flow::forward, operands<plus_times<Value>, Counts>>(), ...);
        (install_kernel<Matrix, flow::transposed, operands<plus_times<Value>, Counts>>(), ...);
        if constexpr (complex_number<Value>) {
            (install_kernel<Matrix, flow::transposed,
                            operands<plus_times<Value, entry_use::conjugated>, Counts>>(),
             ...);
        }
        if constexpr (mirrorable<Value> && std::same_as<Matrix, qcsr_storage<Value>>) {
            install_kernel<Matrix, flow::mirrored, operands<plus_times<Value>, vectors::one>>();
        }
    }

    template <class Matrix, flow Flow, class Operands>
    static void install_kernel() {
        installed_kernel<Flow, Operands, Matrix> = compiled_kernel<Arch, Flow, Operands, Matrix>();
    }
};

} // namespace quadsparse::detail
