#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/dense_view.hpp>

namespace quadsparse::detail {

/// Owns a dense matrix, column after column.
template <number Value>
class dense_matrix {
public:
    dense_matrix() = default;
    dense_matrix(std::size_t rows, std::size_t cols) { reset(rows, cols); }

    /// Makes it all zeros, in the memory that it has if that is enough.
    void reset(std::size_t rows, std::size_t cols) {
        values_.clear();
        values_.resize(rows * cols, Value{});
        rows_ = rows;
        cols_ = cols;
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t cols() const { return cols_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(values_); }
    [[nodiscard]] Value* column(std::size_t col) { return values_.data() + col * rows_; }
    [[nodiscard]] const Value* column(std::size_t col) const { return values_.data() + col * rows_; }
    [[nodiscard]] Value& operator()(std::size_t row, std::size_t col) { return column(col)[row]; }
    [[nodiscard]] const Value& operator()(std::size_t row, std::size_t col) const { return column(col)[row]; }
    [[nodiscard]] dense_view<Value> view() { return {values_.data(), rows_, cols_, col_major}; }

private:
    buffer<Value> values_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
};

} // namespace quadsparse::detail
