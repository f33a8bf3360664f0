#pragma once

#include <quadsparse/factor/checks/factored_system.hpp>

namespace quadsparse::detail {

/// The largest backward errors over the rows. Both are infinite unless the residual is finite.
template <field Value>
struct backward_errors {
    /// |r| / (|A| |x| + |b|), which is the same in any units. It is exact only above `enough`.
    real_of<Value> by_terms = 0;
    /// |r| / (|A's row| max |x| + |b|). It is exact only above `enough`.
    real_of<Value> by_norms = 0;

    static constexpr real_of<Value> enough = 32 * std::numeric_limits<real_of<Value>>::epsilon();

    [[nodiscard]] bool is_stable() const { return by_terms <= max_backward_error<Value>; }
};

/// Checks the solutions of so many systems side by side against the matrix, and improves them.
template <field Value, std::size_t Lanes>
class refinement {
public:
    using real = real_of<Value>;
    using errors = std::array<backward_errors<Value>, Lanes>;

    /// It borrows all. x is packed, and so is r, which gets the residual.
    refinement(const factored_system<Value>& system, lane_vectors<const Value> b, Value* x, Value* r)
        : system_(system), b_(b), x_(x), r_(r) {}

    /// Improves each lane while a step halves an error that is above rounding.
    QUADSPARSE_NOINLINE errors improve(int steps = INT32_MAX) {
        errors least;
        least.fill({largest_of<real>, largest_of<real>});
        std::array<bool, Lanes> gains{};
        buffer<Value> before;
        while (true) {
            const errors found = measure();
            if (take_back_losses(found, least, gains, before)) {
                continue;
            }
            for (std::size_t j = 0; j < Lanes; ++j) {
                gains[j] = (!found[j].is_stable() && 2 * found[j].by_terms < least[j].by_terms) ||
                           (found[j].by_norms > enough && 2 * found[j].by_norms < least[j].by_norms);
                least[j] = {std::min<>(least[j].by_terms, found[j].by_terms),
                            std::min<>(least[j].by_norms, found[j].by_norms)};
            }
            if (std::ranges::count(gains, true) == 0 || steps-- == 0) {
                return found;
            }
            if (system_.F.findings.takes_any_answer) {
                before.clear();
                before.append(x_, system_.rows() * Lanes);
            }
            system_.substitute(r_, Lanes);
            for (std::size_t k = 0; k < system_.rows() * Lanes; k += Lanes) {
                unrolled<Lanes>([&](std::size_t j) { x_[k + j] += gains[j] ? r_[k + j] : Value{}; });
            }
        }
    }

private:
    using lanes = lane_pack<Value, Lanes>;
    using reals = lane_pack<real, Lanes>;
    static constexpr real enough = backward_errors<Value>::enough;

    /// Over some rows. `total` is finite if they are.
    struct row_errors {
        reals by_terms = reals::broadcast(0);
        reals by_norms = reals::broadcast(0);
        reals total = reals::broadcast(0);
    };

    /// Where no answer is refused, a step that has raised an error must not stay. Returns whether it has
    /// taken one back.
    bool take_back_losses(const errors& found, const errors& least, std::array<bool, Lanes>& stepped,
                          const buffer<Value>& before) {
        bool has_changed = false;
        for (std::size_t j = 0; j < Lanes && !before.empty(); ++j) {
            if (std::exchange(stepped[j], false) &&
                found[j].by_norms > std::max<>(least[j].by_norms, enough)) {
                for (std::size_t k = j; k < before.size(); k += Lanes) {
                    x_[k] = before[k];
                }
                has_changed = true;
            }
        }
        return has_changed;
    }

    errors measure() {
        const reals largest = largest_unknowns();
        row_errors all;
        if (system_.is_adjoint) {
            scatter_adjoint();
        }
        std::mutex mutex;
        const rows_view<Value> A = system_.F.A.view();
        for_each_range(system_.with.threads, system_.rows(), work_before_row(A),
                       [&](std::size_t first, std::size_t last) {
                           const row_errors own = measure_rows({first, last}, largest);
                           const std::scoped_lock lock(mutex);
                           all = {all.by_terms.combine(own.by_terms, larger_lane{}),
                                  all.by_norms.combine(own.by_norms, larger_lane{}), all.total + own.total};
                       });
        std::array<std::array<real, Lanes>, 3> stored{};
        all.total.store(stored[0].data());
        all.by_terms.store(stored[1].data());
        all.by_norms.store(stored[2].data());
        errors found;
        for (std::size_t j = 0; j < Lanes; ++j) {
            constexpr real infinity = std::numeric_limits<real>::infinity();
            found[j] = {infinity, infinity};
            if (std::isfinite(stored[0][j])) {
                found[j] = {stored[1][j], stored[2][j]};
            }
        }
        return found;
    }

    /// NaN where one is not finite.
    [[nodiscard]] reals largest_unknowns() const {
        using wide = lane_pack<real, strip_height>;
        const std::size_t size = system_.rows() * Lanes;
        wide largest = wide::broadcast(0);
        wide total = largest;
        for (std::size_t k = 0; k < size; k += strip_height) {
            const wide sizes =
                k + strip_height <= size
                    ? rough_sizes(lane_pack<Value, strip_height>::load(x_ + k))
                    : wide::generate([&](std::size_t j) { return k + j < size ? rough_size(x_[k + j]) : 0; });
            largest = largest.combine(sizes, larger_lane{});
            total = total.plus_product(sizes, wide::broadcast(0));
        }
        if constexpr (Lanes == 1) {
            return {largest.fold(larger_lane{}) + total.fold(sum_of{})};
        } else {
            return largest + total;
        }
    }

    /// `largest` is that of x.
    [[nodiscard]] row_errors measure_rows(interval rows, const reals largest) const {
        const pattern_view<node_index, std::int64_t> A = system_.F.A.places().view();
        const Value* const values = system_.F.A.values.data();
        const bool is_adjoint = system_.is_adjoint;
        const lane_vectors<const Value> b = b_;
        const Value* const x = x_;
        Value* const r = r_;
        row_errors found{.total = largest};
        for (std::size_t row = rows.first; row < rows.last; ++row) {
            const lanes given = b.template load<Lanes>(row);
            // Underflow leaves an error that is no share of the terms.
            const reals right = rough_sizes(given) +
                                reals::broadcast(smallest_of<real> / std::numeric_limits<real>::epsilon());
            reals terms = right;
            if (is_adjoint) {
                terms = terms + reals::load(&adjoint_terms_[row * Lanes]);
            } else {
                const interval k = A.entries(row);
                minus(given,
                      row_times_lanes<Lanes>(values + k.first, A.columns + k.first, k.size(), x, terms))
                    .store(r + row * Lanes);
            }
            const reals size = rough_sizes(lanes::load(r + row * Lanes));
            found.total = found.total + size;
            // Most rows pass both tests at once, and so need no division.
            if (size.plus_product(terms, reals::broadcast(-enough)).fold(larger_lane{}) > 0) {
                const reals norm = right.plus_product(
                    reals::broadcast(is_adjoint ? adjoint_sums_[row] : system_.F.A.row_sum(row)), largest);
                found.by_terms = found.by_terms.combine(size.combine(terms, std::divides<>{}), larger_lane{});
                found.by_norms = found.by_norms.combine(size.combine(norm, std::divides<>{}), larger_lane{});
            }
        }
        return found;
    }

    /// The adjoint has no rows to gather from.
    void scatter_adjoint() {
        row_mapping<Value>().template copy_in<Lanes>(1, b_, r_);
        adjoint_terms_ = {system_.rows() * Lanes, 0};
        adjoint_sums_ = {system_.rows(), 0};
        system_.for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            subtract_from(r_ + row * Lanes, lanes::broadcast(value) * lanes::load(x_ + col * Lanes));
            reals::load(&adjoint_terms_[row * Lanes])
                .plus_product(reals::broadcast(rough_size(value)), rough_sizes(lanes::load(x_ + col * Lanes)))
                .store(&adjoint_terms_[row * Lanes]);
            adjoint_sums_[row] += rough_size(value);
        });
    }

    const factored_system<Value>& system_;
    lane_vectors<const Value> b_;
    Value* x_;
    Value* r_;
    buffer<real> adjoint_terms_;
    buffer<real> adjoint_sums_;
};

} // namespace quadsparse::detail
