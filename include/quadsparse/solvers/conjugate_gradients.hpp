#pragma once

#include <quadsparse/dense/gram_schmidt.hpp>
#include <quadsparse/krylov/krylov_function.hpp>
#include <quadsparse/solvers/jacobi.hpp>

namespace quadsparse {
namespace detail {

template <class Arch, class Value>
class conjugate_gradients_method {
public:
    static constexpr const char* name = "conjugate_gradients";
    static constexpr bool hermitian = true;
    static constexpr double least_gain = 0.5;

    explicit conjugate_gradients_method(iteration<Arch, Value>& state)
        : state_(state), p_(state.size()), q_(state.size()), null_space_(state) {}

    solve_reason round(Value* r) {
        Value* const p = p_.data();
        // A p, and then M r.
        Value* const q = q_.data();
        if (!null_space_.vectors.empty()) {
            remove_null_parts(r);
        }
        state_.copy(state_.preconditioned(r, q), p);
        real rho = std::real(state_.inner(r, p));
        // p^H M^-1 p, which makes a Rayleigh quotient of p^H A p.
        real length = rho;
        quotients seen;
        for (;;) {
            state_.multiply(p, q);
            const real energy = std::real(state_.inner(p, q));
            if (const std::optional<solve_reason> fault = fault_of(energy / length, energy, seen)) {
                return *fault;
            }
            const real alpha = rho / energy;
            const auto [squares, weighted] = lower_residual(alpha, r);
            const auto d = state_.next_correction();
            if (const std::optional<solve_reason> end = state_.after_step(std::sqrt(std::real(squares)), r)) {
                state_.add_scaled(d.from, alpha, p, d.to);
                return *end == solve_reason::converged && !null_space_.vectors.empty()
                           ? solve_reason::singular
                           : *end;
            }
            const Value* z = q;
            real next_rho = std::real(weighted);
            if (state_.inverse_diagonal() == nullptr) {
                z = state_.preconditioned(r, q);
                next_rho = std::real(z == r ? squares : state_.inner(r, z));
            }
            const real beta = next_rho / std::exchange(rho, next_rho);
            state_.run([=]<class Pack>(std::size_t i, Pack*) {
                const Pack old = Pack::load(p + i);
                Pack::load(d.from + i).plus_product(Pack::broadcast(alpha), old).store(d.to + i);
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
    static constexpr std::size_t max_null_vectors = 2;

    /// The largest Rayleigh quotient of a round, and the share of it below which p is next tested.
    struct quotients {
        real largest = 0;
        real next_test = real{1} / 64;
    };

    /// Returns the length of the rest.
    real remove_null_parts(Value* v) {
        Value parts[max_null_vectors];
        return null_space_.orthogonalise(v, parts);
    }

    /// No x removes the residual's part along p, and that part spoils the steps. Later rounds leave it out,
    /// and so find the least residual.
    bool keep_null_vector() {
        if (null_space_.vectors.size() == max_null_vectors) {
            return false;
        }
        buffer<Value>& v = null_vectors_[null_space_.vectors.size()] = p_;
        const real length = remove_null_parts(v.data());
        if (!(1024 * length > state_.norm(p_.data()))) {
            return false;
        }
        state_.scale(1 / length, v.data(), v.data());
        null_space_.vectors.push_back(v.data());
        return true;
    }

    /// Every Rayleigh quotient must have the sign of the first. One that is far below those before may belong
    /// to a null vector.
    std::optional<solve_reason> fault_of(real quotient, real energy, quotients& seen) {
        if (!std::isfinite(energy)) {
            return solve_reason::not_finite;
        }
        const real share = quotient / (seen.largest == 0 ? quotient : seen.largest);
        seen.largest = share >= 1 ? quotient : seen.largest;
        if (share > seen.next_test) {
            return std::nullopt;
        }
        seen.next_test = share / 8;
        if (state_.is_null_vector(p_.data(), /*is_definite=*/true)) {
            return keep_null_vector() ? solve_reason::breakdown : solve_reason::singular;
        }
        return share > 0 ? std::nullopt : std::optional(solve_reason::indefinite);
    }

    /// r -= alpha q. Returns r^H r, and for Jacobi's method also r^H M r, with M r in q.
    std::array<Value, 2> lower_residual(real alpha, Value* r) {
        Value* const q = q_.data();
        const Value* const inverses = state_.inverse_diagonal();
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
    buffer<Value> null_vectors_[max_null_vectors];
    orthonormal_basis<Arch, Value> null_space_;
};

} // namespace detail

/// conjugate_gradients([policy,] A, b, x [, M] [, options]) returns a solve_report. A and M must be
/// symmetric, or Hermitian, and definite.
inline constexpr detail::krylov_function<detail::conjugate_gradients_method> conjugate_gradients;

} // namespace quadsparse
