#pragma once

#include <quadsparse/solvers/krylov_function.hpp>

namespace quadsparse {
namespace detail {

/// The least-squares problem of GMRES, which rotations keep triangular.
template <field Value>
class hessenberg_problem {
public:
    using real = real_of<Value>;

    [[nodiscard]] std::size_t columns() const { return rotations_.size(); }
    [[nodiscard]] real residual() const { return std::abs(right_.back()); }

    /// Takes a column of columns() + 1 elements, and the one below them. Returns false, and takes nothing, if
    /// it depends on the columns before.
    bool add(Value* column, real below) {
        const std::size_t last = columns();
        real size = below;
        for (std::size_t i = 0; i < last; ++i) {
            rotations_[i].turn(column[i], column[i + 1]);
            size = std::max(size, std::abs(column[i]));
        }
        const real length = std::hypot(std::abs(column[last]), below);
        if (!(length > 16 * std::numeric_limits<real>::epsilon() * size)) {
            return false;
        }
        rotations_.push_back({column[last] / length, below / length});
        column[last] = length;
        triangle_.append(column, last + 1);
        right_.push_back(Value{});
        rotations_.back().turn(right_[last], right_[last + 1]);
        return true;
    }

    /// The weights of the basis. It ends the problem's use.
    const Value* solve() {
        for (std::size_t col = columns(); col-- > 0;) {
            const Value* const column = &triangle_[col * (col + 1) / 2];
            right_[col] /= column[col];
            for (std::size_t row = 0; row < col; ++row) {
                right_[row] -= column[row] * right_[col];
            }
        }
        return right_.data();
    }

private:
    struct rotation {
        Value cosine;
        real sine;

        void turn(Value& upper, Value& lower) const {
            const Value turned = conjugated(cosine) * upper + sine * lower;
            lower = cosine * lower - sine * upper;
            upper = turned;
        }
    };

    buffer<rotation> rotations_;
    /// By columns.
    buffer<Value> triangle_;
    buffer<Value> right_{1, Value{1}};
};

/// Preconditioned on the right, so that its residual is that of A. A round is one cycle.
template <class Arch, class Value>
class gmres_method {
public:
    static constexpr const char* name = "gmres";
    static constexpr bool hermitian = false;
    static constexpr double least_gain = 0.999;

    explicit gmres_method(iteration<Arch, Value>& state) : state_(state), z_(state.size()) {}

    solve_reason round(Value* r) {
        Value* const d = state_.next_correction().to;
        state_.clear(d);
        const std::size_t cycle = std::min(as_size<std::int64_t>(state_.options.restart), state_.size());
        hessenberg_problem<Value> problem;
        basis_.assign(1, r);
        std::optional<solve_reason> end;
        while (!end && problem.columns() < cycle) {
            Value* const w = next_vector();
            state_.multiply(state_.preconditioned(basis_.back(), z_.data()), w);
            const real length = orthogonalise(w);
            if (!std::isfinite(length)) {
                end = solve_reason::not_finite;
            } else if (!problem.add(column_.data(), length)) {
                end = solve_reason::singular;
            } else if (end = state_.after_step(problem.residual(), nullptr); !end) {
                state_.scale(1 / length, w, w);
                basis_.push_back(w);
            }
        }
        basis_.resize(problem.columns());
        add_basis(problem.solve(), Value{1}, d);
        state_.copy(state_.preconditioned(d, z_.data()), d);
        return end.value_or(solve_reason::converged);
    }

private:
    using real = real_of<Value>;

    /// Allocated at first use, since most solves end long before a restart.
    Value* next_vector() {
        if (vectors_.size() < basis_.size()) {
            vectors_.emplace_back(state_.size());
        }
        return vectors_[basis_.size() - 1].data();
    }

    /// Classical Gram-Schmidt, and once more where most of w has cancelled. Leaves w's parts along the basis
    /// in column_, and returns the length of the rest.
    real orthogonalise(Value* w) {
        const std::size_t count = basis_.size();
        column_.assign(count, Value{});
        parts_.resize(count + 1);
        for (int pass = 0;; ++pass) {
            state_.run_blocks(
                parts_.data(), count + 1, [&](std::size_t first, std::size_t last, Value* sums) {
                    for (std::size_t j = 0; j <= count; ++j) {
                        sums[j] = sum_over<Arch, Value, 1>(
                            first, last,
                            [w, v = j < count ? basis_[j] : w]<class Pack>(std::size_t i, Pack* sum) {
                                *sum = plus_inner(*sum, Pack::load(v + i), Pack::load(w + i));
                            })[0];
                    }
                });
            const real squares = add_basis(parts_.data(), Value{-1}, w);
            for (std::size_t j = 0; j < count; ++j) {
                column_[j] += parts_[j];
            }
            if (pass == 1 || !(squares * 1024 < std::real(parts_[count]))) {
                return std::sqrt(squares);
            }
        }
    }

    /// w += sign * basis * weights. Returns w^H w.
    real add_basis(const Value* weights, Value sign, Value* w) {
        Value squares{};
        state_.run_blocks(&squares, 1, [&](std::size_t first, std::size_t last, Value* sums) {
            for (std::size_t j = 0; j < basis_.size(); ++j) {
                sum_over<Arch, Value, 0>(
                    first, last,
                    [w, v = basis_[j], factor = sign * weights[j]]<class Pack>(std::size_t i, Pack*) {
                        Pack::load(w + i)
                            .plus_product(Pack::broadcast(factor), Pack::load(v + i))
                            .store(w + i);
                    });
            }
            *sums = sum_over<Arch, Value, 1>(first, last, [w]<class Pack>(std::size_t i, Pack* sum) {
                *sum = plus_inner(*sum, Pack::load(w + i), Pack::load(w + i));
            })[0];
        });
        return std::real(squares);
    }

    iteration<Arch, Value>& state_;
    buffer<Value> z_;
    std::vector<buffer<Value>> vectors_;
    std::vector<const Value*> basis_;
    std::vector<Value> column_;
    std::vector<Value> parts_;
};

} // namespace detail

/// gmres([policy,] A, b, x [, M] [, options]) returns a solve_report. A is any square matrix. The residual
/// never rises, and the method starts again every options.restart steps.
inline constexpr detail::krylov_function<detail::gmres_method> gmres;

} // namespace quadsparse
