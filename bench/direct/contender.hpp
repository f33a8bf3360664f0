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

/// Takes each pivot's sign from the diagonal.
direct_contender our_signed_factor();
/// Makes a KKT matrix quasi-definite, as an optimiser does: a zero on the diagonal becomes 1e-8, with the
/// sign of its block.
void regularise(problem& p);

/// CHOLMOD comes first, where it fits the matrix.
std::vector<direct_contender> direct_peers(matrix_class kind);

/// It adds nothing where MKL was not found.
void add_pardiso(matrix_class kind, std::vector<direct_contender>& all);
void add_cholmod(matrix_class kind, std::vector<direct_contender>& all);
void add_klu_and_umfpack(std::vector<direct_contender>& all);
void add_mumps(matrix_class kind, std::vector<direct_contender>& all);
void add_eigen(matrix_class kind, std::vector<direct_contender>& all);
/// These add nothing where their library was not found.
void add_qdldl(std::vector<direct_contender>& all);
void add_spral(matrix_class kind, std::vector<direct_contender>& all);

/// Computes the Schur complement on some rising rows, and returns its seconds. It then sets `sums` to the
/// result's row sums.
struct schur_contender {
    std::string name;
    std::function<double(const problem&, const std::vector<int>& kept, std::vector<double>& sums)> run;
};

void add_pardiso(matrix_class kind, std::vector<schur_contender>& all);
void add_mumps(matrix_class kind, std::vector<schur_contender>& all);

/// Of a dense square by rows. With `is_lower`, its lower triangle stands for both.
std::vector<double> dense_row_sums(const std::vector<double>& values, std::size_t rows, bool is_lower);

/// Each prints a table. They return whether all of our results were right.
bool compare_schur_complements(const std::vector<std::string>& problems);
bool compare_half_solves(const std::vector<std::string>& problems);

/// The file that CHOLMOD, UMFPACK and MUMPS take their BLAS from.
std::string blas_name();

/// Prints a table of our orderings beside AMD and METIS.
void compare_orderings(const std::vector<std::string>& problems);

} // namespace bench
