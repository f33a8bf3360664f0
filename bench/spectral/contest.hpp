#pragma once

#include "solve/problems.hpp"

#include <functional>

namespace bench {

using matrix = quadsparse::csr_matrix<double>;

struct timed_answer {
    /// From the library's own matrix to the answer, set-up included.
    double seconds;
    /// The error over what is allowed. It is infinite where a value is missing.
    double excess;
};

struct spectral_contender {
    std::string name;
    /// For a tolerance.
    std::function<timed_answer(double)> run;
};

/// Ours comes first, and keeps its default tolerance. Each peer gets the loosest that gives an answer as
/// good. Prints the times, and returns our speed over the best peer.
double race_spectral(const std::string& name, const std::vector<spectral_contender>& all);

/// The 20 lowest eigenvalues of a stiffness matrix, with its mass matrix if there is one; or the 20 largest.
std::vector<spectral_contender> eigen_contenders(const std::string& path, bool lowest);
/// The 50 largest singular triplets.
std::vector<spectral_contender> triplet_contenders(const std::string& path);
std::vector<spectral_contender> fit_contenders(const std::string& path);

/// Prints the seconds of each traversal, for compare/traversals.py.
void time_traversals(const std::string& path);

} // namespace bench
