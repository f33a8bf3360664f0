#pragma once

#include <cstdint>

namespace quadsparse {

/// Both include the diagonal.
enum class triangle : std::uint8_t { lower, upper };

/// Whether an operation gives, or takes, a value for each row or for each column.
enum class axis : std::uint8_t { per_row, per_col };
/// A value for each row.
inline constexpr axis per_row = axis::per_row;
/// A value for each column.
inline constexpr axis per_col = axis::per_col;

/// What becomes of several entries for one place. They are combined in the order given.
enum class duplicates : std::uint8_t { sum, keep_first, keep_last, minimum, maximum, refuse };

} // namespace quadsparse
