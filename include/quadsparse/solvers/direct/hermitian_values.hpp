#pragma once

#include <quadsparse/solvers/direct/entry_places.hpp>
#include <quadsparse/solvers/system/hermitian.hpp>
#include <quadsparse/solvers/system/status.hpp>

namespace quadsparse::detail {

/// What a factorisation checks and keeps of a Hermitian matrix's values.
template <field Value>
struct hermitian_values {
    using real = real_of<Value>;

    /// With the shift.
    buffer<real> diagonal;
    /// The one-norm.
    double norm = 0;
    /// False for a complex symmetric matrix. One triangle alone is that if its diagonal is not real.
    bool conjugates = true;

    QUADSPARSE_NOINLINE status take(int threads, const rows_view<Value>& A, stored_part part, real shift,
                                    bool may_be_symmetric) {
        const buffer<Value> given = diagonal_of(threads, A);
        buffer<real> sums(given.size(), 0);
        add_sizes(threads, A, part != stored_part::both, sums.data());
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
        const std::size_t not_real = first_not_real(given);
        const auto asymmetry = [&] {
            return part == stored_part::both ? first_asymmetry(A, sums, conjugates) : std::nullopt;
        };
        conjugates = not_real == given.size();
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

private:
    /// With `mirrors`, an entry counts for its column too.
    static void add_sizes(int threads, const rows_view<Value>& A, bool mirrors, real* sums) {
        const Value* const values = A.values().data();
        for_each_range(mirrors ? 1 : threads, as_size(A.rows()), work_before_row(A),
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t row = first; row < last; ++row) {
                               real sum = 0;
                               for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                                   sum += std::abs(values[k.first]);
                                   if (const std::size_t col = as_size(A.col_indices()[k.first]);
                                       mirrors && col != row) {
                                       sums[col] += std::abs(values[k.first]);
                                   }
                               }
                               sums[row] += sum;
                           }
                       });
    }
};

} // namespace quadsparse::detail
