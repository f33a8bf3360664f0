#pragma once

#include <quadsparse/dense/vector_blocks.hpp>
#include <quadsparse/system/linear_map.hpp>

namespace quadsparse::detail {

/// Products of blocks with A or with A - 1 mean^T, which is never formed. That is A with each result's mean
/// taken off.
template <field Value>
class centred_map {
public:
    centred_map(const linear_map<Value>& A, bool centres) : A_(A), centres_(centres) {}

    void multiply(dense_view<const Value> X, dense_view<Value> Y) const {
        A_(X, Y);
        centre(Y);
    }

    /// X is changed.
    void multiply_adjoint(dense_view<Value> X, dense_view<Value> Y) const {
        centre(X);
        A_.adjoint()(X, Y);
    }

private:
    /// X has a row after another, and up to eight columns.
    QUADSPARSE_NOINLINE void centre(dense_view<Value> X) const {
        using wide = std::conditional_t<complex_number<Value>, std::complex<double>, double>;
        std::array<wide, block_width> means{};
        for (std::size_t row = 0; row < X.rows() && centres_; ++row) {
            for (std::size_t j = 0; j < X.cols(); ++j) {
                means[j] += static_cast<wide>(X.data()[row * X.cols() + j]);
            }
        }
        for (wide& mean : means) {
            mean /= static_cast<double>(X.rows());
        }
        for (std::size_t row = 0; row < X.rows() && centres_; ++row) {
            for (std::size_t j = 0; j < X.cols(); ++j) {
                X.data()[row * X.cols() + j] -= static_cast<Value>(means[j]);
            }
        }
    }

    linear_map<Value> A_;
    bool centres_;
};

} // namespace quadsparse::detail
