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
    for (const auto& [at, value] : places) {
        s.entries.push_back({at[0], at[1], value});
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

/// An ungrounded square grid of resistors, whose conductances span so many decades.
inline sample resistors(std::size_t side, double decades, unsigned seed) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(0, decades);
    place_map places;
    for (std::size_t a = 0; a < side * side; ++a) {
        for (const std::size_t b : {a % side + 1 < side ? a + 1 : SIZE_MAX, a + side}) {
            if (b < side * side) {
                const double weight = std::pow(10.0, draw(engine));
                places[{a, a}] += weight;
                places[{b, b}] += weight;
                places[{a, b}] = places[{b, a}] = -weight;
            }
        }
    }
    return sample_of(side * side, places);
}

/// The stiffness of a free steel plate, one metre square, of side x side hexahedra in one layer. In SI units.
/// The first 6 (side + 1) rows are those of one edge.
inline sample steel_plate(std::size_t side, double thickness) {
    constexpr double lame = 1.21e11;
    constexpr double shear = 8.08e10;
    const std::array size{thickness, 1.0 / static_cast<double>(side), 1.0 / static_cast<double>(side)};
    const auto sign = [](std::size_t corner, std::size_t axis) {
        return (corner >> axis & 1U) == 0 ? -1.0 : 1.0;
    };
    // Of a corner's shape function, at a Gauss point.
    const auto slope = [&](std::size_t corner, std::size_t axis, std::size_t point) {
        double product = sign(corner, axis) / size[axis];
        for (const std::size_t other : {(axis + 1) % 3, (axis + 2) % 3}) {
            product *= (1 + sign(corner, other) * sign(point, other) / std::sqrt(3.0)) / 2;
        }
        return product;
    };
    std::vector<double> element(24 * 24);
    for (std::size_t k = 0; k < 8 * element.size(); ++k) {
        const auto [point, a, i, b, j] = std::array{k / 576, k % 576 / 72, k / 24 % 3, k % 24 / 3, k % 3};
        double sum =
            lame * slope(a, i, point) * slope(b, j, point) + shear * slope(a, j, point) * slope(b, i, point);
        for (std::size_t axis = 0; axis < 3 && i == j; ++axis) {
            sum += shear * slope(a, axis, point) * slope(b, axis, point);
        }
        element[k % 576] += sum * size[0] * size[1] * size[2] / 8;
    }
    place_map places;
    for (std::size_t cell = 0; cell < side * side; ++cell) {
        const auto unknown = [&](std::size_t local) {
            const std::size_t corner = local / 3;
            return 6 * ((cell / side + corner / 4) * (side + 1) + cell % side + corner / 2 % 2) +
                   3 * (corner % 2) + local % 3;
        };
        for (std::size_t k = 0; k < element.size(); ++k) {
            places[{unknown(k / 24), unknown(k % 24)}] += element[k];
        }
    }
    return sample_of(6 * (side + 1) * (side + 1), places);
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

enum class symmetry : std::uint8_t { none, hermitian, symmetric };

/// It has a permutation among its entries. The seed picks its size and density, whether it has a diagonal,
/// and over how many decades it is scaled.
inline sample random_system(unsigned seed, symmetry kind, double decades, std::size_t least_rows = 2) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    const std::size_t rows = least_rows + 2 * (seed * seed % 61);
    std::vector<std::size_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, engine);
    std::array<std::vector<double>, 2> scales;
    for (std::size_t k = 0; k < 2 * rows; ++k) {
        scales.at(k % 2).push_back(std::pow(10.0, seed % 3 == 0 ? decades / 2 * draw(engine) : 0));
    }
    place_map places;
    const auto add = [&](std::size_t row, std::size_t col, double size) {
        std::complex<double> value = scales[0][row] * scales.at(kind == symmetry::none ? 1 : 0)[col] *
                                     std::complex(draw(engine) + size, draw(engine));
        value = kind == symmetry::hermitian && row == col ? value.real() : value;
        places[{row, col}] = value;
        if (kind != symmetry::none) {
            places[{col, row}] = kind == symmetry::hermitian ? std::conj(value) : value;
        }
    };
    for (std::size_t k = 0; k < rows * (seed % 5 == 4 ? 30 : seed % 5); ++k) {
        const std::size_t row = engine() % rows;
        if (const std::size_t col = engine() % rows; row != col) {
            add(row, col, 0);
            if (seed % 10 == 4) {
                add(col, row, 0);
            }
        }
    }
    for (std::size_t k = 0; k < rows; ++k) {
        add(order[k], order[kind == symmetry::none ? (k + 1) % rows : k ^ 1U], 3);
        if (seed % 2 == 0) {
            add(k, k, 0);
        }
    }
    return sample_of(rows, places);
}

/// [K B^T; B 0], where each constraint ties two neighbours.
inline sample saddle_point(std::size_t side, std::size_t axes) {
    sample s = diffusion(side, axes);
    for (std::size_t node = 0, nodes = s.rows; node + 1 < nodes; node += 3, ++s.rows, ++s.cols) {
        s.entries.insert(
            s.entries.end(),
            {{s.rows, node, 1}, {node, s.rows, 1}, {s.rows, node + 1, -2}, {node + 1, s.rows, -2}});
    }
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

/// |b - A x| / |b|, in long double. With `by_rows`, each row is first divided by its largest entry.
template <class Value>
double relative_residual(const sample& s, const std::vector<Value>& b, const std::vector<Value>& x,
                         bool by_rows = false) {
    std::vector<long double> sizes(b.size());
    for (const entry& e : s.entries) {
        sizes[e.row] = std::max<long double>(sizes[e.row], by_rows ? std::abs(e.value) : 0);
    }
    std::vector<exact> left(b.size());
    std::ranges::transform(b, left.begin(), as_exact<Value>);
    const auto length = [&] {
        return std::sqrt(std::transform_reduce(
            left.begin(), left.end(), sizes.begin(), 0.0L, std::plus<>{},
            [](exact v, long double size) { return std::norm(size > 0 ? v / size : v); }));
    };
    const long double right = length();
    for (const entry& e : s.entries) {
        left[e.row] -= as_exact(value_as<Value>(e.value)) * as_exact(x[e.col]);
    }
    return b.empty() ? 0 : static_cast<double>(length() / right);
}

/// By Gaussian elimination with scaled rows and row exchanges, in long double.
template <class Value>
std::vector<exact> dense_solution(const sample& s, const std::vector<Value>& b) {
    std::vector<std::vector<exact>> rows(s.rows, std::vector<exact>(s.rows + 1));
    for (const entry& e : s.entries) {
        rows[e.row][e.col] += as_exact(value_as<Value>(e.value));
    }
    for (std::size_t i = 0; i < s.rows; ++i) {
        const long double size =
            std::abs(std::ranges::max(rows[i], {}, [](exact v) { return std::norm(v); }));
        rows[i].back() = as_exact(b[i]);
        std::ranges::for_each(rows[i], [&](exact& v) { v /= size; });
    }
    for (std::size_t step = 0; step < s.rows; ++step) {
        const auto rest = rows.begin() + static_cast<std::ptrdiff_t>(step);
        std::swap(*rest, *std::ranges::max_element(rest, rows.end(), {},
                                                   [&](const auto& row) { return std::norm(row[step]); }));
        for (std::size_t i = 0; i < s.rows; ++i) {
            const exact factor = i == step ? 0 : rows[i][step] / rows[step][step];
            for (std::size_t j = step; j <= s.rows && factor != exact{}; ++j) {
                rows[i][j] -= factor * rows[step][j];
            }
        }
    }
    std::vector<exact> x(s.rows);
    for (std::size_t i = 0; i < s.rows; ++i) {
        x[i] = rows[i].back() / rows[i][i];
    }
    return x;
}

/// The largest error over the largest element.
template <class Value>
double relative_error(const std::vector<Value>& x, const std::vector<exact>& expected) {
    long double error = 0;
    long double size = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const long double own = std::abs(as_exact(x[i]) - expected[i]);
        error = own <= error ? error : own;
        size = std::max(size, std::abs(expected[i]));
    }
    return static_cast<double>(error / size);
}

} // namespace test
