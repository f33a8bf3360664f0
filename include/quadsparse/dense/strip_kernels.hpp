#pragma once

#include <quadsparse/dense/front.hpp>
#include <quadsparse/dense/strip_solves.hpp>
#include <quadsparse/dispatch/installed.hpp>
#include <quadsparse/dispatch/runtime_arch.hpp>

namespace quadsparse::detail {

/// All of a factor's arithmetic that depends on the instruction set.
template <field Value>
struct strip_kernels {
    using view = supernode_view<Value>;

    struct solves {
        void (*forward)(const view&, interval rows, solve_target<Value>);
        void (*backward_rows)(const view&, interval rows, interval cols, Value* x);
        void (*backward_own)(const view&, Value* x);
    };

    void (*update_panel)(const view&, const strips_from<Value>& right, interval rows, interval cols,
                         const panel<Value>&);
    void (*factor_panel)(const view&, interval rows, const panel<Value>&, Value* values,
                         real_of<Value>* inverses);
    void (*multiply)(strips<Value> A, strips<Value> B, interval rows, std::size_t depth, Value* tile);
    solves one;
    solves eight;
};

/// The same, with what pivoting needs too.
template <field Value>
struct factor_kernels {
    const strip_kernels<Value>* strips = nullptr;
    std::size_t (*eliminate_symmetric)(front<Value>&, std::size_t most) = nullptr;
    std::size_t (*eliminate_unsymmetric)(front<Value>&, std::size_t most) = nullptr;
    void (*subtract_product)(detail::strips<Value> A, detail::strips<Value> B, interval rows, interval cols,
                             bool lower, Value* C, std::size_t stride) = nullptr;
};

/// Without those for pivoting, a program that has only Cholesky factors compiles sooner.
template <architecture Arch, field Value, bool Pivots>
struct factor_kernels_job : job<factor_unit, precompiled_for<Arch, Value>> {
    static factor_kernels<Value> run() {
        static constexpr strip_kernels<Value> kernels{
            update_panel<Arch, Value>,
            factor_panel<Arch, Value>,
            multiply_strips<Arch, 1, false, Value>,
            {forward_one<Arch, Value>, backward_rows<Arch, 1, Value>, backward_own<Arch, 1, Value>},
            {forward_eight<Arch, Value>, backward_rows<Arch, strip_height, Value>,
             backward_own<Arch, strip_height, Value>}};
        if constexpr (Pivots) {
            return {&kernels, pivot_search<Arch, Value>::template eliminate_block<true>,
                    pivot_search<Arch, Value>::template eliminate_block<false>,
                    subtract_product<Arch, Value>};
        } else {
            return {&kernels};
        }
    }
};

template <field Value>
inline constexpr auto*& installed_kernels = installed<factor_kernels<Value>(), runtime_arch>;

template <architecture Arch, field Value, bool Pivots = true>
factor_kernels<Value> factor_kernels_for() {
    static_assert(is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
        if (installed_kernels<Value> != nullptr) {
            return installed_kernels<Value>();
        }
    }
    return function_of<factor_kernels_job<baseline_of<Arch>, Value, Pivots>>()();
}

} // namespace quadsparse::detail
