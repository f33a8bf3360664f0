#include "command_line.hpp"
#include "read_pose_graph.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/cholesky.hpp>

#include <numbers>
#include <random>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: pose_graph [FILE.g2o]

Fits the poses of a robot in the plane to its measurements by the Gauss-Newton method, and prints how uncertain they are.
The first pose is fixed. The file has VERTEX_SE2 and EDGE_SE2 lines. Without one, the robot drives 20 times around a circle.
)";

/// `to` as it is seen from `from`.
pose between(const pose& from, const pose& to) {
    const std::complex<double> step =
        std::complex(to[0] - from[0], to[1] - from[1]) * std::polar(1.0, -from[2]);
    return {step.real(), step.imag(), std::remainder(to[2] - from[2], 2 * std::numbers::pi)};
}

/// Each pose sees the one before it, and its place in the lap before. The first guess follows the steps
/// alone, and drifts.
pose_graph laps() {
    constexpr std::size_t lap = 200;
    constexpr double deviation = 0.002;
    const auto truth = [](std::size_t k) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(k) / lap;
        return pose{10 * std::sin(angle), 10 - 10 * std::cos(angle), angle};
    };
    std::mt19937 engine(1);
    pose_graph graph{{truth(0)}, {0}, {}};
    const auto measure = [&](std::size_t from, std::size_t to) {
        measurement edge{from, to, between(truth(from), truth(to)), {}};
        for (std::size_t i = 0; i < 3; ++i) {
            edge.seen.at(i) += std::normal_distribution(0.0, deviation)(engine);
            edge.information.at(i).at(i) = 1 / (deviation * deviation);
        }
        return graph.measurements.emplace_back(edge).seen;
    };
    for (std::size_t k = 1; k < 20 * lap; ++k) {
        graph.poses.push_back(between(between(graph.poses.back(), {}), measure(k - 1, k)));
        graph.ids.push_back(std::ssize(graph.ids));
        if (k >= lap) {
            measure(k - lap, k);
        }
    }
    return graph;
}

/// Fills J^T W J and -J^T W e for the errors e, and returns e^T W e. The first pose has no unknowns.
double linearise(const pose_graph& graph, qs::coo_matrix<double>& H, std::vector<double>& g) {
    H.clear();
    std::ranges::fill(g, 0);
    double squares = 0;
    for (const auto& [from, to, seen, W] : graph.measurements) {
        const pose expected = between(graph.poses[from], graph.poses[to]);
        const pose e = between(seen, expected);
        const std::complex<double> turn = std::polar(1.0, -graph.poses[from][2] - seen[2]);
        const std::complex<double> swing =
            std::complex(expected[1], -expected[0]) * std::polar(1.0, -seen[2]);
        // The columns of J.
        const std::array<pose, 6> J{{{-turn.real(), -turn.imag(), 0},
                                     {turn.imag(), -turn.real(), 0},
                                     {swing.real(), swing.imag(), -1},
                                     {turn.real(), turn.imag(), 0},
                                     {-turn.imag(), turn.real(), 0},
                                     {0, 0, 1}}};
        const auto weighted = [&W = W](const pose& a, const pose& b) {
            return std::inner_product(
                a.begin(), a.end(), W.begin(), 0.0, std::plus<>{}, [&](double part, const pose& row) {
                    return part * std::inner_product(row.begin(), row.end(), b.begin(), 0.0);
                });
        };
        std::array<int, 6> unknowns{};
        std::array<double, 36> block{};
        for (std::size_t i = 0; i < 6; ++i) {
            const std::size_t place = 3 * (i < 3 ? from : to) + i % 3;
            unknowns.at(i) = place < 3 ? -1 : static_cast<int>(place - 3);
            if (place >= 3) {
                g[place - 3] -= weighted(J.at(i), e);
            }
            std::ranges::transform(J, &block.at(6 * i),
                                   [&](const pose& column) { return weighted(J.at(i), column); });
        }
        qs::add_block(H, unknowns, block);
        squares += weighted(e, e);
    }
    return squares;
}

void print_uncertainty(const pose_graph& graph, const qs::csr_matrix<double>& covariance) {
    const std::vector<double> variances = qs::diagonal(covariance);
    std::size_t worst = 0;
    for (std::size_t k = 0; k < variances.size(); k += 3) {
        worst = variances[k] + variances[k + 1] > variances[worst] + variances[worst + 1] ? k : worst;
    }
    const pose& at = graph.poses[worst / 3 + 1];
    std::cout << "the least certain pose is " << graph.ids[worst / 3 + 1] << ", at (" << at[0] << ", "
              << at[1] << ") with heading " << at[2] << ". Its covariance:\n"
              << qs::to_block(covariance, worst, worst, 3, 3);
}

int fit(const command_line& line) try {
    pose_graph graph = line.files.empty() ? laps() : read_pose_graph(line.files[0]);
    if (graph.poses.size() < 2) {
        throw std::invalid_argument("a fit needs two poses or more");
    }
    std::vector<double> step(3 * graph.poses.size() - 3);
    qs::coo_matrix<double> entries(step.size(), step.size());
    double squares = linearise(graph, entries, step);

    // The pattern is ordered and analysed once. Each step only takes new values.
    qs::cholesky F(qs::parallel{}, entries);
    for (int round = 1; round <= 50; ++round) {
        F.solve(step, step);
        for (std::size_t i = 0; i < step.size(); ++i) {
            graph.poses[i / 3 + 1].at(i % 3) += step[i];
        }
        const double before = std::exchange(squares, linearise(graph, entries, step));
        std::cout << "step " << round << ": chi-squared " << squares << std::endl;
        F.update_values(entries);
        if (std::abs(before - squares) <= 1e-9 * (1 + squares)) {
            std::cout << "converged, with " << 3 * graph.measurements.size() - step.size()
                      << " degrees of freedom\n";
            print_uncertainty(graph, F.selected_inverse());
            return 0;
        }
    }
    throw std::runtime_error("the fit did not converge; the first guess may be too far off");
} catch (const qs::factor_error& error) {
    throw std::runtime_error("the measurements do not tie pose number " +
                             std::to_string(error.row() / 3 + 2) +
                             " of the file to the first: " + error.what());
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, fit);
}
