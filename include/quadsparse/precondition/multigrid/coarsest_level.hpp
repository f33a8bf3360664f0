#pragma once

#include <quadsparse/dense/small_lu.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// The direct solve on the last level, which it scales to a unit diagonal.
template <field Value>
class coarsest_level {
public:
    /// Each diagonal entry may be wrong by its element of `errors`.
    QUADSPARSE_NOINLINE status take(const prepared_matrix<Value>& A, buffer<real_of<Value>> errors) {
        const buffer<Value>& diagonal = A.diagonal();
        if (const status checked = check_diagonal(diagonal); !checked.ok()) {
            return checked;
        }
        buffer<real_of<Value>> scales(diagonal.size());
        for (std::size_t row = 0; row < scales.size(); ++row) {
            scales[row] = 1 / std::sqrt(rough_size(diagonal[row]));
            errors[row] = errors[row] * scales[row] * scales[row];
        }
        dense_matrix<Value> transpose(scales.size(), scales.size());
        for (std::size_t row = 0; row < scales.size(); ++row) {
            for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                const std::size_t col = as_size(A.col_indices()[k.first]);
                transpose(col, row) = A.values()[k.first] * scales[row] * scales[col];
                if (!is_finite(transpose(col, row))) {
                    return {"row ", row, " of a level is not finite"};
                }
            }
        }
        factors_ = {std::move(transpose), errors};
        scales_ = std::move(scales);
        return {};
    }

    [[nodiscard]] std::size_t rows() const { return scales_.size(); }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(scales_) + factors_.bytes(); }

    /// x may be b.
    void solve(const Value* b, Value* x) const {
        scale_each_over<default_arch>(0, rows(), scales_.data(), b, x);
        factors_.solve(x);
        scale_each_over<default_arch>(0, rows(), scales_.data(), x, x);
    }

private:
    buffer<real_of<Value>> scales_;
    small_lu<Value> factors_;
};

} // namespace quadsparse::detail
