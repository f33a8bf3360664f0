#pragma once

#include <quadsparse/formats/csr_view.hpp>

#include <algorithm>
#include <array>
#include <optional>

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

/// The row and the column of an entry off the diagonal for which matches(i, j, a(i, j), a(j, i)) fails, with
/// i > j. A missing entry counts as zero, or with `same_pattern` as a failure. A is square, with sorted rows.
template <number Value, integer Index, integer Offset,
          callable<std::size_t, std::size_t, Value, Value> Matches>
std::optional<std::array<std::size_t, 2>>
first_unmirrored(const csr_view<Value, Index, Offset>& A, const Matches& matches, bool same_pattern = false) {
    const Offset* const offsets = A.row_offsets().data();
    const Index* const cols = A.col_indices().data();
    const Value* const values = A.values().data();
    const std::size_t rows = as_size(A.rows());
    // For each finished row, its first entry above the diagonal that has not met its mirror image.
    buffer<std::size_t> unmatched(rows);
    // Passes the entries of a row that lie before `col`, and so have no image. False where that matters.
    const auto pass_lone_entries = [&](std::size_t row, std::size_t col) {
        std::size_t& k = unmatched[row];
        for (; k < as_size(offsets[row + 1]) && as_size(cols[k]) < col; ++k) {
            if (same_pattern || !matches(as_size(cols[k]), row, Value{}, values[k])) {
                return false;
            }
        }
        return true;
    };
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t end = as_size(offsets[row + 1]);
        std::size_t k = as_size(offsets[row]);
        for (; k < end && as_size(cols[k]) < row; ++k) {
            const std::size_t col = as_size(cols[k]);
            std::size_t& image = unmatched[col];
            if (!pass_lone_entries(col, row)) {
                return std::array{col, as_size(cols[image])};
            }
            const bool stored = image < as_size(offsets[col + 1]) && as_size(cols[image]) == row;
            if ((same_pattern && !stored) ||
                !matches(row, col, values[k], stored ? values[image++] : Value{})) {
                return std::array{row, col};
            }
        }
        unmatched[row] = k < end && as_size(cols[k]) == row ? k + 1 : k;
    }
    for (std::size_t row = 0; row < rows; ++row) {
        if (!pass_lone_entries(row, rows)) {
            return std::array{row, as_size(cols[unmatched[row]])};
        }
    }
    return std::nullopt;
}

} // namespace quadsparse::detail
