#pragma once

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/natural_scales.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

#include <optional>

namespace quadsparse::detail {

/// S K S and S M S, in units in which M's diagonal is near 1. They have the same eigenvalues, and are the
/// same whatever units K and M came in. It borrows those.
template <field Value>
class scaled_pencil {
public:
    using real = real_of<Value>;

    /// The diagonal of S. Empty for the identity.
    buffer<real> scales;
    node_list massless_rows;
    /// Whether a massless row is no spring, as that of a Lagrange multiplier. No shift then makes K definite.
    bool has_constraints = false;
    /// The largest entry of the smallest row of K that is not zero and has mass.
    real least_size = 1;

    /// A null M is the identity.
    QUADSPARSE_NOINLINE scaled_pencil(const prepared_matrix<Value>& given_K,
                                      const prepared_matrix<Value>* given_M)
        : given_K_(given_K) {
        if (given_M != nullptr) {
            for (const Value mass : given_M->diagonal()) {
                if (mass == Value{}) {
                    massless_rows.push_back(static_cast<node_index>(scales.size()));
                }
                scales.push_back(mass == Value{} ? 0 : power_of_two<real>(-half_of(rough_log(mass))));
            }
            K_ = scaled(given_K, scales);
            M_ = scaled(*given_M, scales);
        }
        least_size = K().sizes().least;
        if (!massless_rows.empty()) {
            scale_massless_rows(given_M->diagonal());
            K_ = scaled(given_K, scales);
        }
    }

    [[nodiscard]] const prepared_matrix<Value>& K() const { return K_ ? *K_ : given_K_; }
    [[nodiscard]] const prepared_matrix<Value>* M() const { return M_ ? &*M_ : nullptr; }

    /// For multigrid, whose smooth vectors are those of the caller's units.
    [[nodiscard]] buffer<Value> in_given_units(const rows_view<Value>& A) const {
        buffer<real> inverses(as_size(A.rows()), 1);
        std::ranges::transform(scales, inverses.begin(), [](real scale) { return 1 / scale; });
        return values_times(A, inverses, inverses);
    }

    void divide_by_scales(dense_view<Value> X) const {
        for (std::size_t row = 0; row < scales.size(); ++row) {
            for (std::size_t col = 0; col < X.cols(); ++col) {
                X(row, col) /= scales[row];
            }
        }
    }

    /// What brings a residual's rows back to the caller's units, up to a factor. Empty if that changes
    /// nothing.
    [[nodiscard]] buffer<real> residual_weights() const {
        buffer<real> weights;
        if (std::ranges::adjacent_find(scales, std::not_equal_to<>{}) != scales.end()) {
            const real least = (std::ranges::min)(scales);
            for (const real scale : scales) {
                weights.push_back(least / scale);
            }
        }
        return weights;
    }

private:
    static prepared_matrix<Value> scaled(const prepared_matrix<Value>& A, const buffer<real>& by) {
        return {A, rows_draft<Value>{{}, {}, values_times(A, by, by)}};
    }

    /// They get about the size of the smallest row with mass.
    void scale_massless_rows(const buffer<Value>& masses) {
        buffer<Value> diagonal = given_K_.diagonal();
        for (std::size_t row = 0; row < masses.size(); ++row) {
            if (masses[row] == Value{}) {
                has_constraints = has_constraints || std::real(diagonal[row]) <= 0;
            } else {
                diagonal[row] = masses[row] * least_size;
            }
        }
        const buffer<std::int32_t> logs = natural_scale_logs(given_K_, diagonal);
        for (const node_index row : massless_rows) {
            scales[as_size(row)] = power_of_two<real>(logs[as_size(row)] + half_of(rough_log(least_size)));
        }
    }

    const prepared_matrix<Value>& given_K_;
    std::optional<prepared_matrix<Value>> K_;
    std::optional<prepared_matrix<Value>> M_;
};

} // namespace quadsparse::detail
