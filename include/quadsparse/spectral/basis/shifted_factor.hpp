#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/pivoted/ldl_engine.hpp>
#include <quadsparse/factor/planned_factor.hpp>
#include <quadsparse/system/matrix_sum.hpp>

namespace quadsparse::detail {

/// Factors of a K + b M for Hermitian K and M, all in one order. It holds one at a time, and borrows the
/// matrices.
template <field Value>
class shifted_factor : public planned_factor<Value> {
public:
    using real = real_of<Value>;

    /// A null M is the identity.
    shifted_factor(const factor_means<Value>& with, const prepared_matrix<Value>& K,
                   const prepared_matrix<Value>* M, std::int64_t max_bytes,
                   std::function<bool(double)> goes_on)
        : planned_factor<Value>(with, factor_kind_of<cholesky_engine<Value>>(), K, max_bytes), K_(K), M_(M) {
        this->watch.goes_on = std::move(goes_on);
    }

    /// Call it before any factorisation.
    bool is_cheaper_than(double work, double spent, double solves) {
        std::optional<prepared_matrix<Value>> sum;
        return planned_factor<Value>::is_cheaper_than(
            work, spent, solves, [&]() -> const prepared_matrix<Value>& {
                return M_ == nullptr ? K_ : sum.emplace(matrix(1, 0));
            });
    }

    /// a K + b M
    [[nodiscard]] QUADSPARSE_NOINLINE prepared_matrix<Value> matrix(real a, real b) const {
        return {K_, M_ != nullptr ? matrix_sum<Value>(a, K_, b, *M_)
                                  : plus_diagonal<Value>(a, K_, [=](std::size_t /*row*/) { return b; })};
    }

    /// Returns whether that matrix is positive definite.
    bool factor_definite(real a, real b) { return factor_as(factor_kind_of<cholesky_engine<Value>>(), a, b); }

    /// Returns the negative eigenvalues of that matrix, unless it is singular.
    std::optional<std::size_t> factor_indefinite(real a, real b) {
        return factor_as(factor_kind_of<ldl_engine<Value>>(), a, b) && this->get().findings.zero_rows.empty()
                   ? std::optional(as_size(this->get().findings.inertia.negative))
                   : std::nullopt;
    }

    /// With the last factor. Next to an eigenvalue a check may fail, but only the direction of X counts
    /// there. X may be B.
    void solve(dense_view<const Value> B, dense_view<Value> X) const {
        planned_factor<Value>::solve(B, X, is_definite() ? solve_effort::unchecked : solve_effort::checked);
    }

    /// That of a solve with a block.
    [[nodiscard]] double solve_work() const {
        return (is_definite() ? 3 : 9) * static_cast<double>(this->get().entries);
    }

private:
    [[nodiscard]] bool is_definite() const {
        return this->name() == std::string_view(cholesky_engine<Value>::name);
    }

    QUADSPARSE_NOINLINE bool factor_as(const factor_kind<Value>& kind, real a, real b) try {
        if (!this->refusal.empty()) {
            return false;
        }
        this->switch_to(kind);
        // For one matrix, every factor has K's own pattern.
        std::optional<prepared_matrix<Value>> own;
        if (M_ != nullptr) {
            own.emplace(matrix(a, b));
        } else if (a != 1) {
            own.emplace(K_, rows_draft<Value>{{}, {}, values_times(K_, buffer<real>(K_.size(), a))});
        }
        const direct_options options{.shift = M_ == nullptr ? static_cast<double>(b) : 0};
        return this->factor(own ? *own : K_, options).ok() && this->verify(own ? *own : K_, options).ok();
    } catch (const std::bad_alloc& error) {
        this->refusal = error.what();
        return false;
    }

    const prepared_matrix<Value>& K_;
    const prepared_matrix<Value>* M_;
};

} // namespace quadsparse::detail
