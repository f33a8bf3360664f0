#include "support/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

namespace test {
namespace {

using pattern = std::set<std::pair<std::size_t, std::size_t>>;

std::complex<double> noise(std::size_t a, std::size_t b) {
    const double angle = static_cast<double>(a) * 12.9898 + static_cast<double>(b) * 78.233 + 0.5;
    return {std::sin(angle), std::cos(3 * angle)};
}

std::complex<double> value_at(std::size_t row, std::size_t col, values kind) {
    const auto [low, high] = std::minmax(row, col);
    switch (kind) {
    case values::distinct:
        return noise(row, col);
    case values::symmetric:
        return noise(low, high);
    case values::constant:
        return noise(1, 2);
    case values::per_diagonal:
        return row == col ? noise(row, row) : noise(high - low, 0);
    case values::float_exact:
        return {std::round(noise(low, high).real() * 65536) / 65536, 0.25};
    default:
        return noise((low * 7 + high * 3) % 5, 1);
    }
}

sample make(const std::string& name, std::size_t rows, std::size_t cols, const pattern& places, values kind) {
    sample s{name + " " + std::to_string(rows) + " x " + std::to_string(cols) + ", values " +
                 std::to_string(static_cast<int>(kind)),
             rows,
             cols,
             {}};
    for (const auto& [row, col] : places) {
        s.entries.push_back({row, col, value_at(row, col, kind)});
    }
    return s;
}

} // namespace

sample every_length(values kind) {
    constexpr std::size_t lengths = 41;
    pattern places;
    for (std::size_t row = 0; row < 9 * lengths; ++row) {
        for (std::size_t k = 0; k < row % lengths; ++k) {
            places.emplace(row, (row * 31 + k * (row % 7 + 2)) % 101);
        }
    }
    return make("every length", 9 * lengths, 101, places, kind);
}

sample grid(std::size_t side, values kind) {
    pattern places;
    for (std::size_t node = 0; node < side * side; ++node) {
        places.emplace(node, node);
        for (const std::size_t next : {node % side + 1 < side ? node + 1 : node, node + side}) {
            if (next < side * side) {
                places.insert({{node, next}, {next, node}});
            }
        }
    }
    return make("grid", side * side, side * side, places, kind);
}

sample blocks(std::size_t nodes, values kind) {
    std::vector<std::size_t> starts{0};
    for (std::size_t node = 0; node < nodes; ++node) {
        starts.push_back(starts.back() + 1 + node * node % 11 % 7 + node % 2);
    }
    pattern places;
    for (std::size_t node = 0; node < nodes; ++node) {
        for (const std::size_t other : {node, node + 1, node + 3 + node % 4, node + 9}) {
            for (std::size_t i = starts[node]; other < nodes && i < starts[node + 1]; ++i) {
                for (std::size_t j = starts[other]; j < starts[other + 1]; ++j) {
                    places.insert({{i, j}, {j, i}});
                }
            }
        }
    }
    return make("blocks", starts.back(), starts.back(), places, kind);
}

sample short_groups(values kind) {
    pattern places;
    std::size_t top = 0;
    for (std::size_t group = 0; group < 108; ++group) {
        const std::size_t height = 2 + group % 4;
        const std::size_t length = std::array<std::size_t, 3>{1, 6, 13}.at(group % 3);
        for (std::size_t k = 0; k < height * length; ++k) {
            places.emplace(top + k / length, (group * 37 + k % length * (1 + group % 5)) % 151);
        }
        top += height + (group % 9 == 0 ? 1 : 0);
    }
    return make("short groups", top, 151, places, kind);
}

sample paired_columns(values kind) {
    pattern places;
    std::mt19937_64 engine(1);
    for (std::size_t row = 0; row < 160; ++row) {
        const std::size_t length = std::array<std::size_t, 5>{2, 3, 8, 11, 24}.at(row % 5);
        // Some rows end in the last column.
        std::size_t col = 229 - engine() % 3 * 50;
        for (std::size_t k = 0; k < length; ++k) {
            places.emplace(row, col);
            col -= engine() % 3 == 0 ? 2 + engine() % 3 : 1;
        }
    }
    return make("paired columns", 160, 230, places, kind);
}

sample paired_groups() {
    pattern places;
    for (const entry& e : paired_columns(values::constant).entries) {
        for (std::size_t top = 3 * e.row; top < 1920; top += 480) {
            for (std::size_t row = top; row < top + 2 + e.row % 2; ++row) {
                places.insert({{row, e.col}, {row, 70'000 + e.col}});
            }
        }
    }
    return make("paired groups", 1920, 70'230, places, values::distinct);
}

sample random_matrix(std::size_t rows, std::size_t cols, std::size_t entries, values kind, unsigned seed) {
    std::mt19937_64 engine(seed);
    pattern places;
    for (std::size_t k = 0; k < entries; ++k) {
        const std::size_t row = engine() % rows;
        const std::size_t col = engine() % cols;
        places.emplace(row, col);
        if (kind == values::symmetric && rows == cols) {
            places.emplace(col, row);
        }
    }
    return make("random", rows, cols, places, kind);
}

sample frame(std::size_t rows, std::size_t cols) {
    pattern places;
    for (std::size_t row = 0; row < rows; ++row) {
        places.insert({{row, 0}, {row, cols - 1}, {row, row % cols}});
    }
    for (std::size_t col = 0; col < cols; ++col) {
        places.insert({{0, col}, {rows - 1, col}});
    }
    return make("frame", rows, cols, places, values::distinct);
}

sample random_sample(unsigned seed) {
    std::mt19937_64 engine(seed);
    const auto kind = static_cast<values>(engine() % 6);
    const std::size_t rows = 1 + engine() % 90;
    const bool mirrored = engine() % 2 == 0;
    const std::size_t cols = mirrored ? rows : 1 + engine() % 90;
    pattern places;
    // Each stroke is a rectangle or a stretch of diagonals.
    for (std::size_t strokes = engine() % 40; strokes > 0; --strokes) {
        const std::size_t top = engine() % rows;
        const std::size_t left = engine() % cols;
        const std::size_t slope = engine() % 2;
        const std::size_t height = 1 + engine() % (slope == 1 ? rows : 6);
        const std::size_t width = 1 + engine() % (slope == 1 ? 4 : 30);
        for (std::size_t i = 0; i < height && top + i < rows; ++i) {
            for (std::size_t j = left + slope * i; j < std::min(cols, left + slope * i + width); ++j) {
                places.emplace(top + i, j);
                if (mirrored) {
                    places.emplace(j, top + i);
                }
            }
        }
    }
    return make("seed " + std::to_string(seed), rows, cols, places, kind);
}

const std::vector<sample>& small_samples() {
    static const std::vector<sample> samples = [] {
        std::vector<sample> all{{"0 x 0", 0, 0, {}}, {"2 x 0", 2, 0, {}},
                                {"0 x 3", 0, 3, {}}, {"no entries", 5, 4, {}},
                                frame(1, 1),         frame(1, 70),
                                frame(70, 1),        random_matrix(150, 150, 300, values::symmetric)};
        for (const values kind : {values::distinct, values::symmetric, values::constant, values::per_diagonal,
                                  values::float_exact, values::few}) {
            all.insert(all.end(),
                       {every_length(kind), grid(21, kind), blocks(24, kind), paired_columns(kind)});
        }
        all.insert(all.end(), {short_groups(values::distinct), short_groups(values::constant)});
        return all;
    }();
    return samples;
}

const std::vector<sample>& large_samples() {
    static const std::vector<sample> samples{grid(130, values::symmetric),
                                             blocks(600, values::symmetric),
                                             random_matrix(900, 900, 40'000, values::symmetric),
                                             frame(3, 65'535),
                                             frame(3, 65'536),
                                             frame(3, 65'537),
                                             frame(65'537, 3),
                                             random_matrix(65'536, 65'537, 9000, values::distinct),
                                             random_matrix(3000, 300'000, 30'000, values::distinct),
                                             paired_groups()};
    return samples;
}

} // namespace test
