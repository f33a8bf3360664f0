#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace quadsparse {

/// Which eigenvalues are wanted. Signs count: -5 is smaller than 1.
enum class spectrum : std::uint8_t {
    /// The highest first.
    largest,
    /// The lowest first.
    smallest,
    /// Those nearest the target, the nearest first.
    nearest
};

/// For eigenpairs().
struct eigen_options {
    /// By default the largest of one matrix, the smallest of a pair, and the nearest where there is a target.
    std::optional<spectrum> which = {};
    /// For `nearest`. By default it is 0.
    std::optional<double> target = {};
    /// For |K x - lambda M x| / |lambda M x|. By default it is 1e-8, and 1e-4 in float.
    std::optional<double> tolerance = {};
    /// A step adds eight vectors to the basis.
    detail::size_option max_steps = 10'000;
    /// Gets the steps so far and an estimate of the largest residual, also during a factorisation. Returning
    /// false stops the search.
    std::function<bool(int step, double residual)> progress = nullptr;
    /// No larger factor is started. With 0, that is half of the memory that the process may use.
    detail::size_option max_bytes = 0;
    /// For multigrid, where a factor would be too large. With 0, it follows from the pattern.
    detail::size_option block_size = 0;
    /// For multigrid too, such as rigid_motions() gives.
    std::vector<std::vector<double>> near_null_vectors = {};
};

} // namespace quadsparse
