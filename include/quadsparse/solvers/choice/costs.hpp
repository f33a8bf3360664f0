#pragma once

// What each iteration costs, counted from sizes alone, and which ones suit a matrix. factor_forecast.hpp has
// the same for a factorisation.

#include <quadsparse/factor/factor_forecast.hpp>

#include <vector>

namespace quadsparse::detail {

enum class method_choice : std::uint8_t { conjugate_gradients, minres, bicgstab, gmres };

struct method_cost {
    /// In a step, with A and with the preconditioner.
    double products;
    pass_cost further;
};

/// In the order of method_choice.
inline constexpr method_cost method_costs[] = {{1, {}}, {1, {}}, {2, {}}, {1, {6, 0}}};

/// With the adjoint, a method solves the normal equations, which have a solution wherever A x = b has one.
enum class preconditioner_choice : std::uint8_t {
    none,
    adjoint,
    jacobi,
    gauss_seidel,
    incomplete_lu,
    multigrid
};

struct preconditioner_cost {
    const char* name;
    pass_cost set_up;
    /// With the product, and the passes over vectors.
    pass_cost step;
};

/// In the order of preconditioner_choice.
inline constexpr preconditioner_cost preconditioner_costs[] = {{"none", {}, {2.5, 0.35}},
                                                               {"adjoint", {}, {2.5, 0.35}},
                                                               {"jacobi", {}, {2.5, 0.35}},
                                                               {"gauss_seidel", {}, {10, 0.6}},
                                                               {"incomplete_lu", {60, 35}, {4, 0.7}},
                                                               {"multigrid", {400, 45}, {15, 2}}};

/// Up to this size of the matrix or of its blocks, the work hardly counts, and a factor is the surest way.
inline constexpr std::size_t max_rows_always_factored = 200;
/// Below this size, other methods end before multigrid's set-up has paid. In three dimensions they mostly do
/// up to the second.
inline constexpr std::size_t min_rows_for_multigrid = 10'000;
inline constexpr std::size_t min_solid_rows_for_multigrid = 100'000;
/// No factorisation starts that takes this many times the work of a set-up that has not been tried, with the
/// steps that it needs where it works well.
inline constexpr double max_regret = 6;
/// So many products repay a copy as QCSR.
inline constexpr double products_to_repay_qcsr = 40;

struct attempt {
    method_choice method;
    preconditioner_choice preconditioner;
    /// What it takes where it works well, with its checks.
    double steps;
    /// Its steps over those that a cheaper attempt has foreseen for itself.
    double share_of_steps = 0;
    /// How many times its work a factorisation must take to be passed over. It is 0 for a sure choice.
    double doubt = 1;
    bool is_tried = false;

    [[nodiscard]] const preconditioner_cost& costs() const {
        return preconditioner_costs[static_cast<std::size_t>(preconditioner)];
    }
    [[nodiscard]] double products() const { return method_costs[static_cast<std::size_t>(method)].products; }
    [[nodiscard]] bool has_set_up() const { return costs().set_up.a_row > 0; }

    template <field Value>
    [[nodiscard]] double step_work(const rows_view<Value>& A) const {
        return products() * costs().step.on(A) + method_costs[static_cast<std::size_t>(method)].further.on(A);
    }
};

/// Over-relaxation pays for smooth errors, which rows that sum to zero and negative entries beside the
/// diagonal tell of.
inline double relaxation_for(const matrix_kind& kind) {
    const double smoothness = kind.zero_sum_share * std::max<>(kind.negated_off_diagonal_sum, 0.0) /
                              std::max<>(kind.off_diagonal_size, 1.0);
    return 1 + (kind.hermitian ? 0.7 : 0.35) * std::min<>(smoothness, 1.0);
}

/// The iterations to try, in their order. `knows_null_space` says that the caller has given near-null
/// vectors.
QUADSPARSE_NOINLINE inline std::vector<attempt> attempts_for(const matrix_kind& kind, std::size_t rows,
                                                             bool knows_null_space) {
    using enum method_choice;
    using enum preconditioner_choice;
    const bool is_definite = kind.may_be_definite;
    const bool takes_sweeps = is_definite || (kind.full_diagonal && !kind.hermitian);
    const bool is_large = takes_sweeps && rows >= min_rows_for_multigrid;
    // Rows that sum to the wrong sign tell of a strong drift, which multigrid does not follow.
    const bool is_large_solid =
        rows >= min_solid_rows_for_multigrid && (kind.hermitian || kind.negative_sum_share < 0.05);
    const bool is_diffusion =
        is_large && (!kind.is_solid || is_large_solid) && kind.is_like_diffusion(matrix_kind::plainly);
    const bool has_vectors = takes_sweeps && knows_null_space && !is_diffusion;
    const bool is_elasticity =
        is_large && is_definite && kind.is_like_elasticity() && !is_diffusion && !has_vectors;
    const bool may_be_diffusion = is_large && kind.is_like_diffusion(matrix_kind::roughly) && !is_diffusion &&
                                  !has_vectors && !is_elasticity;
    const bool is_dominant = takes_sweeps && kind.is_dominant();
    const bool takes_lu = !kind.hermitian && kind.full_diagonal;
    const double across = std::cbrt(static_cast<double>(rows)) / 2;
    const method_choice any = kind.hermitian ? minres : bicgstab;
    const method_choice best = is_definite ? conjugate_gradients : any;
    const std::pair<bool, attempt> table[] = {
        {is_diffusion, {best, multigrid, 10, 0, kind.is_like_tree ? 2.0 : 0.0}},
        {has_vectors, {best, multigrid, 15, 0, 1}},
        {is_elasticity, {best, multigrid, 15, 0, 4}},
        {is_dominant, {best, jacobi, 5}},
        {takes_sweeps && !is_dominant, {any, gauss_seidel, kind.hermitian ? 45.0 : 10.0}},
        {takes_lu && kind.is_solid, {best, incomplete_lu, across, 0.5, 1.25}},
        {may_be_diffusion, {best, multigrid, 15, 0.2, 4}},
        {takes_lu && !kind.is_solid, {best, incomplete_lu, 10, 0.5, 1.25}},
        {takes_lu, {gmres, incomplete_lu, 1000}},
        {kind.hermitian, {minres, none, 300}},
        {!kind.hermitian, {bicgstab, adjoint, 2000}},
        {!kind.hermitian, {gmres, none, 2000}}};
    std::vector<attempt> attempts;
    for (const auto& [fits, row] : table) {
        if (fits) {
            attempts.push_back(row);
        }
    }
    return attempts;
}

} // namespace quadsparse::detail
