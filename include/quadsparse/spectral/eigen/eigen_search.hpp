#pragma once

// A search is a few rounds. Each looks for the pairs that are still open, orthogonal to those that have
// converged.

#include <quadsparse/spectral/basis/step_counter.hpp>
#include <quadsparse/spectral/eigen/block_lanczos.hpp>
#include <quadsparse/spectral/eigen/chebyshev_filter.hpp>
#include <quadsparse/spectral/eigen/found_pairs.hpp>

namespace quadsparse::detail {

/// It needs only products. A search with factors or a preconditioner overrides a few steps.
template <architecture Arch, field Value>
class eigen_search {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;

    /// `product_work` is that for one vector.
    eigen_search(const pencil<Arch, Value>& P, wanted_end<real> end, std::size_t count, double product_work,
                 step_counter& counter)
        : found(P, end, count), P_(P), end_(end), count_(count), product_work_(product_work),
          counter_(counter),
          width_(P.M || P.rows() < 16 * (count + 4 * block_width) ? block_width : pair_width) {}
    eigen_search(const eigen_search&) = delete;
    eigen_search& operator=(const eigen_search&) = delete;
    virtual ~eigen_search() = default;

    found_pairs<Arch, Value> found;

    /// Returns whether all have converged, and none is missing.
    QUADSPARSE_NOINLINE bool run() {
        constexpr int max_idle_rounds = 3;
        std::size_t wanted = count_;
        real last_total = 0;
        for (int idle = 0; idle <= max_idle_rounds; ++rounds_) {
            const std::size_t locked = found.values.size();
            found.merge(round(wanted));
            if (found.have_all_converged()) {
                has_gained_ =
                    locked < count_ || counter_.has_ended() || total_key() < last_total - least_gain();
                last_total = total_key();
                const std::size_t missing = counter_.is_stopped ? 1 : count_missing();
                if (missing == 0 || counter_.has_ended()) {
                    return missing == 0;
                }
                idle = has_gained_ ? 0 : idle + 2;
                wanted = std::min<>({missing, count_, block_width});
                width_ = missing > pair_width ? block_width : width_;
                filter_.degree = 1;
                has_restarted_ = true;
                continue;
            }
            const auto passed = as_size(std::ranges::count_if(
                found.residuals, [&](real r) { return static_cast<double>(r) <= P_.tolerance; }));
            idle = passed > locked ? 0 : idle + 1;
            if (counter_.has_ended() || idle > max_idle_rounds || found.values.empty()) {
                break;
            }
            // A round's own estimate may be far below the residuals.
            const real shortfall = (std::ranges::max)(found.residuals) / static_cast<real>(P_.tolerance);
            strictness_ /= shortfall > 4 ? std::min<real>(2 * shortfall, 256) : 8;
            start_ = found.lock();
            wanted = count_ - passed;
        }
        return false;
    }

protected:
    /// Returns vectors for the next `wanted` pairs.
    virtual block_list<Value> round(std::size_t wanted) {
        for (;;) {
            if (std::optional<block_list<Value>> vectors = filtered_round(wanted)) {
                return std::move(*vectors);
            }
        }
    }

    /// Y = M^-1 K X
    virtual void multiply(const block& X, block& Y) { P_.K(X.view(), Y.view()); }

    /// Called after each cycle on products, with the first and the last wanted value as they stand.
    virtual bool prefers_factor(real /*first*/, real /*last*/) { return false; }

    /// A start of two or eight vectors finds as many copies of a value. Where it has found that many, there
    /// may be more, until a new random start finds nothing better.
    virtual std::size_t count_missing() {
        // Copies of the last value do not matter.
        std::size_t better = count_ - 1;
        while (better > 0 &&
               end_.key(found.values[count_ - 1]) - end_.key(found.values[better - 1]) < least_gain()) {
            --better;
        }
        if (count_ == P_.rows() || better == 0) {
            return 0;
        }
        if (has_restarted_) {
            return has_gained_ ? block_width : 0;
        }
        // A pair may also miss the third of some values that it hardly tells apart.
        const real spread = least_width_ == pair_width ? 100 : 1;
        for (std::size_t end = count_; end > 0;) {
            const std::size_t first = found.first_like(end - 1, spread);
            if (first < better && end - first >= least_width_) {
                return least_width_;
            }
            end = first;
        }
        return 0;
    }

    /// Whether a round has left a pair open.
    [[nodiscard]] bool has_missed() const { return strictness_ < real{1} / 2; }

    block_basis<Arch, Value> new_basis() { return {P_.threads, P_.M, found.vectors, rounds_ + 1}; }

    /// The start that the last round has left, or else a random one.
    block take_start(block_basis<Arch, Value>& basis) {
        return start_.rows > 0 ? std::exchange(start_, {}) : basis.random_block(P_.rows());
    }

    [[nodiscard]] real aim() const {
        return std::max<>(static_cast<real>(P_.tolerance) * strictness_,
                          std::numeric_limits<real>::epsilon());
    }

    /// Counts a step of the Lanczos method, and returns its work or else 0 to stop.
    double count_step(double work, const block_basis<Arch, Value>& basis) {
        work += static_cast<double>(P_.rows() * (basis.size() + 4 * block_width));
        return counter_.count(work) ? work : 0;
    }

    /// Returns nothing if it has left a start for another filter, or for a factor.
    QUADSPARSE_NOINLINE std::optional<block_list<Value>> filtered_round(std::size_t wanted) {
        block_basis<Arch, Value> basis = new_basis();
        static_cast<void>(basis.append(take_start(basis)));
        block_lanczos<Arch, Value> lanczos(P_.threads, basis, wanted, /*by_size=*/false, width_);
        const bool is_plain = filter_.degree == 1;
        const real unit = P_.unit;
        const chebyshev_filter<real> filter =
            is_plain ? chebyshev_filter<real>{-end_.sign() * unit, end_.sign() * unit} : filter_;
        block_list<Value> rooms(is_plain ? 0 : 2, block(P_.rows()));
        const auto step = [&](const block& X, block& Y) {
            filter.template apply<Arch, Value>(
                P_.threads, [&](const block& from, block& to) { multiply(from, to); }, X, Y, rooms);
        };
        const auto end_step = [&] {
            return count_step(filter.degree * ((width_ == pair_width ? 4 : 2) * product_work_ +
                                               6 * static_cast<double>(P_.rows())),
                              basis);
        };
        for (int cycle = 0;; ++cycle) {
            // What is left of a vector lies all over the damped interval.
            const real own_aim =
                is_plain
                    ? aim()
                    : std::max<>(aim() * std::min<real>(
                                             10 * least_value_ / std::abs(filter.far_end - filter.cut), 1),
                                 std::numeric_limits<real>::epsilon());
            const real worst = lanczos.cycle(own_aim, is_plain ? P_.least_share : 1, step, end_step);
            if (lanczos.has_failed()) {
                width_ = block_width;
                return std::nullopt;
            }

            counter_.residual = std::min<>(1.0, static_cast<double>(worst / own_aim) * P_.tolerance);
            if (worst <= own_aim || counter_.has_ended()) {
                least_width_ = std::min<>(least_width_, width_);
                return lanczos.vectors(!is_plain && worst <= own_aim);
            }
            if (cycle == 0 &&
                (is_plain ? !std::exchange(has_far_end_, true) : lanczos.value(SIZE_MAX) < -2)) {
                filter_.far_end =
                    filter.value_of(is_plain ? lanczos.lower_bound() : 4 * lanczos.lower_bound());
            }
            const auto value = [&](std::size_t k) { return filter.value_of(lanczos.value(k)); };
            least_value_ = largest_of<real>;
            for (std::size_t k = 0; k < wanted; ++k) {
                least_value_ =
                    std::min<>(least_value_, std::max<>(std::abs(value(k)), P_.least_share * unit));
            }
            if (prefers_factor(value(0), value(wanted - 1)) ||
                improves_filter(filter, {value(0), value(wanted - 1), value(wanted + block_width / 2)},
                                worst)) {
                start_ = lanczos.mixture();
                // Products now take most of the time, and eight cost little more than two. Their start needs
                // a part in every direction.
                if (std::exchange(width_, block_width) == pair_width) {
                    const auto share = static_cast<real>(0.1 / std::sqrt(static_cast<double>(P_.rows())));
                    vector_passes<Arch, Value>(P_.threads, start_.values.size())
                        .add_scaled(start_.values.data(), share, basis.random_block(P_.rows()).values.data(),
                                    start_.values.data());
                }
                return std::nullopt;
            }
        }
    }

    const pencil<Arch, Value>& P_;
    wanted_end<real> end_;
    std::size_t count_;

    double product_work_;
    step_counter& counter_;
    block start_;

private:
    /// Another filter starts the Lanczos method again, so it must be much steeper. `values` are the first and
    /// the last that are wanted, and one a little later.
    bool improves_filter(const chebyshev_filter<real>& old, const std::array<real, 3>& values, real worst) {
        const auto [first, last, later] = values;
        chebyshev_filter<real> next{later, filter_.far_end};
        if (!(end_.key(later) < end_.key(next.far_end))) {
            return false;
        }
        next.degree = next.degree_for(first, 8);
        if (!found.values.empty()) {
            // Rounding brings back the vectors that have converged.
            next.degree =
                std::min<>(next.degree, next.degree_for(found.values[0],
                                                        -std::log(std::numeric_limits<real>::epsilon()) / 3));
        }
        // Copies of the last value must stand out from the damped ones.
        const real least_cut =
            last + (next.far_end - last) / static_cast<real>(4 * next.degree * next.degree);
        next.cut = end_.key(least_cut) > end_.key(later) ? least_cut : later;
        const bool was_wrong = old.degree > 1 && old.far_end != next.far_end;
        // Pairs are faster with no filter, unless they are slow to converge.
        const bool pays = width_ == pair_width
                              ? next.degree >= 7 && worst > real{0.02F}
                              : was_wrong || (2 * next.degree >= 5 * old.degree && worst > real{1e-3F});
        filter_ = pays ? next : filter_;
        return pays;
    }

    /// Twice what the last value may be off.
    [[nodiscard]] real least_gain() const { return found.gap_at(count_ - 1) / 15; }

    [[nodiscard]] real total_key() const {
        real total = 0;
        for (const real value : found.values) {
            total += end_.key(value);
        }
        return total;
    }

    /// How many vectors a round on products starts from, and the fewest so far.
    std::size_t width_;
    std::size_t least_width_ = block_width;
    std::size_t rounds_ = 0;
    bool has_restarted_ = false;
    /// Whether the last round may have found a better value.
    bool has_gained_ = true;
    /// The share of the tolerance that a round aims at.
    real strictness_ = real{1} / 2;
    chebyshev_filter<real> filter_{};
    bool has_far_end_ = false;
    /// The smallest size among the wanted values.
    real least_value_ = 0;
};

} // namespace quadsparse::detail
