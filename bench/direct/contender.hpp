#pragma once

#include "solve/problems.hpp"

#include <functional>
#include <memory>
#include <span>

namespace bench {

/// One library's factorisation of one matrix, which it already holds in its own form. A failure throws.
class factorisation {
public:
    factorisation() = default;
    factorisation(const factorisation&) = delete;
    factorisation& operator=(const factorisation&) = delete;
    virtual ~factorisation() = default;

    /// Orders, analyses and factors.
    virtual void start() = 0;
    virtual void refactor() = 0;
    /// Both hold their vectors one after another.
    virtual void solve(std::span<const double> b, std::span<double> x) = 0;
};

struct direct_contender {
    std::string name;
    std::function<std::unique_ptr<factorisation>(const problem&)> make;
};

template <class Factorisation, class... Settings>
direct_contender contender_of(std::string name, Settings... settings) {
    return {std::move(name),
            [=](const problem& p) { return std::make_unique<Factorisation>(p, settings...); }};
}

direct_contender our_cholesky(int threads);
/// Its entries and operations, and the speed-up that its tree allows.
std::string describe_our_factor(const problem& p);

/// It adds nothing where MKL was not found.
void add_pardiso(std::vector<direct_contender>& all);
void add_cholmod(std::vector<direct_contender>& all);
void add_eigen_ldlt(std::vector<direct_contender>& all);

/// Prints a table of our orderings beside AMD and METIS.
void compare_orderings(const std::vector<std::string>& problems);

} // namespace bench
