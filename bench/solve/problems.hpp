#pragma once

#include <quadsparse/formats/csr_matrix.hpp>

#include <array>
#include <span>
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

    /// B - A X, by a plain loop. Each holds its vectors one after another.
    [[nodiscard]] std::vector<double> residuals(std::span<const double> B, std::span<const double> X) const;
    /// |b - A x| / |b|, as it is and with each row divided by its largest entry.
    [[nodiscard]] std::array<double, 2> residuals_of(std::span<const double> x) const;
    /// The three shifts and three turns of the nodes.
    [[nodiscard]] std::vector<std::vector<double>> rigid_motions() const;
};

/// A Matrix Market file, KIND:SIZE, or kkt:FILE.
quadsparse::csr_matrix<double> load_matrix(const std::string& argument);
/// The same, for a square matrix.
problem load_problem(const std::string& argument);

} // namespace bench
