#pragma once

#include <quadsparse/core/errors.hpp>

#include <vector>

namespace quadsparse {

/// What a solver may know beside the matrix.
struct solver_options {
    /// How many right-hand sides will come for each set of values. More of them repay a longer set-up.
    detail::size_option solves = 1;
    /// This many neighbouring rows are one node. With 0, it follows from the pattern.
    detail::size_option block_size = 0;
    /// As for multigrid, such as rigid_motions() gives.
    std::vector<std::vector<double>> near_null_vectors = {};
    /// No larger factor is started. With 0, that is half of the memory that the process may use.
    detail::size_option max_bytes = 0;
};

} // namespace quadsparse
