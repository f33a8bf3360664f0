#pragma once

// Tells a singular matrix from a stiff one, where rounding has left a small pivot in place of a zero.

#include <quadsparse/factor/checks/factored_system.hpp>

#include <bit>

namespace quadsparse::detail {

/// Two solves give nearly null vectors y and x on the two sides of A. If y^H A x is not zero, it takes a
/// change of the entries by the share y^H A x / |y| |A| |x| to make A singular. All of that is the same in
/// any units.
template <field Value>
class singularity_test {
public:
    using real = real_of<Value>;

    /// A row that depends on others, or else the number of rows.
    std::size_t dependent_row;
    bool is_nearly_singular = false;

    /// A's entries were rounded to `data_epsilon`.
    QUADSPARSE_NOINLINE singularity_test(const factored_system<Value>& A, double data_epsilon)
        : dependent_row(A.rows()), A_(A), data_epsilon_(data_epsilon), y_(A.rows()), x_(A.rows()) {
        for (std::size_t row = 0; row < A.rows(); ++row) {
            x_[row] = pseudo_random<real>(row) * A.col_scales()[row];
        }
        step(/*from_terms=*/false);
        // In float, one step misses a null vector that the start is nearly orthogonal to.
        if (std::same_as<real, float>) {
            step(/*from_terms=*/false);
        }
        judge();
        // Where the scales of an unsymmetric matrix drift, they magnify other vectors as much as a null
        // vector.
        if (dependent_row == A.rows() && !A.F.A.is_symmetric) {
            step(/*from_terms=*/true);
            judge();
        }
    }

private:
    using wide = std::complex<double>;

    void judge() {
        buffer<Value> image(A_.rows(), Value{});
        buffer<double> terms(A_.rows(), 0);
        A_.for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            image[row] += times(value, x_[col]);
            terms[row] += static_cast<double>(rough_size(value) * rough_size(x_[col]));
        });
        // A long row's diagonal entry is often a sum of many equal terms, which all round the same way.
        double total = 0;
        double long_sums = 0;
        for (std::size_t row = 0; row < A_.rows(); ++row) {
            total += terms[row] *= static_cast<double>(rough_size(y_[row]));
            long_sums +=
                terms[row] * std::max<>(static_cast<double>(A_.F.A.places().row(row).size()) / 16 - 1, 0.0);
        }
        wide product = inner_with_y(image);
        if (std::abs(product) > 32 * data_epsilon_ * (total + long_sums) && agrees(product)) {
            return;
        }
        std::fill(image.begin(), image.end(), Value{});
        A_.accurate_residual(image.data(), x_.data(), image.data());
        product = -inner_with_y(image);
        const double roundings = data_epsilon_ > 1e-10 ? 4 : 16;
        if (agrees(product) &&
            std::abs(product) > data_epsilon_ * (long_sums + roundings * independent_terms())) {
            is_nearly_singular = true;
        } else {
            dependent_row = as_size(std::ranges::max_element(terms) - terms.begin());
        }
    }

    /// Where A is singular, the factor's y^H A x is all its own rounding. Refinement converges if the two
    /// agree.
    [[nodiscard]] bool agrees(wide product) const {
        return std::abs(product - claimed_) < 0.75 * std::abs(claimed_);
    }

    [[nodiscard]] wide inner_with_y(const buffer<Value>& v) const {
        wide sum;
        for (std::size_t row = 0; row < v.size(); ++row) {
            sum += std::conj(static_cast<wide>(y_[row])) * static_cast<wide>(v[row]);
        }
        return sum;
    }

    /// A step of inverse iteration on each side.
    void step(bool from_terms) {
        y_ = start_from(x_, A_.adjoint(), from_terms ? &y_ : nullptr);
        A_.adjoint().substitute(y_.data());
        x_ = start_from(y_, A_, from_terms ? &x_ : nullptr);
        claimed_ = inner_with_y(x_);
        A_.substitute(x_.data());
    }

    /// The start that a null vector magnifies most is the one from the `other` side, which it brings near 1.
    /// With this side's `last` vector, the start has the sizes of that one's terms, which do not depend on
    /// the scales.
    buffer<Value> start_from(buffer<Value>& other, const factored_system<Value>& side,
                             const buffer<Value>* last) const {
        const buffer<real>& scales = side.row_scales();
        real largest = smallest_of<real>;
        for (std::size_t row = 0; row < A_.rows(); ++row) {
            largest = std::max<>(largest, rough_size(other[row]) / scales[row]);
        }
        const buffer<real> terms = last != nullptr ? side.terms_of(last->data()) : buffer<real>();
        buffer<Value> start(A_.rows());
        for (std::size_t row = 0; row < A_.rows(); ++row) {
            const Value own = other[row] /= largest;
            start[row] = last == nullptr || own == Value{} ? own / scales[row] / scales[row]
                                                           : own / rough_size(own) * terms[row];
        }
        return start;
    }

    /// What y^H A x changes by, if each entry changes by its own size with a random sign. Entries with the
    /// same digits have been rounded alike, and change together: the elements of a regular mesh stay
    /// balanced.
    [[nodiscard]] double independent_terms() const {
        // Groups that meet in a bucket have random signs too.
        buffer<wide> groups(std::min<std::size_t>(64 * A_.F.A.values.size(), 1U << 15U), wide{});
        A_.for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            const std::uint64_t digits =
                std::bit_cast<std::uint64_t>(static_cast<double>(rough_size(value))) %
                (std::uint64_t{1} << 52U);
            const auto mixed = pseudo_random<double>(digits);
            groups[static_cast<std::size_t>(std::abs(mixed) * static_cast<double>(groups.size() - 1))] +=
                std::copysign(1.0, mixed) *
                times(std::conj(static_cast<wide>(y_[row])), static_cast<wide>(times(value, x_[col])));
        });
        double length = 0;
        for (const wide group : groups) {
            length = group == wide{} ? length : std::hypot(length, std::abs(group));
        }
        return length;
    }

    const factored_system<Value>& A_;
    double data_epsilon_;
    buffer<Value> y_;
    buffer<Value> x_;
    /// y^H A x as the factor has it.
    wide claimed_;
};

} // namespace quadsparse::detail
