#pragma once

#include <quadsparse/spectral/eigen/block_lanczos.hpp>

namespace quadsparse::detail {

/// The block Davidson method for the smallest eigenvalues: the basis grows by the preconditioned residuals of
/// eight Ritz vectors at a time. precondition(R, residual) works in place, and returns false to stop. Returns
/// the Ritz vectors.
template <architecture Arch, field Value>
QUADSPARSE_NOINLINE block_list<Value>
davidson(const pencil<Arch, Value>& P, block_basis<Arch, Value>& basis, std::size_t wanted, double tolerance,
         function_ref<bool(vector_block<Value>&, double)> precondition) {
    using real = real_of<Value>;
    const basis_sizes sizes(wanted);
    vector_block<Value> image(P.rows());
    const auto grow = [&](vector_block<Value> W, double residual) {
        const bool goes_on = precondition(W, residual);
        static_cast<void>(basis.append(std::move(W)));
        P.K(basis.blocks.back().view(), image.view());
        basis.project(basis.blocks.size() - 1, basis.inner(image));
        return goes_on;
    };
    bool goes_on = true;
    while (basis.size() < wanted) {
        goes_on = grow(basis.random_block(P.rows()), 1) && goes_on;
    }
    // The residual may stall at rounding.
    constexpr int patience = 100;
    std::pair<std::size_t, real> best{0, 0};
    int idle = 0;
    for (std::size_t done = 0;;) {
        const ritz_pairs<Value> pairs = basis.solve([](real value) { return value; });
        const std::size_t count = std::min<>(wanted, pairs.values.size());
        vector_block<Value> R = basis.new_block(P.rows());
        std::array<real, block_width> residuals{};
        const std::size_t window = done;
        for (std::size_t passed = block_width; passed == block_width && done < count && goes_on;
             done += passed) {
            const dense_matrix<Value> weights = pairs.weights_of({done, done + block_width});
            residuals =
                P.residuals(basis.combined(weights)[0], {&pairs.values[done], weights.cols()}, R).relative;
            // The margin is for the vectors' later changes.
            const auto is_open = [&](real residual) {
                return !(2 * static_cast<double>(residual) <= tolerance);
            };
            passed = as_size(std::ranges::find_if(residuals, is_open) - residuals.begin());
        }
        const real first_open = residuals[(done - window) % block_width];
        const bool has_gained = done > best.first || best.second == 0 || 2 * first_open < best.second;
        best = has_gained ? std::pair(done, first_open) : best;
        idle = has_gained ? 0 : idle + 1;
        if (done >= count || !goes_on || idle == patience) {
            return basis.take_combined(pairs.weights_of({0, wanted}));
        }
        if (basis.size() >= sizes.most) {
            basis.restart(pairs, sizes.kept);
        }
        goes_on = grow(std::move(R), static_cast<double>((std::ranges::max)(residuals)));
    }
}

} // namespace quadsparse::detail
