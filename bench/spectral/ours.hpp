#pragma once

// Our calls, apart from the peers' so that each compiles once.

#include "spectral/contest.hpp"

namespace bench {

/// Vectors stand one after another.
struct spectral_answer {
    double seconds = 0;
    std::vector<double> values = {};
    std::vector<double> vectors = {};
    std::vector<double> lefts = {};
};

/// An empty M is the identity.
spectral_answer our_eigenpairs(const matrix& K, const matrix& M, int count, bool lowest);
spectral_answer our_triplets(const matrix& A, int count);
spectral_answer our_fit(const matrix& A, const std::vector<double>& b);

} // namespace bench
