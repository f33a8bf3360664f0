#pragma once

#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// What a matrix must be.
enum class symmetry : std::uint8_t { hermitian, symmetric, hermitian_or_symmetric };

/// One triangle with a real diagonal may stand for a Hermitian matrix or for a complex symmetric one.
template <field Value>
status check_one_reading(const rows_view<Value>& A) {
    for (std::size_t row = 0; complex_number<Value> && row < as_size(A.rows()); ++row) {
        for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
            if (const std::size_t col = as_size(A.col_indices()[k.first]);
                col != row && std::imag(A.values()[k.first]) != 0) {
                return {"only one triangle is stored, so the mirror image of the entry at (", row,
                        ") may be the same or its conjugate: set the option symmetry to "
                        "matrix_symmetry::symmetric or matrix_symmetry::hermitian",
                        col};
            }
        }
    }
    return {};
}

/// Sets `conjugates`, which is false for a complex symmetric matrix. Where A fails its own test, that is
/// repeated with `root_of_size`, as for first_asymmetry().
template <field Value>
QUADSPARSE_NOINLINE status check_symmetry(const prepared_matrix<Value>& A, bool may_be_triangle,
                                          symmetry wanted,
                                          function_ref<real_of<Value>(std::size_t)> root_of_size,
                                          bool& conjugates) {
    const bool must_conjugate = !complex_number<Value> || wanted == symmetry::hermitian;
    const bool is_open = !must_conjugate && wanted == symmetry::hermitian_or_symmetric;
    const std::size_t not_real = A.first_not_real();
    if (must_conjugate && not_real < A.size()) {
        return {"the matrix is not Hermitian: the diagonal entry in row ", not_real, " is not real"};
    }
    conjugates = must_conjugate || (is_open && not_real == A.size());
    if (may_be_triangle && A.part() != stored_part::both) {
        return is_open && conjugates ? check_one_reading(A) : status{};
    }
    const auto place =
        conjugates && A.is_hermitian() ? std::nullopt : A.first_asymmetry(conjugates, root_of_size);
    if (!place) {
        return {};
    }
    if (is_open && conjugates && !A.first_asymmetry(/*conjugates=*/false, root_of_size)) {
        conjugates = false;
        return {};
    }
    return {complex_number<Value> && must_conjugate ? "the matrix is not Hermitian: the entry at ("
                                                    : "the matrix is not symmetric: the entry at (",
            (*place)[0], ") differs from its mirror image", (*place)[1]};
}

} // namespace quadsparse::detail
