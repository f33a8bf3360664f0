#pragma once

#include <quadsparse/convert/to_csr.hpp>

#include <algorithm>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

namespace quadsparse {

/// For a person to read: a small matrix as a grid, with a dot where nothing is stored, and a larger one as
/// its first and last entries. Values follow the stream's precision and locale.
template <matrix Matrix>
std::ostream& operator<<(std::ostream& out, const Matrix& A) {
    using Value = detail::value_of<Matrix>;
    constexpr std::size_t max_grid_side = 16;
    constexpr std::size_t shown_at_each_end = 10;
    const auto text_of = [&](Value value) {
        std::ostringstream text;
        text.copyfmt(out);
        text << +value;
        return text.str();
    };
    out.width(0);
    const std::size_t rows = detail::as_size(A.rows());
    const std::size_t cols = detail::as_size(A.cols());
    const bool as_grid = std::max<>(rows, cols) <= max_grid_side;
    std::vector<std::string> grid(as_grid ? rows * cols : 0, ".");
    std::size_t width = 1;
    detail::with_sorted_rows(A, [&](const auto& sorted) {
        const std::size_t count = detail::as_size(sorted.nnz());
        out << detail::join(rows, " x ", cols, ", ", count, count == 1 ? " entry\n" : " entries\n");
        std::size_t k = 0;
        detail::for_each_stored(sorted, [&](std::size_t row, std::size_t col, Value value) {
            if (as_grid) {
                grid[row * cols + col] = text_of(value);
                width = std::max<>(width, grid[row * cols + col].size());
            } else if (k < shown_at_each_end || k + shown_at_each_end >= count) {
                out << detail::join("  (", row, ", ", col, ")  ", text_of(value), "\n");
            } else if (k == shown_at_each_end) {
                out << "  ...\n";
            }
            ++k;
        });
    });
    for (std::size_t i = 0; i < grid.size(); ++i) {
        out << std::string(width + 2 - grid[i].size(), ' ') << grid[i] << ((i + 1) % cols == 0 ? "\n" : "");
    }
    return out;
}

} // namespace quadsparse
