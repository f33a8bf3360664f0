#pragma once

#include <quadsparse/algorithms/algebra/sparse_product.hpp>
#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/planned_factor.hpp>
#include <quadsparse/system/linear_map.hpp>

namespace quadsparse::detail {

/// The factor of A^H A, or for a wide matrix of A A^H, as a preconditioner. It borrows A.
template <field Value>
class normal_equations {
public:
    using real = real_of<Value>;

    /// Any `scales` are those of the columns. A's entries were rounded to `data_epsilon`.
    normal_equations(const factor_means<Value>& with, const rows_view<Value>& A,
                     const linear_map<Value>& products, const buffer<real>& scales, double data_epsilon,
                     std::int64_t max_bytes, std::function<bool(double)> progress)
        : with_(with), A_(A), products_(products), scales_(scales), data_epsilon_(data_epsilon),
          is_wide_(A.rows() < A.cols() && scales.empty()), max_bytes_(max_bytes_or_default(max_bytes)),
          progress_(std::move(progress)) {
        buffer<std::int64_t> lengths(as_size(std::max<>(A.rows(), A.cols())), 0);
        for (std::size_t k = 0; is_wide_ && k < A.col_indices().size(); ++k) {
            ++lengths[as_size(A.col_indices()[k])];
        }
        for (std::size_t k = 0; k < lengths.size(); ++k) {
            const auto length = static_cast<double>(is_wide_ ? as_size(lengths[k]) : entries_of(A, k).size());
            terms_ += length * length;
        }
    }

    /// Whether to form and factor them takes less than this work.
    QUADSPARSE_NOINLINE bool is_cheaper_than(double work, double spent) try {
        const auto size = static_cast<double>(is_wide_ ? A_.rows() : A_.cols());
        const double most_entries = std::min<>(terms_, size * size);
        if (!factor_) {
            if (work <= 6 * terms_ + 30 * most_entries + 400 * size ||
                3 * most_entries * sizeof(Value) > static_cast<double>(max_bytes_)) {
                return false;
            }
            const auto mirrored = to_csr(parallel(with_.threads), adjoint(A_));
            matrix_ = is_wide_ ? multiply(parallel(with_.threads), A_, mirrored)
                               : multiply(parallel(with_.threads), mirrored, A_);
            prepared_matrix<Value>& N = N_.emplace(with_.threads, std::as_const(matrix_).view());
            N.declare_hermitian();
            // A singular value at the rounding of the data counts as zero.
            N.data_epsilon = std::max<>(epsilon_of<Value>, 64 * data_epsilon_ * data_epsilon_);
            factor_.emplace(with_, factor_kind_of<cholesky_engine<Value>>(), N,
                            static_cast<std::int64_t>(max_bytes_));
            factor_->watch.goes_on = progress_;
        }
        return factor_->is_cheaper_than(work, spent, 3, [&]() -> auto& { return *N_; });
    } catch (const std::bad_alloc&) {
        max_bytes_ = 0;
        return false;
    }

    /// Whether A has a null space, or nearly so.
    [[nodiscard]] bool is_deficient() const { return is_deficient_; }

    /// Returns an empty map if they overflow, or do not fit. A rank-deficient matrix gets a small multiple of
    /// the squares of the scales added, or of the identity. That keeps the solution that is shortest in those
    /// scales.
    QUADSPARSE_NOINLINE linear_map<Value> factored(real damping) {
        const buffer<Value>& diagonal = N_->diagonal();
        real least = 0;
        for (std::size_t k = 0; k < diagonal.size(); ++k) {
            least =
                std::max<>(least, std::real(diagonal[k]) / (scales_.empty() ? 1 : scales_[k] * scales_[k]));
        }
        least *= static_cast<real>(std::sqrt(data_epsilon_));
        is_deficient_ = !factor_with(damping, 0);
        if (is_deficient_ && !factor_with(damping, least)) {
            return {};
        }
        is_damped_ = damping * damping >= least;
        room_.resize(as_size(A_.rows()));
        const auto apply = [](const linear_map<Value>& map, const Value* p, Value* v) {
            static_cast<const normal_equations*>(map.source)->apply(p, v);
        };
        return {products_.cols, products_.cols, with_.threads, this, {apply}};
    }

private:
    bool factor_with(real damping, real added) {
        shift_ = damping * damping + added;
        direct_options options{.shift = static_cast<double>(scales_.empty() ? shift_ : damping * damping)};
        for (const real scale : scales_) {
            options.shifts.items.push_back(static_cast<double>(added * scale * scale));
        }
        return factor_->refusal.empty() && factor_->factor(*N_, options).ok();
    }

    /// For a wide matrix with N = A A^H + shift I, it is (I - A^H N^-1 A) / shift; or where that would
    /// cancel, A^H N^-2 A.
    void apply(const Value* p, Value* v) const {
        if (!is_wide_) {
            factor_->solve({p, products_.cols, 1, col_major}, {v, products_.cols, 1, col_major},
                           solve_effort::unchecked);
            return;
        }
        const dense_view<Value> between(room_.data(), room_.size(), 1, col_major);
        products_(p, room_.data());
        for (int solves = is_damped_ ? 1 : 2; solves > 0; --solves) {
            factor_->solve(between, between, solve_effort::unchecked);
        }
        products_.adjoint()(room_.data(), v);
        for (std::size_t k = 0; k < products_.cols && is_damped_; ++k) {
            v[k] = (p[k] - v[k]) / shift_;
        }
    }

    factor_means<Value> with_;
    const rows_view<Value>& A_;
    const linear_map<Value>& products_;
    const buffer<real>& scales_;
    double data_epsilon_;
    bool is_wide_;
    std::size_t max_bytes_;
    std::function<bool(double)> progress_;
    /// The multiplications that form them.
    double terms_ = 0;
    csr_matrix<Value, std::int32_t, std::int64_t> matrix_;
    std::optional<prepared_matrix<Value>> N_;
    std::optional<planned_factor<Value>> factor_;
    real shift_ = 0;
    bool is_deficient_ = false;
    bool is_damped_ = false;
    mutable buffer<Value> room_;
};

} // namespace quadsparse::detail
