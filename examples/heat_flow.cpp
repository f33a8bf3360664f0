#include "command_line.hpp"
#include "triangle_mesh.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/cholesky.hpp>

#include <numbers>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: heat_flow [NODES.mtx TRIANGLES.mtx]

Solves du/dt = u_xx + u_yy with linear finite elements and the Crank-Nicolson rule, and compares
the result with an exact solution, which also gives the boundary values.
The mesh is the unit square, or two Matrix Market arrays: n x 2 coordinates and m x 3 node numbers from 1.
)";

double exact(const std::array<double, 2>& point, double time) {
    using std::numbers::pi;
    return std::exp(-2 * pi * pi * time) * std::sin(pi * point[0] + 0.5) * std::sin(pi * point[1]);
}

/// mass + weight * stiffness
qs::csr_matrix<double> assemble(const triangle_mesh& mesh, double weight) {
    qs::coo_matrix<double> coo(mesh.nodes.size(), mesh.nodes.size());
    for (const std::array<int, 3>& triangle : mesh.triangles) {
        const auto edge = [&](std::size_t opposite, std::size_t axis) {
            const auto corner = [&](std::size_t i) {
                return mesh.nodes[static_cast<std::size_t>(triangle[i % 3])][axis];
            };
            return corner(opposite + 2) - corner(opposite + 1);
        };
        const double area = std::abs(edge(0, 0) * edge(1, 1) - edge(0, 1) * edge(1, 0)) / 2;
        if (!(area > 0)) {
            throw std::invalid_argument("triangle " + std::to_string(&triangle - mesh.triangles.data() + 1) +
                                        " has no area");
        }
        std::array<double, 9> element{};
        for (std::size_t i = 0; i < 3; ++i) {
            for (std::size_t j = 0; j < 3; ++j) {
                element[3 * i + j] =
                    area / (i == j ? 6 : 12) +
                    weight * (edge(i, 0) * edge(j, 0) + edge(i, 1) * edge(j, 1)) / (4 * area);
            }
        }
        qs::add_block(coo, triangle, element);
    }
    return qs::to_csr(coo);
}

int simulate(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    if (files.size() == 1) {
        throw std::invalid_argument("a mesh needs two files; see --help");
    }
    constexpr int steps = 50;
    constexpr double dt = 0.001;
    const triangle_mesh mesh = files.empty() ? unit_square(48) : read_mesh(files[0], files[1]);
    const auto exact_at = [&](double time) {
        std::vector<double> values(mesh.nodes.size());
        std::ranges::transform(mesh.nodes, values.begin(),
                               [&](const auto& point) { return exact(point, time); });
        return values;
    };
    const std::vector<int> boundary = boundary_nodes(mesh);

    const auto mass = assemble(mesh, 0);
    if (const std::vector<double> d = qs::diagonal(mass); std::ranges::count(d, 0.0) > 0) {
        throw std::invalid_argument("node " + std::to_string(std::ranges::find(d, 0.0) - d.begin() + 1) +
                                    " is in no triangle");
    }
    // Every step has the same matrix, so it is factored once.
    const auto explicit_half = assemble(mesh, -dt / 2);
    const qs::dirichlet_plan fixed(assemble(mesh, dt / 2), boundary);
    const qs::cholesky F(qs::parallel{}, fixed.matrix());
    std::cout << F.rows() << " unknowns, " << F.nnz() << " entries in the factor\n";

    std::vector<double> u = exact_at(0);
    std::vector<double> b(u.size());
    std::vector<double> boundary_values(boundary.size());
    double error = 0;
    for (int step = 1; step <= steps; ++step) {
        qs::multiply(explicit_half, u, b);
        const std::vector<double> expected = exact_at(step * dt);
        std::ranges::transform(boundary, boundary_values.begin(),
                               [&](int node) { return expected[static_cast<std::size_t>(node)]; });
        fixed.lift(b, boundary_values);
        F.solve(b, u);
        for (std::size_t node = 0; node < u.size(); ++node) {
            error = std::max(error, std::abs(u[node] - expected[node]));
        }
        if (step % 10 == 0) {
            std::cout << "time " << step * dt << ": largest error so far " << error << std::endl;
        }
    }
    const bool accurate = error < 1e-3;
    std::cout << (accurate ? "within 0.001 of the exact solution\n"
                           : "not within 0.001 of the exact solution: refine the mesh\n");
    return accurate ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 2, simulate);
}
