#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/mirror.hpp>

#include <memory>
#include <optional>

namespace quadsparse::detail {

/// The whole matrix that one triangle of A stands for, or null where A is taken as it is.
template <any_matrix Matrix, number Scalar = value_of<Matrix>>
auto mirrored_copy(const char* caller, const Matrix& A, std::optional<matrix_symmetry> symmetry) {
    using index = index_of<Matrix>;
    using result = std::shared_ptr<const csr_matrix<Scalar, index, std::int64_t>>;
    check_square(caller, A);
    if (symmetry == matrix_symmetry::general) {
        return result();
    }
    bool has_lower = false;
    bool has_upper = false;
    for_each_stored(A, [&](std::size_t row, std::size_t col, Scalar value) {
        has_lower = has_lower || (col < row && value != Scalar{});
        has_upper = has_upper || (col > row && value != Scalar{});
    });
    if (!symmetry && has_lower != has_upper) {
        fail<std::invalid_argument>(
            caller, ": only the ", has_lower ? "lower" : "upper",
            " triangle is stored; pass matrix_symmetry::symmetric if it stands for a symmetric matrix, "
            "or matrix_symmetry::general if the matrix is triangular");
    }
    if (!symmetry) {
        return result();
    }
    coo_matrix<Scalar, index> whole(A.rows(), A.cols());
    for_each_stored(A, [&](std::size_t row, std::size_t col, Scalar value) {
        if (row == col) {
            whole.add(row, col, value);
        } else if ((col < row) == has_lower) {
            whole.add(row, col, value);
            whole.add(col, row, mirror_image(value, *symmetry));
        }
    });
    return result(std::make_shared<csr_matrix<Scalar, index, std::int64_t>>(to_csr<std::int64_t>(whole)));
}

} // namespace quadsparse::detail
