#pragma once

// A map from places to values: the reference for operations that return matrices.

#include "support/forms.hpp"

#include <map>

namespace test {

using placed_values = std::map<std::pair<std::size_t, std::size_t>, std::complex<double>>;

inline sample from_places(std::size_t rows, std::size_t cols, const placed_values& values) {
    sample s{"expected", rows, cols, {}};
    for (const auto& [place, value] : values) {
        s.entries.push_back({place.first, place.second, value});
    }
    return s;
}

/// The same pattern with small whole numbers, so that sums are exact in any order.
inline sample with_whole_values(sample s) {
    for (entry& e : s.entries) {
        e.value = {std::round(4 * e.value.real()), std::round(4 * e.value.imag())};
    }
    return s;
}

template <class Keep>
sample only(sample s, const Keep& keep) {
    std::erase_if(s.entries, [&](const entry& e) { return !keep(e); });
    return s;
}

/// Random structures, an empty matrix, and one that is large enough for threads.
inline std::vector<sample> varied_samples() {
    std::vector<sample> samples{
        {"empty", 3, 3, {}}, {"0 x 0", 0, 0, {}}, random_matrix(900, 900, 20'000, values::distinct)};
    for (unsigned seed = 0; seed < 30; ++seed) {
        samples.push_back(random_sample(seed));
    }
    return samples;
}

} // namespace test
