#include "check_symmetric.hpp"
#include "command_line.hpp"
#include "grid_laplacian.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: conjugate_gradients [A.mtx [B.mtx [X.mtx]]]

Solves A x = b for a symmetric positive definite A, and writes x if a third file is named.
Without B.mtx, b is A times a vector of ones. Without A.mtx, A is the Laplacian of a 100 x 100 grid.
)";

int solve(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const auto A = files.empty() ? grid_laplacian(100)
                                 : qs::to_csr(qs::read_matrix_market<double>(qs::parallel{}, files[0]));
    check_symmetric(A);
    const std::vector<double> b = files.size() > 1 ? qs::read_matrix_market_vector<double>(files[1])
                                                   : qs::reduce(A, qs::per_row, 0.0, std::plus<>{});
    if (std::ssize(b) != A.rows()) {
        throw std::invalid_argument("b has " + std::to_string(b.size()) + " elements, but A has " +
                                    std::to_string(A.rows()) + " rows");
    }

    const auto show = [](int step, double residual) {
        if (step % 100 == 0) {
            std::cout << "step " << step << ": residual " << residual << std::endl;
        }
        return true;
    };
    const qs::parallel policy;
    std::vector<double> x(b.size());
    const qs::solve_report end =
        qs::conjugate_gradients(policy, qs::to_qcsr(policy, A), b, x, qs::jacobi(policy, A),
                                {.tolerance = 1e-10, .max_steps = 10 * (b.size() + 1), .progress = show});
    if (end.reason == qs::solve_reason::indefinite) {
        throw std::runtime_error("conjugate gradients broke down: the matrix is not positive definite");
    }
    std::cout << (end.converged ? "converged" : "gave up") << " after " << end.steps
              << " steps, at a residual of " << end.residual << '\n';
    if (!end.converged) {
        std::cout << "reason: " << qs::name_of(end.reason) << '\n';
    } else if (files.size() > 2) {
        qs::write_matrix_market(files[2], x);
    }
    return end.converged ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 3, solve);
}
