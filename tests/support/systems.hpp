#pragma once

// Linear systems as plain lists of entries, and their residuals. Only csr_of() uses the library.

#include "support/forms.hpp"

#include <array>
#include <functional>
#include <map>
#include <numeric>

namespace test {

using place_map = std::map<std::array<std::size_t, 2>, std::complex<double>>;

inline sample sample_of(std::size_t rows, const place_map& places) {
    sample s{"system", rows, rows, {}};
    for (const auto& [place, value] : places) {
        s.entries.push_back({place[0], place[1], value});
    }
    return s;
}

inline sample dense_sample(const std::vector<std::vector<double>>& rows) {
    sample s{"dense", rows.size(), rows.size(), {}};
    for (std::size_t k = 0; k < s.rows * s.cols; ++k) {
        if (const double value = rows[k / s.cols][k % s.cols]; value != 0) {
            s.entries.push_back({k / s.cols, k % s.cols, value});
        }
    }
    return s;
}

struct medium {
    /// The coefficient along the second axis; that along the others is 1.
    double across = 1;
    /// Upwind convection along the first axis.
    double flow = 0;
    /// A phase on every tie along the first axis, which keeps the matrix Hermitian.
    double twist = 0;
    double shift = 0;
    /// Without walls, the constants are a null space.
    bool walls = true;
};

/// Five or seven points.
inline sample diffusion(std::size_t side, std::size_t axes, const medium& m = {}) {
    const std::array<std::size_t, 4> strides{1, side, side * side, side * side * side};
    sample s{"diffusion", strides[axes], strides[axes], {}};
    for (std::size_t row = 0; row < s.rows; ++row) {
        place_map own{{{row, row}, m.shift}};
        for (std::size_t face = 0; face < 2 * axes; ++face) {
            const std::size_t axis = face / 2;
            const bool back = face % 2 == 0;
            const double tie = (axis == 1 ? m.across : 1) + (face == 0 ? m.flow : 0);
            const bool inside = row / strides[axis] % side != (back ? 0 : side - 1);
            own[{row, row}] += inside || m.walls ? tie : 0;
            if (inside) {
                own[{row, back ? row - strides[axis] : row + strides[axis]}] =
                    -std::polar(tie, axis > 0 ? 0
                                     : back   ? m.twist
                                              : -m.twist);
            }
        }
        std::ranges::copy(sample_of(0, own).entries, std::back_inserter(s.entries));
    }
    return s;
}

/// A plane truss of length x height nodes with both diagonals, whose first column of nodes is tied to a wall.
inline sample truss(std::size_t length, std::size_t height) {
    place_map places;
    for (std::size_t node = 0; node < length * height; ++node) {
        for (const auto& [dx, dy] : {std::array{0, 1}, {1, -1}, {1, 0}, {1, 1}}) {
            const std::size_t x = node / height + static_cast<std::size_t>(dx);
            const std::size_t y = node % height + static_cast<std::size_t>(dy);
            const std::array ends{node, x * height + y};
            const std::array along{dx, dy, -dx, -dy};
            for (std::size_t k = 0; k < 16 && x < length && y < height; ++k) {
                places[{2 * ends[k / 8] + k / 4 % 2, 2 * ends[k % 4 / 2] + k % 2}] +=
                    along[k / 4] * along[k % 4];
            }
        }
    }
    for (std::size_t row = 0; row < 2 * height; ++row) {
        places[{row, row}] += 10;
    }
    return sample_of(2 * length * height, places);
}

/// The sample's square part, with a diagonal that dominates. With `hermitian`, its lower triangle is
/// mirrored.
inline sample dominant(const sample& given, bool hermitian = false) {
    const std::size_t rows = std::min(given.rows, given.cols);
    place_map places;
    std::vector<double> sums(rows, 1);
    for (const entry& e : given.entries) {
        if (e.row < rows && e.col < rows && e.row != e.col && (!hermitian || e.col < e.row)) {
            places[{e.row, e.col}] = e.value;
            sums[e.row] += std::abs(e.value);
            sums[e.col] += std::abs(e.value);
            if (hermitian) {
                places[{e.col, e.row}] = std::conj(e.value);
            }
        }
    }
    for (std::size_t row = 0; row < rows; ++row) {
        places[{row, row}] = sums[row];
    }
    sample s = sample_of(rows, places);
    s.name = given.name;
    return s;
}

inline sample scaled(sample s, double factor) {
    for (entry& e : s.entries) {
        e.value *= factor;
    }
    return s;
}

template <class Value = double>
std::vector<Value> random_values(std::size_t size, unsigned seed = 1) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<Value> values(size);
    std::ranges::generate(values, [&] { return value_as<Value>({draw(engine), draw(engine)}); });
    return values;
}

/// |b - A x| / |b|, in long double.
template <class Value>
double relative_residual(const sample& s, const std::vector<Value>& b, const std::vector<Value>& x) {
    std::vector<exact> left(b.size());
    std::ranges::transform(b, left.begin(), as_exact<Value>);
    const auto length = [&] {
        return std::sqrt(std::transform_reduce(left.begin(), left.end(), 0.0L, std::plus<>{},
                                               [](exact v) { return std::norm(v); }));
    };
    const long double right = length();
    for (const entry& e : s.entries) {
        left[e.row] -= as_exact(value_as<Value>(e.value)) * as_exact(x[e.col]);
    }
    return b.empty() ? 0 : static_cast<double>(length() / right);
}

} // namespace test
