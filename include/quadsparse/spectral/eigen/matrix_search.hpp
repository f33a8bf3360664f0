#pragma once

#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/spectral/basis/shifted_factor.hpp>
#include <quadsparse/spectral/eigen/davidson.hpp>
#include <quadsparse/spectral/eigen/eigen_search.hpp>
#include <quadsparse/spectral/eigen/scaled_pencil.hpp>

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
    using candidates = block_list<Value>;

    /// It borrows all.
    matrix_search(const pencil<Arch, Value>& P, const factor_kernels<Value>& kernels,
                  const scaled_pencil<Value>& entries, wanted_end<real> end, std::size_t count,
                  const eigen_options& options, step_counter& counter)
        : base(P, end, count,
               static_cast<double>(entries.K().nnz() + (entries.M() ? 4 * entries.M()->nnz() : 0)), counter),
          entries_(entries), K_(entries.K()), M_(entries.M()), options_(options), with_{P.threads, kernels},
          factor_(with_, K_, M_, options.max_bytes, counter.factor_progress()) {}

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
        } else if (end_.which == spectrum::smallest && entries_.has_constraints) {
            choose_for_constraints();
        } else if (end_.which == spectrum::smallest) {
            choose_for_smallest();
        } else if (M_ != nullptr) {
            require(mass_.emplace(with_, *M_, nullptr, options_.max_bytes, counter_.factor_progress()));
            if (!mass_->factor_definite(1, 0)) {
                require(*mass_);
                fail<std::invalid_argument>(
                    "eigenpairs: M is not positive definite, as it must be for the largest eigenvalues");
            }
        }
    }

private:
    using base::P_, base::end_, base::count_, base::counter_;

    enum class way : std::uint8_t { products, inverse, multigrid };

    static void require(shifted_factor<Value>& factor) {
        if (!factor.is_cheaper_than(HUGE_VAL, 0, 0)) {
            throw too_large(join("eigenpairs: ", factor.refusal));
        }
    }

    /// A shift this share away from an eigenvalue is clear of rounding, unless far larger rows take part.
    static constexpr auto clear_share = static_cast<real>(1e-9);

    [[nodiscard]] real nudge() const { return clear_share * P_.unit; }

    /// A shift this far from an eigenvalue is clear of the rounding of any row's entries.
    [[nodiscard]] real widest_nudge() const {
        return std::max<>(clear_share, static_cast<real>(512 * K_.data_epsilon)) * K_.sizes().most;
    }

    /// No eigenvalue of a sensible pair is farther from zero.
    [[nodiscard]] real farthest() const { return real{0x1p30F} * K_.sizes().most; }

    [[noreturn]] void refuse_shifts() {
        require(factor_);
        fail<std::invalid_argument>("eigenpairs: K - lambda M is singular for every lambda, so K and M share "
                                    "a null vector, as where a constraint repeats others");
    }

    /// Each constraint gives K - shift M a negative eigenvalue, however low the shift is.
    void choose_for_constraints() {
        require(factor_);
        const std::optional<std::size_t> below = factor_.factor_indefinite(1, farthest());
        constraints_ = below.value_or(0);
        if (!below || !find_shift(0, nudge(), farthest())) {
            refuse_shifts();
        }
    }

    /// It factors twice, since the inertia proves the count.
    bool factor_beats(double work) { return factor_.is_cheaper_than(work / 2, counter_.spent, 20); }

    void choose_for_smallest() {
        if (M_ == nullptr &&
            std::ranges::count_if(K_.diagonal(), [](Value v) { return std::real(v) > 0; }) * 2 < K_.rows()) {
            return;
        }

        // About what multigrid takes where it works well, with a margin for where it does not.
        const double other =
            std::max<>(100.0 * static_cast<double>(count_ + block_width) * pass_cost{30, 2}.on(K_), 1e8);
        const matrix_kind kind = classify(K_);
        const bool suits_multigrid = M_ != nullptr || !options_.near_null_vectors.empty() ||
                                     kind.is_like_diffusion(matrix_kind::roughly) ||
                                     kind.is_like_elasticity();
        if (factor_beats(suits_multigrid ? other : other / 10) &&
            find_shift(0, nudge(), M_ != nullptr ? farthest() : widest_nudge())) {
            return;
        }
        if (suits_multigrid && (M_ != nullptr || !has_tried_shift_ || !factor_.refusal.empty())) {
            const multigrid_options hints{
                options_.block_size > 0 ? +options_.block_size : static_cast<std::int64_t>(kind.block_size),
                options_.near_null_vectors};
            const prepared_matrix<Value> sum = factor_.matrix(1, P_.unit / 100'000);
            const prepared_matrix<Value> shifted(sum, {{}, {}, entries_.in_given_units(sum)});
            if (!function_of<set_up_job<multigrid_engine<Value>>>()(multigrid_.emplace(), P_.threads, shifted,
                                                                    &hints)
                     .ok()) {
                multigrid_.reset();
            }
            way_ = multigrid_ || M_ != nullptr ? way::multigrid : way::products;
        }
    }

    /// Returns whether the shift lies outside the spectrum.
    bool factor_outside(real shift) {
        return entries_.has_constraints ? factor_.factor_indefinite(1, -shift) == constraints_
                                        : factor_.factor_definite(end_.sign(), -end_.sign() * shift);
    }

    /// Looks for a shift outside the spectrum, at growing distances from a value near its wanted end.
    bool find_shift(real edge, real distance, real max_distance) {
        has_tried_shift_ = true;
        for (; factor_.refusal.empty(); distance *= edge == 0 ? 100 : 10) {
            const real shift = edge - end_.sign() * distance;
            is_factored_ = factor_outside(shift);
            if (is_factored_) {
                shift_ = shift;
                way_ = way::inverse;
                return true;
            }
            if (!(10 * distance <= max_distance)) {
                break;
            }
        }
        return false;
    }

    /// Moves a shift inside the spectrum towards a value that lies `first` from it. It passes only values
    /// that have been found.
    void approach_inside(real first, real distance) {
        for (; distance < std::abs(first) / 2; distance *= 10) {
            const real shift = shift_ + first - std::copysign(distance, first);
            const std::optional<std::size_t> below = factor_.factor_indefinite(1, -shift);
            if (below && std::max<>(*below, below_target_) - std::min<>(*below, below_target_) <=
                             found.values.size()) {
                shift_ = shift;
                return;
            }
        }
        is_factored_ = factor_.factor_indefinite(1, -shift_).has_value();
    }

    void multiply(const block& X, block& Y) override {
        base::multiply(X, Y);
        if (mass_) {
            mass_->solve(Y.view(), Y.view());
        }
    }

    bool prefers_factor(real first, real last) override {
        return factor_beats(counter_.spent / 2) &&
               find_shift(first, std::max<>(std::abs(last - first) / 2, nudge()), farthest());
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
        is_factored_ = end_.which != spectrum::nearest && factor_outside(shift_);
        // The target may be an eigenvalue.
        const real least = nudge() + clear_share * std::abs(end_.target);
        for (real distance = least; end_.which == spectrum::nearest && !is_factored_ &&
                                    distance <= 30'000 * std::max<>(least, widest_nudge());
             distance *= 30) {
            shift_ = end_.target - distance;
            const std::optional<std::size_t> below = factor_.factor_indefinite(1, -shift_);
            below_target_ = below.value_or(0);
            is_factored_ = below.has_value();
            require(factor_);
        }
        if (!is_factored_) {
            refuse_shifts();
        }
    }

    /// Y = (K - shift M)^-1 M X
    void invert(const block& X, block& Y) const {
        if (P_.M) {
            P_.M(X.view(), Y.view());
        }
        factor_.solve(P_.M ? Y.view() : X.view(), Y.view());
    }

    /// One more solve gives the unknowns with no mass, and damps the rounding that large rows would magnify.
    block_list<Value> purified(block_list<Value> vectors) const {
        for (std::size_t b = 0; b < vectors.size() && (!entries_.massless_rows.empty() || this->has_missed());
             ++b) {
            block image(P_.rows());
            image.in_use = vectors[b].in_use;
            invert(vectors[b], image);
            normalise(vectors[b] = std::move(image));
        }
        return vectors;
    }

    void normalise(block& X) const {
        vector_passes<Arch, Value> passes(P_.threads, X.values.size());
        passes.scale(1 / std::max<>(passes.norm(X.values.data()), smallest_of<real>), X.values.data(),
                     X.values.data());
    }

    /// Returns nothing if it has left a start for a nearer shift.
    QUADSPARSE_NOINLINE std::optional<candidates> inverse_round(std::size_t wanted) {
        if (!is_factored_) {
            factor_at_shift();
        }
        block_basis<Arch, Value> basis = this->new_basis();
        const auto step = [&](const block& X, block& Y) {
            invert(X, Y);
            // No inner product sees these, so they would grow unchecked.
            for (const node_index row : entries_.massless_rows) {
                std::fill_n(&Y.values[as_size(row) * block_width], block_width, Value{});
            }
        };
        const auto end_step = [&] { return this->count_step(factor_.solve_work(), basis); };
        const block start = this->take_start(basis);
        // This takes out what rounding would later fail to: the unknowns that a penalty holds.
        block image = basis.new_block(P_.rows());
        step(start, image);
        end_step();
        normalise(image);
        static_cast<void>(basis.append(std::move(image)));
        const bool is_inside = end_.which == spectrum::nearest;
        block_lanczos<Arch, Value> lanczos(P_.threads, basis, wanted, /*by_size=*/is_inside);
        for (int cycle = 1;; ++cycle) {
            const real worst = lanczos.cycle(this->aim(), 0, step, end_step);
            counter_.residual = std::min<>(1.0, static_cast<double>(worst));
            // The distances from the shift.
            const real first = lanczos.found() > 0 ? 1 / lanczos.value(0) : 0;
            const real spread =
                first != 0 ? std::abs(1 / lanczos.value(wanted + block_width / 2)) - std::abs(first) : 0;
            const real edge = shift_ + end_.sign() * first;
            const bool is_slow = cycle % 2 == 0 && worst > real{1e-4F} && spread > 0;
            // The inverse then hardly tells the values apart, however small its residuals are.
            const bool is_far = std::abs(first) > 1000 * std::max<>({std::abs(edge), spread, P_.unit});
            if ((is_slow || is_far) && (is_inside || found.values.empty()) &&
                std::abs(first) > std::max<>(8 * spread, nudge() / 100) && !counter_.has_ended() &&
                shifts_++ < max_shifts) {
                this->start_ = lanczos.mixture();
                const real distance = std::max<>(spread / 2, std::abs(first) / 1000);
                is_inside ? approach_inside(first, distance)
                          : static_cast<void>(find_shift(edge, distance, first / 2));
                return std::nullopt;
            }
            if (worst <= this->aim() || counter_.has_ended()) {
                return purified(lanczos.vectors(/*improved=*/true));
            }
        }
    }

    /// Returns nothing if a factor has become cheaper.
    QUADSPARSE_NOINLINE std::optional<candidates> multigrid_round(std::size_t wanted) {
        block_basis<Arch, Value> basis = this->new_basis();
        const double work = block_width * (30 * static_cast<double>(P_.rows()) + 2 * this->product_work_);
        const auto precondition = [&](block& R, double residual) {
            if (multigrid_) {
                entries_.divide_by_scales(R.view());
                function_of<apply_job<multigrid_engine<Value>, Arch>>()(*multigrid_, P_.threads, R.view(),
                                                                        R.view());
                entries_.divide_by_scales(R.view());
                normalise(R);
            }
            counter_.residual = std::min<>(residual, 1.0);
            return this->count_step(work, basis) > 0 &&
                   !(factor_beats(counter_.spent) && find_shift(0, nudge(), farthest()));
        };
        block_list<Value> vectors =
            davidson<Arch, Value>(P_, basis, wanted, static_cast<double>(2 * this->aim()), precondition);
        return way_ == way::multigrid ? std::optional(std::move(vectors)) : std::nullopt;
    }

    /// By Sylvester's law, from the inertia just short of the last value and its copies.
    std::size_t count_missing() override {
        if (way_ != way::inverse) {
            return base::count_missing();
        }
        std::size_t before = found.first_like(count_ - 1);
        for (int tries = 0; tries < 3 && factor_.refusal.empty(); ++tries) {
            const real edge = end_.key(found.values[before]) -
                              found.gap_at(before) * static_cast<real>(std::pow(100, tries));
            for (; before > 0 && end_.key(found.values[before - 1]) > edge; --before) {
            }
            if (const std::optional<std::size_t> all = count_before(edge)) {
                return *all - std::min<>(*all, before);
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
            const std::optional<std::size_t> below = factor_.factor_indefinite(end_.sign(), -key);
            return below ? std::optional(*below - std::min<>(*below, constraints_)) : std::nullopt;
        }
        const std::optional<std::size_t> low = factor_.factor_indefinite(1, key - end_.target);
        const std::optional<std::size_t> high = factor_.factor_indefinite(1, -key - end_.target);
        return low && high ? std::optional(*high - std::min<>(*low, *high)) : std::nullopt;
    }

    static constexpr int max_shifts = 64;

    const scaled_pencil<Value>& entries_;
    const prepared_matrix<Value>& K_;
    const prepared_matrix<Value>* M_;
    const eigen_options& options_;
    factor_means<Value> with_;
    shifted_factor<Value> factor_;
    std::optional<shifted_factor<Value>> mass_;
    std::optional<multigrid_engine<Value>> multigrid_;
    way way_ = way::products;
    real shift_ = 0;
    bool is_factored_ = false;
    bool has_tried_shift_ = false;
    int shifts_ = 0;
    /// The negative eigenvalues of K - shift M for a shift below the spectrum, and at the target.
    std::size_t constraints_ = 0;
    std::size_t below_target_ = 0;
};

} // namespace quadsparse::detail
