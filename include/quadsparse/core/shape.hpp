#pragma once

#include <quadsparse/core/errors.hpp>

#include <utility>

namespace quadsparse::detail {

/// A checked pair of extents. It becomes 0 x 0 when moved from, as its owner's arrays become empty.
template <integer Index>
struct shape {
    Index rows = 0;
    Index cols = 0;

    shape() = default;
    template <integer Rows, integer Cols>
    shape(Rows row_count, Cols col_count)
        : rows(checked_size<Index>(row_count, "the number of rows")),
          cols(checked_size<Index>(col_count, "the number of columns")) {
        // No larger extent is real, and arithmetic on one would wrap.
        checked_size<std::ptrdiff_t>(rows, "the number of rows");
        checked_size<std::ptrdiff_t>(cols, "the number of columns");
    }

    shape(const shape&) = default;
    shape& operator=(const shape&) = default;
    shape(shape&& other) noexcept : rows(std::exchange(other.rows, 0)), cols(std::exchange(other.cols, 0)) {}
    shape& operator=(shape&& other) noexcept {
        rows = std::exchange(other.rows, 0);
        cols = std::exchange(other.cols, 0);
        return *this;
    }
    ~shape() = default;

    template <integer Row, integer Col>
    void check_contains(Row row, Col col, const char* caller) const {
        if (!within(row, rows) || !within(col, cols)) {
            fail<std::out_of_range>(caller, ": (", row, ", ", col, ") is outside a matrix of ", rows, " x ",
                                    cols);
        }
    }
};

template <any_matrix Matrix>
void check_square(const char* caller, const Matrix& A) {
    if (A.rows() != A.cols()) {
        fail<std::invalid_argument>(caller, ": A is ", A.rows(), " x ", A.cols(), ", but must be square");
    }
}

/// For the argument of an update_values().
template <any_matrix Matrix, integer Size>
void check_same_size(const Matrix& A, Size rows, Size cols) {
    if (std::cmp_not_equal(A.rows(), rows) || std::cmp_not_equal(A.cols(), cols)) {
        fail<std::invalid_argument>("update_values: the new values are for ", A.rows(), " x ", A.cols(),
                                    ", but the matrix is ", rows, " x ", cols);
    }
}

} // namespace quadsparse::detail
