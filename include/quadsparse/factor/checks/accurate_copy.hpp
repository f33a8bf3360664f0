#pragma once

#include <quadsparse/factor/interface/factorisation.hpp>

namespace quadsparse::detail {

/// Refinement makes up for lax pivots only in a whole solve. This returns a copy with strict pivots if the
/// engine is_rough(), and otherwise null. The engine's pivot_strictly() factors the kept matrix again.
template <class Engine, field Value = typename Engine::value_type>
struct accurate_copy_job : job<factor_unit, precompiled_for<Value>> {
    static std::unique_ptr<factorisation<Value>> run(const Engine& F, const factor_means<Value>& with,
                                                     const monitor& watch) {
        if (!F.is_rough()) {
            return nullptr;
        }
        auto copy = std::make_unique<Engine>(F);
        copy->pivot_strictly(
            {prepared_matrix<Value>(with.threads, F.A.view()), with, direct_options{}, watch});
        return copy;
    }
};

} // namespace quadsparse::detail
