#pragma once

// Eisenstat's trick (1981). With A = L + w D + U and S = |w D|^1/2, a Krylov method sees S (D + L)^-1 A (D +
// U)^-1 R, where R is S for a Hermitian matrix, and otherwise w D / S. That is symmetric Gauss-Seidel with
// the relaxation w, but a step needs no product beside the two sweeps.

#include <quadsparse/core/selectors.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/system/linear_system.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// It sweeps over A's own arrays, and so has almost no set-up. It runs on one thread.
template <field Value>
class split_sweeps {
public:
    /// No diagonal entry is zero.
    QUADSPARSE_NOINLINE split_sweeps(const prepared_matrix<Value>& A, real_of<Value> relaxation,
                                     bool is_hermitian)
        : A_(A), relaxation_(relaxation), places_(A.diagonal_places().data()), inverses_(size()),
          roots_(size()), rights_(is_hermitian && !complex_number<Value> ? 0 : size()), spare_(size()) {
        const buffer<Value>& diagonal = A.diagonal();
        for (std::size_t row = 0; row < size(); ++row) {
            inverses_[row] = Value{relaxation} / diagonal[row];
            roots_[row] = std::sqrt(rough_size(diagonal[row]));
        }
        for (std::size_t row = 0; row < rights_.size(); ++row) {
            rights_[row] = is_hermitian ? Value{roots_[row]} : diagonal[row] / roots_[row];
        }
    }

    /// They borrow this object.
    [[nodiscard]] split_maps<Value> maps() const {
        return {map_of<&split_sweeps::multiply>(), map_of<&split_sweeps::split_residual>(),
                map_of<&split_sweeps::true_residual>(), map_of<&split_sweeps::true_unknowns>()};
    }

private:
    [[nodiscard]] std::size_t size() const { return as_size(A_.rows()); }

    [[nodiscard]] const Value* rights() const {
        if constexpr (!complex_number<Value>) {
            return rights_.empty() ? roots_.data() : rights_.data();
        }
        return rights_.data();
    }

    template <void (split_sweeps::*Member)(const Value*, Value*) const>
    [[nodiscard]] linear_map<Value> map_of() const {
        const auto call = [](const linear_map<Value>& map, const Value* from, Value* to) {
            (static_cast<const split_sweeps*>(map.source)->*Member)(from, to);
        };
        return {size(), size(), 1, this, {call}};
    }

    /// A row of L or U, times x. With `Spared` as 1, it leaves out the entry that is nearest to the diagonal.
    template <triangle Side, std::int64_t Spared = 0>
    [[nodiscard]] QUADSPARSE_INLINE Value product_of(std::size_t row, const Value* x) const {
        using quad = pack<Value, 4, gather_arch<default_arch>>;
        constexpr std::int64_t step = Side == triangle::lower ? 1 : -1;
        const Value* const values = A_.values().data();
        const std::int32_t* const cols = A_.col_indices().data();
        const std::int64_t end = places_[row] - Spared * step;
        // The entries beside the diagonal come last, since they wait for the rows before.
        std::int64_t k = Side == triangle::lower ? A_.row_offsets()[row] : A_.row_offsets()[row + 1] - 1;
        Value sum{};
        if ((end - k) * step > 8) {
            quad sums = quad::broadcast(Value{});
            for (; (end - k) * step > 4; k += 4 * step) {
                const std::int64_t first = Side == triangle::lower ? k : k - 3;
                sums = sums.plus_product(quad::load(values + first), quad::gather(x, cols + first));
            }
            sum = sums.fold(sum_of{});
        }
        for (; k != end; k += step) {
            sum += times(values[k], x[cols[k]]);
        }
        return sum;
    }

    /// Solves (D + L) x = b or (D + U) x = b, and calls done(row, that row of L x or U x).
    template <triangle Side, callable<std::size_t> Right, callable<std::size_t, Value> Done>
    QUADSPARSE_INLINE void sweep(const Right& b, Value* x, const Done& done) const {
        constexpr bool is_lower = Side == triangle::lower;
        for (std::size_t k = 0; k < size(); ++k) {
            const std::size_t row = is_lower ? k : size() - 1 - k;
            const std::int64_t nearest = places_[row] + (is_lower ? -1 : 1);
            if (is_lower ? nearest < A_.row_offsets()[row] : nearest == A_.row_offsets()[row + 1]) {
                x[row] = times(b(row), inverses_[row]);
                done(row, Value{});
                continue;
            }
            // Only one multiplication waits for the last row's result.
            const Value entry = A_.values()[as_size(nearest)];
            const Value last = x[A_.col_indices()[as_size(nearest)]];
            const Value others = product_of<Side, 1>(row, x);
            x[row] = times(b(row) - others, inverses_[row]) - times(times(entry, inverses_[row]), last);
            done(row, others + times(entry, last));
        }
    }

    /// With t = (D + U)^-1 R v, it is S (t + (D + L)^-1 (U + (w - 1) D) t).
    QUADSPARSE_NOINLINE void multiply(const Value* v, Value* t) const {
        Value* const u = spare_.data();
        const real_of<Value>* const roots = roots_.data();
        const real_of<Value> excess = relaxation_ - 1;
        const auto given = [v, rights = rights()](std::size_t row) { return times(rights[row], v[row]); };
        sweep<triangle::upper>(given, t, [=](std::size_t row, Value product) {
            u[row] = product + excess * (given(row) - product);
        });
        sweep<triangle::lower>([=](std::size_t row) { return u[row]; }, u,
                               [=](std::size_t row, Value) { t[row] = roots[row] * (t[row] + u[row]); });
    }

    /// S (D + L)^-1 r
    void split_residual(const Value* r, Value* to) const {
        sweep<triangle::lower>([=](std::size_t row) { return r[row]; }, spare_.data(),
                               [&](std::size_t row, Value) { to[row] = roots_[row] * spare_[row]; });
    }

    /// (D + L) S^-1 r
    void true_residual(const Value* r, Value* to) const {
        for (std::size_t row = 0; row < size(); ++row) {
            spare_[row] = r[row] / roots_[row];
        }
        for (std::size_t row = 0; row < size(); ++row) {
            to[row] = product_of<triangle::lower>(row, spare_.data()) + spare_[row] / inverses_[row];
        }
    }

    /// (D + U)^-1 R d
    void true_unknowns(const Value* d, Value* to) const {
        sweep<triangle::upper>([d, rights = rights()](std::size_t row) { return times(rights[row], d[row]); },
                               to, [](std::size_t, Value) {});
    }

    rows_view<Value> A_;
    real_of<Value> relaxation_;
    const std::int64_t* places_;
    buffer<Value> inverses_;
    buffer<real_of<Value>> roots_;
    /// Empty where they are the roots.
    buffer<Value> rights_;
    mutable buffer<Value> spare_;
};

} // namespace quadsparse::detail
