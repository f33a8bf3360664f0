#pragma once

#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/spectral/parts/davidson.hpp>
#include <quadsparse/spectral/parts/eigen_search.hpp>
#include <quadsparse/spectral/parts/shifted_factor.hpp>

namespace quadsparse::detail {

/// A search that has the entries. It shifts and inverts where that takes less work than products, and takes
/// multigrid for the smallest eigenvalues where a factor would be too large.
template <architecture Arch, field Value>
class matrix_search final : public eigen_search<Arch, Value> {
public:
    using base = eigen_search<Arch, Value>;
    using base::found;
    using typename base::block;
    using typename base::real;
    using candidates = candidate_pairs<Value>;

    /// A null M is the identity. It borrows all.
    matrix_search(const pencil<Arch, Value>& P, const front_kernels<Value>& kernels,
                  const rows_view<Value>& K, const rows_view<Value>* M, wanted_end<real> end,
                  std::size_t count, double tolerance, const eigen_options& options, step_counter& counter)
        : base(P, end, count, tolerance, static_cast<double>(K.nnz() + (M != nullptr ? 4 * M->nnz() : 0)),
               counter),
          K_(K), M_(M), options_(options), kernels_(kernels),
          factor_(P.threads, kernels, K, M, max_bytes(), counter.factor_progress()) {}

    /// The way that it has ended with.
    [[nodiscard]] const char* method() const {
        return way_ == way::inverse ? "shift_invert" : way_ == way::multigrid ? "multigrid" : "lanczos";
    }

    /// Call it before run().
    QUADSPARSE_NOINLINE void choose() {
        if (end_.which == spectrum::nearest) {
            require(factor_);
            shift_ = end_.target;
            way_ = way::inverse;
        } else if (end_.which == spectrum::smallest) {
            choose_for_smallest();
        } else if (M_ != nullptr) {
            require(
                mass_.emplace(P_.threads, kernels_, *M_, nullptr, max_bytes(), counter_.factor_progress()));
            if (!mass_->factor_definite(1, 0)) {
                fail<std::invalid_argument>(
                    "eigenpairs: M is not positive definite, as it must be for the largest eigenvalues");
            }
        }
    }

private:
    using base::P_, base::end_, base::count_, base::counter_;

    enum class way : std::uint8_t { products, inverse, multigrid };

    [[nodiscard]] std::size_t max_bytes() const { return as_size<std::int64_t>(options_.max_bytes); }

    static void require(shifted_factor<Value>& factor) {
        if (!factor.is_cheaper_than(HUGE_VAL, 0, 0)) {
            throw too_large(join("eigenpairs: ", factor.refusal()));
        }
    }

    /// A shift this far from an eigenvalue is clear of rounding.
    [[nodiscard]] real nudge() const {
        return std::max<real>(real{1e-9F}, 512 * std::numeric_limits<real>::epsilon()) * P_.typical_value();
    }

    /// It factors twice, since the inertia proves the count.
    bool factor_beats(double work) { return factor_.is_cheaper_than(work / 2, counter_.spent, 20); }

    void choose_for_smallest() {
        const buffer<Value> diagonal = diagonal_of(P_.threads, K_);
        if (M_ == nullptr &&
            std::ranges::count_if(diagonal, [](Value v) { return std::real(v) > 0; }) * 2 < K_.rows()) {
            return;
        }
        const matrix_counts counts{static_cast<double>(K_.rows()), static_cast<double>(K_.nnz())};
        // About what multigrid takes where it works well, with a margin for where it does not.
        const double other =
            std::max(100.0 * static_cast<double>(count_ + block_width) * counts.work(30, 2), 1e8);
        matrix_kind kind;
        find_blocks(K_, kind);
        if (check_diagonal(diagonal).ok()) {
            measure_rows(K_, diagonal, kind);
        }
        const bool suits_multigrid = M_ != nullptr || !options_.near_null_vectors.empty() ||
                                     is_like_diffusion(kind, 1.5) ||
                                     (kind.zero_sum_share >= 0.25 && kind.block_size > 1);
        if (factor_beats(suits_multigrid ? other : other / 10) &&
            find_shift(0, nudge(), M_ != nullptr ? 12 : 1)) {
            return;
        }
        if (suits_multigrid && (M_ != nullptr || !has_tried_shift_)) {
            const multigrid_options hints{
                options_.block_size > 0 ? +options_.block_size : static_cast<std::int64_t>(kind.block_size),
                options_.near_null_vectors};
            if (!function_of<set_up_job<multigrid_engine<Value>>>()(
                     multigrid_.emplace(), P_.threads,
                     factor_.matrix(1, std::max(nudge(), P_.typical_value() / 100'000)), &hints)
                     .ok()) {
                multigrid_.reset();
            }
            way_ = multigrid_ || M_ != nullptr ? way::multigrid : way::products;
        }
    }

    /// Looks for a shift outside the spectrum, at growing distances from a value near its wanted end.
    bool find_shift(real edge, real distance, int tries) {
        has_tried_shift_ = true;
        for (; tries > 0; --tries, distance *= 10) {
            const real shift = edge - end_.sign() * distance;
            is_factored_ = factor_.factor_definite(end_.sign(), -end_.sign() * shift);
            if (is_factored_) {
                shift_ = shift;
                way_ = way::inverse;
                return true;
            }
            distance *= edge == 0 ? 10 : 1;
        }
        return false;
    }

    void multiply(const block& X, block& Y) override {
        base::multiply(X, Y);
        if (mass_) {
            mass_->solve(Y.view(), Y.view());
        }
    }

    bool prefers_factor(real first, real last) override {
        return factor_beats(counter_.spent / 2) &&
               find_shift(first, std::max(std::abs(last - first) / 2, nudge()), 12);
    }

    candidates round(std::size_t wanted) override {
        for (;;) {
            std::optional<candidates> vectors = way_ == way::inverse     ? inverse_round(wanted)
                                                : way_ == way::multigrid ? multigrid_round(wanted)
                                                                         : this->filtered_round(wanted);
            if (vectors) {
                return std::move(*vectors);
            }
        }
    }

    void factor_at_shift() {
        if (end_.which != spectrum::nearest) {
            is_factored_ = factor_.factor_definite(end_.sign(), -end_.sign() * shift_);
        }
        // The target may be an eigenvalue.
        for (int tries = 0; !is_factored_ && tries < 4; ++tries) {
            shift_ = end_.target - static_cast<real>(std::pow(30, tries)) *
                                       (nudge() + std::abs(end_.target) * (nudge() / P_.typical_value()));
            is_factored_ = factor_.factor_indefinite(1, -shift_).has_value();
        }
        if (!is_factored_) {
            fail<std::invalid_argument>(
                "eigenpairs: K - lambda M is singular for every lambda, so K and M share a null vector");
        }
    }

    /// Returns nothing if it has left a start for a nearer shift.
    QUADSPARSE_NOINLINE std::optional<candidates> inverse_round(std::size_t wanted) {
        if (!is_factored_) {
            factor_at_shift();
        }
        block_basis<Arch, Value> basis = this->new_basis();
        const auto step = [&](const block& X, block& Y) {
            if (P_.M) {
                P_.M(X.view(), Y.view());
            }
            factor_.solve(P_.M ? Y.view() : X.view(), Y.view());
            return this->count_step(factor_.solve_work(), basis);
        };
        const block start = this->take_start(basis);
        // This takes out what rounding would later fail to: the unknowns with no mass, and those that a
        // penalty holds.
        block image = basis.new_block(P_.rows());
        step(start, image);
        vector_passes<Arch, Value> passes(P_.threads, image.values.size());
        passes.scale(1 / std::max(passes.norm(image.values.data()), std::numeric_limits<real>::min()),
                     image.values.data(), image.values.data());
        static_cast<void>(basis.append(std::move(image)));
        block_lanczos<Arch, Value> lanczos(P_.threads, basis, wanted,
                                           /*by_size=*/end_.which == spectrum::nearest);
        for (int cycle = 1;; ++cycle) {
            const real worst = lanczos.cycle(this->aim(), 0, step);
            counter_.residual = std::min(1.0, static_cast<double>(worst));
            if (worst <= this->aim() || counter_.has_ended()) {
                return candidates{lanczos.vectors(/*improved=*/true)};
            }
            // The distances from the shift.
            const real first = 1 / lanczos.value(0);
            const real spread = 1 / lanczos.value(wanted + block_width / 2) - first;
            if (end_.which != spectrum::nearest && found.values.empty() && cycle % 2 == 0 &&
                worst > real{1e-4F} && first > 8 * spread && spread > 0 && first > nudge() / 100) {
                this->start_ = lanczos.mixture();
                find_shift(shift_ + end_.sign() * first, std::max(spread / 2, first / 1000),
                           1 + static_cast<int>(std::log10(first / std::max(spread, first / 500))));
                return std::nullopt;
            }
        }
    }

    /// Returns nothing if a factor has become cheaper.
    QUADSPARSE_NOINLINE std::optional<candidates> multigrid_round(std::size_t wanted) {
        block_basis<Arch, Value> basis = this->new_basis();
        const double work = block_width * (30 * static_cast<double>(P_.rows()) + 2 * this->product_work_);
        const auto precondition = [&](block& R, double residual) {
            if (multigrid_) {
                function_of<apply_job<multigrid_engine<Value>, Arch>>()(*multigrid_, P_.threads, R.view(),
                                                                        R.view());
            }
            counter_.residual = std::min(residual, 1.0);
            return this->count_step(work, basis) > 0 &&
                   !(factor_beats(counter_.spent) && find_shift(0, nudge(), 12));
        };
        block_list<Value> vectors =
            davidson<Arch, Value>(P_, basis, wanted, static_cast<double>(2 * this->aim()), precondition);
        return way_ == way::multigrid ? std::optional(candidates{std::move(vectors)}) : std::nullopt;
    }

    /// By Sylvester's law, from the inertia just short of the last value and its copies.
    std::size_t count_missing() override {
        if (way_ != way::inverse) {
            return base::count_missing();
        }
        std::size_t before = found.first_like(count_ - 1);
        for (int tries = 0; tries < 3; ++tries) {
            const real edge = end_.key(found.values[before]) -
                              found.gap_at(before) * static_cast<real>(std::pow(100, tries));
            for (; before > 0 && end_.key(found.values[before - 1]) > edge; --before) {
            }
            if (const std::optional<std::size_t> all = count_before(edge)) {
                return *all - std::min(*all, before);
            }
        }
        return base::count_missing();
    }

    /// The eigenvalues with a lower key, unless the matrix is singular there.
    std::optional<std::size_t> count_before(real key) {
        const bool is_inside = end_.which == spectrum::nearest;
        if (key <= (is_inside ? 0 : end_.key(shift_))) {
            return 0;
        }
        is_factored_ = false;
        if (!is_inside) {
            return factor_.factor_indefinite(end_.sign(), -key);
        }
        const std::optional<std::size_t> low = factor_.factor_indefinite(1, key - end_.target);
        const std::optional<std::size_t> high = factor_.factor_indefinite(1, -key - end_.target);
        return low && high ? std::optional(*high - std::min(*low, *high)) : std::nullopt;
    }

    const rows_view<Value>& K_;
    const rows_view<Value>* M_;
    const eigen_options& options_;
    front_kernels<Value> kernels_;
    shifted_factor<Value> factor_;
    std::optional<shifted_factor<Value>> mass_;
    std::optional<multigrid_engine<Value>> multigrid_;
    way way_ = way::products;
    real shift_ = 0;
    bool is_factored_ = false;
    bool has_tried_shift_ = false;
};

} // namespace quadsparse::detail
