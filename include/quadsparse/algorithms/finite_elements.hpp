#pragma once

#include <quadsparse/algorithms/access.hpp>
#include <quadsparse/algorithms/dirichlet.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/dense_view.hpp>

#include <map>
#include <vector>

namespace quadsparse {
namespace detail {

/// Calls visit(row, column, value) for each element of a block whose row and column are both unmarked.
template <index_array I, index_array J, number Value, class Visit>
void for_each_unmarked(const I& rows, const J& cols, dense_view<const Value> block, const Visit& visit) {
    if (block.rows() != std::size(rows) || block.cols() != std::size(cols)) {
        fail<std::invalid_argument>("add_block: the block is ", block.rows(), " x ", block.cols(),
                                    ", but there are ", std::size(rows), " x ", std::size(cols), " indices");
    }
    const auto marked = []<integer Index>(Index index) {
        return std::cmp_less(index, 0) || index == static_cast<Index>(-1);
    };
    for (std::size_t i = 0; i < block.rows(); ++i) {
        for (std::size_t j = 0; j < block.cols(); ++j) {
            if (!marked(std::data(rows)[i]) && !marked(std::data(cols)[j])) {
                visit(as_size(std::data(rows)[i]), as_size(std::data(cols)[j]), block(i, j));
            }
        }
    }
}

/// A COO or CSR matrix.
template <class Matrix>
concept writable_matrix =
    matrix<Matrix> && requires(Matrix& A, value_of<Matrix> value) { A.values()[0] = value; };

} // namespace detail

/// Adds block(i, j) at (rows[i], cols[j]) of a COO matrix, or of a CSR matrix that stores those places.
/// A negative index, or an unsigned type's -1, marks a row or a column to skip.
template <detail::writable_matrix Matrix, detail::index_array I = detail::index_list,
          detail::index_array J = detail::index_list>
void add_block(Matrix& A, const I& rows, const J& cols, dense_view<const detail::value_of<Matrix>> block) {
    using Value = detail::value_of<Matrix>;
    const detail::shape<detail::index_of<Matrix>> size(A.rows(), A.cols());
    // The arrays of a COO matrix move as they grow. Of a CSR matrix, only the values change.
    const auto changes = [&](const auto& given) {
        return detail::csr_like<Matrix> ? detail::overlap(given, A.values()) : detail::lies_in(given, A);
    };
    if (changes(block) || changes(detail::span_of(rows)) || changes(detail::span_of(cols))) {
        detail::fail<std::invalid_argument>(
            "add_block: the block or its indices overlap the matrix's own arrays");
    }
    detail::for_each_unmarked(rows, cols, block, [&](std::size_t row, std::size_t col, Value) {
        size.check_contains(row, col, "add_block");
        if constexpr (detail::csr_like<Matrix>) {
            if (detail::position_of(A, row, col) == A.values().size()) {
                detail::fail<std::invalid_argument>("add_block: (", row, ", ", col,
                                                    ") is not in the pattern");
            }
        }
    });
    if constexpr (detail::csr_like<Matrix> && detail::integer<Value>) {
        // An overflow must show before anything is written, and an index may repeat.
        std::map<std::size_t, Value> sums;
        detail::for_each_unmarked(rows, cols, block, [&](std::size_t row, std::size_t col, Value value) {
            const std::size_t k = detail::position_of(A, row, col);
            Value& sum = sums.try_emplace(k, A.values()[k]).first->second;
            sum = detail::checked_plus(sum, value);
        });
    }
    detail::for_each_unmarked(rows, cols, block, [&](std::size_t row, std::size_t col, Value value) {
        if constexpr (detail::csr_like<Matrix>) {
            Value& stored = A.values()[detail::position_of(A, row, col)];
            stored = detail::plus(stored, value);
        } else {
            A.add(row, col, value);
        }
    });
}

/// The same for a square block, with one list of indices for both sides.
template <detail::writable_matrix Matrix, detail::index_array I = detail::index_list>
void add_block(Matrix& A, const I& indices, dense_view<const detail::value_of<Matrix>> block) {
    add_block(A, indices, indices, block);
}

/// The same with the block in one array, row after row.
template <detail::writable_matrix Matrix, detail::index_array I = detail::index_list,
          detail::input_vector<detail::value_of<Matrix>> Block>
void add_block(Matrix& A, const I& indices, const Block& block) {
    const std::span<const detail::value_of<Matrix>> values = detail::span_of(block);
    const std::size_t side = std::size(indices);
    if (values.size() != side * side) {
        detail::fail<std::invalid_argument>("add_block: ", values.size(), " values for ", side, " x ", side,
                                            " indices");
    }
    add_block(A, indices, indices, dense_view(values.data(), side, side, row_major));
}

} // namespace quadsparse
