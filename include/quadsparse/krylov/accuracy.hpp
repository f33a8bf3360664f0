#pragma once

// How good an x is, and whether that counts as converged.

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/system/linear_system.hpp>
#include <quadsparse/system/report.hpp>

namespace quadsparse::detail {

/// The backward error at which rounding may end a solve.
template <field Value>
inline constexpr double few_roundings =
    4 * static_cast<double>(std::numeric_limits<real_of<Value>>::epsilon());

/// Rounding excuses no residual as large as this.
inline constexpr double max_rounded_residual = 1e-3;

struct accuracy {
    /// |b - A x| / |b|
    double residual = 1;
    /// The same, with each row divided by its largest entry.
    double scaled_residual = 1;
    double backward_error = 1;
    /// The largest |b - A x| and the largest |A| |x| + |b| of a row, over that row's size. Only for a matrix.
    double row_error = 1;
    double row_terms = 1;
    /// As residual_meter::growth_of() has it.
    double growth = 0;
    /// What the rounding of the largest term adds to the residual. A smaller residual is luck.
    double rounding = 0;
    /// The backward error with each row's own terms, however small. It is the same in any units.
    double strict_error = 1;

    [[nodiscard]] double larger_residual() const { return std::max<>(residual, scaled_residual); }
    [[nodiscard]] bool is_finite() const {
        return std::isfinite(residual + scaled_residual) && !std::isnan(growth);
    }

    template <field Value>
    [[nodiscard]] bool meets(const tolerance_option& tolerance) const {
        return is_finite() && (larger_residual() <= tolerance ||
                               (!tolerance.is_given() && backward_error <= few_roundings<Value> &&
                                std::max<>(larger_residual(), rounding / 4) < max_rounded_residual));
    }
};

/// A report, with all that was measured of its x.
struct measured_report : solve_report {
    accuracy measured = {};

    void take_measures(const measured_report& other) {
        residual = other.residual;
        backward_error = other.backward_error;
        measured = other.measured;
    }
};

/// Measures iterates against one right-hand side.
template <architecture Arch, field Value>
class residual_meter : public vector_passes<Arch, Value> {
public:
    using real = real_of<Value>;
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    residual_meter(const linear_system<Value>& system, const Value* b, double tolerance)
        : residual_meter::vector_passes(system.threads, system.size()), system_(system), b_(b),
          tolerance_(tolerance), right_(this->norm(b)), scaled_right_(scaled_norm(b)) {}

    /// The lengths of b, as it is and with each row divided by its largest entry.
    [[nodiscard]] real right() const { return right_; }
    [[nodiscard]] real scaled_right() const { return scaled_right_; }

    real scaled_norm(const Value* v) {
        return system_.rows.inverses.empty() ? 0 : this->norm(v, system_.rows.inverses.data());
    }

    /// Whether A v is small beside its terms, and v^H A v may be all rounding. Unless A `is_definite`, the
    /// large elements of v and of those terms need not meet.
    QUADSPARSE_NOINLINE bool is_null_vector(const Value* v, bool is_definite) {
        buffer<Value> product(this->size());
        system_.multiply(v, product.data());
        const buffer<Value> terms = uncancelled_product(v);
        real energy_terms = is_definite ? 0 : this->norm(v) * this->norm(terms.data());
        for (std::size_t i = 0; i < this->size() && is_definite; ++i) {
            energy_terms += rough_size(v[i]) * rough_size(terms[i]);
        }
        return length_by_rows(product.data()) <=
                   std::pow(epsilon, real{0.375F}) * length_by_rows(terms.data()) &&
               std::abs(this->inner(v, product.data())) <= std::max<>(epsilon, real{0x1p-45F}) * energy_terms;
    }

    accuracy residuals_of(const Value* r) {
        return {static_cast<double>(this->norm(r) / right_),
                scaled_right_ == 0 ? 0 : static_cast<double>(scaled_norm(r) / scaled_right_)};
    }

    /// Nothing holds an unknown whose column is empty. This sets such unknowns of x back to those of `start`.
    void keep_unused_unknowns(const Value* start, Value* x) const {
        buffer<bool> is_empty(this->size(), system_.entries.source != nullptr);
        if (system_.entries.source != nullptr) {
            system_.entries.clear_used_columns(system_.entries.source, is_empty.data());
        }
        for (std::size_t i = 0; i < this->size(); ++i) {
            x[i] = is_empty[i] ? start[i] : x[i];
        }
    }

    /// How many times longer x is than the sizes of A and b would suggest.
    double growth_of(const Value* x) {
        return static_cast<double>(this->norm(x)) /
               static_cast<double>(scaled_right_ > 0 ? scaled_right_ : right_ / system_.rows.most);
    }

    /// Leaves b - A x in r.
    QUADSPARSE_NOINLINE accuracy measure(const Value* x, Value* r) {
        if (system_.entries.source != nullptr) {
            terms_.resize(this->size());
            system_.entries.residual_and_terms(system_.entries.source, system_.threads, b_, x, r,
                                               terms_.data());
        } else {
            system_.multiply(x, r);
            this->add_scaled(b_, Value{-1}, r, r);
        }
        accuracy found = residuals_of(r);
        found.growth = growth_of(x);
        if (!found.is_finite()) {
            found.backward_error = std::numeric_limits<double>::quiet_NaN();
            return found;
        }
        return system_.entries.source != nullptr ? with_entries(found, x, r) : without_entries(found, x);
    }

private:
    /// In the backward error, a row's terms count as at least this share of the largest row's. An unknown
    /// that should be 0 would otherwise have to be exactly 0.
    static constexpr real least_term_share = real{1} / 1024;

    real length_by_rows(const Value* v) {
        return system_.rows.inverses.empty() ? this->norm(v) : scaled_norm(v);
    }

    /// About as large as |A| |v|, against which A v is rounded: A times v with its elements scaled at random.
    buffer<Value> uncancelled_product(const Value* v) {
        buffer<Value> mixed(this->size());
        buffer<Value> product(this->size());
        this->run_blocks(nullptr, 0, [&](std::size_t first, std::size_t last, Value*) {
            for (std::size_t i = first; i < last; ++i) {
                mixed[i] = v[i] * pseudo_random<real>(i);
            }
        });
        system_.multiply(mixed.data(), product.data());
        return product;
    }

    accuracy with_entries(accuracy found, const Value* x, Value* r) {
        const real* const inverses = system_.rows.inverses.data();
        real most = 0;
        real most_scaled = 0;
        for (std::size_t i = 0; i < this->size(); ++i) {
            most = std::max<>(most, terms_[i]);
            most_scaled = std::max<>(most_scaled, terms_[i] * inverses[i]);
        }
        // Where x is huge, rounding in A x can make the residual look small, or hide that it is.
        const real rounding = epsilon * std::sqrt(static_cast<real>(this->size())) *
                              std::max<>(most / right_, scaled_right_ == 0 ? 0 : most_scaled / scaled_right_);
        if (64 * static_cast<double>(rounding) > std::max<>(found.larger_residual(), tolerance_)) {
            system_.entries.accurate_residual(system_.entries.source, system_.threads, b_, x, r);
            const accuracy exact = residuals_of(r);
            found.residual = exact.residual;
            found.scaled_residual = exact.scaled_residual;
        }
        real worst = 0;
        real strict = 0;
        real largest = 0;
        for (std::size_t i = 0; i < this->size(); ++i) {
            const real size = rough_size(r[i]);
            largest = std::max<>(largest, size * inverses[i]);
            if (size > worst * terms_[i]) {
                strict = std::max<>(strict, size / terms_[i]);
                const real least = most * inverses[i] > most_scaled ? most_scaled / inverses[i] : most;
                worst = std::max<>(worst, size / std::max<>(terms_[i], least_term_share * least));
            }
        }
        found.backward_error = static_cast<double>(worst);
        found.strict_error = static_cast<double>(strict);
        found.rounding = static_cast<double>(epsilon * most / right_);
        found.row_error = static_cast<double>(largest);
        found.row_terms = static_cast<double>(most_scaled);
        return found;
    }

    /// The backward error is then one of norms. A residual that rounding may have faked counts as that
    /// rounding.
    accuracy without_entries(accuracy found, const Value* x) {
        const auto terms = static_cast<double>(2 * this->norm(uncancelled_product(x).data()) / right_);
        found.backward_error = found.residual / (terms + 1);
        if (const double rounding = static_cast<double>(epsilon) / 2 * terms;
            rounding >= max_rounded_residual) {
            found.residual = std::max<>(found.residual, rounding);
        }
        return found;
    }

    const linear_system<Value>& system_;
    const Value* b_;
    double tolerance_;
    real right_;
    real scaled_right_;
    /// |A| |x| + |b|
    buffer<real> terms_;
};

} // namespace quadsparse::detail
