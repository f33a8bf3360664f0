#pragma once

#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/system/hermitian.hpp>
#include <quadsparse/system/row_sizes.hpp>
#include <quadsparse/system/status.hpp>

namespace quadsparse::detail {

/// What a matrix must be. With `known`, it is Hermitian and nothing is checked.
enum class symmetry : std::uint8_t { known, hermitian, symmetric, hermitian_or_symmetric };

/// Sets `conjugates`, which is false for a complex symmetric matrix. `root_of_size` is as for
/// first_asymmetry().
template <field Value>
QUADSPARSE_NOINLINE status check_symmetry(const rows_view<Value>& A, stored_part part,
                                          const buffer<Value>& diagonal,
                                          function_ref<real_of<Value>(std::size_t)> root_of_size,
                                          symmetry wanted, bool& conjugates) {
    conjugates = true;
    if (wanted == symmetry::known) {
        return {};
    }
    const bool must_conjugate = !complex_number<Value> || wanted == symmetry::hermitian;
    const bool is_open = !must_conjugate && wanted == symmetry::hermitian_or_symmetric;
    const std::size_t not_real = first_not_real(diagonal);
    if (must_conjugate && not_real < diagonal.size()) {
        return {"the matrix is not Hermitian: the diagonal entry in row ", not_real, " is not real"};
    }
    conjugates = must_conjugate || (is_open && not_real == diagonal.size());
    if (part != stored_part::both) {
        for (std::size_t row = 0; is_open && conjugates && row < diagonal.size(); ++row) {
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
    const auto place = first_asymmetry<Value>(A, root_of_size, conjugates);
    if (!place) {
        return {};
    }
    if (is_open && conjugates && !first_asymmetry<Value>(A, root_of_size, false)) {
        conjugates = false;
        return {};
    }
    return {complex_number<Value> && must_conjugate ? "the matrix is not Hermitian: the entry at ("
                                                    : "the matrix is not symmetric: the entry at (",
            (*place)[0], ") differs from its mirror image", (*place)[1]};
}

/// What a Cholesky factorisation checks and keeps of a matrix's values.
template <field Value>
struct hermitian_values {
    using real = real_of<Value>;

    /// With the shift.
    buffer<real> diagonal;
    /// The one-norm.
    double norm = 0;

    QUADSPARSE_NOINLINE status take(int threads, const rows_view<Value>& A, stored_part part, real shift,
                                    symmetry wanted) {
        const buffer<Value> given = diagonal_of(threads, A);
        buffer<real> sums(given.size(), 0);
        add_row_sums<Value>(threads, A, part != stored_part::both, sums.data());
        diagonal.resize(given.size());
        norm = 0;
        for (std::size_t row = 0; row < given.size(); ++row) {
            if (!std::isfinite(sums[row]) &&
                !std::ranges::all_of(A.row(row).values, [](Value v) { return is_finite(v); })) {
                return {"row ", row, " holds NaN or infinity"};
            }
            diagonal[row] = std::real(given[row]) + shift;
            norm = std::max<>(
                norm, static_cast<double>(sums[row] - std::abs(given[row]) + std::abs(diagonal[row])));
        }
        bool conjugates = true;
        return check_symmetry<Value>(
            A, part, given, [&](std::size_t row) { return std::sqrt(std::abs(diagonal[row])); }, wanted,
            conjugates);
    }
};

} // namespace quadsparse::detail
