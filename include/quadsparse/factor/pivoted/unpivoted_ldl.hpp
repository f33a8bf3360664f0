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
    /// Whether they exceed its row of the matrix by more than `max_growth`.
    bool has_grown = false;

    /// Returns the first column whose pivot has failed, or else their number. Its `scales` give each row of L
    /// |D|^1/2 the length 1.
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
        if (failed < rows || (given_signs.empty() && this->replaced_pivots > 0)) {
            return failed < rows ? failed : 0;
        }
        positive = std::ranges::count(signs, real{1});
        real most = 0;
        has_grown = false;
        scales.rows.resize(rows);
        for (std::size_t col = 0; col < rows; ++col) {
            const std::size_t row = as_size(own_rows[col]);
            most = std::max<>(most, this->over_pivot(terms[col], col));
            scales.rows[row] = power_of_two<real>(-half_of(rough_log(terms[col])));
            if (terms[col] > max_growth * rough_size(A.diagonal[row]) &&
                terms[col] > max_growth * A.row_sum(row)) {
                has_grown = true;
            }
        }
        scales.cols = scales.rows;
        cancellation = most;
        return rows;
    }

private:
    /// A zero on the diagonal counts as the size that its neighbours would give it.
    void take_given_signs(const kept_matrix<Value>& A) {
        const buffer<std::int32_t> logs = std::ranges::count(terms, real{0}) > 0
                                              ? natural_scale_logs(A.view(), A.diagonal)
                                              : buffer<std::int32_t>();
        for (std::size_t col = 0; col < A.rows(); ++col) {
            const std::size_t row = as_size(listed()[col]);
            signs[col] = static_cast<real>(given_signs[row]);
            if (terms[col] == 0) {
                terms[col] = power_of_two<real>(-2 * std::int64_t{logs[row]});
            }
        }
    }
};

} // namespace quadsparse::detail
