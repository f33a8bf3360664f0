#pragma once

// Test matrices as plain lists of entries. Nothing here uses the library.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace test {

using exact = std::complex<long double>;

struct entry {
    std::size_t row;
    std::size_t col;
    std::complex<double> value;
};

/// Entries are sorted by row and column, with no duplicates.
struct sample {
    std::string name;
    std::size_t rows;
    std::size_t cols;
    std::vector<entry> entries;
};

/// Each kind suits one coding of values. All but `distinct` are symmetric.
enum class values : std::uint8_t { distinct, symmetric, constant, per_diagonal, float_exact, few };

/// Nine rows of each length from 0 to 40, so that every tail occurs in a slice and alone.
sample every_length(values kind);
/// A five-point stencil.
sample grid(std::size_t side, values kind);
/// Nodes with 1 to 7 unknowns, each coupled to nearby nodes.
sample blocks(std::size_t nodes, values kind);
/// Rows of a few lengths, with runs of neighbouring columns of any length.
sample paired_columns(values kind);
/// Each of those rows two or three times, in a matrix that is too wide for one leaf.
sample paired_groups();
/// Groups of 2 to 5 equal rows, of a few lengths, with some empty rows between them.
sample short_groups(values kind);
/// With `symmetric`, mirrors the pattern.
sample random_matrix(std::size_t rows, std::size_t cols, std::size_t entries, values kind, unsigned seed = 1);
/// Full first and last rows and columns, and a diagonal.
sample frame(std::size_t rows, std::size_t cols);
/// A shape, a structure and a kind of values, all drawn from the seed.
sample random_sample(unsigned seed);

/// Every structure with every kind of values, and the empty shapes.
const std::vector<sample>& small_samples();
/// Large enough for threads, or for more than one leaf.
const std::vector<sample>& large_samples();

/// Integers take the value's first digits.
template <class Value>
Value value_as(std::complex<double> value) {
    if constexpr (std::is_integral_v<Value>) {
        return static_cast<Value>(value.real() * 8);
    } else if constexpr (std::is_floating_point_v<Value>) {
        return static_cast<Value>(value.real());
    } else {
        return static_cast<Value>(value);
    }
}

template <class Value>
exact as_exact(Value value) {
    if constexpr (std::is_arithmetic_v<Value>) {
        return static_cast<long double>(value);
    } else {
        return static_cast<exact>(value);
    }
}

} // namespace test
