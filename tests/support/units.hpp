#pragma once

// The same problem in other units, and the ordinary problems that strain a solver's sense of size.

#include "support/systems.hpp"

#if defined(TEST_SUBSET)
#define REAL_TYPES double
#else
#define REAL_TYPES double, float
#endif

namespace test {

/// Powers of two that suit the type. By the seed, each row has its own, or two to four blocks of rows do.
template <class Value>
std::vector<double> random_units(std::size_t size, unsigned seed) {
    constexpr int most = sizeof(std::abs(Value{})) == sizeof(float) ? 12 : 30;
    std::mt19937 engine(seed);
    const std::size_t block = seed % 2 == 0 ? 1 : size / (2 + seed / 2 % 3) + 1;
    std::vector<double> units(size);
    for (std::size_t k = 0; k < size; ++k) {
        units[k] = k % block == 0 ? std::ldexp(1.0, static_cast<int>(engine() % (2 * most + 1)) - most)
                                  : units[k - 1];
    }
    return units;
}

inline sample in_units(sample s, const std::vector<double>& rows, const std::vector<double>& cols) {
    for (entry& e : s.entries) {
        e.value *= rows[e.row] * cols[e.col];
    }
    return s;
}

template <class Value>
std::vector<Value> in_units(std::vector<Value> v, const std::vector<double>& units) {
    for (std::size_t k = 0; k < v.size(); ++k) {
        v[k] *= value_as<Value>(units[k]);
    }
    return v;
}

template <class Value>
std::vector<exact> exact_values(const std::vector<Value>& v) {
    std::vector<exact> result(v.size());
    std::ranges::transform(v, result.begin(), as_exact<Value>);
    return result;
}

/// A x, rounded once.
template <class Value>
std::vector<Value> product_of(const sample& s, const std::vector<Value>& x) {
    std::vector<exact> sums(s.rows);
    for (const entry& e : s.entries) {
        sums[e.row] += as_exact(value_as<Value>(e.value)) * as_exact(x[e.col]);
    }
    std::vector<Value> b;
    b.reserve(sums.size());
    for (const exact sum : sums) {
        b.push_back(value_as<Value>(static_cast<std::complex<double>>(sum)));
    }
    return b;
}

inline void tie(place_map& places, std::size_t a, std::size_t b, double weight) {
    places[{a, a}] += weight;
    places[{b, b}] += weight;
    places[{a, b}] -= weight;
    places[{b, a}] -= weight;
}

/// [H B^T; B -delta I] for a chain H with barrier terms over so many decades. B has full rank, but for its
/// last `repeated` rows. Its inertia is (unknowns, constraints, repeated) where delta is 0.
inline sample barrier_kkt(std::size_t unknowns, std::size_t constraints, double decades, double delta,
                          unsigned seed, std::size_t repeated = 0) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    place_map places;
    for (std::size_t k = 0; k < unknowns; ++k) {
        places[{k, k}] += std::pow(10.0, decades / 2 * draw(engine));
        if (k > 0 && decades == 0) {
            tie(places, k, k - 1, 1);
        }
    }
    for (std::size_t k = 0; k < constraints; ++k) {
        const std::size_t row = unknowns + k;
        for (const std::size_t col :
             {engine() % unknowns, engine() % unknowns, std::mt19937::result_type{k}}) {
            places[{row, col}] = places[{col, row}] = draw(engine) + (col == k ? 4 : 0);
            if (k < repeated) {
                places[{row + constraints, col}] = places[{col, row + constraints}] =
                    -2.0 * places[{row, col}];
            }
        }
        if (delta > 0) {
            places[{row, row}] = -delta;
        }
    }
    return sample_of(unknowns + constraints + repeated, places);
}

/// The stiffness or the mass of a beam that is clamped at one end. Its length, stiffness and density are 1.
/// The rows are each node's deflection and slope.
inline sample beam(std::size_t elements, bool mass) {
    const double h = 1 / static_cast<double>(elements);
    const std::array<double, 16> stiffness{12, 6, -12, 6, 6, 4, -6, 2, -12, -6, 12, -6, 6, 2, -6, 4};
    const std::array<double, 16> masses{156, 22, 54, -13, 22, 4, 13, -3, 54, 13, 156, -22, -13, -3, -22, 4};
    place_map places;
    for (std::size_t k = 0; k < 16 * elements; ++k) {
        const std::size_t row = 2 * (k / 16) + k / 4 % 4;
        const std::size_t col = 2 * (k / 16) + k % 4;
        const double lengths = (row % 2 == 1 ? h : 1) * (col % 2 == 1 ? h : 1);
        if (row >= 2 && col >= 2) {
            places[{row - 2, col - 2}] +=
                mass ? masses[k % 16] * lengths * h / 420 : stiffness[k % 16] * lengths / (h * h * h);
        }
    }
    return sample_of(2 * elements, places);
}

} // namespace test
