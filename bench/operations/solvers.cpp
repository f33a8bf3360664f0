// Eigen's and Spectra's solvers on their own products and on ours. Our time includes to_qcsr.

#include "harness/jobs.hpp"

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/interop/eigen.hpp>

#if defined(BENCH_WITH_SPECTRA)
#include <quadsparse/interop/spectra.hpp>

#include <Spectra/MatOp/SparseGenMatProd.h>
#include <Spectra/MatOp/SparseSymMatProd.h>
#include <Spectra/SymEigsSolver.h>
#endif

#include <iostream>
#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;
using sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using jacobi = qs::eigen_diagonal_preconditioner<double>;
using Eigen::VectorXd;

/// Returns the answer, or nothing if the solver did not converge.
using solution = std::function<VectorXd()>;

constexpr int both_triangles = Eigen::Lower | Eigen::Upper;
constexpr double tolerance = 1e-10;

/// `solvers` starts with the library's own, against whose answer agrees(answer, own) holds every other.
void add_solvers(contest& game, int threads, const std::vector<std::pair<std::string, solution>>& solvers,
                 const std::function<bool(const VectorXd&, const VectorXd&)>& agrees) {
    Eigen::setNbThreads(threads);
    const VectorXd own = solvers.front().second();
    if (own.size() == 0 || !agrees(own, own)) {
        std::cerr << "    left out: the solver does not converge on its own product\n";
        return;
    }
    for (const auto& solver : solvers) {
        const solution solve = solver.second;
        game.add(solver.first, solver.first == "quadsparse" ? role::headline : role::peer, [&] {
            return prepared{.run = solve, .check = [=] {
                                const VectorXd answer = solve();
                                return answer.size() == own.size() && agrees(answer, own);
                            }};
        });
    }
}

template <class Solver, class Matrix>
VectorXd iterate(const Matrix& A, const VectorXd& b) {
    constexpr int max_steps = 5000;
    Solver solver(A);
    const VectorXd x = solver.setTolerance(tolerance).setMaxIterations(max_steps).solve(b);
    return solver.info() == Eigen::Success ? x : VectorXd();
}

template <bool Symmetric>
void add_linear_solvers(const csr& given, int threads, contest& game) {
    const auto A = std::make_shared<const sparse>(qs::eigen_view_of(given));
    const VectorXd b = *A * VectorXd::Random(A->cols());
    const solution ours = [A, b, threads] {
        const auto Q = qs::to_qcsr(qs::parallel(threads), qs::view_of(*A));
        const qs::parallel policy(threads);
        qs::eigen_operator op(policy, Q);
        return iterate<
            std::conditional_t<Symmetric, Eigen::ConjugateGradient<decltype(op), both_triangles, jacobi>,
                               Eigen::BiCGSTAB<decltype(op), jacobi>>>(op, b);
    };
    // An ill-conditioned system has many answers that are equally right, so residuals are compared.
    const auto agrees = [A, b](const VectorXd& x, const VectorXd& own) {
        return (*A * (x - own)).norm() <= 100 * tolerance * b.norm() &&
               (*A * x - b).norm() <= 100 * tolerance * b.norm();
    };
    if constexpr (Symmetric) {
        const auto lower = std::make_shared<const sparse>(A->triangularView<Eigen::Lower>());
        add_solvers(
            game, threads,
            {{"Eigen", [A, b] { return iterate<Eigen::ConjugateGradient<sparse, both_triangles>>(*A, b); }},
             {"Eigen symmetric", [lower, b] { return iterate<Eigen::ConjugateGradient<sparse>>(*lower, b); }},
             {"quadsparse", ours}},
            agrees);
    } else {
        add_solvers(
            game, threads,
            {{"Eigen", [A, b] { return iterate<Eigen::BiCGSTAB<sparse>>(*A, b); }}, {"quadsparse", ours}},
            agrees);
    }
}

#if defined(BENCH_WITH_SPECTRA)
template <class Operator>
VectorXd largest_eigenvalues(Operator op) {
    Spectra::SymEigsSolver<Operator> solver(op, 6, 20);
    solver.init();
    solver.compute(Spectra::SortRule::LargestAlge, 200, tolerance);
    return solver.info() == Spectra::CompInfo::Successful ? solver.eigenvalues() : VectorXd();
}

void add_eigensolvers(const csr& given, int threads, contest& game) {
    const auto A = std::make_shared<const sparse>(qs::eigen_view_of(given));
    const auto lower = std::make_shared<const Eigen::SparseMatrix<double>>(A->triangularView<Eigen::Lower>());
    const solution ours = [A, threads] {
        const auto Q = qs::to_qcsr(qs::parallel(threads), qs::view_of(*A));
        return largest_eigenvalues(qs::spectra_operator(qs::parallel(threads), Q));
    };
    add_solvers(
        game, threads,
        {{"Spectra symmetric",
          [lower] { return largest_eigenvalues(Spectra::SparseSymMatProd<double>(*lower)); }},
         {"Spectra",
          [A] { return largest_eigenvalues(Spectra::SparseGenMatProd<double, Eigen::RowMajor>(*A)); }},
         {"quadsparse", ours}},
        [](const VectorXd& values, const VectorXd& own) { return values.isApprox(own, 100 * tolerance); });
}
#endif

job solver_job(const std::string& name, const std::string& description, bool symmetric,
               void (*add)(const csr&, int, contest&)) {
    return {name, description, [=](const any_matrix& matrix, int threads, contest& game, outcome&) {
                const csr* const A = std::get_if<csr>(&matrix);
                if (A == nullptr || A->rows() != A->cols() ||
                    (symmetric && *A != qs::to_csr(qs::transposed(*A)))) {
                    std::cerr << "    left out: this job takes " << (symmetric ? "symmetric" : "square")
                              << " matrices of doubles\n";
                } else {
                    add(*A, threads, game);
                }
            }};
}

const job_registration registration{
    solver_job("eigen_cg", "Eigen's conjugate gradients, to a residual of 1e-10", true,
               add_linear_solvers<true>),
    solver_job("eigen_bicgstab", "Eigen's BiCGSTAB, to a residual of 1e-10", false,
               add_linear_solvers<false>),
#if defined(BENCH_WITH_SPECTRA)
    solver_job("spectra", "the six largest eigenvalues, by Spectra's symmetric solver", true,
               add_eigensolvers),
#endif
};

} // namespace
} // namespace bench
