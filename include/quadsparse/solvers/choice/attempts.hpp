#pragma once

// The iterations that a solver tries, in their order. A factorisation takes over wherever it is cheaper.

#include <quadsparse/solvers/choice/matrix_kind.hpp>

namespace quadsparse::detail {

enum class method_choice : std::uint8_t { conjugate_gradients, minres, bicgstab, gmres };

/// Those after gauss_seidel have a set-up that counts.
enum class preconditioner_choice : std::uint8_t {
    none,
    /// With A^H, a method solves the normal equations, which have a solution wherever A x = b has one.
    adjoint,
    jacobi,
    gauss_seidel,
    incomplete_cholesky,
    incomplete_lu,
    multigrid
};

struct attempt {
    method_choice method;
    preconditioner_choice preconditioner;
    /// What it takes where it works well.
    double steps;
    /// Its steps over those that a cheaper attempt has foreseen for itself.
    double share_of_steps = 0;
    /// How many times its work a factorisation must take to be passed over. It is 0 for a sure choice.
    double doubt = 1;

    [[nodiscard]] bool has_set_up() const { return preconditioner > preconditioner_choice::gauss_seidel; }
};

inline bool is_like_diffusion(const matrix_kind& kind, double most_positive) {
    return kind.zero_sum_share >= 0.25 && kind.negative_sum_share < 0.5 &&
           kind.off_diagonal_size <= most_positive * kind.negated_off_diagonal_sum;
}

/// Over-relaxation pays for smooth errors, which rows that sum to zero and negative entries beside the
/// diagonal tell of.
inline double relaxation_for(const matrix_kind& kind) {
    const double smoothness = kind.zero_sum_share * std::max<>(kind.negated_off_diagonal_sum, 0.0) /
                              std::max<>(kind.off_diagonal_size, 1.0);
    return 1 + (kind.hermitian ? 0.7 : 0.35) * std::min<>(smoothness, 1.0);
}

/// `knows_null_space` says that the caller has given near-null vectors.
QUADSPARSE_NOINLINE inline buffer<attempt> attempts_for(const matrix_kind& kind, std::size_t rows,
                                                        bool knows_null_space) {
    using enum method_choice;
    using enum preconditioner_choice;
    // Below this size, other methods end before multigrid's set-up has paid.
    const bool is_large = rows >= 10'000;
    const bool is_definite = kind.may_be_definite;
    const bool takes_set_up = is_definite || (kind.full_diagonal && !kind.hermitian);
    const bool is_diffusion = takes_set_up && is_large && is_like_diffusion(kind, 1.1);
    const bool is_elasticity = is_definite && is_large && kind.zero_sum_share >= 0.25 && kind.block_size > 1;
    const bool starts_with_multigrid = is_diffusion || is_elasticity || (takes_set_up && knows_null_space);
    const bool is_dominant = takes_set_up && kind.off_diagonal_size <= 0.75;
    // The tiny pivots of an interior-point method make sweeps explode.
    const bool takes_sweeps = takes_set_up || (kind.full_diagonal && kind.off_diagonal_size < 100);
    const method_choice any = kind.hermitian ? minres : bicgstab;
    const method_choice best = is_definite ? conjugate_gradients : any;

    const std::pair<bool, attempt> table[] = {
        {starts_with_multigrid,
         {best, multigrid, is_diffusion ? 10.0 : 15.0, 0,
          is_diffusion       ? 0
          : knows_null_space ? 1
                             : 4.0}},
        {takes_sweeps, {is_dominant ? best : any, is_dominant ? jacobi : gauss_seidel, 5}},
        {takes_set_up && is_large && is_like_diffusion(kind, 1.5) && !starts_with_multigrid,
         {best, multigrid, 15, 0.2, 4}},
        {takes_set_up && !(is_definite && kind.negative),
         {best, is_definite ? incomplete_cholesky : incomplete_lu, 10, is_definite ? 0.8 : 0.5,
          is_definite ? 4.0 : 2.0}},
        {!kind.hermitian && kind.full_diagonal, {gmres, incomplete_lu, 1000}},
        {kind.hermitian, {minres, none, kind.zero_share > 0 && kind.zero_share < 0.05 ? 30.0 : 300.0}},
        {!kind.hermitian, {bicgstab, adjoint, 2000}},
        {!kind.hermitian, {gmres, none, 2000}}};
    buffer<attempt> attempts;
    for (const auto& [fits, row] : table) {
        if (fits) {
            attempts.push_back(row);
        }
    }
    return attempts;
}

} // namespace quadsparse::detail
