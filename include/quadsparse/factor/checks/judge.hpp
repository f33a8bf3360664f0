#pragma once

#include <quadsparse/factor/checks/refinement.hpp>
#include <quadsparse/factor/checks/singularity.hpp>

namespace quadsparse::detail {

/// A factor of a scaled matrix with larger terms than this is tried before it is trusted.
template <field Value>
inline constexpr real_of<Value> harmless_growth = std::same_as<real_of<Value>, float> ? 100 : 10'000;

/// A pivot of a scaled matrix that is no larger may be all rounding, which a null vector that is small in its
/// row magnifies.
template <field Value>
real_of<Value> doubtful_pivot(const prepared_matrix<Value>& A) {
    return static_cast<real_of<Value>>(std::max<>(std::sqrt(std::sqrt(A.data_epsilon)),
                                                  64 * A.data_epsilon * static_cast<double>(A.size())));
}

/// What the pivots leave open.
struct factor_doubts {
    bool may_be_unstable;
    bool may_be_singular;
    /// A factor whose backward error is above this before any refinement counts as unstable.
    double max_first_error = HUGE_VAL;
};

struct factor_verdict {
    bool is_stable;
    /// One that depends on others though no pivot shows it, or else the number of rows.
    std::size_t dependent_row;
};

/// A solve with a random right-hand side.
template <field Value>
struct trial_solve {
    /// A few steps of refinement leave only rounding.
    bool is_stable = false;
    /// The residual is so small that A is not singular, even to the precision of its data.
    bool is_regular = false;
    /// The backward error before any refinement, if it is above rounding.
    double first_error = 0;

    QUADSPARSE_NOINLINE trial_solve(const factored_system<Value>& system, int steps, double data_epsilon) {
        system.F.scratch.lend(3 * system.rows(),
                              [&](Value* room) { run(system, steps, data_epsilon, room); });
    }

private:
    void run(const factored_system<Value>& system, int steps, double data_epsilon, Value* b) {
        const std::size_t rows = system.rows();
        Value* const x = b + rows;
        Value* const r = x + rows;
        for (std::size_t row = 0; row < rows; ++row) {
            x[row] = b[row] = pseudo_random<real_of<Value>>(row) / system.row_scales()[row];
        }
        system.substitute(x);
        refinement<Value, 1> refined(system, {b, rows}, x, r);
        const backward_errors<Value> first = refined.improve(0)[0];
        first_error = first.is_stable() ? 0 : static_cast<double>(first.by_terms);
        // After a larger first error, the next right-hand side may not converge.
        is_stable =
            first.is_stable() || (steps > 0 && refined.improve(steps)[0].is_stable() && 64 * first_error < 1);
        // No x removes the part of b along a null vector. That part is about 1, and seldom below this.
        const double least_part = 1e-6 * epsilon_of<Value> / data_epsilon;
        double squares = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            squares += static_cast<double>(std::norm(r[row] * system.row_scales()[row]));
        }
        // A small residual may be luck where the matrix is small, and its entries are whole numbers.
        is_regular = rows > 100 && std::sqrt(squares) < least_part;
    }
};

/// The one judge of a factor. It also finds whether the matrix is nearly singular.
template <field Value>
QUADSPARSE_NOINLINE factor_verdict judge(factorisation<Value>& F, const factor_request<Value>& request,
                                         const factor_doubts& doubts) {
    const factored_system<Value> system{F, request.with};
    const double data_epsilon = request.A.data_epsilon;
    const factor_verdict unstable{false, F.rows()};
    const factor_verdict regular{true, F.rows()};
    if (!doubts.may_be_unstable && !doubts.may_be_singular) {
        return regular;
    }
    if (F.findings.zero_rows.empty()) {
        constexpr int steps = 3;
        const trial_solve<Value> tried(system, doubts.may_be_unstable ? steps : 0, data_epsilon);
        const auto is_adjoint_stable = [&] {
            return F.A.is_symmetric || trial_solve<Value>(system.adjoint(), steps, data_epsilon).is_stable;
        };
        if (tried.first_error > doubts.max_first_error ||
            (doubts.may_be_unstable && !(tried.is_stable && is_adjoint_stable()))) {
            return unstable;
        }
        if (!doubts.may_be_singular || tried.is_regular) {
            return regular;
        }
    } else if (doubts.may_be_unstable) {
        return unstable;
    }
    const singularity_test<Value> found(system, data_epsilon);
    F.findings.is_nearly_singular = found.is_nearly_singular;
    return {true, found.dependent_row};
}

} // namespace quadsparse::detail
