#pragma once

#include <quadsparse/formats/csr_matrix.hpp>

#include <string>
#include <vector>

namespace bench {

struct problem {
    std::string name;
    quadsparse::csr_matrix<double> A;
    /// A times a random vector.
    std::vector<double> b;
    bool symmetric = false;
    /// For elasticity, which every multigrid is told: 3 coordinates a node. Otherwise empty.
    std::vector<double> coordinates;

    /// |b - A x| / |b|, by a plain loop.
    [[nodiscard]] double residual_of(const std::vector<double>& x) const;
    /// The three shifts and three turns of the nodes.
    [[nodiscard]] std::vector<std::vector<double>> rigid_motions() const;
};

/// A Matrix Market file, or KIND:SIDE.
problem load_problem(const std::string& argument);

} // namespace bench
