#include "command_line.hpp"
#include "grid_laplacian.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/ldl.hpp>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: interior_point [--side N]

Controls the heating of a square plate, by a primal-dual interior-point method. It minimises
|t - wanted|^2 / 2 + cost |h|^2 / 2 over the temperatures t and the heat h, where K t = h and h >= 0.
Each step factors a KKT matrix with the same pattern and new values.

  --side N   the plate has N x N nodes (default 60)
)";

using vector = std::vector<double>;

constexpr double cost = 10;

/// The unknowns are t, h and the multipliers of K t = h.
qs::csr_matrix<double> kkt_matrix(const qs::csr_matrix<double>& K) {
    const int nodes = K.rows();
    qs::coo_matrix<double> whole(3 * nodes, 3 * nodes);
    for (int node = 0; node < nodes; ++node) {
        whole.add(node, node, 1.0);
        whole.add(nodes + node, nodes + node, cost);
        whole.add(2 * nodes + node, nodes + node, -1.0);
        whole.add(nodes + node, 2 * nodes + node, -1.0);
        const auto row = K.row(static_cast<std::size_t>(node));
        for (std::size_t k = 0; k < row.values.size(); ++k) {
            whole.add(2 * nodes + node, row.columns[k], row.values[k]);
            whole.add(row.columns[k], 2 * nodes + node, row.values[k]);
        }
    }
    return qs::to_csr(whole);
}

int run(const command_line& line) {
    const int side = line.number("--side", 2, 2000);
    const qs::csr_matrix<double> A = kkt_matrix(grid_laplacian(side));
    const auto nodes = static_cast<std::size_t>(A.rows() / 3);
    // The first half of the plate should be warm, and the second cold.
    vector wanted(3 * nodes);
    std::fill_n(wanted.begin(), nodes / 2, 1.0);

    vector x(3 * nodes);
    const std::span<double> heat(&x[nodes], nodes);
    std::ranges::fill(heat, 1);
    // The multipliers of h >= 0.
    vector bound(nodes, 1);
    qs::ldl F(qs::parallel{}, A);
    for (int step = 1; step <= 100; ++step) {
        const double gap =
            std::inner_product(heat.begin(), heat.end(), bound.begin(), 0.0) / static_cast<double>(nodes);
        vector change(x.size());
        qs::multiply(A, x, change);

        double residual = 0;
        for (std::size_t row = 0; row < x.size(); ++row) {
            change[row] = wanted[row] - change[row];
            residual =
                std::max(residual, std::abs(change[row] + (row / nodes == 1 ? bound[row - nodes] : 0)));
        }
        std::cout << "step " << step << ": gap " << gap << ", residual " << residual << '\n';
        if (gap < 1e-10 && residual < 1e-10) {
            std::cout << "optimal; the KKT matrix has " << F.inertia().negative
                      << " negative eigenvalues, for " << nodes << " constraints\n";
            return 0;
        }

        const double target = gap / 10;
        vector barrier(x.size());
        for (std::size_t node = 0; node < nodes; ++node) {
            change[nodes + node] += target / heat[node];
            barrier[nodes + node] = bound[node] / heat[node];
        }
        F.update_values(A, {.shifts = barrier});
        F.solve(change, change);

        // The step stops short of the bounds.
        vector bound_change(nodes);
        double length = 1;
        for (std::size_t node = 0; node < nodes; ++node) {
            bound_change[node] = (target - bound[node] * change[nodes + node]) / heat[node] - bound[node];
            const double fall =
                -std::min(change[nodes + node] / heat[node], bound_change[node] / bound[node]);
            length = fall * length > 0.99 ? 0.99 / fall : length;
        }
        const auto advance = [&](double value, double by) { return value + length * by; };
        std::ranges::transform(x, change, x.begin(), advance);
        std::ranges::transform(bound, bound_change, bound.begin(), advance);
    }
    std::cout << "not optimal\n";
    return 1;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 0, run, {{"--side", "60"}});
}
