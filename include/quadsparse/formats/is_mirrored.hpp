#pragma once

#include <optional>
#include <quadsparse/formats/csr_view.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Whether matches(a(i, j), a(j, i)) holds for every entry below the diagonal, and the pattern is symmetric.
/// Rows must be sorted.
template <number Value, integer Index, integer Offset, callable<Value, Value> Matches>
bool is_mirrored(const csr_view<Value, Index, Offset>& A, const Matches& matches, int threads = 1) {
    if (A.rows() != A.cols()) {
        return false;
    }
    const Offset* const offsets = A.row_offsets().data();
    const Index* const cols = A.col_indices().data();
    const Value* const values = A.values().data();
    // For each finished row, its first entry above the diagonal that has not met its mirror image.
    buffer<Offset> unmatched(as_size(A.rows()));
    const std::size_t parts = as_size(threads_for(as_size(A.nnz()), threads));
    // A part's entries below the diagonal, less those above it. They cancel if each one below has its image,
    // and none above lacks one.
    buffer<std::optional<std::size_t>> surpluses(parts, std::nullopt);
    for_each_task(threads, parts, [&](std::size_t part) {
        const std::size_t first = part_start(part, parts, unmatched.size(), work_before_row(A));
        const std::size_t last = part_start(part + 1, parts, unmatched.size(), work_before_row(A));
        std::size_t surplus = 0;
        for (std::size_t row = first; row < last; ++row) {
            const interval own{as_size(offsets[row]), as_size(offsets[row + 1])};
            std::size_t k = own.first;
            for (; k < own.last && as_size(cols[k]) < row; ++k) {
                const std::size_t col = as_size(cols[k]);
                const std::size_t end = as_size(offsets[col + 1]);
                const std::size_t mirror = col < first ? first_from(cols, {as_size(offsets[col]), end}, row)
                                                       : as_size(unmatched[col]++);
                if (mirror == end || as_size(cols[mirror]) != row || !matches(values[k], values[mirror])) {
                    return;
                }
            }
            unmatched[row] = static_cast<Offset>(k < own.last && as_size(cols[k]) == row ? k + 1 : k);
            surplus += (k - own.first) - (own.last - as_size(unmatched[row]));
        }
        surpluses[part] = surplus;
    });
    std::size_t total = 0;
    for (const std::optional<std::size_t>& surplus : surpluses) {
        if (!surplus) {
            return false;
        }
        total += *surplus;
    }
    return total == 0;
}

} // namespace quadsparse::detail
