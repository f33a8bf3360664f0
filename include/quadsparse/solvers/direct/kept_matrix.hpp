#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/solvers/direct/entry_places.hpp>
#include <quadsparse/solvers/system/row_sizes.hpp>
#include <quadsparse/solvers/system/rows.hpp>
#include <quadsparse/solvers/system/status.hpp>

namespace quadsparse::detail {

/// A solve that refinement leaves above this is refused.
template <field Value>
inline constexpr real_of<Value> max_backward_error =
    (std::same_as<real_of<Value>, float> ? 256 : 2048) * std::numeric_limits<real_of<Value>>::epsilon();

/// A pivoting factorisation's copy of A + shift I, against which it checks its answers.
template <field Value>
class kept_matrix {
public:
    using real = real_of<Value>;
    /// Sets X to the factor's solution for X, with A or its adjoint.
    using substitute = function_ref<void(dense_view<Value>, bool)>;

    /// The caller's pattern.
    pattern<> given;
    buffer<Value> values;
    bool is_symmetric = false;
    /// Whether each entry off the diagonal stands for its mirror image too, and whether for the conjugate of
    /// that.
    bool mirrors = false;
    bool conjugates = false;

    /// With the diagonal entries that a shift has needed.
    [[nodiscard]] const pattern<>& places() const { return extended_.rows() > 0 ? extended_ : given; }
    [[nodiscard]] std::size_t rows() const { return given.rows(); }
    [[nodiscard]] std::size_t bytes() const {
        return given.bytes() + extended_.bytes() + bytes_of(values, sums_[0], sums_[1]);
    }
    [[nodiscard]] double norm() const {
        return static_cast<double>(std::ranges::max(sums_[is_symmetric ? 0 : 1]));
    }
    /// Of the sizes in each row.
    [[nodiscard]] const buffer<real>& row_sums() const { return sums_[0]; }
    [[nodiscard]] rows_view<Value> view() const { return places().with_values(values); }

    /// Returns whether places() has changed.
    QUADSPARSE_NOINLINE bool take(const rows_view<Value>& A, real shift) {
        const std::size_t before = places().columns.size();
        values.clear();
        if (shift == 0 && extended_.rows() == 0) {
            values.append(A.values());
        } else {
            take_shifted(A, shift);
        }
        sums_ = {buffer<real>(rows(), 0), buffer<real>(is_symmetric ? 0 : rows(), 0)};
        add_row_sums<Value>(1, view(), mirrors, sums_[0].data());
        for (std::size_t k = 0; !is_symmetric && k < values.size(); ++k) {
            sums_[1][as_size(places().columns[k])] += std::abs(values[k]);
        }
        return places().columns.size() != before;
    }

    [[nodiscard]] status check_finite() const {
        for (std::size_t row = 0; row < rows(); ++row) {
            if (!std::isfinite(sums_[0][row])) {
                return {"row ", row, " holds NaN or infinity"};
            }
        }
        return {};
    }

    /// Calls visit(row, column, value), for the mirror images too.
    template <callable<std::size_t, std::size_t, Value> Visit>
    QUADSPARSE_INLINE void for_each_entry(const Visit& visit) const {
        const pattern<>& A = places();
        for (std::size_t row = 0; row < rows(); ++row) {
            for (interval k = A.entries(row); k.size() > 0; ++k.first) {
                const std::size_t col = as_size(A.columns[k.first]);
                visit(row, col, values[k.first]);
                if (mirrors && col != row) {
                    visit(col, row, conjugates ? conjugated(values[k.first]) : values[k.first]);
                }
            }
        }
    }

    /// Solves, and refines each vector until its backward error is a few roundings. Refuses one that stays
    /// above `limit`. X may be B.
    QUADSPARSE_NOINLINE status solve(substitute with_factor, dense_view<const Value> B, dense_view<Value> X,
                                     bool adjoint, real limit) const {
        constexpr std::size_t together = 32;
        for (std::size_t first = 0; first < B.cols(); first += together) {
            const std::size_t count = std::min(together, B.cols() - first);
            buffer<Value> room(rows() * (count + 2));
            const auto column = [&](std::size_t j) { return room.data() + j * rows(); };
            const auto load = [&](std::size_t j, Value* to) {
                for (std::size_t row = 0; row < rows(); ++row) {
                    to[row] = B(row, first + j);
                }
            };
            for (std::size_t j = 0; j < count; ++j) {
                load(j, column(j));
            }
            with_factor({room.data(), rows(), count, col_major}, adjoint);
            for (std::size_t j = 0; j < count; ++j) {
                load(j, column(count));
                if (const auto [error, row] =
                        refine(with_factor, column(count), column(j), column(count + 1), adjoint);
                    error > limit) {
                    return {"the matrix is singular or nearly so, and row ", row,
                            " of this system cannot be met"};
                }
            }
            for (std::size_t j = 0; j < count; ++j) {
                for (std::size_t row = 0; row < rows(); ++row) {
                    X(row, first + j) = column(j)[row];
                }
            }
        }
        return {};
    }

    /// For nearly null vectors x and y on the two sides, a change of each entry by the share y^H A x / |y|
    /// |A| |x| makes A singular. Returns the row with the largest terms if that share is only rounding, and
    /// else the number of rows. The scales are those that equilibrate A. With `by_norms`, it is enough that A
    /// x is only rounding beside x.
    [[nodiscard]] QUADSPARSE_NOINLINE std::size_t dependent_row(substitute with_factor,
                                                                const buffer<real>& row_scales,
                                                                const buffer<real>& col_scales,
                                                                bool by_norms = false) const {
        dense_matrix<Value> x(rows(), 1);
        dense_matrix<Value> y(rows(), 1);
        for (std::size_t row = 0; row < rows(); ++row) {
            y(row, 0) = pseudo_random<real>(row) / col_scales[row];
        }
        with_factor(y.view(), true);
        // x starts from y, which is the start that a null vector magnifies most.
        real largest = std::numeric_limits<real>::min();
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max(largest, rough_size(y(row, 0)) / row_scales[row]);
        }
        for (std::size_t row = 0; row < rows(); ++row) {
            x(row, 0) = y(row, 0) / row_scales[row] / largest / row_scales[row];
        }
        with_factor(x.view(), false);
        buffer<double> terms(rows(), 0);
        // From A itself, the product has the errors of x and y only in the second order.
        buffer<Value> image(rows(), Value{});
        for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            image[row] += times(value, x(col, 0));
            terms[row] += static_cast<double>(rough_size(value) * rough_size(x(col, 0)));
        });
        std::complex<double> product;
        std::pair<real, std::size_t> longest;
        real image_size = 0;
        double rounding = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            longest = std::max(longest, {rough_size(x(row, 0)) / col_scales[row], row});
            image_size = std::max(image_size, rough_size(image[row]) * row_scales[row]);
            product += static_cast<std::complex<double>>(conjugated(y(row, 0)) * image[row]);
            terms[row] *= static_cast<double>(rough_size(y(row, 0)));
            // Many equal terms all round the same way.
            rounding += terms[row] * ((std::same_as<real, float> ? 2 : 8) +
                                      static_cast<double>(given.row(row).size()) / 16);
        }
        if (by_norms && image_size < 64 * epsilon * longest.first) {
            return longest.second;
        }
        return std::abs(product) > static_cast<double>(epsilon) * rounding
                   ? rows()
                   : as_size(std::ranges::max_element(terms) - terms.begin());
    }

    /// How a factor does on a random right-hand side.
    struct trial {
        /// A few steps of refinement leave only rounding.
        bool is_stable;
        /// The residual is so small that A is not singular.
        bool is_regular;
    };

    /// The scales are those of the rows of A, or of its adjoint.
    [[nodiscard]] QUADSPARSE_NOINLINE trial try_out(substitute with_factor, const buffer<real>& row_scales,
                                                    int refinements, bool adjoint = false) const {
        buffer<Value> b(rows());
        for (std::size_t row = 0; row < rows(); ++row) {
            b[row] = pseudo_random<real>(row) / row_scales[row];
        }
        buffer<Value> x = b;
        buffer<Value> r(rows());
        with_factor({x.data(), rows(), 1, col_major}, adjoint);
        const bool is_stable =
            refine(with_factor, b.data(), x.data(), r.data(), adjoint, refinements).error <= enough;
        // No x removes the part of b along a null vector. That part is about 1, and seldom below this.
        constexpr double least_part = 1e-6;
        double squares = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            squares += std::norm(static_cast<std::complex<double>>(r[row] * row_scales[row]));
        }
        // A small residual may be luck where the matrix is small, and its entries are whole numbers.
        return {is_stable, rows() > 100 && squares < least_part * least_part};
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    static constexpr real enough = 32 * epsilon;

    struct row_error {
        real error;
        std::size_t row;
    };

    void take_shifted(const rows_view<Value>& A, real shift) {
        extended_ = {};
        extended_.end_row();
        for (std::size_t row = 0; row < rows(); ++row) {
            const interval all = given.entries(row);
            const std::size_t cut = first_from(given.columns.data(), all, row);
            const std::size_t after = first_from(given.columns.data(), {cut, all.last}, row + 1);
            extended_.columns.append(given.columns.data() + all.first, cut - all.first);
            extended_.columns.push_back(static_cast<node_index>(row));
            extended_.columns.append(given.columns.data() + after, all.last - after);
            extended_.end_row();
            values.append(A.values().data() + all.first, cut - all.first);
            values.push_back((after > cut ? A.values()[cut] : Value{}) + shift);
            values.append(A.values().data() + after, all.last - after);
        }
    }

    /// Sets r = b - A x, and returns the largest |r| / (|A's row| max |x| + |b|). It is infinite if only x is
    /// not finite.
    row_error backward_error(const Value* b, const Value* x, Value* r, bool adjoint) const {
        if (adjoint || mirrors) {
            std::copy_n(b, rows(), r);
            for_each_entry([=](std::size_t row, std::size_t col, Value value) {
                adjoint ? r[col] -= times(conjugated(value), x[row]) : r[row] -= times(value, x[col]);
            });
        } else {
            const pattern<>& A = places();
            for (std::size_t row = 0; row < rows(); ++row) {
                const interval k = A.entries(row);
                r[row] = b[row] - gathered_sum<default_arch>(values.data() + k.first,
                                                             A.columns.data() + k.first, k.size(), x);
            }
        }
        real largest = 0;
        real total = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max(largest, rough_size(x[row]));
            total += rough_size(r[row]);
        }
        row_error worst{0, 0};
        if (!std::isfinite(total)) {
            worst.error = std::all_of(b, b + rows(), [](Value v) { return is_finite(v); })
                              ? std::numeric_limits<real>::infinity()
                              : 0;
            return worst;
        }
        const real* const sums = sums_[adjoint && !is_symmetric ? 1 : 0].data();
        for (std::size_t row = 0; row < rows(); ++row) {
            if (const real terms = sums[row] * largest + rough_size(b[row]);
                rough_size(r[row]) > worst.error * terms) {
                worst = {rough_size(r[row]) / terms, row};
            }
        }
        return worst;
    }

    row_error refine(substitute with_factor, const Value* b, Value* x, Value* r, bool adjoint,
                     int steps = INT32_MAX) const {
        for (real last = std::numeric_limits<real>::max();;) {
            const row_error found = backward_error(b, x, r, adjoint);
            if (found.error <= enough || steps-- == 0 || !(2 * found.error < last)) {
                return found;
            }
            last = found.error;
            with_factor({r, rows(), 1, col_major}, adjoint);
            add_scaled_over<default_arch>(0, rows(), x, Value{1}, r, x);
        }
    }

    pattern<> extended_;
    /// Of the sizes in each row, and in each column.
    std::array<buffer<real>, 2> sums_;
};

} // namespace quadsparse::detail
