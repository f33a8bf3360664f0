#pragma once

// A sweep solves x = b - T x for a strict triangle T. Its rows are cut into windows, which fit the
// first-level cache, and each window into tiles, in an order that puts rows which do not wait for each other
// side by side.
//
// After its kind, a tile has these index words and values:
//
// - lanes: the length, 4 rows, and 4 columns for each step. It has 4 values for each step.
// - short_row: the length, the row, and the columns. It has a value for each column.
// - group1 to group4: the first row, the numbers of spans, quads and singles, and then their columns. A span
//   is 4 consecutive columns with one word, and a quad is any 4. Each has the values of every row in turn.
//
// A group's values end with the triangle that its own rows form. Rows and columns count from the window's
// base, in 16 bits where they fit and else in 32.

#include <quadsparse/precondition/triangular/strict_triangle.hpp>

#include <cstdint>
#include <vector>

namespace quadsparse::detail {

/// A group's kind is its height.
enum class sweep_tile : std::uint8_t { lanes, group1, group2, group3, group4, short_row };

inline constexpr std::size_t sweep_lanes = 4;
inline constexpr std::size_t max_sweep_group = 4;

struct sweep_window {
    interval rows;
    /// Its part of the pattern's entries, and of the sweep's values.
    interval entries;
    std::size_t base = 0;
    /// One of the two is empty.
    buffer<std::uint16_t> short_words;
    buffer<std::uint32_t> long_words;
};

struct sweep_layout {
    triangle_pattern pattern;
    /// In the order of the sweep.
    std::vector<sweep_window> windows;
    /// For each value of the sweep, its entry in the pattern, counted from the window's first.
    buffer<std::uint32_t> sources;

    /// The windows stage by stage, and where each stage starts. Those of one stage do not wait for each
    /// other. Both are empty if threads would gain too little.
    buffer<std::size_t> staged;
    buffer<std::size_t> stage_starts;
};

} // namespace quadsparse::detail
