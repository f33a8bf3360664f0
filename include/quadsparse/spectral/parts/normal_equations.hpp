#pragma once

#include <quadsparse/algorithms/algebra/sparse_product.hpp>
#include <quadsparse/solvers/system/linear_map.hpp>
#include <quadsparse/spectral/parts/shifted_factor.hpp>

namespace quadsparse::detail {

/// The factor of A^H A, or for a wide matrix of A A^H, as a preconditioner. It borrows A.
template <field Value>
class normal_equations {
public:
    using real = real_of<Value>;

    normal_equations(int threads, const front_kernels<Value>& kernels, const rows_view<Value>& A,
                     const linear_map<Value>& products, std::size_t max_bytes,
                     std::function<void(double)> progress)
        : threads_(threads), kernels_(kernels), A_(A), products_(products), is_wide_(A.rows() < A.cols()),
          max_bytes_(max_bytes > 0 ? max_bytes : memory_of_machine() / 2), progress_(std::move(progress)) {
        buffer<std::int64_t> lengths(as_size(std::max(A.rows(), A.cols())), 0);
        for (std::size_t k = 0; is_wide_ && k < A.col_indices().size(); ++k) {
            ++lengths[as_size(A.col_indices()[k])];
        }
        for (std::size_t k = 0; k < lengths.size(); ++k) {
            const auto length = static_cast<double>(is_wide_ ? as_size(lengths[k]) : entries_of(A, k).size());
            terms_ += length * length;
        }
    }

    /// Whether to form and factor them takes less than this work.
    QUADSPARSE_NOINLINE bool is_cheaper_than(double work, double spent) {
        const auto size = static_cast<double>(std::min(A_.rows(), A_.cols()));
        const double most_entries = std::min(terms_, size * size);
        if (!factor_) {
            if (work <= 6 * terms_ + 30 * most_entries + 400 * size ||
                3 * most_entries * sizeof(Value) > static_cast<double>(max_bytes_)) {
                return false;
            }
            const auto mirrored = to_csr(parallel(threads_), adjoint(A_));
            matrix_ = is_wide_ ? multiply(parallel(threads_), A_, mirrored)
                               : multiply(parallel(threads_), mirrored, A_);
            view_ = std::as_const(matrix_).view();
            factor_.emplace(threads_, kernels_, view_, nullptr, max_bytes_, progress_);
        }
        return factor_->is_cheaper_than(work, spent, 3);
    }

    /// Returns an empty map if they overflow. A rank-deficient matrix gets a small multiple of the identity
    /// added, which keeps the solution of least norm.
    QUADSPARSE_NOINLINE linear_map<Value> factored(real damping) {
        const real least = std::sqrt(std::numeric_limits<real>::epsilon()) *
                           std::real(std::ranges::max(diagonal_of(threads_, view_), {},
                                                      [](Value v) { return std::real(v); }));
        shift_ = damping * damping;
        is_deficient_ = !factor_->factor_definite(1, shift_);
        shift_ += is_deficient_ ? least : 0;
        if (is_deficient_ && !factor_->factor_definite(1, shift_)) {
            return {};
        }
        is_damped_ = damping * damping >= least;
        room_.resize(as_size(A_.rows()));
        const auto apply = [](const linear_map<Value>& map, const Value* p, Value* v) {
            static_cast<const normal_equations*>(map.source)->apply(p, v);
        };
        return {products_.cols, products_.cols, threads_, this, {apply}};
    }

    /// Rounding leaves a gradient of this share of the residual, as the factor measures it. It is large where
    /// the factor amplifies A's null space.
    [[nodiscard]] real least_gradient() const {
        return 2 * std::pow(std::numeric_limits<real>::epsilon(), is_deficient_ ? real{0.75F} : 1);
    }

private:
    /// For a wide matrix with N = A A^H + shift I, it is (I - A^H N^-1 A) / shift; or where that would
    /// cancel, A^H N^-2 A.
    void apply(const Value* p, Value* v) const {
        if (!is_wide_) {
            return factor_->solve({p, products_.cols, 1, col_major}, {v, products_.cols, 1, col_major});
        }
        const dense_view<Value> between(room_.data(), room_.size(), 1, col_major);
        products_(p, room_.data());
        for (int solves = is_damped_ ? 1 : 2; solves > 0; --solves) {
            factor_->solve(between, between);
        }
        products_.adjoint()(room_.data(), v);
        for (std::size_t k = 0; k < products_.cols && is_damped_; ++k) {
            v[k] = (p[k] - v[k]) / shift_;
        }
    }

    int threads_;
    front_kernels<Value> kernels_;
    const rows_view<Value>& A_;
    const linear_map<Value>& products_;
    bool is_wide_;
    std::size_t max_bytes_;
    std::function<void(double)> progress_;
    /// The multiplications that form them.
    double terms_ = 0;
    csr_matrix<Value, std::int32_t, std::int64_t> matrix_;
    rows_view<Value> view_;
    std::optional<shifted_factor<Value>> factor_;
    real shift_ = 0;
    bool is_deficient_ = false;
    bool is_damped_ = false;
    mutable buffer<Value> room_;
};

} // namespace quadsparse::detail
