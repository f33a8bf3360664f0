#pragma once

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/vector_passes.hpp>

#include <numeric>

namespace quadsparse::detail {

/// LU with partial pivoting, for a matrix whose diagonal entries are near 1 in size. A pivot that is all
/// rounding counts as 1, so that a singular matrix still gives a bounded answer.
template <field Value>
class small_lu {
public:
    static constexpr std::size_t max_rows = 128;

    small_lu() = default;

    /// Takes the transpose, so that rows are contiguous. Each diagonal entry may be wrong by its element of
    /// `errors`.
    small_lu(dense_matrix<Value> transpose, const buffer<real_of<Value>>& errors)
        : rows_(std::move(transpose)), order_(rows_.rows()) {
        std::iota(order_.begin(), order_.end(), 0);
        for (std::size_t step = 0; step < rows(); ++step) {
            eliminate(step, errors);
        }
    }

    [[nodiscard]] std::size_t rows() const { return order_.size(); }
    [[nodiscard]] std::size_t bytes() const { return rows_.bytes() + bytes_of(order_); }

    /// In place.
    void solve(Value* x) const {
        Value known[max_rows];
        const auto sum = [&](std::size_t row, std::size_t first, std::size_t last) {
            return sum_over<default_arch, Value, 1>(
                first, last, [&, own = rows_.column(row)]<class Pack>(std::size_t i, Pack* sums) {
                    *sums = sums->plus_product(Pack::load(own + i), Pack::load(known + i));
                })[0];
        };
        for (std::size_t row = 0; row < rows(); ++row) {
            known[row] = x[order_[row]] - sum(row, 0, row);
        }
        for (std::size_t row = rows(); row-- > 0;) {
            x[row] = known[row] = (known[row] - sum(row, row + 1, rows())) / rows_(row, row);
        }
    }

private:
    Value* line(std::size_t row) { return rows_.column(row); }

    /// A pivot is v^H A v for the vector v that ends in 1 and that the rows above send to zero.
    real_of<Value> error_of_pivot(std::size_t step, const buffer<real_of<Value>>& errors) {
        Value v[max_rows];
        v[step] = Value{1};
        real_of<Value> error = errors[step];
        for (std::size_t row = step; row-- > 0;) {
            v[row] =
                -std::inner_product(v + row + 1, v + step + 1, line(row) + row + 1, Value{}) / line(row)[row];
            error += std::norm(v[row]) * errors[row];
        }
        return error;
    }

    void eliminate(std::size_t step, const buffer<real_of<Value>>& errors) {
        std::size_t best = step;
        for (std::size_t row = step + 1; row < rows(); ++row) {
            best = rough_size(line(row)[step]) > rough_size(line(best)[step]) ? row : best;
        }
        const real_of<Value> pivot = rough_size(line(best)[step]);
        if (pivot <= noise<Value> * 64 || (64 * pivot < 1 && pivot <= error_of_pivot(step, errors))) {
            line(step)[step] = Value{1};
        } else if (best != step) {
            std::swap_ranges(line(step), line(step) + rows(), line(best));
            std::swap(order_[step], order_[best]);
        }
        for (std::size_t row = step + 1; row < rows(); ++row) {
            line(row)[step] /= line(step)[step];
            add_scaled_over<default_arch>(step + 1, rows(), line(row), -line(row)[step], line(step),
                                          line(row));
        }
    }

    dense_matrix<Value> rows_;
    buffer<std::size_t> order_;
};

} // namespace quadsparse::detail
