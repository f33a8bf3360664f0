#include "solve/contender.hpp"

#include <quadsparse/solvers/solvers.hpp>

#include <iomanip>
#include <sstream>

namespace bench {
namespace {

namespace qs = quadsparse;

qs::multigrid_options multigrid_options_for(const problem& p) {
    return {.block_size = p.coordinates.empty() ? 1 : 3, .near_null_vectors = p.rigid_motions()};
}

qs::solve_options options_until(const stopwatch& clock, double limit) {
    return {.tolerance = tolerance, .max_steps = max_steps, .progress = [&clock, limit](int, double) {
                return clock.seconds() < limit;
            }};
}

/// With CSR, and with QCSR, whose conversion is timed.
template <class Preconditioner, class Method, class... Options>
void add_method(const std::string& name, const Method& method, const problem& p, int threads,
                std::vector<contender>& all, const Options&... options) {
    for (const bool converts : {true, false}) {
        all.push_back({name + (converts ? ", QCSR" : ", CSR"), team::ours, [=, &p](const effort& asked) {
                           const qs::parallel policy(threads);
                           std::vector<double> x(p.b.size());
                           const stopwatch clock;
                           const Preconditioner M(policy, p.A, options...);
                           const qs::solve_report report =
                               converts ? method(policy, qs::to_qcsr(policy, p.A), p.b, x, M,
                                                 options_until(clock, asked.seconds))
                                        : method(policy, p.A, p.b, x, M, options_until(clock, asked.seconds));
                           return attempt{clock.seconds(), report.steps, std::move(x),
                                          report.converged ? "" : qs::name_of(report.reason)};
                       }});
    }
}

} // namespace

void add_ours(const problem& p, matrix_class kind, int threads, std::vector<contender>& all) {
    all.push_back({"qs::solve", team::automatic, [=, &p](const effort&) {
                       std::vector<double> x(p.b.size());
                       const stopwatch clock;
                       const qs::solve_report report = qs::solve(qs::parallel{threads}, p.A, p.b, x);
                       attempt result{clock.seconds(), report.steps, std::move(x)};
                       for (const qs::solve_attempt& tried : report.attempts) {
                           result.note += qs::detail::join(result.note.empty() ? "" : "; ", tried.method,
                                                           ", ", tried.preconditioner);
                       }
                       result.has_factored =
                           report.method == "cholesky" || report.method == "ldl" || report.method == "lu";
                       return result;
                   }});
    if (p.symmetric) {
        add_method<qs::multigrid<double>>("CG, multigrid", qs::conjugate_gradients, p, threads, all,
                                          multigrid_options_for(p));
        add_method<qs::incomplete_cholesky<double>>("CG, IC", qs::conjugate_gradients, p, threads, all);
        add_method<qs::gauss_seidel<double>>("CG, Gauss-Seidel", qs::conjugate_gradients, p, threads, all);
        add_method<qs::jacobi<double>>("CG, Jacobi", qs::conjugate_gradients, p, threads, all);
    }
    if (kind == matrix_class::symmetric) {
        all.push_back({"MINRES, QCSR", team::ours, [=, &p](const effort& asked) {
                           const qs::parallel policy(threads);
                           std::vector<double> x(p.b.size());
                           const stopwatch clock;
                           const int steps = qs::minres(policy, qs::to_qcsr(policy, p.A), p.b, x,
                                                        options_until(clock, asked.seconds))
                                                 .steps;
                           return attempt{clock.seconds(), steps, std::move(x)};
                       }});
    }
    if (kind != matrix_class::definite) {
        add_method<qs::multigrid<double>>("BiCGSTAB, multigrid", qs::bicgstab, p, threads, all);
        add_method<qs::multigrid<double>>("GMRES, multigrid", qs::gmres, p, threads, all);
        add_method<qs::incomplete_lu<double>>("BiCGSTAB, ILU", qs::bicgstab, p, threads, all);
        add_method<qs::incomplete_lu<double>>("GMRES, ILU", qs::gmres, p, threads, all);
        add_method<qs::gauss_seidel<double>>("BiCGSTAB, Gauss-Seidel", qs::bicgstab, p, threads, all);
        add_method<qs::jacobi<double>>("BiCGSTAB, Jacobi", qs::bicgstab, p, threads, all);
    }
}

std::string describe_multigrid(const problem& p, int threads) {
    constexpr std::size_t rounds = 3;
    const qs::multigrid_options options = multigrid_options_for(p);
    std::vector<double> builds;
    std::vector<double> refreshes;
    std::ostringstream line;
    for (std::size_t round = 0; round < rounds; ++round) {
        const stopwatch clock;
        qs::multigrid M(qs::parallel{threads}, p.A, options);
        builds.push_back(clock.seconds());
        M.update_values(p.A);
        refreshes.push_back(clock.seconds() - builds.back());
        if (round == 0) {
            line << M << M.bytes() / p.b.size() << " bytes an unknown; ";
        }
    }
    std::ranges::sort(builds);
    std::ranges::sort(refreshes);
    line << std::fixed << std::setprecision(2) << "built in " << 1e3 * builds[rounds / 2]
         << " ms, refreshed in " << refreshes[rounds / 2] / builds[rounds / 2] << " of that";
    return line.str();
}

} // namespace bench
