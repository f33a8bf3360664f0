#pragma once

#include <quadsparse/spectral/eigen/pair_recurrence.hpp>
#include <quadsparse/spectral/eigen/pencil.hpp>

namespace quadsparse::detail {

/// How many vectors a search for `wanted` keeps at a restart, and how many it then grows to.
struct basis_sizes {
    std::size_t kept;
    std::size_t most;

    explicit basis_sizes(std::size_t wanted, std::size_t width = block_width)
        : kept(divide_up(wanted + wanted / 4 + block_width / 2, block_width) * block_width),
          most(kept + std::max<>(kept / 2, (width == block_width ? 8 : 5) * block_width)) {}
};

/// The block Lanczos method with thick restarts (Wu and Simon, 2000), for an operator that is self-adjoint in
/// M's inner product.
template <architecture Arch, field Value>
class block_lanczos {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;

    /// It seeks the largest eigenvalues, or with `by_size` those farthest from zero. `basis` has one block.
    /// The `start_width` may be that of a pair, if M is the identity.
    block_lanczos(int threads, block_basis<Arch, Value>& basis, std::size_t wanted, bool by_size,
                  std::size_t start_width = block_width)
        : threads_(threads), basis_(basis), wanted_(wanted), sizes_(wanted, start_width), by_size_(by_size) {
        if (start_width == pair_width) {
            pair_.emplace(threads, basis.blocks[0].rows).copy(basis.blocks[0], 0, pair_->now);
            basis.blocks.clear();
        }
    }

    /// Whether pairs have lost their orthogonality. It then has no result.
    [[nodiscard]] bool has_failed() const { return has_failed_; }

    /// Grows the basis until it is full, or the wanted residuals are below `aim` times their eigenvalues or
    /// `least_value`. Returns the largest of those shares. apply(X, Y) applies the operator. After each
    /// block, end_step() returns its work, or else 0 to stop.
    QUADSPARSE_NOINLINE real cycle(real aim, real least_value, function_ref<void(const block&, block&)> apply,
                                   function_ref<double()> end_step) {
        bool is_new = basis_.size() == 0;
        if (basis_.size() > sizes_.most) {
            restart();
            is_new = true;
        }
        for (double unchecked = 0;;) {
            if (!pair_) {
                append_block(apply);
            } else if (has_failed_ = !append_pairs(apply, std::exchange(is_new, false)); has_failed_) {
                return largest_of<real>;
            }
            const double work = end_step();
            unchecked += work;
            const auto size = static_cast<double>(basis_.size());
            const bool ends = work == 0 || basis_.size() > sizes_.most || basis_.blocks.back().in_use.none();
            // A look at the residuals may take a quarter of the time.
            if (ends || (basis_.size() >= wanted_ + block_width && unchecked > 4 * size * size * size)) {
                unchecked = 0;
                pairs_ = basis_.solve([&](real value) { return by_size_ ? -std::abs(value) : -value; },
                                      pair_ ? pair_width : 0);
                narrow_to_outliers(aim);
                worst_ = worst_residual(aim, least_value);
                if (ends || worst_ <= aim) {
                    return worst_;
                }
            }
        }
    }

    [[nodiscard]] std::size_t found() const { return pairs_.values.size(); }

    /// The operator's k-th Ritz value, or its last.
    [[nodiscard]] real value(std::size_t k) const {
        return pairs_.values[std::min<>(k, found() - 1)] / unit_;
    }

    /// The operator has hardly any eigenvalue below this, if no restart has dropped that end.
    [[nodiscard]] real lower_bound() const { return value(SIZE_MAX) - residual_of(found() - 1) / unit_; }

    /// The wanted Ritz vectors, in place of the basis. With `improved`, each has the operator applied once
    /// more, which costs nothing.
    block_list<Value> vectors(bool improved) {
        dense_matrix<Value> weights = pairs_.weights_of({0, wanted_});
        for (std::size_t j = 0; j < weights.cols() && improved; ++j) {
            for (std::size_t i = weights.rows() - width(); i < weights.rows() && pairs_.values[j] != 0; ++i) {
                weights(i, j) = residual_part(i, j) / pairs_.values[j];
            }
        }
        return basis_.take_combined(weights);
    }

    /// A start for another operator.
    block mixture() {
        dense_matrix<Value> weights(basis_.size(), block_width);
        for (std::size_t k = 0; k < std::min<>(wanted_ + block_width, found()) * block_width; ++k) {
            Value* const own = weights.column(k % block_width);
            add_scaled_over<Arch>(0, weights.rows(), own, Value{pseudo_random<real>(k)},
                                  pairs_.weights.column(k / block_width), own);
        }
        return std::move(basis_.take_combined(weights)[0]);
    }

private:
    /// The vectors at the end of the basis whose product is still to come.
    [[nodiscard]] std::size_t width() const { return pair_ ? pair_width : block_width; }

    void append_block(function_ref<void(const block&, block&)> apply) {
        block W = basis_.new_block(basis_.blocks[0].rows);
        apply(basis_.blocks.back(), W);
        bring_into_range(W);
        W.in_use = basis_.blocks.back().in_use;
        const std::size_t last = basis_.blocks.size() - 1;
        coupling_ = basis_.append(std::move(W), std::exchange(nearest_, 2));
        basis_.project(last, coupling_);
    }

    /// Four pairs make a block, and only that is made orthogonal to the basis. While this changes it little,
    /// the recurrence's weights are the projected matrix (Simon, 1984). If `is_new`, the pair at hand is not
    /// in the basis yet.
    bool append_pairs(function_ref<void(const block&, block&)> apply, bool is_new) {
        block W = basis_.new_block(pair_->now.rows);
        if (is_new) {
            pair_->copy(pair_->now, 0, W);
        }
        for (std::size_t first = is_new ? pair_width : 0; first < block_width; first += pair_width) {
            if (!pair_->advance(apply, W, first)) {
                return false;
            }
            const std::size_t at = basis_.size() + first - pair_width;
            for (std::size_t k = 0; k < pair_->diagonal.size(); ++k) {
                basis_.project(at + k / 2, at + k % 2, pair_->diagonal[k]);
                basis_.project(at + k % 2, at + pair_width + k / 2, conjugated(pair_->coupling[k]));
            }
        }
        coupling_ = basis_.append(std::move(W));
        real change = 0;
        for (std::size_t j = 0; j < block_width; ++j) {
            coupling_(basis_.size() - block_width + j, j) -= 1;
            change += std::real(inner_over<Arch>(0, basis_.size(), coupling_.column(j), coupling_.column(j)));
        }
        for (std::size_t k = 0; k < pair_->coupling.size(); ++k) {
            coupling_(basis_.size() - pair_width + k / 2, k % 2) = pair_->coupling[k];
        }
        pair_->copy(basis_.blocks.back(), block_width - 2 * pair_width, pair_->before);
        pair_->copy(basis_.blocks.back(), block_width - pair_width, pair_->now);
        return change < 4096 * std::numeric_limits<real>::epsilon();
    }

    void restart() {
        basis_.restart(pairs_, sizes_.kept);
        nearest_ = SIZE_MAX;
        if (pair_) {
            // The next product has a part in each Ritz vector.
            dense_matrix<Value> parts(sizes_.kept, pair_width);
            for (std::size_t k = 0; k < sizes_.kept * pair_width; ++k) {
                parts(k / 2, k % 2) = conjugated(residual_part(coupling_.rows() - pair_width + k % 2, k / 2));
                basis_.project(k / 2, sizes_.kept + k % 2, parts(k / 2, k % 2));
            }
            pair_->copy(basis_.combined(parts)[0], 0, pair_->before);
            pair_->coupling = {1, 0, 0, 1};
        }
        widen_if_slow();
    }

    /// A cluster of more values than a restart keeps hardly converges.
    void widen_if_slow() {
        constexpr std::size_t max_spare = 20 * block_width;
        ++restarts_;
        if (restarts_ % 6 == 0 && 10 * worst_ > std::exchange(earlier_worst_, worst_) && spare_ < max_spare) {
            spare_ += 4 * block_width;
            sizes_ = basis_sizes(wanted_ + spare_, width());
        }
    }

    /// Squares of the operator's results must fit the type.
    void bring_into_range(block& W) {
        vector_passes<Arch, Value> passes(threads_, W.values.size());
        if (coupling_.rows() == 0) {
            const real length = passes.norm(W.values.data());
            unit_ = length > 0 && std::abs(std::ilogb(length)) > std::numeric_limits<real>::max_exponent / 8
                        ? 1 / length
                        : 1;
        }
        if (unit_ != 1) {
            passes.scale(unit_, W.values.data(), W.values.data());
        }
    }

    /// Values that tower over the others, as next to a shift, spoil those with their rounding. Once they have
    /// converged, they are all that is wanted.
    void narrow_to_outliers(real aim) {
        const std::size_t count = std::min<>(wanted_, found());
        for (std::size_t k = 1; k < count && residual_of(k - 1) <= aim * std::abs(pairs_.values[k - 1]);
             ++k) {
            if (std::abs(pairs_.values[k - 1]) > 10'000 * std::abs(pairs_.values[k]) &&
                std::abs(pairs_.values[k - 1]) > 10'000 * std::abs(pairs_.values[count - 1])) {
                wanted_ = k;
                return;
            }
        }
    }

    /// The weight of a vector of the last block in a Ritz vector's residual.
    [[nodiscard]] Value residual_part(std::size_t row, std::size_t pair) const {
        Value sum{};
        for (std::size_t k = 0; k < width(); ++k) {
            sum += coupling_(row, k) * pairs_.weights(coupling_.rows() - 2 * width() + k, pair);
        }
        return sum;
    }

    [[nodiscard]] real residual_of(std::size_t pair) const {
        real squares = 0;
        for (std::size_t i = coupling_.rows() - width(); i < coupling_.rows(); ++i) {
            squares += std::norm(residual_part(i, pair));
        }
        return std::sqrt(squares);
    }

    [[nodiscard]] real worst_residual(real aim, real least_value) const {
        // Rounding beside the largest value sets a limit.
        const real least = std::max<>(
            {least_value * unit_, smallest_of<real>,
             found() == 0 ? 0 : std::numeric_limits<real>::epsilon() * std::abs(pairs_.values[0]) / aim});
        real worst = 0;
        for (std::size_t j = 0; j < std::min<>(wanted_, found()); ++j) {
            worst = std::max<>(worst, residual_of(j) / std::max<>(std::abs(pairs_.values[j]), least));
        }
        return worst;
    }

    int threads_;
    block_basis<Arch, Value>& basis_;
    std::size_t wanted_;
    std::optional<pair_recurrence<Arch, Value>> pair_;
    bool has_failed_ = false;
    basis_sizes sizes_;
    bool by_size_;
    int restarts_ = 0;
    std::size_t spare_ = 0;
    /// The last cycle's result, and that of a few cycles ago.
    real worst_ = 0;
    real earlier_worst_ = 1;
    /// The blocks that hold most of the next product.
    std::size_t nearest_ = SIZE_MAX;
    real unit_ = 1;
    /// The weights of the last product.
    dense_matrix<Value> coupling_;
    ritz_pairs<Value> pairs_;
};

} // namespace quadsparse::detail
