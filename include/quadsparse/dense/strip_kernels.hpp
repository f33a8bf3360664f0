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

    void (*update_panel)(const view&, interval rows, interval cols, const panel<Value>&);
    void (*factor_panel)(const view&, interval rows, const panel<Value>&, Value* values,
                         real_of<Value>* inverses);
    void (*multiply)(strips<Value> A, strips<Value> B, interval rows, std::size_t depth, Value* tile);
    solves one;
    solves eight;
};

template <architecture Arch, field Value>
struct strip_kernels_job : job<factor_unit, precompiled_for<Arch, Value>> {
    static const strip_kernels<Value>* run() {
        static constexpr strip_kernels<Value> kernels{
            update_panel<Arch, Value>,
            factor_panel<Arch, Value>,
            multiply_strips<Arch, 1, false, Value>,
            {forward_one<Arch, Value>, backward_rows<Arch, 1, Value>, backward_own<Arch, 1, Value>},
            {forward_eight<Arch, Value>, backward_rows<Arch, strip_height, Value>,
             backward_own<Arch, strip_height, Value>}};
        return &kernels;
    }
};

/// The same for a factorisation with pivoting.
template <field Value>
struct front_kernels {
    std::size_t (*eliminate_symmetric)(front<Value>&, std::size_t most);
    std::size_t (*eliminate_unsymmetric)(front<Value>&, std::size_t most);
    void (*subtract_product)(strips<Value> A, strips<Value> B, interval rows, interval cols, bool lower,
                             Value* C, std::size_t stride);
    const strip_kernels<Value>* solves;
};

template <architecture Arch, field Value>
struct front_kernels_job : job<factor_unit, precompiled_for<Arch, Value>> {
    static front_kernels<Value> run() {
        return {pivot_search<Arch, Value>::template eliminate_block<true>,
                pivot_search<Arch, Value>::template eliminate_block<false>, subtract_product<Arch, Value>,
                strip_kernels_job<Arch, Value>::run()};
    }
};

template <template <class, class> class Job, field Value>
inline constexpr auto*& installed_kernels = installed<decltype(Job<default_arch, Value>::run), runtime_arch>;

template <template <class, class> class Job, architecture Arch, field Value>
auto dense_kernels_for() {
    static_assert(is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
        if (installed_kernels<Job, Value> != nullptr) {
            return installed_kernels<Job, Value>();
        }
    }
    return function_of<Job<baseline_of<Arch>, Value>>()();
}

} // namespace quadsparse::detail
