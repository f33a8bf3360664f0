#pragma once

#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// The values of B = D^-1 A in single precision, on A's pattern.
template <field Value>
struct scaled_values {
    buffer<Value> diagonal;
    buffer<single_of<Value>> values;
    /// Gershgorin's, on the eigenvalues.
    real_of<Value> bound = 0;

    QUADSPARSE_NOINLINE status take(int threads, const prepared_matrix<Value>& A) {
        diagonal = A.diagonal();
        if (const status checked = check_diagonal(diagonal); !checked.ok()) {
            return checked;
        }
        values.resize(as_size(A.nnz()));
        buffer<real_of<Value>> row_sizes(diagonal.size());
        for_each_range(threads, diagonal.size(), work_before_row(A),
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t row = first; row < last; ++row) {
                               const Value inverse = Value{1} / diagonal[row];
                               real_of<Value> size = 0;
                               for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                                   const Value ratio = times(A.values()[k.first], inverse);
                                   values[k.first] = static_cast<single_of<Value>>(ratio);
                                   size += rough_size(ratio);
                               }
                               row_sizes[row] = size;
                           }
                       });
        for (std::size_t row = 0; row < diagonal.size(); ++row) {
            if (!(row_sizes[row] <= real_of<Value>{largest_of<float>})) {
                return {"row ", row, " of a level is not finite, or far too large for its diagonal"};
            }
            bound = std::max<>(bound, row_sizes[row]);
        }
        return {};
    }
};

} // namespace quadsparse::detail
