#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/factor/analysis/options.hpp>

namespace quadsparse::detail {

/// Throws std::invalid_argument. The order is checked where it is used.
QUADSPARSE_NOINLINE inline void check_direct_options(const char* caller, const direct_options& options,
                                                     std::size_t rows, bool takes_signs) {
    const std::vector<double>& shifts = options.shifts.items;
    if (!std::isfinite(options.shift)) {
        fail<std::invalid_argument>(caller, ": the shift is not finite");
    }
    if (const std::size_t row = first_not_finite(shifts.data(), shifts.size()); row < shifts.size()) {
        fail<std::invalid_argument>(caller, ": the shift of row ", row, " is not finite");
    }
    if (!shifts.empty() && shifts.size() != rows) {
        fail<std::invalid_argument>(caller, ": there are ", shifts.size(), " shifts, but A has ", rows,
                                    " rows");
    }
    if (const std::vector<std::int64_t>& signs = options.pivot_signs.items; !signs.empty()) {
        if (!takes_signs) {
            fail<std::invalid_argument>(caller, ": only ldl takes pivot_signs");
        }
        if (signs.size() != rows) {
            fail<std::invalid_argument>("ldl: there are ", signs.size(), " pivot_signs, but A has ", rows,
                                        " rows");
        }
        for (std::size_t row = 0; row < rows; ++row) {
            if (signs[row] != 1 && signs[row] != -1) {
                fail<std::invalid_argument>("ldl: pivot_signs has ", signs[row], " for row ", row,
                                            ", but needs +1 or -1");
            }
        }
    }
    if (options.symmetry == matrix_symmetry::skew_symmetric) {
        fail<std::invalid_argument>(caller, ": the symmetry may be symmetric or hermitian; for a "
                                            "skew-symmetric matrix, give both triangles to lu");
    }
}

} // namespace quadsparse::detail
