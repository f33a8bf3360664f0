#include "command_line.hpp"
#include "grid_laplacian.hpp"
#include "residual_plot.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/solvers.hpp>

#include <chrono>
#include <fstream>

namespace qs = quadsparse;

namespace {

constexpr const char* usage =
    R"(usage: solve [A.mtx [B.mtx]] [--output X.mtx] [--tolerance T] [--max-steps N] [--plot FILE.svg]

Solves A x = b for a real square A, by the method that qs::solve picks, and prints what it tried.
Without B.mtx, b is A times a vector of ones. Without A.mtx, A is the Laplacian of a 300 x 300 grid.

  --output X.mtx    where x goes if it has converged (default solution.mtx)
  --tolerance T     for |b - A x| / |b| (default 1e-8, or as near to it as rounding allows)
  --max-steps N     (default 10000)
  --plot FILE.svg   also runs several other methods, and draws their residuals against time
)";

using csr = qs::csr_matrix<double>;
using vector = std::vector<double>;

/// Runs solve(options), prints its progress, and keeps its curve.
qs::solve_report follow(qs::solve_options options, std::vector<residual_curve>& curves,
                        const std::function<qs::solve_report(const qs::solve_options&)>& solve) {
    const auto seconds = [start = std::chrono::steady_clock::now()] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    residual_curve curve{"", {{0, 1}}};
    double shown = -1;
    options.progress = [&](int step, double residual) {
        curve.points.push_back({seconds(), residual});
        if (curves.empty() && (step <= 3 || seconds() > shown + 0.5)) {
            std::cout << "step " << step << ": residual " << residual << std::endl;
            shown = seconds();
        }
        return true;
    };
    options.factor_progress = [&](double share) {
        if (seconds() > std::max(shown, 0.0) + 0.5) {
            std::cout << "factoring: " << std::lround(100 * share) << "% done" << std::endl;
            shown = seconds();
        }
        return true;
    };
    qs::solve_report report = solve(options);
    curve.points.push_back({seconds(), report.residual});
    std::cout << report << "It took " << seconds() << " s." << std::endl;
    curve.name = std::string(report.method) +
                 (report.preconditioner == "none" ? "" : ", " + std::string(report.preconditioner));
    curve.name += curves.empty() ? " (picked)" : "";
    curves.push_back(std::move(curve));
    return report;
}

template <template <class> class Preconditioner, class Method>
void compare(const Method& method, const csr& A, const vector& b, const qs::solve_options& options,
             std::vector<residual_curve>& curves) try {
    std::ignore = follow(options, curves, [&](const qs::solve_options& own) {
        const qs::parallel policy;
        vector x(b.size());
        return method(policy, qs::to_qcsr(policy, A), b, x, Preconditioner<double>(policy, A), own);
    });
} catch (const std::invalid_argument& error) {
    std::cout << "left out: " << error.what() << '\n';
}

void plot(const std::string& path, const csr& A, const vector& b, const qs::solve_options& options,
          bool is_symmetric, std::vector<residual_curve>& curves) {
    if (is_symmetric) {
        compare<qs::multigrid>(qs::conjugate_gradients, A, b, options, curves);
        compare<qs::incomplete_cholesky>(qs::conjugate_gradients, A, b, options, curves);
        compare<qs::gauss_seidel>(qs::conjugate_gradients, A, b, options, curves);
        compare<qs::jacobi>(qs::conjugate_gradients, A, b, options, curves);
    } else {
        compare<qs::multigrid>(qs::bicgstab, A, b, options, curves);
        compare<qs::incomplete_lu>(qs::bicgstab, A, b, options, curves);
        compare<qs::incomplete_lu>(qs::gmres, A, b, options, curves);
        compare<qs::jacobi>(qs::bicgstab, A, b, options, curves);
    }
    std::ofstream file(path);
    write_residual_plot(file, curves, options.tolerance);
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + path);
    }
    std::cout << "drew " << path << '\n';
}

int run(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const std::string output = line.output("--output");
    const std::string picture = line.output("--plot");
    qs::solve_options options{.max_steps = line.number("--max-steps", 0, 1'000'000'000)};
    if (!line.options.at("--tolerance").empty()) {
        options.tolerance = line.number("--tolerance", 0.0, 1.0);
    }
    if (!picture.empty() && !picture.ends_with(".svg")) {
        throw std::invalid_argument("--plot: the name must end in .svg");
    }
    for (const std::string& file : files) {
        if (std::error_code absent; std::filesystem::equivalent(file, output, absent)) {
            throw std::invalid_argument("the solution would replace " + file +
                                        "; name another file with --output");
        }
    }
    const csr A = files.empty() ? grid_laplacian(300)
                                : qs::to_csr(qs::read_matrix_market<double>(qs::parallel{}, files[0]));
    const vector b = files.size() > 1 ? qs::read_matrix_market_vector<double>(files[1])
                                      : qs::reduce(A, qs::per_row, 0.0, std::plus<>{});
    std::cout << A.rows() << " x " << A.cols() << ", " << A.nnz() << " entries" << std::endl;

    vector x(b.size());
    std::vector<residual_curve> curves;
    const qs::solve_report report = follow(options, curves, [&](const qs::solve_options& own) {
        return qs::solve(qs::parallel{}, A, b, x, own);
    });
    if (report.converged) {
        qs::write_matrix_market(output, x);
        std::cout << "wrote " << output << '\n';
    }
    if (!picture.empty()) {
        plot(picture, A, b, options, A == qs::to_csr(qs::transposed(A)), curves);
    }
    return report.converged ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(
        argc, argv, usage, 2, run,
        {{"--output", "solution.mtx"}, {"--tolerance", ""}, {"--max-steps", "10000"}, {"--plot", ""}});
}
