#pragma once

#include <quadsparse/krylov/accuracy.hpp>

namespace quadsparse::detail {

/// The system W A d = W r that a Krylov method sees, with the preconditioner M W^-1. The diagonal W is the
/// identity unless A's rows are very uneven, or so large or small that squares would leave the type's range.
/// Where there is no M, the rows' sizes then stand in for it. A split preconditioner takes the place of all
/// that.
template <architecture Arch, field Value>
class scaled_system : public vector_passes<Arch, Value> {
public:
    using real = real_of<Value>;

    /// With `hermitian`, W is a multiple of the identity. Otherwise |W r| bounds both measures of a residual,
    /// for which no row's weight is below `least_weight`.
    scaled_system(const linear_system<Value>& system, bool hermitian, real least_weight)
        : scaled_system::vector_passes(system.threads, system.size()), system_(system) {
        if (system.split != nullptr) {
            return;
        }
        const row_sizes<real>& rows = system.rows;
        const bool uneven =
            rows.most > (system.precondition ? max_preconditioned_ratio : max_plain_ratio) * rows.least;
        weighs_rows_ = uneven && !hermitian && least_weight > 0;
        const bool extreme = std::abs(std::ilogb(rows.most)) > std::numeric_limits<real>::max_exponent / 4;
        if (!extreme && !weighs_rows_ && (!uneven || system.precondition)) {
            return;
        }
        after_.resize(system.size());
        before_.resize(system.size());
        for (std::size_t i = 0; i < system.size(); ++i) {
            after_[i] = weighs_rows_ ? std::max<>(rows.inverses[i], least_weight) : 1 / rows.most;
            before_[i] = system.precondition              ? 1 / after_[i]
                         : uneven && rows.inverses[i] > 0 ? rows.inverses[i] / after_[i]
                                                          : 1;
        }
        spare_.resize(system.precondition ? system.size() : 0);
    }

    [[nodiscard]] bool weighs_rows() const { return weighs_rows_; }

    [[nodiscard]] const split_maps<Value>* split() const { return system_.split; }

    /// Null unless the preconditioner only multiplies by these.
    [[nodiscard]] const Value* inverse_diagonal() const {
        return after_.empty() ? system_.inverse_diagonal : nullptr;
    }

    /// v = W v
    void weigh(Value* v) {
        if (split() != nullptr) {
            split()->split_residual(v, v);
        } else if (!after_.empty()) {
            this->scale_each(after_.data(), v, v);
        }
    }

    void multiply(const Value* x, Value* y) {
        if (split() != nullptr) {
            return split()->multiply(x, y);
        }
        system_.multiply(x, y);
        weigh(y);
    }

    /// Returns what a method's d adds to x, which is in `room` unless it is d itself. `room` may be d.
    const Value* unknowns_of(const Value* d, Value* room) const {
        if (split() == nullptr) {
            return d;
        }
        split()->true_unknowns(d, room);
        return room;
    }

    /// Returns the preconditioned r, which is in z unless that is r itself.
    const Value* preconditioned(const Value* r, Value* z) {
        if (!before_.empty()) {
            Value* const scaled = system_.precondition ? spare_.data() : z;
            this->scale_each(before_.data(), r, scaled);
            r = scaled;
        }
        if (!system_.precondition) {
            return r;
        }
        system_.precondition(r, z);
        return z;
    }

private:
    /// Up to these ratios between rows, weights save no steps.
    static constexpr real max_plain_ratio = 1024;
    static constexpr real max_preconditioned_ratio = std::uint64_t{1}
                                                     << std::numeric_limits<real>::digits / 2;

    const linear_system<Value>& system_;
    bool weighs_rows_ = false;
    /// W, and what a vector is multiplied by on its way to M. Both are empty for the identity.
    buffer<real> after_;
    buffer<real> before_;
    buffer<Value> spare_;
};

} // namespace quadsparse::detail
