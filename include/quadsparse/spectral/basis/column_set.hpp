#pragma once

#include <quadsparse/dense/vector_blocks.hpp>

namespace quadsparse::detail {

/// The vectors of a result, one after another.
template <field Value>
class column_set {
public:
    column_set() = default;

    /// Takes the first `count` vectors of the blocks, times any `scales` of their rows. Any that are missing
    /// are zero.
    template <field Wide = Value>
    QUADSPARSE_NOINLINE column_set(std::size_t rows, std::size_t count, block_list<Wide> blocks,
                                   const buffer<real_of<Wide>>& scales = {})
        : columns_(rows, count) {
        for (std::size_t b = 0; b < blocks.size(); blocks[b++] = {}) {
            const std::size_t used = std::min<>(block_width, count - b * block_width);
            for (std::size_t row = 0; row < rows; ++row) {
                const real_of<Wide> scale = scales.empty() ? 1 : scales[row];
                for (std::size_t j = 0; j < used; ++j) {
                    columns_(row, b * block_width + j) =
                        static_cast<Value>(blocks[b].values[row * block_width + j] * scale);
                }
            }
        }
    }

    [[nodiscard]] dense_view<const Value> view() const {
        return {columns_.column(0), columns_.rows(), columns_.cols(), col_major};
    }

    [[nodiscard]] std::span<const Value> at(const char* caller, std::int64_t j) const {
        if (j < 0 || std::cmp_greater_equal(j, columns_.cols())) {
            fail<std::out_of_range>(caller, ": there is no vector ", j, " among ", columns_.cols());
        }
        return {columns_.column(as_size(j)), columns_.rows()};
    }

    /// Makes each vector's largest element real and positive, and turns the same vector of `other` with it.
    QUADSPARSE_NOINLINE void fix_signs(column_set* other = nullptr) {
        for (std::size_t j = 0; j < columns_.cols(); ++j) {
            const Value largest = (std::ranges::max)(at("", static_cast<std::int64_t>(j)), {},
                                                     [](Value v) { return std::norm(v); });
            const Value phase = largest == Value{} ? Value{1} : conjugated(largest) / std::abs(largest);
            for (column_set* const own : {this, other}) {
                for (std::size_t row = 0; own != nullptr && phase != Value{1} && row < own->columns_.rows();
                     ++row) {
                    own->columns_(row, j) = times(own->columns_(row, j), phase);
                }
            }
        }
    }

private:
    dense_matrix<Value> columns_;
};

} // namespace quadsparse::detail
