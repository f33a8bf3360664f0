#pragma once

#include <quadsparse/formats/csr_view.hpp>
#include <quadsparse/qcsr/encodings/row_groups.hpp>

#include <algorithm>
#include <cstdint>

namespace quadsparse::detail {

/// The square blocks on the diagonal that a matrix kept as one triangle stores whole. They follow the row
/// groups, so that the rows of a group still share their columns right of the block.
class diagonal_blocks {
public:
    diagonal_blocks() = default;

    template <number Value, integer Index, integer Offset>
    diagonal_blocks(int threads, const csr_view<Value, Index, Offset>& A) : places_(as_size(A.rows())) {
        const Offset* const offsets = A.row_offsets().data();
        const Index* const cols = A.col_indices().data();
        const auto same_cols = [&](std::size_t a, std::size_t b) {
            return std::equal(cols + offsets[a], cols + offsets[a + 1], cols + offsets[b],
                              cols + offsets[b + 1]);
        };
        for_each_range(threads, places_.size(), work_before_row(A), [&](std::size_t row, std::size_t last) {
            // Equal rows belong to the range of their first.
            while (row > 0 && row < last && same_cols(row - 1, row)) {
                ++row;
            }
            while (row < last) {
                std::size_t equal = 1;
                while (row + equal < places_.size() && same_cols(row, row + equal)) {
                    ++equal;
                }
                for (std::size_t height = 0; equal > 0; equal -= height) {
                    height = next_group_height(equal);
                    for (std::size_t i = 0; i < height; ++i) {
                        places_[row++] = {static_cast<std::uint8_t>(i),
                                          static_cast<std::uint8_t>(height - i)};
                    }
                }
            }
        });
    }

    /// True for a matrix that keeps both triangles.
    [[nodiscard]] bool empty() const { return places_.empty(); }
    [[nodiscard]] std::size_t first_col(std::size_t row) const { return row - places_[row].rows_before; }
    [[nodiscard]] std::size_t last_col(std::size_t row) const { return row + places_[row].rows_from; }

private:
    struct place {
        std::uint8_t rows_before;
        std::uint8_t rows_from;
    };

    buffer<place> places_;
};

} // namespace quadsparse::detail
