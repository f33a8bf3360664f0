#pragma once

#include <quadsparse/solvers/vector_passes.hpp>

namespace quadsparse::detail {

/// The direct solve on multigrid's last level. It scales A to a unit diagonal. A pivot that is all rounding
/// counts as 1, so that a singular A still gives a bounded answer.
template <field Value>
class dense_lu {
public:
    static constexpr std::size_t max_rows = 128;

    dense_lu() = default;

    /// Each diagonal entry may be wrong by its element of `errors`.
    dense_lu(const rows_view<Value>& A, const buffer<Value>& diagonal, const buffer<real_of<Value>>& errors)
        : scales_(diagonal.size()), order_(rows()), entries_(rows() * rows(), Value{}) {
        for (std::size_t row = 0; row < rows(); ++row) {
            scales_[row] = 1 / std::sqrt(rough_size(diagonal[row]));
            order_[row] = row;
        }
        for (std::size_t row = 0; row < rows(); ++row) {
            for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                const std::size_t col = as_size(A.col_indices()[k.first]);
                line(row)[col] = A.values()[k.first] * scales_[row] * scales_[col];
                if (!is_finite(line(row)[col])) {
                    fail<std::invalid_argument>("multigrid: row ", row, " of a level of ", rows(),
                                                " rows is not finite");
                }
            }
        }
        for (std::size_t step = 0; step < rows(); ++step) {
            eliminate(step, errors);
        }
    }

    [[nodiscard]] std::size_t rows() const { return scales_.size(); }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(scales_, order_, entries_); }

    /// x may be b.
    void solve(const Value* b, Value* x) const {
        Value known[max_rows];
        const auto sum = [&](std::size_t row, std::size_t first, std::size_t last) {
            return sum_over<default_arch, Value, 1>(
                first, last, [&, own = &entries_[row * rows()]]<class Pack>(std::size_t i, Pack* sums) {
                    *sums = sums->plus_product(Pack::load(own + i), Pack::load(known + i));
                })[0];
        };
        for (std::size_t row = 0; row < rows(); ++row) {
            known[row] = b[order_[row]] * scales_[order_[row]] - sum(row, 0, row);
        }
        for (std::size_t row = rows(); row-- > 0;) {
            known[row] = (known[row] - sum(row, row + 1, rows())) / entries_[row * rows() + row];
            x[row] = known[row] * scales_[row];
        }
    }

private:
    Value* line(std::size_t row) { return &entries_[row * rows()]; }

    /// A pivot is v^H A v for the vector v that ends in 1 and that the rows above send to zero.
    real_of<Value> error_of_pivot(std::size_t step, const buffer<real_of<Value>>& errors) {
        Value v[max_rows];
        real_of<Value> error = 0;
        for (std::size_t row = step + 1; row-- > 0;) {
            v[row] = row == step
                         ? Value{1}
                         : -std::inner_product(v + row + 1, v + step + 1, line(row) + row + 1, Value{}) /
                               line(row)[row];
            error += std::norm(v[row]) * (errors[row] * scales_[row] * scales_[row]);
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
        const Value* const above = line(step);
        for (std::size_t row = step + 1; row < rows(); ++row) {
            Value* const own = line(row);
            own[step] /= above[step];
            sum_over<default_arch, Value, 0>(
                step + 1, rows(), [=, factor = -own[step]]<class Pack>(std::size_t i, Pack*) {
                    Pack::load(own + i)
                        .plus_product(Pack::broadcast(factor), Pack::load(above + i))
                        .store(own + i);
                });
        }
    }

    buffer<real_of<Value>> scales_;
    buffer<std::size_t> order_;
    buffer<Value> entries_;
};

} // namespace quadsparse::detail
