#pragma once

#include <quadsparse/solvers/direct/entry_places.hpp>
#include <quadsparse/solvers/system/hermitian.hpp>
#include <quadsparse/solvers/system/row_sizes.hpp>
#include <quadsparse/solvers/system/status.hpp>

namespace quadsparse::detail {

/// What a matrix must be. With `known`, it is Hermitian and nothing is checked.
enum class symmetry : std::uint8_t { known, hermitian, hermitian_or_symmetric };

/// Sets `conjugates`, which is false for a complex symmetric matrix. One triangle alone is that if its
/// diagonal is not real. `sums` are those of the sizes in each row.
template <field Value>
QUADSPARSE_NOINLINE status check_symmetry(const rows_view<Value>& A, stored_part part,
                                          const buffer<Value>& diagonal, const buffer<real_of<Value>>& sums,
                                          symmetry wanted, bool& conjugates) {
    const bool may_be_symmetric = wanted == symmetry::hermitian_or_symmetric;
    const std::size_t not_real = first_not_real(diagonal);
    const auto asymmetry = [&] {
        return part == stored_part::both && wanted != symmetry::known
                   ? first_asymmetry<Value>(
                         A, [&](std::size_t row) { return sums[row]; }, conjugates)
                   : std::nullopt;
    };
    conjugates = not_real == diagonal.size();
    if (!conjugates && !may_be_symmetric) {
        return {"the matrix is not Hermitian: the diagonal entry in row ", not_real, " is not real"};
    }
    const auto place = asymmetry();
    if (!place ||
        (complex_number<Value> && may_be_symmetric && std::exchange(conjugates, false) && !asymmetry())) {
        return {};
    }
    return {complex_number<Value> && !may_be_symmetric ? "the matrix is not Hermitian: the entry at ("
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
            norm = std::max(norm,
                            static_cast<double>(sums[row] - std::abs(given[row]) + std::abs(diagonal[row])));
        }
        bool conjugates = true;
        return check_symmetry(A, part, given, sums, wanted, conjugates);
    }
};

} // namespace quadsparse::detail
