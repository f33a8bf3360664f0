#pragma once

#include <quadsparse/solvers/krylov_function.hpp>

namespace quadsparse {
namespace detail {

template <class Arch, class Value>
class conjugate_gradients_method {
public:
    static constexpr const char* name = "conjugate_gradients";
    static constexpr double least_gain = 0.5;

    explicit conjugate_gradients_method(iteration<Arch, Value>& state)
        : state_(state), p_(state.size()), q_(state.size()) {}

    solve_reason round(Value* r, Value* d) {
        Value* const p = p_.data();
        // A p, and then M r.
        Value* const q = q_.data();
        state_.copy(state_.preconditioned(r, q), p);
        real rho = std::real(state_.inner(r, p));
        // p^H M^-1 p, which makes a Rayleigh quotient of p^H A p.
        real length = rho;
        real largest = 0;
        for (;;) {
            state_.system.multiply(p, q);
            const real energy = std::real(state_.inner(p, q));
            if (const std::optional<solve_reason> fault = fault_of(energy / length, energy, largest)) {
                return *fault;
            }
            const real alpha = rho / energy;
            const auto [squares, weighted] = lower_residual(alpha, r);
            if (const std::optional<solve_reason> end = state_.after_step(std::sqrt(std::real(squares)))) {
                state_.add_scaled(d, alpha, p, d);
                return *end;
            }
            const Value* z = q;
            real next_rho = std::real(weighted);
            if (state_.system.inverse_diagonal == nullptr) {
                z = state_.preconditioned(r, q);
                next_rho = std::real(z == r ? squares : state_.inner(r, z));
            }
            const real beta = next_rho / std::exchange(rho, next_rho);
            state_.run([=]<class Pack>(std::size_t i, Pack*) {
                const Pack old = Pack::load(p + i);
                Pack::load(d + i).plus_product(Pack::broadcast(alpha), old).store(d + i);
                Pack::load(z + i).plus_product(Pack::broadcast(beta), old).store(p + i);
            });
            if (beta <= 0) {
                return solve_reason::indefinite;
            }
            length = rho + beta * beta * length;
        }
    }

private:
    using real = real_of<Value>;

    /// Every Rayleigh quotient must have the sign of the first. One that is all rounding beside the largest
    /// may belong to a null vector, or only to a matrix that is badly scaled.
    std::optional<solve_reason> fault_of(real quotient, real energy, real& largest) {
        if (!std::isfinite(energy)) {
            return solve_reason::not_finite;
        }
        const real share = quotient / (largest == 0 ? quotient : largest);
        largest = share >= 1 ? quotient : largest;
        if (share > state_.epsilon) {
            return std::nullopt;
        }
        buffer<Value> spare(state_.size());
        if (state_.norm(q_.data()) <=
            std::pow(state_.epsilon, real{0.375F}) * state_.uncancelled_length(p_.data(), spare.data())) {
            return solve_reason::singular;
        }
        return share > 0 ? std::nullopt : std::optional(solve_reason::indefinite);
    }

    /// r -= alpha q. Returns r^H r, and for Jacobi's method also r^H M r, with M r in q.
    std::array<Value, 2> lower_residual(real alpha, Value* r) {
        Value* const q = q_.data();
        const Value* const inverses = state_.system.inverse_diagonal;
        return state_.template run<2>([=]<class Pack>(std::size_t i, Pack* sums) {
            const Pack left = Pack::load(r + i).plus_product(Pack::broadcast(-alpha), Pack::load(q + i));
            left.store(r + i);
            sums[0] = plus_inner(sums[0], left, left);
            if (inverses != nullptr) {
                const Pack z = Pack::load(inverses + i) * left;
                z.store(q + i);
                sums[1] = plus_inner(sums[1], left, z);
            }
        });
    }

    iteration<Arch, Value>& state_;
    buffer<Value> p_;
    buffer<Value> q_;
};

} // namespace detail

/// conjugate_gradients([policy,] A, b, x [, M] [, options]) returns a solve_report. A and M must be
/// symmetric, or Hermitian, and definite.
inline constexpr detail::krylov_function<detail::conjugate_gradients_method> conjugate_gradients;

} // namespace quadsparse
