#include "solve/contender.hpp"

#include <quadsparse/interop/eigen_views.hpp>

#include <Eigen/IterativeLinearSolvers>
#include <unsupported/Eigen/IterativeSolvers>

#include <memory>

namespace bench {
namespace {

using sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class Solver>
contender with_solver(const std::string& name, const problem& p, const std::shared_ptr<const sparse>& A) {
    return {name, team::iterative_peer, [A, &p](const effort& asked) {
                std::vector<double> x(p.b.size());
                const stopwatch clock;
                Solver solver(*A);
                solver.setTolerance(asked.tolerance).setMaxIterations(max_steps);
                Eigen::VectorXd::Map(x.data(), A->rows()) =
                    solver.solve(Eigen::VectorXd::Map(p.b.data(), A->rows()));
                return attempt{clock.seconds(), static_cast<int>(solver.iterations()), std::move(x)};
            }};
}

} // namespace

void add_eigen(const problem& p, matrix_class kind, int threads, std::vector<contender>& all) {
    constexpr int both = Eigen::Lower | Eigen::Upper;
    using cholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Eigen::NaturalOrdering<int>>;
    Eigen::setNbThreads(threads);
    const auto A = std::make_shared<const sparse>(quadsparse::eigen_view_of(p.A));
    if (p.symmetric) {
        all.push_back(with_solver<Eigen::ConjugateGradient<sparse, both, cholesky>>("Eigen CG, IC", p, A));
        all.push_back(with_solver<Eigen::ConjugateGradient<sparse, both>>("Eigen CG, Jacobi", p, A));
        const auto lower = std::make_shared<const sparse>(A->triangularView<Eigen::Lower>());
        all.push_back(with_solver<Eigen::ConjugateGradient<sparse, Eigen::Lower>>(
            "Eigen CG, Jacobi, one triangle", p, lower));
        if (kind != matrix_class::definite) {
            all.push_back(with_solver<Eigen::MINRES<sparse, Eigen::Lower>>("Eigen MINRES", p, lower));
        }
    }
    if (kind != matrix_class::definite) {
        all.push_back(with_solver<Eigen::BiCGSTAB<sparse>>("Eigen BiCGSTAB, Jacobi", p, A));
    }
}

} // namespace bench
