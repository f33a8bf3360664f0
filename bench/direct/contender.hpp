#pragma once

#include "solve/problems.hpp"

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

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

/// Solves, and takes so many steps of iterative refinement.
void solve_refined(const problem& p, factorisation& F, std::span<const double> B, std::span<double> X,
                   int refinements);

struct direct_contender {
    std::string name;
    std::function<std::unique_ptr<factorisation>(const problem&)> make;
};

template <class Factorisation, class... Settings>
direct_contender contender_of(std::string name, Settings... settings) {
    return {std::move(name),
            [=](const problem& p) { return std::make_unique<Factorisation>(p, settings...); }};
}

enum class matrix_class : std::uint8_t { definite, symmetric, general };

matrix_class class_of(const problem& p);

direct_contender our_factor(matrix_class kind, int threads);
/// For a definite matrix: the entries of its factor.
std::string describe_our_factor(const problem& p);

/// CHOLMOD comes first, where it fits the matrix.
std::vector<direct_contender> direct_peers(matrix_class kind);

/// It adds nothing where MKL was not found.
void add_pardiso(matrix_class kind, std::vector<direct_contender>& all);
void add_cholmod(matrix_class kind, std::vector<direct_contender>& all);
void add_klu_and_umfpack(std::vector<direct_contender>& all);
void add_mumps(matrix_class kind, std::vector<direct_contender>& all);
void add_eigen(matrix_class kind, std::vector<direct_contender>& all);

/// The file that CHOLMOD, UMFPACK and MUMPS take their BLAS from.
std::string blas_name();

/// Prints a table of our orderings beside AMD and METIS.
void compare_orderings(const std::vector<std::string>& problems);

} // namespace bench
