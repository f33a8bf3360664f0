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

using product = std::function<void(const double*, double*)>;

/// A library's search for the largest eigenvalues of a symmetric operator, in falling order.
struct eigen_peer {
    const char* name;
    spectral_answer (*largest)(int rows, const product& multiply, int count, int basis, double tolerance);
};

/// It adds nothing where SLEPc was not found. It is called once.
void add_slepc(std::vector<eigen_peer>& all);

/// An empty M is the identity.
spectral_answer our_eigenpairs(const matrix& K, const matrix& M, int count, bool lowest);
spectral_answer our_triplets(const matrix& A, int count);
spectral_answer our_fit(const matrix& A, const std::vector<double>& b);

} // namespace bench
