#pragma once

#include <quadsparse/factor/cholesky/fixed_order_factor.hpp>
#include <quadsparse/system/natural_scales.hpp>

namespace quadsparse::detail {

/// LDL in a fixed order, and what its pivots tell afterwards.
template <field Value>
class unpivoted_ldl : public fixed_order_factor<Value> {
public:
    using real = real_of<Value>;
    using fixed_order_factor<Value>::signs, fixed_order_factor<Value>::terms,
        fixed_order_factor<Value>::listed;

    /// For each of the matrix's rows, or empty.
    std::vector<std::int64_t> given_signs;
    std::int64_t positive = 0;
    /// The most that the terms of a pivot exceed it by, which is the same in any units.
    real cancellation = 0;

    /// Returns the first column whose pivot has failed, or else their number. With no given signs, a pivot
    /// also fails if its terms exceed its row of the matrix by more than `max_growth`. The `scales` give each
    /// row of L |D|^1/2 the length 1.
    QUADSPARSE_NOINLINE std::size_t factor(const factor_request<Value>& request, const kept_matrix<Value>& A,
                                           matrix_scales<Value>& scales, real max_growth) {
        const std::size_t rows = A.rows();
        const node_index* const own_rows = listed().data();
        signs.resize(rows);
        terms.resize(rows);
        for (std::size_t col = 0; col < rows; ++col) {
            terms[col] = rough_size(A.diagonal[as_size(own_rows[col])]);
        }
        if (!given_signs.empty()) {
            take_given_signs(A);
        }
        const std::size_t failed =
            fixed_order_factor<Value>::factor(request, A, /*has_given_signs=*/!given_signs.empty());
        if (failed < rows) {
            return failed;
        }
        positive = std::ranges::count(signs, real{1});
        real most = 0;
        scales.rows.resize(rows);
        for (std::size_t col = 0; col < rows; ++col) {
            const std::size_t row = as_size(own_rows[col]);
            most = std::max<>(most, this->over_pivot(terms[col], col));
            scales.rows[row] = power_of_two<real>(-half_of(rough_log(terms[col])));
            if (terms[col] > max_growth * rough_size(A.diagonal[row]) && given_signs.empty() &&
                terms[col] > max_growth * A.row_sum(row)) {
                return col;
            }
        }
        scales.cols = scales.rows;
        cancellation = most;
        return rows;
    }

private:
    /// A zero on the diagonal counts as the size that its neighbours would give it.
    void take_given_signs(const kept_matrix<Value>& A) {
        buffer<std::int32_t> logs;
        for (std::size_t col = 0; col < A.rows(); ++col) {
            const std::size_t row = as_size(listed()[col]);
            signs[col] = static_cast<real>(given_signs[row]);
            for (interval k = terms[col] == 0 ? A.places().entries(row) : interval{}; k.size() > 0;
                 ++k.first) {
                const real entry = rough_size(A.values[k.first]);
                const real other = rough_size(A.diagonal[as_size(A.places().columns[k.first])]);
                terms[col] = std::max<>(terms[col], other > 0 ? entry / other * entry : 0);
            }
            if (terms[col] == 0) {
                if (logs.empty()) {
                    logs = natural_scale_logs(A.view(), A.diagonal);
                }
                terms[col] = power_of_two<real>(-2 * std::int64_t{logs[row]});
            }
        }
    }
};

} // namespace quadsparse::detail
