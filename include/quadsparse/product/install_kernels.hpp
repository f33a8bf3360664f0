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
        install_format<qcsr_storage<Value>>();
        if constexpr (field<Value>) {
            installed_kernels<Value> = factor_kernels_job<Arch, Value, /*Pivots=*/true>::run;
        }
        (install_indexed_formats<Indices, Indices...>(), ...);
    }

private:
    template <integer Index, integer... Offsets>
    static void install_indexed_formats() {
        install_format<coo_matrix<Value, Index>>();
        (install_format<csr_view<Value, Index, offset_for<Index, Offsets>>>(), ...);
    }

    template <class Matrix>
    static void install_format() {
        install_both<Matrix, flow::forward, plus_times<Value>>();
        install_both<Matrix, flow::transposed, plus_times<Value>>();
        if constexpr (complex_number<Value>) {
            install_both<Matrix, flow::transposed, plus_times<Value, entry_use::conjugated>>();
        }
        if constexpr (mirrorable<Value> && std::same_as<Matrix, qcsr_storage<Value>>) {
            install_both<Matrix, flow::mirrored, plus_times<Value>>();
        }
    }

    template <class Matrix, flow Flow, class Algebra>
    static void install_both() {
        using one = operands<Algebra, vectors::one>;
        using many = operands<Algebra, vectors::many>;
        installed_kernel<Flow, one, Matrix> = compiled_kernel<Arch, Flow, one, Matrix>();
        installed_kernel<Flow, many, Matrix> = compiled_kernel<Arch, Flow, many, Matrix>();
    }
};

} // namespace quadsparse::detail
