#include "solve/contender.hpp"
#include "spectral/ours.hpp"

#include <quadsparse/interop/eigen_views.hpp>

#include <Eigen/CholmodSupport>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseQR>
#include <SuiteSparseQR.hpp>

#include <random>

namespace bench {
namespace {

using by_columns = Eigen::SparseMatrix<double>;

struct fit_problem {
    matrix given;
    by_columns A;
    Eigen::VectorXd b;
    /// A x for SPQR's solution. It is the same for every solution of a rank-deficient problem.
    Eigen::VectorXd fitted;

    /// Ours must be below this. A peer's may then be ten times ours, or else this small.
    double allowed_error = 1e-9;
    static constexpr double negligible_error = 1e-12;

    [[nodiscard]] double error_of(const Eigen::VectorXd& x) const {
        return (A * x - fitted).norm() / fitted.norm();
    }
    [[nodiscard]] timed_answer judge(const Eigen::VectorXd& x, double seconds) const {
        return {seconds, error_of(x) / allowed_error};
    }
};

std::pair<Eigen::VectorXd, double> solved_by_spqr(const fit_problem& p, int ordering) {
    Eigen::SparseMatrix<double, Eigen::ColMajor, SuiteSparse_long> wide = p.A;
    Eigen::VectorXd b = p.b;
    cholmod_sparse A = Eigen::viewAsCholmod(wide);
    cholmod_dense B = Eigen::viewAsCholmod(b);
    cholmod_common common;
    cholmod_l_start(&common);
    const stopwatch clock;
    cholmod_dense* X = SuiteSparseQR<double>(ordering, SPQR_DEFAULT_TOL, &A, &B, &common);
    const double seconds = clock.seconds();
    if (X == nullptr) {
        throw std::runtime_error("SPQR has failed");
    }
    Eigen::VectorXd x = Eigen::VectorXd::Map(static_cast<const double*>(X->x), p.A.cols());
    cholmod_l_free_dense(&X, &common);
    cholmod_l_finish(&common);
    return {std::move(x), seconds};
}

} // namespace

std::vector<spectral_contender> fit_contenders(const std::string& path) {
    const auto p = std::make_shared<fit_problem>();
    p->given = load_matrix(path);
    p->A = quadsparse::eigen_view_of(p->given);
    std::mt19937_64 engine(1);
    p->b = Eigen::VectorXd::NullaryExpr(p->A.rows(),
                                        [&] { return std::uniform_real_distribution<>(-1, 1)(engine); });
    p->fitted = p->A * solved_by_spqr(*p, SPQR_ORDERING_DEFAULT).first;
    const auto with_eigen = [=](const std::string& name,
                                const std::function<Eigen::VectorXd(double)>& solve) {
        return spectral_contender{name, [=](double asked) {
                                      const stopwatch clock;
                                      const Eigen::VectorXd x = solve(asked);
                                      return p->judge(x, clock.seconds());
                                  }};
    };
    const auto with_spqr = [=](const std::string& name, int ordering) {
        return spectral_contender{name, [=](double) {
                                      const auto [x, seconds] = solved_by_spqr(*p, ordering);
                                      return p->judge(x, seconds);
                                  }};
    };
    return {{"quadsparse",
             [=](double) {
                 const spectral_answer found = our_fit(p->given, {p->b.begin(), p->b.end()});
                 const Eigen::VectorXd x = Eigen::VectorXd::Map(found.vectors.data(), p->A.cols());
                 p->allowed_error =
                     std::min(p->allowed_error, std::max(10 * p->error_of(x), fit_problem::negligible_error));
                 return p->judge(x, found.seconds);
             }},
            with_spqr("SPQR, COLAMD", SPQR_ORDERING_COLAMD),
            with_spqr("SPQR, AMD", SPQR_ORDERING_AMD),
            with_eigen("Eigen LDLT of the normal equations",
                       [=](double) -> Eigen::VectorXd {
                           return Eigen::SimplicialLDLT<by_columns>(p->A.transpose() * p->A)
                               .solve(p->A.transpose() * p->b);
                       }),
            with_eigen("Eigen least-squares CG",
                       [=](double asked) -> Eigen::VectorXd {
                           Eigen::LeastSquaresConjugateGradient<by_columns> solver(p->A);
                           return solver.setTolerance(asked).setMaxIterations(100'000).solve(p->b);
                       }),
            with_eigen("Eigen SparseQR", [=](double) -> Eigen::VectorXd {
                return Eigen::SparseQR<by_columns, Eigen::COLAMDOrdering<int>>(p->A).solve(p->b);
            })};
}

} // namespace bench
