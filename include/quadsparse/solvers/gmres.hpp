#pragma once

#include <quadsparse/dense/givens.hpp>
#include <quadsparse/dense/gram_schmidt.hpp>
#include <quadsparse/krylov/krylov_function.hpp>
#include <quadsparse/solvers/jacobi.hpp>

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
            size = std::max<>(size, std::abs(column[i]));
        }
        const real length = std::hypot(std::abs(column[last]), below);
        if (!(length > 16 * std::numeric_limits<real>::epsilon() * size)) {
            return false;
        }
        rotations_.push_back(givens_rotation<Value>::onto_first(column[last], below, length));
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
    buffer<givens_rotation<Value>> rotations_;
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

    explicit gmres_method(iteration<Arch, Value>& state) : state_(state), z_(state.size()), basis_(state) {}

    solve_reason round(Value* r) {
        Value* const d = state_.next_correction().to;
        state_.clear(d);
        const std::size_t cycle = std::min<>(as_size<std::int64_t>(state_.options.restart), state_.size());
        hessenberg_problem<Value> problem;
        basis_.vectors.clear();
        basis_.vectors.push_back(r);
        std::optional<solve_reason> end;
        while (!end && problem.columns() < cycle) {
            Value* const w = next_vector();
            state_.multiply(state_.preconditioned(basis_.vectors.back(), z_.data()), w);
            column_.resize(basis_.vectors.size());
            const real length = basis_.orthogonalise(w, column_.data());
            if (!std::isfinite(length)) {
                end = solve_reason::not_finite;
            } else if (!problem.add(column_.data(), length)) {
                end = solve_reason::singular;
            } else if (end = state_.after_step(problem.residual(), nullptr); !end) {
                state_.scale(1 / length, w, w);
                basis_.vectors.push_back(w);
            }
        }
        basis_.vectors.resize(problem.columns());
        basis_.add_to(d, problem.solve(), Value{1});
        state_.copy(state_.preconditioned(d, z_.data()), d);
        return end.value_or(solve_reason::converged);
    }

private:
    using real = real_of<Value>;

    /// Allocated at first use, since most solves end long before a restart.
    Value* next_vector() {
        if (vectors_.size() < basis_.vectors.size()) {
            vectors_.emplace_back(state_.size());
        }
        return vectors_[basis_.vectors.size() - 1].data();
    }

    iteration<Arch, Value>& state_;
    buffer<Value> z_;
    std::vector<buffer<Value>> vectors_;
    orthonormal_basis<Arch, Value> basis_;
    buffer<Value> column_;
};

} // namespace detail

/// gmres([policy,] A, b, x [, M] [, options]) returns a solve_report. A is any square matrix. The residual
/// never rises, and the method starts again every options.restart steps.
inline constexpr detail::krylov_function<detail::gmres_method> gmres;

} // namespace quadsparse
