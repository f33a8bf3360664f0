#pragma once

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/precondition/multigrid/coarsening.hpp>
#include <quadsparse/precondition/multigrid/coarsest_level.hpp>
#include <quadsparse/precondition/multigrid/smoother.hpp>
#include <quadsparse/precondition/multigrid/transfers.hpp>

namespace quadsparse::detail {

/// The levels of a multigrid, and the cycle through them. The aggregates follow from the first values that it
/// takes.
template <field Value>
class hierarchy {
public:
    struct level {
        pattern<> places;
        /// Empty on a level that is solved directly.
        smoother<Value> smoothing;
        /// From the next level. Empty on the last.
        interpolation<Value> transfer;
    };

    [[nodiscard]] std::size_t rows() const { return levels_.empty() ? 0 : levels_[0].places.rows(); }
    [[nodiscard]] std::span<const level> levels() const {
        return {levels_.data(), rows() == 0 ? 0 : levels_.size()};
    }
    [[nodiscard]] bool is_direct() const { return bottom_.rows() > 0; }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = bottom_.bytes();
        for (const level& own : levels_) {
            total += own.places.bytes() + own.smoothing.bytes() + own.transfer.bytes();
        }
        return total;
    }

    void start(int threads, const rows_view<Value>& A, near_null_space<Value> space) {
        levels_.emplace_back().places = pattern_of(threads, A);
        space_ = std::move(space);
    }

    [[nodiscard]] std::size_t first_differing_row(int threads, const rows_view<Value>& A) const {
        return levels_[0].places.first_differing_row(threads, A);
    }

    status take_values(int threads, const prepared_matrix<Value>& A) {
        return is_built_ ? refill(threads, A) : build(threads, A);
    }

    template <architecture Arch>
    void apply(int threads, const Value* r, Value* z) const {
        std::size_t room = padded(bottom_.rows());
        for (const level& own : levels_) {
            room += (&own == levels_.data() ? 2 : 3) * padded(own.smoothing.rows());
        }
        if (rows() > 0) {
            scratch_.lend(room, [&](Value* scratch) { cycle<Arch>(threads, 0, r, z, scratch, 1); });
        }
    }

private:
    using real = real_of<Value>;

    static std::size_t padded(std::size_t count) {
        return divide_up(count, cache_line) * cache_line + cache_line;
    }
    static bool is_small(const rows_view<Value>& A) { return as_size(A.rows()) <= small_lu<Value>::max_rows; }

    QUADSPARSE_NOINLINE status build(int threads, const prepared_matrix<Value>& finest) {
        levels_.resize(1);
        near_null_space<Value> space = space_;
        buffer<Value> values;
        buffer<real> errors(rows(), 0);
        rows_view<Value> A = finest;
        for (level* own = levels_.data(); !is_small(A); A = own->places.with_values(values)) {
            scaled_values<Value> scaled;
            const bool is_finest = levels_.size() == 1;
            if (const status taken =
                    is_finest ? scaled.take(threads, finest) : scaled.take(threads, {threads, A});
                !taken.ok()) {
                return taken;
            }
            own->smoothing.set_values(threads, own->places, scaled, is_finest);
            const buffer<Value>& diagonal = own->smoothing.diagonal();
            own->transfer = coarsen(threads, A, diagonal, own->smoothing.radius(), space);
            if (own->transfer.empty()) {
                break;
            }
            rows_draft<Value> coarse = coarse_matrix(threads, A, diagonal, own->transfer);
            errors = coarse_errors(threads, diagonal, errors, own->transfer);
            values = std::move(coarse.values);
            own = &levels_.emplace_back();
            own->places = {std::move(coarse.offsets), std::move(coarse.columns)};
        }
        const status taken = is_small(A) ? bottom_.take({1, A}, std::move(errors)) : status{};
        is_built_ = taken.ok();
        if (is_built_) {
            space_ = {};
        }
        return taken;
    }

    /// All that may be refused comes before any change.
    QUADSPARSE_NOINLINE status refill(int threads, rows_view<Value> A) {
        const object_array<scaled_values<Value>> scaled(levels_.size());
        buffer<Value> values;
        buffer<real> errors(rows(), 0);
        for (std::size_t k = 0; k < levels_.size(); ++k) {
            if (const status taken =
                    is_small(A) ? bottom_.take({1, A}, errors) : scaled[k].take(threads, {threads, A});
                !taken.ok()) {
                return taken;
            }
            if (const interpolation<Value>& P = levels_[k].transfer; !P.empty()) {
                values = galerkin_values(threads, A, scaled[k].diagonal, P, levels_[k + 1].places);
                errors = coarse_errors(threads, scaled[k].diagonal, errors, P);
                A = levels_[k + 1].places.with_values(values);
            }
        }
        for (std::size_t k = 0; k < levels_.size() - (is_direct() ? 1 : 0); ++k) {
            levels_[k].smoothing.set_values(threads, levels_[k].places, scaled[k], k == 0);
        }
        return {};
    }

    /// Solves for x roughly. x may be b.
    template <architecture Arch>
    QUADSPARSE_NOINLINE void cycle(int threads, std::size_t k, const Value* b, Value* x, Value* scratch,
                                   int visits) const {
        const smoother<Value>& S = levels_[k].smoothing;
        if (S.rows() == 0) {
            return bottom_.solve(b, x);
        }
        Value* const c = scratch;
        Value* const spare = c + padded(S.rows());
        Value* const coarse = spare + padded(S.rows());
        S.scale(threads, b, c);
        for (int visit = 0; visit < visits; ++visit) {
            visit == 0 ? S.template smooth_from_zero<Arch>(threads, c, x)
                       : S.template smooth<Arch>(threads, c, x, spare);
            if (const interpolation<Value>& P = levels_[k].transfer; !P.empty()) {
                S.template residual<Arch>(threads, c, x, spare);
                restrict_to_coarse<Arch>(threads, P, spare, coarse);
                // A second visit keeps the steps from growing with the levels, and is taken where it is
                // cheap.
                const bool is_cheap = 4 * levels_[k + 1].smoothing.entries() <= S.entries();
                cycle<Arch>(threads, k + 1, coarse, coarse, coarse + padded(P.unknowns()), is_cheap ? 2 : 1);
                add_interpolated<Arch>(threads, P, coarse, x);
            }
            S.template smooth<Arch>(threads, c, x, spare);
        }
    }

    std::vector<level> levels_;
    /// Empty where the last level is too large, and only smoothed.
    coarsest_level<Value> bottom_;
    /// Kept until the levels are built.
    near_null_space<Value> space_;
    bool is_built_ = false;
    kept_scratch<Value> scratch_;
};

} // namespace quadsparse::detail
