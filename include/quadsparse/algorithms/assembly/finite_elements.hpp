#pragma once

#include <quadsparse/algorithms/assembly/dirichlet.hpp>
#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/dense_view.hpp>

#include <map>
#include <vector>

namespace quadsparse {
namespace detail {

template <integer Index>
constexpr bool is_marked(Index index) {
    return std::cmp_less(index, 0) || index == static_cast<Index>(-1);
}

/// Stands where a block's row or column is marked.
inline constexpr std::size_t no_place = SIZE_MAX;

/// The last of a row's entries whose column is `col` or less, or else 0. It has no branch to mispredict.
template <integer Index>
QUADSPARSE_INLINE std::size_t place_in_row(const Index* columns, std::size_t length, std::size_t col) {
    std::size_t place = 0;
    for (std::size_t half = 0; (half = length / 2) > 0; length -= half) {
        place += as_size(columns[place + half]) <= col ? half : 0;
    }
    return place;
}

/// Finds where each element of a block is stored, row after row. The unknowns of a node have the same
/// columns, and lie side by side, so most places follow from the row above or the column before, with no
/// search.
template <number Value, integer Index, integer Offset, integer Row, integer Col>
void find_places(const csr_view<Value, Index, Offset>& A, std::span<const Row> rows,
                 std::span<const Col> cols, std::size_t* places) {
    const shape<Index> size(A.rows(), A.cols());
    const Index* const columns = A.col_indices().data();
    const std::size_t* above = nullptr;
    std::size_t first_above = 0;
    for (const Row row : rows) {
        std::size_t* const own = std::exchange(places, places + cols.size());
        if (is_marked(row)) {
            std::fill_n(own, cols.size(), no_place);
            continue;
        }
        const bool exists = within(row, A.rows());
        const std::size_t first = exists ? as_size(A.row_offsets()[as_size(row)]) : 0;
        const std::size_t length = exists ? as_size(A.row_offsets()[as_size(row) + 1]) - first : 0;
        const auto holds_at = [&](std::size_t place, Col col) {
            return place < length && std::cmp_equal(columns[first + place], col);
        };
        for (std::size_t j = 0, place = 0; j < cols.size(); ++j) {
            const Col col = cols[j];
            if (is_marked(col)) {
                own[j] = no_place;
                continue;
            }
            if (above != nullptr && holds_at(above[j] - first_above, col)) {
                place = above[j] - first_above;
            } else if (!holds_at(++place, col)) {
                place = place_in_row(columns + first, length, as_size(col));
                if (!holds_at(place, col)) {
                    size.check_contains(row, col, "add_block");
                    fail<std::invalid_argument>("add_block: (", row, ", ", col, ") is not in the pattern");
                }
            }
            own[j] = first + place;
        }
        above = own;
        first_above = first;
    }
}

template <number Value, integer Index, integer Offset, integer Row, integer Col>
void add_to(csr_matrix<Value, Index, Offset>& A, std::span<const Row> rows, std::span<const Col> cols,
            dense_view<const Value> block) {
    std::size_t on_stack[1024];
    buffer<std::size_t> on_heap;
    const std::size_t count = rows.size() * cols.size();
    std::size_t* const places = count <= std::size(on_stack) ? on_stack : on_heap.extend(count);
    find_places(A.view(), rows, cols, places);
    Value* const values = A.values().data();
    const auto for_each_element = [&](const auto& visit) {
        for (std::size_t i = 0, k = 0; i < rows.size(); ++i) {
            for (std::size_t j = 0; j < cols.size(); ++j, ++k) {
                if (places[k] != no_place) {
                    visit(places[k], block(i, j));
                }
            }
        }
    };
    if constexpr (integer<Value>) {
        // An overflow must show before anything is written, and an index may repeat.
        std::map<std::size_t, Value> sums;
        for_each_element([&](std::size_t place, Value value) {
            Value& sum = sums.try_emplace(place, values[place]).first->second;
            sum = checked_plus(sum, value);
        });
    }
    for_each_element([=](std::size_t place, Value value) { values[place] = plus(values[place], value); });
}

template <number Value, integer Index, integer Row, integer Col>
void add_to(coo_matrix<Value, Index>& A, std::span<const Row> rows, std::span<const Col> cols,
            dense_view<const Value> block) {
    const auto for_each_unmarked = [&](const auto& visit) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t j = 0; j < cols.size(); ++j) {
                if (!is_marked(rows[i]) && !is_marked(cols[j])) {
                    visit(rows[i], cols[j], block(i, j));
                }
            }
        }
    };
    for_each_unmarked([size = shape<Index>(A.rows(), A.cols())](Row row, Col col, Value) {
        size.check_contains(row, col, "add_block");
    });
    for_each_unmarked([&](Row row, Col col, Value value) { A.add(row, col, value); });
}

/// A COO or CSR matrix.
template <class Matrix>
concept writable_matrix =
    any_matrix<Matrix> && requires(Matrix& A, value_of<Matrix> value) { A.values()[0] = value; };

} // namespace detail

/// Adds block(i, j) at (rows[i], cols[j]) of a COO matrix, or of a CSR matrix that stores those places.
/// A negative index, or an unsigned type's -1, marks a row or a column to skip.
template <detail::writable_matrix Matrix, detail::index_array I = detail::index_list,
          detail::index_array J = detail::index_list>
void add_block(Matrix& A, const I& rows, const J& cols, dense_view<const detail::value_of<Matrix>> block) {
    if (block.rows() != detail::size_of(rows) || block.cols() != detail::size_of(cols)) {
        detail::fail<std::invalid_argument>("add_block: the block is ", block.rows(), " x ", block.cols(),
                                            ", but there are ", detail::size_of(rows), " x ",
                                            detail::size_of(cols), " indices");
    }
    // The arrays of a COO matrix move as they grow. Of a CSR matrix, only the values change.
    const auto changes = [&](const auto& given) {
        return detail::csr_like<Matrix> ? detail::overlap(given, A.values()) : detail::lies_in(given, A);
    };
    if (changes(block) || changes(detail::span_of(rows)) || changes(detail::span_of(cols))) {
        detail::fail<std::invalid_argument>(
            "add_block: the block or its indices overlap the matrix's own arrays");
    }
    detail::add_to(A, detail::elements_of(rows), detail::elements_of(cols), block);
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
    const std::size_t side = detail::size_of(indices);
    if (values.size() != side * side) {
        detail::fail<std::invalid_argument>("add_block: ", values.size(), " values for ", side, " x ", side,
                                            " indices");
    }
    add_block(A, indices, indices, dense_view(values.data(), side, side, row_major));
}

} // namespace quadsparse
