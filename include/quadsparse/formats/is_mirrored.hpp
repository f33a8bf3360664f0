#pragma once

#include <quadsparse/formats/csr_view.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Whether matches(a(i, j), a(j, i)) holds for every entry below the diagonal, and the pattern is symmetric.
/// Rows must be sorted.
template <number Value, integer Index, integer Offset, callable<Value, Value> Matches>
bool is_mirrored(const csr_view<Value, Index, Offset>& A, const Matches& matches) {
    if (A.rows() != A.cols()) {
        return false;
    }
    const std::span<const Offset> offsets = A.row_offsets();
    const std::span<const Index> cols = A.col_indices();
    const std::span<const Value> values = A.values();
    // For each finished row, its first entry above the diagonal that has not met its mirror image.
    buffer<Offset> unmatched(as_size(A.rows()));
    for (std::size_t row = 0; row < unmatched.size(); ++row) {
        std::size_t k = as_size(offsets[row]);
        const std::size_t last = as_size(offsets[row + 1]);
        for (; k < last && as_size(cols[k]) < row; ++k) {
            const std::size_t col = as_size(cols[k]);
            const Offset mirror = unmatched[col];
            if (mirror == offsets[col + 1] || as_size(cols[as_size(mirror)]) != row ||
                !matches(values[k], values[as_size(mirror)])) {
                return false;
            }
            ++unmatched[col];
        }
        unmatched[row] = static_cast<Offset>(k < last && as_size(cols[k]) == row ? k + 1 : k);
    }
    return std::equal(unmatched.begin(), unmatched.end(), offsets.data() + 1);
}

} // namespace quadsparse::detail
