#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>

#include <algorithm>
#include <bit>

namespace quadsparse::detail {

/// Gives each column that one row of a product reaches a slot, in a table as large as that row needs.
template <integer Index>
class column_table {
public:
    /// Empties the table, and returns its slots. No more than half fill, so that searches stay short.
    std::size_t start(std::size_t columns) {
        columns_.clear();
        columns_.resize(std::bit_ceil(std::max<std::size_t>(2 * columns, 2)), none);
        bits_ = std::countr_zero(columns_.size());
        return columns_.size();
    }

    /// The column's slot, and whether it is new.
    std::pair<std::size_t, bool> insert(Index col) {
        std::size_t slot = fibonacci_hash(as_size(col), bits_);
        while (columns_[slot] != col && columns_[slot] != none) {
            slot = (slot + 1) & (columns_.size() - 1);
        }
        return {slot, std::exchange(columns_[slot], col) == none};
    }

private:
    /// No column has this number, since the number of columns fits the type.
    static constexpr Index none = largest_of<Index>;

    buffer<Index> columns_;
    int bits_ = 0;
};

} // namespace quadsparse::detail
