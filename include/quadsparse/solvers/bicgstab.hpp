#pragma once

#include <quadsparse/krylov/krylov_function.hpp>
#include <quadsparse/solvers/jacobi.hpp>

namespace quadsparse {
namespace detail {

/// Preconditioned on the right, so that its residual is that of A.
template <class Arch, class Value>
class bicgstab_method {
public:
    static constexpr const char* name = "bicgstab";
    static constexpr bool hermitian = false;
    static constexpr double least_gain = 0.5;

    explicit bicgstab_method(iteration<Arch, Value>& state)
        : state_(state), shadow_(state.size()), p_(state.size()), v_(state.size()), t_(state.size()),
          z_(state.size()) {}

    solve_reason round(Value* r) {
        Value* const p = p_.data();
        const Value* const v = v_.data();
        state_.copy(r, p);
        choose_shadow(r);
        Value rho = state_.inner(shadow_.data(), r);
        patience waiting{static_cast<std::size_t>(200 + 2 * std::sqrt(static_cast<double>(state_.size())))};
        for (;;) {
            const Value* z = state_.preconditioned(p, z_.data());
            state_.multiply(z, v_.data());
            const Value across = state_.inner(shadow_.data(), v);
            const Value alpha = rho / across;
            if (!is_finite(alpha)) {
                return is_finite(across) ? solve_reason::breakdown : solve_reason::not_finite;
            }
            real residual = std::sqrt(std::real(advance(alpha, z, v, r)[0]));
            if (state_.is_enough(residual, r)) {
                return *state_.after_step(residual, r);
            }
            z = state_.preconditioned(r, z_.data());
            state_.multiply(z, t_.data());
            const Value omega = least_residual_factor(r);
            const auto [squares, next_rho] = advance(omega, z, t_.data(), r);
            residual = std::sqrt(std::real(squares));
            if (const std::optional<solve_reason> end = state_.after_step(residual, r)) {
                return *end;
            }
            if (waiting.runs_out(residual)) {
                return solve_reason::stagnation;
            }
            const Value beta = next_rho / std::exchange(rho, next_rho) * (alpha / omega);
            if (!is_finite(beta) || std::abs(rho) < state_.epsilon * residual / 1024) {
                return solve_reason::breakdown;
            }
            state_.run([=]<class Pack>(std::size_t i, Pack*) {
                const Pack rest = Pack::load(p + i).plus_product(Pack::broadcast(-omega), Pack::load(v + i));
                Pack::load(r + i).plus_product(Pack::broadcast(beta), rest).store(p + i);
            });
        }
    }

private:
    using real = real_of<Value>;

    /// The residual rises and falls, for longer on a larger grid. It gets `grace` steps to reach a new low,
    /// and as many more as the last low took.
    struct patience {
        std::size_t grace;
        std::size_t steps = 0;
        std::size_t lowest_step = 0;
        real lowest = 1;

        bool runs_out(real residual) {
            ++steps;
            if (residual < lowest * real{0.9F}) {
                lowest = residual;
                lowest_step = steps;
            }
            return steps > grace + 2 * lowest_step;
        }
    };

    /// The residual at first. After that, a vector with no likeness to it, since the same one may break down
    /// again.
    void choose_shadow(const Value* r) {
        if (rounds_++ == 0) {
            return state_.copy(r, shadow_.data());
        }
        const real size = 1 / std::sqrt(static_cast<real>(state_.size()));
        for (std::size_t i = 0; i < state_.size(); ++i) {
            shadow_[i] = size * pseudo_random<real>(i + rounds_ * state_.size());
        }
    }

    /// d += factor z and r -= factor A z. Returns r^H r and shadow^H r.
    std::array<Value, 2> advance(Value factor, const Value* z, const Value* product, Value* r) {
        const auto d = state_.next_correction();
        return state_.template run<2>([=, shadow = shadow_.data()]<class Pack>(std::size_t i, Pack* sums) {
            Pack::load(d.from + i).plus_product(Pack::broadcast(factor), Pack::load(z + i)).store(d.to + i);
            const Pack left =
                Pack::load(r + i).plus_product(Pack::broadcast(-factor), Pack::load(product + i));
            left.store(r + i);
            sums[0] = plus_inner(sums[0], left, left);
            sums[1] = plus_inner(sums[1], Pack::load(shadow + i), left);
        });
    }

    Value least_residual_factor(const Value* r) {
        const auto [along, squares] =
            state_.template run<2>([r, t = t_.data()]<class Pack>(std::size_t i, Pack* sums) {
                sums[0] = plus_inner(sums[0], Pack::load(t + i), Pack::load(r + i));
                sums[1] = plus_inner(sums[1], Pack::load(t + i), Pack::load(t + i));
            });
        return squares == Value{} ? Value{} : along / std::real(squares);
    }

    iteration<Arch, Value>& state_;
    std::size_t rounds_ = 0;
    buffer<Value> shadow_;
    buffer<Value> p_;
    buffer<Value> v_;
    buffer<Value> t_;
    buffer<Value> z_;
};

} // namespace detail

/// bicgstab([policy,] A, b, x [, M] [, options]) returns a solve_report. A is any square matrix.
inline constexpr detail::krylov_function<detail::bicgstab_method> bicgstab;

} // namespace quadsparse
