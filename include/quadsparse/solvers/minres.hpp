#pragma once

#include <quadsparse/krylov/krylov_function.hpp>
#include <quadsparse/solvers/jacobi.hpp>

namespace quadsparse {
namespace detail {

/// Paige and Saunders (1975): Lanczos vectors, and rotations that keep their tridiagonal matrix triangular.
template <class Arch, class Value>
class minres_method {
public:
    static constexpr const char* name = "minres";
    static constexpr bool hermitian = true;
    static constexpr double least_gain = 0.5;

    explicit minres_method(iteration<Arch, Value>& state) : state_(state), room_(vectors * state.size()) {}

    solve_reason round(Value* r) {
        const auto vector = [&](std::size_t k) { return room_.data() + k * state_.size(); };
        // The last two Lanczos vectors, before M and with their lengths; the last two directions.
        Value* u[2] = {vector(0), vector(1)};
        Value* w[2] = {vector(2), vector(3)};
        Value* product = vector(4);
        Value* z_rooms[2] = {vector(5), vector(6)};
        for (Value* const v : {u[0], w[0], w[1]}) {
            state_.clear(v);
        }
        state_.copy(r, u[1]);
        const Value* z = state_.preconditioned(u[1], z_rooms[0]);
        const real first = std::real(state_.inner(u[1], z));
        const real sign = first < 0 ? -1 : 1;
        real beta = std::sqrt(sign * first);
        real last_beta = 1;
        triangle_rows T{beta};
        for (;;) {
            state_.multiply(z, product);
            const real alpha =
                std::real(combine(product, sign / beta, u[0], -beta / last_beta, z)) * sign / beta;
            real squares = std::real(combine(product, 1, u[1], -alpha / beta, product));
            const Value* const next_z = state_.preconditioned(product, z_rooms[z == z_rooms[0] ? 1 : 0]);
            squares = next_z == product ? squares : sign * std::real(state_.inner(product, next_z));
            if (!(squares >= 0 && std::isfinite(alpha + squares))) {
                return squares < 0 || beta == 0 ? solve_reason::indefinite : solve_reason::not_finite;
            }
            const real next_beta = std::sqrt(squares);
            if (T.may_be_null(alpha, next_beta) && is_null_residual(r)) {
                return solve_reason::singular;
            }
            const column c = T.add(alpha, next_beta);
            if (!(c.diagonal > 0)) {
                return solve_reason::singular;
            }
            const real length = advance(c, sign / beta, z, w, product, r);
            if (const std::optional<solve_reason> end = state_.after_step(length, r)) {
                return *end;
            }
            std::swap(w[0], w[1]);
            product = std::exchange(u[0], std::exchange(u[1], product));
            z = next_z;
            last_beta = std::exchange(beta, next_beta);
        }
    }

private:
    using real = real_of<Value>;
    static constexpr std::size_t vectors = 7;

    /// A column of the triangular matrix, the step along its direction, and the share of r that stays.
    struct column {
        real two_above;
        real one_above;
        real diagonal;
        real step;
        real kept;
    };

    struct triangle_rows {
        /// The residual's length, as M measures it.
        real residual;
        real cosine = -1;
        real sine = 0;
        /// What the rotations so far have made of the next column.
        real one_above = 0;
        real two_above = 0;
        real largest = 0;
        real next_test = real{1} / 1024;

        /// Whether |A r| / |r| has reached a new low, far below the norm of A.
        bool may_be_null(real alpha, real beta) {
            largest = std::max<>(largest, std::hypot(alpha, beta));
            const real image = std::hypot(sine * one_above - cosine * alpha, cosine * beta);
            const bool is_low = image <= next_test * largest;
            next_test = is_low ? image / largest / 4 : next_test;
            return is_low;
        }

        column add(real alpha, real beta) {
            const real unturned = sine * one_above - cosine * alpha;
            column c{two_above, cosine * one_above + sine * alpha, std::hypot(unturned, beta), 0, 0};
            two_above = sine * beta;
            one_above = -cosine * beta;
            cosine = unturned / c.diagonal;
            sine = beta / c.diagonal;
            c.step = cosine * std::exchange(residual, sine * residual);
            c.kept = sine * sine;
            return c;
        }
    };

    /// v = p v + q u. Returns with^H v.
    Value combine(Value* v, real p, const Value* u, real q, const Value* with) {
        return state_.template run<1>([=]<class Pack>(std::size_t i, Pack* sums) {
            const Pack sum =
                (Pack::broadcast(p) * Pack::load(v + i)).plus_product(Pack::broadcast(q), Pack::load(u + i));
            sum.store(v + i);
            sums[0] = plus_inner(sums[0], Pack::load(with + i), sum);
        })[0];
    }

    /// The new direction replaces the older one, and d and r follow it. Returns the length of r.
    real advance(const column& c, real z_scale, const Value* z, Value* const* w, const Value* next,
                 Value* r) {
        const auto d = state_.next_correction();
        const real inverse = 1 / c.diagonal;
        return std::sqrt(std::real(
            state_.template run<1>([=, older = w[0], old = w[1]]<class Pack>(std::size_t i, Pack* sums) {
                const Pack direction =
                    (Pack::broadcast(z_scale * inverse) * Pack::load(z + i))
                        .plus_product(Pack::broadcast(-c.two_above * inverse), Pack::load(older + i))
                        .plus_product(Pack::broadcast(-c.one_above * inverse), Pack::load(old + i));
                direction.store(older + i);
                Pack::load(d.from + i).plus_product(Pack::broadcast(c.step), direction).store(d.to + i);
                const Pack left = (Pack::broadcast(c.kept) * Pack::load(r + i))
                                      .plus_product(Pack::broadcast(-c.step * inverse), Pack::load(next + i));
                left.store(r + i);
                sums[0] = plus_inner(sums[0], left, left);
            })[0]));
    }

    /// No step then lowers r, and more of them would only let x drift.
    bool is_null_residual(const Value* r) {
        state_.secure_lowest();
        buffer<Value> z(state_.size());
        return state_.is_null_vector(state_.preconditioned(r, z.data()), /*is_definite=*/false);
    }

    iteration<Arch, Value>& state_;
    buffer<Value> room_;
};

} // namespace detail

/// minres([policy,] A, b, x [, M] [, options]) returns a solve_report. A must be symmetric, or Hermitian, and
/// may be indefinite or singular. M must be definite.
inline constexpr detail::krylov_function<detail::minres_method> minres;

} // namespace quadsparse
