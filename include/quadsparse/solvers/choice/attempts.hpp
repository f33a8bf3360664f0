#pragma once

// What solve() tries, and in which order. The manual states the rules.

#include <quadsparse/solvers/choice/matrix_kind.hpp>

namespace quadsparse::detail {

enum class method_choice : std::uint8_t { conjugate_gradients, bicgstab, gmres };
enum class preconditioner_choice : std::uint8_t {
    none,
    jacobi,
    gauss_seidel,
    incomplete_cholesky,
    incomplete_lu,
    multigrid
};

struct attempt {
    method_choice method;
    preconditioner_choice preconditioner;
    std::int64_t max_steps = INT32_MAX;
    /// For multigrid.
    std::size_t block_size = 1;
};

QUADSPARSE_NOINLINE inline buffer<attempt> attempts_for(const matrix_kind& kind, std::size_t rows) {
    using method = method_choice;
    using preconditioner = preconditioner_choice;
    // The steps that a first choice gets, where a wrong one may converge slowly and not fail.
    constexpr std::int64_t trial = 50;
    // Below these sizes, an incomplete factor ends before multigrid's set-up has paid.
    constexpr std::size_t min_multigrid_rows = 10'000;
    constexpr std::size_t min_block_multigrid_rows = 50'000;

    const bool has_zero_sums = kind.zero_sum_share >= 0.25;
    const bool diffusion = rows >= min_multigrid_rows && has_zero_sums &&
                           kind.off_diagonal_size <= 1.5 * kind.negated_off_diagonal_sum;
    const bool elasticity = rows >= min_block_multigrid_rows && has_zero_sums && kind.block_size > 1;
    const bool dominant = kind.off_diagonal_size > 0 && kind.off_diagonal_size <= 0.75;
    const bool definite = kind.may_be_definite;
    const std::pair<bool, attempt> table[] = {
        {definite && (diffusion || elasticity),
         {method::conjugate_gradients, preconditioner::multigrid, 4 * trial,
          diffusion ? 1 : kind.block_size}},
        {definite,
         {method::conjugate_gradients,
          kind.negative ? preconditioner::gauss_seidel : preconditioner::incomplete_cholesky}},
        {!definite && diffusion, {method::bicgstab, preconditioner::multigrid, trial}},
        {!definite && dominant, {method::bicgstab, preconditioner::jacobi, trial}},
        {true, {method::bicgstab, preconditioner::incomplete_lu}},
        {true, {method::gmres, preconditioner::incomplete_lu}},
        {true, {method::bicgstab, preconditioner::jacobi}},
        {true, {method::bicgstab, preconditioner::none}},
        {true, {method::gmres, preconditioner::none}}};
    buffer<attempt> attempts;
    for (const auto& [fits, row] : table) {
        attempts.resize(attempts.size() + (fits ? 1 : 0), row);
    }
    return attempts;
}

} // namespace quadsparse::detail
